"""The figures at a target, against the waveform that a sensor records there."""

import json

import numpy as np
import pytest

from tests.scene.harness import MM, domain
from tests.summary.test_peaks import ARC, BOWL, MEDIA, TONE, pulse_average

SCENE = {
    "domain": domain((-0.13, 17), (-7, 7), spacing=0.375),
    "drive": TONE | {"cycles": 10},
    "transducers": [ARC],
}


def at_target(scenes, scene, position, *flags):
    scene = scene | {"target": {"position": position, "in_water": True}}
    scenes.run(scene | {"record": scene.get("record", {}) | {"report": "r.html"}}, *flags)
    if not (scenes.folder / "r.json").exists():
        return None
    target = json.loads((scenes.folder / "r.json").read_text())["target"]
    return [target["pressure"], target["MI"], target["I_SPPA"]]


def of_waveform(p):
    return [abs(p).max(), -1e-6 * p.min() / np.sqrt(0.5), pulse_average(p[:, None])[0]]


@pytest.mark.parametrize(
    ("medium", "x"), [("wall", 9.35), ("air", 8.6), ("wall", 10.05)], ids=["node", "air", "on_wall"]
)
def test_a_target_in_a_standing_wave_has_the_figures_of_a_fine_grid(scenes, medium, x):
    """The maps of the extremes give 65 % and 23 % too much at the two nodes."""
    scene, position = SCENE | {"medium": MEDIA[medium]}, [x * MM, 0.7 * MM]
    fine = {"domain": domain((0, 12), (-7, 7), spacing=0.15), "record": {"sensors": [{"point": position}]}}
    want = of_waveform(scenes.run(scene | fine)["p"])
    got = at_target(scenes, scene, position)
    assert got[:2] == pytest.approx(want[:2], rel=0.05) and got[2] == pytest.approx(want[2], rel=0.07)


@pytest.mark.parametrize(
    ("grid", "position"),
    [
        (domain((0, 12), (0, 7), axisymmetric=True), [9.2 * MM, 0.3 * MM]),
        (domain((0, 10), (-6, 6), (-6, 6), pml=6), [6.2 * MM, 0.7 * MM, -1.1 * MM]),
    ],
    ids=["axisymmetric", "3D"],
)
def test_it_is_followed_from_the_start_and_across_pauses(scenes, grid, position):
    bowl = BOWL | {"position": [MM, 0, 0][: len(position)]}
    scene = {
        "domain": grid,
        "drive": TONE | {"cycles": 3},
        "transducers": [bowl],
        "time": {"duration": "14 us"},
    }
    want = of_waveform(scenes.run(scene | {"record": {"sensors": [{"point": position}]}})["p"])
    late, pauses = (
        {"record": {"start": "12 us"}},
        ("--checkpoint_file", "state", "--checkpoint_timesteps", 170),
    )
    while not (got := at_target(scenes, scene | late, position, *pauses)):
        pass
    assert got == pytest.approx(want, rel=0.005)


def test_a_nonlinear_tone_has_the_mean_of_its_last_periods(scenes):
    scene = SCENE | {"drive": TONE, "medium": {"materials": {"water": {"b_on_a": 5}}}}
    position = [12.2 * MM, 2.1 * MM]
    linear = at_target(scenes, scene | {"medium": {}}, position)
    assert at_target(scenes, scene, position)[2] == pytest.approx(linear[2], rel=0.02)
