"""Scenes in one dimension, against plane waves."""

import re

import nibabel
import numpy as np
import pytest

from tests.scene.harness import FREQUENCY, MM, SPEED, error
from tests.solver import ROOT, solve

PAGE = (ROOT / "docs/scenes.md").read_text(encoding="utf-8")
PLATE = re.search(r"### One dimension.*?```yaml\n(.*?)```", PAGE, re.S)[1]
LINE = {
    "domain": {"x": [0, "40 mm"]},
    "drive": {"frequency": FREQUENCY},
    "transducers": [{"type": "point", "position": "5.1 mm", "pressure": 1e4}],
    "record": {"sensors": [{"point": "30.2 mm"}]},
}


def through_plate(speed, density, thickness):
    ratio, angle = speed * density / (SPEED * 1000), 2 * np.pi * FREQUENCY * thickness / speed
    return 1 / abs(np.cos(angle) + 0.5j * (ratio + 1 / ratio) * np.sin(angle))


@pytest.mark.parametrize("method", ["steady", "stepping"])
def test_the_manuals_plate_passes_what_theory_says(scenes, method):
    found = scenes.run(PLATE, "--method", method)
    assert found["p_amp_all"].shape == found["x"].shape and not {"y", "element_y", "sensor_y"} & found.keys()
    assert found["p_amp"] == pytest.approx(60e3 * through_plate(2500, 1800, 3 * MM), rel=0.01)


def test_a_volume_is_cut_along_the_x_axis(scenes):
    labels = np.zeros((6, 3, 3), np.uint8)
    labels[:, 1, 1] = 1
    nibabel.save(nibabel.Nifti1Image(labels, np.diag([0.5, 1, 1, 1])), scenes.folder / "rod.nii")
    volume = {"type": "labels", "file": "rod.nii", "centre": "16.5 mm", "mapping": {0: "water", 1: "slab"}}
    medium = {"materials": {"slab": {"speed": 2500, "density": 1800}}, "regions": [volume]}
    found = scenes.run(LINE | {"medium": medium})
    assert found["p_amp"] == pytest.approx(1e4 * through_plate(2500, 1800, 3 * MM), rel=0.02)


def test_a_burst_keeps_its_shape(scenes):
    found = scenes.run(LINE | {"drive": {"frequency": FREQUENCY, "cycles": 3}})
    cycles = np.clip(FREQUENCY * (found["dt"] * np.arange(found["Nt"]) - 25.1 * MM / SPEED), 0, 3)
    assert error(found["p"], 1e4 * np.sin(2 * np.pi * cycles) * np.sin(np.pi * cycles / 3) ** 2) < 0.01


def test_an_initial_pressure_parts_into_halves(scenes):
    start = [{"type": "sphere", "centre": "10 mm", "radius": "3 mm", "pressure": 100}]
    domain = LINE["domain"] | {"spacing": "0.25 mm"}
    found = scenes.run({"domain": domain, "initial_pressure": start, "record": LINE["record"]})
    assert found["p"].sum() * found["dt"] == pytest.approx(50 * 6 * MM / SPEED, rel=0.01)


def test_the_grid_carries_the_harmonics_that_grow_along_the_whole_line(scenes):
    strong = {
        "transducers": [LINE["transducers"][0] | {"pressure": 2.5e6}],
        "medium": {"materials": {"water": {"b_on_a": 5}}},
    }
    found = scenes.run(LINE | strong, "--harmonics", 2)
    sigma = 3.5 * 2 * np.pi * FREQUENCY * 2.5e6 * 25.1 * MM / (1000 * SPEED**3)
    assert found["dx"] < 0.4 * MM
    assert found["p_amp_h2"] == pytest.approx(2.5e6 * sigma / 2, rel=0.03)


def test_a_line_is_exported(scenes):
    want = scenes.run(PLATE, "--method", "stepping")["p_amp_all"][-1]
    scenes.output("export", "scene.yaml")
    got = solve(scenes.folder / "out.h5", "--p_max_all")["p_max_all"].ravel()
    assert got[3 * len(got) // 4] == pytest.approx(want, rel=0.05)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"transducers": [{"type": "line", "length": 1e-3, "pressure": 1}]}, "does not exist in a 1D domain"),
        ({"transducers": [{"type": "point", "position": [0, 0], "pressure": 1}]}, "a list of 1 number"),
        ({"transducers": [{"type": "point", "focus": 0.01, "pressure": 1}]}, "focus does not apply in a 1D"),
        ({"level": {"free_water_pressure": 1e5}}, "level does not apply in a 1D"),
        ({"domain": LINE["domain"] | {"axisymmetric": True}}, 'lacks the key "y"'),
        ({"domain": LINE["domain"] | {"z": [0, 0.01]}}, 'lacks the key "y"'),
    ],
)
def test_what_needs_a_second_axis_is_refused(scenes, change, message):
    assert message in scenes.refusal(LINE | change)


@pytest.mark.parametrize(("method", "nearest"), [("auto", 1), ("steady", 3)])
def test_the_velocity_before_a_wall(scenes, method, nearest):
    distances = np.arange(nearest, 12, 0.4) * 1e-3
    scene = {
        "domain": {"x": [0, 0.02]},
        "time": {"method": method},
        "medium": {"regions": [{"type": "layer", "from": 0.0151, "material": "rigid"}]},
        "drive": {"frequency": 5e5},
        "transducers": [{"type": "point", "position": 0, "pressure": 1.5e6}],
        "record": {"sensors": [{"points": 0.0151 - distances}], "results": ["u_rms"]},
    }
    want = np.sqrt(2) * abs(np.sin(2 * np.pi * distances / 3e-3))
    np.testing.assert_allclose(scenes.run(scene)["ux_rms"], want, atol=0.06)
