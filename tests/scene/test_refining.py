"""A scene whose wave grows steeper than was foreseen is solved again on a finer grid."""

import json
import re
import signal
import subprocess

import numpy as np
import pytest

from tests.scene.harness import FREQUENCY, MM
from tests.scene.test_shocks import PRESSURE, SHOCK_LENGTH, WATER, WAVELENGTH, bowl, weak_shock_peaks

PEAK = PRESSURE / 4
SHOTS = [{1: {"pressure": PEAK / 4}, 2: {"pressure": 0}}, {}]
PAUSE = ("--checkpoint_file", "state", "--checkpoint_timesteps")


def crossing(sigma=0.65, peak=PEAK, **grid):
    """Two waves that add up, to reach this shock parameter at the sensor. The estimate sees only one."""
    end = 2 * MM + sigma * SHOCK_LENGTH * PRESSURE / peak
    return {
        "domain": {"x": [0, end]} | grid,
        "medium": WATER,
        "drive": {"frequency": FREQUENCY},
        "transducers": [{"type": "point", "position": 2 * MM, "pressure": peak / 2}] * 2,
        "record": {"results": ["p_raw", "p_max"], "sensors": [{"point": end}]},
    }


def lens(pressure, **grid):
    oil = {"speed": 1000, "density": 1500, "b_on_a": 5}
    ball = {"type": "sphere", "centre": [7 * MM, 0], "radius": 5 * MM, "material": "oil"}
    return {
        "domain": {"x": [0, 14 * MM], "y": [0, 7 * MM], "axisymmetric": True} | grid,
        "medium": {"materials": WATER["materials"] | {"oil": oil}, "regions": [ball]},
        "drive": {"frequency": FREQUENCY, "cycles": 4},
        "transducers": [{"type": "piston", "diameter": "12 mm", "pressure": pressure}],
    }


SHOT = {
    "domain": {"x": [0, 12 * MM], "y": [0, 4 * MM], "axisymmetric": True},
    "drive": {"frequency": FREQUENCY, "cycles": 4},
    "transducers": [{"type": "piston", "diameter": "6 mm", "position": [MM, 0], "pressure": 1e5}],
    "record": {"results": ["p_max"], "sensors": [{"point": [7 * MM, 0]}]},
}
SKIN_ON_BONE = [
    {"type": "layer", "from": 3 * MM, "material": "skin"},
    {"type": "layer", "from": 10 * MM, "material": "cortical_bone"},
]
UNEQUAL = {  # a scene, and a change that needs a finer grid
    "pressure": (SHOT | {"medium": WATER}, {"pressure": 6e6}),
    "contact": (
        SHOT | {"medium": {"regions": SKIN_ON_BONE}, "drive": {"frequency": FREQUENCY}},
        {"position": [3 * MM, 0]},
    ),
}


def refinements(scenes):
    return [int(points) for points in re.findall(r"Refining  to (\d+) points", scenes.log)]


def assert_same(got, want):
    assert got.keys() == want.keys()
    for name in want:
        np.testing.assert_array_equal(got[name], want[name], name)


def test_a_steep_wave_gets_the_grid_that_shows_its_peak(scenes):
    found = scenes.run(crossing())
    (points,) = refinements(scenes)
    assert points <= 24 and "Warning" not in scenes.log
    for name in "material_p_peak", "p_max":
        assert found[name] == pytest.approx(PEAK, rel=0.02)
    assert_same(found, scenes.run(crossing(points_per_wavelength=points)))
    assert_same(found, scenes.run(crossing(), "--points_per_wavelength", points))


def test_what_steepens_beyond_the_domain_does_not_count(scenes):
    found = scenes.run(crossing(0.4, PRESSURE))
    assert max(refinements(scenes), default=0) <= 24 and found["p_max"] == pytest.approx(PRESSURE, rel=0.02)


def test_a_warning_is_given_once_for_all_grids(scenes):
    outside = {"type": "layer", "from": 1, "material": "water"}
    scenes.run(crossing() | {"medium": WATER | {"regions": [outside]}})
    assert refinements(scenes) and scenes.log.count("Warning") == 1


def test_the_rim_of_a_source_on_a_fine_grid_gives_no_warning(scenes):
    scene = lens(1, points_per_wavelength=40) | {"medium": "water", "time": {"duration": "20 ns"}}
    scene["transducers"][0]["diameter"] = 14 * MM
    scenes.run(scene)
    assert "PML" not in scenes.log.split("Warning", 1)[1]


@pytest.mark.long
def test_a_plane_shock_gets_the_grid_of_one_that_is_foreseen(scenes):
    found = scenes.run(crossing(1.4, PRESSURE))
    assert refinements(scenes) == [144] and "Warning" not in scenes.log
    assert found["p_max"] == pytest.approx(weak_shock_peaks([1.4])[0], rel=0.02)


@pytest.mark.parametrize(
    ("scene", "flags"),
    [
        (crossing(points_per_wavelength=12), ()),
        (crossing(spacing=WAVELENGTH / 12), ()),
        (crossing(grid_points=[160]), ()),
        (crossing() | {"time": {"step": 0.025 / FREQUENCY}}, ()),
        (crossing(), ("--points_per_wavelength", 12)),
    ],
)
def test_a_grid_or_a_step_that_is_given_stays(scenes, scene, flags):
    assert np.isnan(scenes.run(scene, *flags)["p_max"]) and not refinements(scenes)
    assert "too coarse for the wave" in scenes.log


def test_a_scene_with_a_spacing_takes_no_other(scenes):
    message = scenes.refusal(crossing(spacing=1e-4), "--points_per_wavelength", 12)
    assert "has a spacing of its own; expected no --points_per_wavelength" in message


def test_the_shock_of_a_beam_is_not_chased(scenes):
    scene = bowl(6) | {"domain": {"x": [0, 17 * MM], "y": [0, 7.5 * MM], "axisymmetric": True}}
    scene["transducers"] = [scene["transducers"][0] | {"pressure": 1.5e6}] * 10
    found = scenes.run(scene)
    assert refinements(scenes) == [12] and "no grid shows a beam's shock" in scenes.log
    assert np.isnan(found["material_p_peak"]) and np.isfinite(found["material_MI"])


def test_a_lens_gets_its_report_its_maps_and_its_heating_from_the_finer_grid(scenes):
    scene = lens(1) | {"level": {"free_water_pressure": "4 MPa"}, "target": [12 * MM, 0]}
    scene["medium"]["materials"]["oil"] |= {"like": "fat", "loss": "0.01 dB/cm"}
    scene |= {"protocol": {"train": "1 ms", "pulse_interval": "1 ms"}}
    scene["record"] = {"nifti": {"p_max_all": "peak.nii"}, "report": "report.html"}
    found = scenes.run(scene)
    assert len(refinements(scenes)) == 1 and "steep" not in scenes.log.split("Refining")[1].split("\n", 1)[1]
    assert scenes.log.count("Wrote     peak.nii") == 1 and "left out" not in scenes.log
    for name in "material_p_peak", "material_I_SPPA", "material_MI", "p_max_all", "dT_max_all":
        assert np.isfinite(found[name]).all(), name
    report = json.loads((scenes.folder / "report.json").read_text())
    assert report["peak"]["pressure"] == pytest.approx(found["material_p_peak"].max(), rel=1e-3)
    files = sorted(path.name for path in scenes.folder.iterdir())
    assert files == ["out.h5", "peak.nii", "report.html", "report.json", "scene.yaml"]


def test_all_transmissions_take_the_grid_of_the_steepest(scenes):
    found = scenes.run(crossing() | {"transmissions": SHOTS})
    assert len(refinements(scenes)) == 1
    assert found["p_max"] == pytest.approx([PEAK / 4, PEAK], rel=0.02)


@pytest.mark.parametrize("cause", UNEQUAL)
def test_all_transmissions_start_on_the_finest_default_grid(scenes, cause):
    scene, changes = UNEQUAL[cause]
    coarse = scenes.run(scene)
    fine = scenes.run(scene | {"transmissions": [changes]})
    scene = scene | {"transmissions": [{}, changes, {}]}
    found = scenes.run(scene)
    assert found["dx"] == fine["dx"] < coarse["dx"] and not refinements(scenes)
    assert found["p_max"] == pytest.approx(
        np.array([coarse["p_max"], fine["p_max"], coarse["p_max"]]), rel=0.03
    )
    assert scenes.run(scene, "--transmission", 3, *PAUSE, 20)["dx"] == fine["dx"]
    resumed = scenes.run(scene, "--transmission", 3, *PAUSE, 10**6)
    assert "Resuming" in scenes.log and resumed["p_max"] == pytest.approx(found["p_max"][2], rel=1e-4)


def test_a_transmission_that_is_refused_does_not_stop_another(scenes):
    scene = UNEQUAL["contact"][0] | {"transmissions": [{}, {"position": [1, 0]}]}
    assert "(in transmission 2)" in scenes.refusal(scene)
    assert scenes.run(scene, "--transmission", 1)["p_max"] > 0


def test_a_refined_run_resumes_on_its_own_grid(scenes):
    want = scenes.run(crossing())
    (scenes.folder / "out.h5").unlink()
    spacings = []
    while not spacings or (scenes.folder / "state").exists():
        got = scenes.run(crossing(), *PAUSE, want["Nt"] // 3)
        assert (got["t_index"] < got["Nt"]) == (scenes.folder / "state").exists()
        spacings.append(float(got["dx"]))
    assert spacings == sorted(spacings, reverse=True) and spacings[0] > spacings[-2] == want["dx"]
    assert got["p"] == pytest.approx(want["p"], abs=1e-4 * PEAK)


def test_a_finer_grid_that_fails_gives_way_to_the_coarser(scenes):
    scene = crossing(0.8) | {"drive": {"frequency": FREQUENCY, "cycles": 4}}
    scene["record"] = {"results": ["p_raw"], "sensors": ["domain"]}
    want = scenes.run(scene, "--points_per_wavelength", 12)
    blocks = 3 * (scenes.folder / "out.h5").stat().st_size // 1024  # half as much again, in blocks of 512
    scenes.program = ("sh", "-c", f'ulimit -f {blocks}; exec "$@"', "sh", *scenes.program)
    assert_same(scenes.run(scene), want)
    assert "the finer one failed: cannot write the output" in scenes.log and "too coarse" in scenes.log


def test_a_stop_on_the_finer_grid_leaves_an_earlier_output(scenes):
    scenes.write("out.h5", "earlier")
    scenes.write("scene.yaml", lens(4e6))
    command = [*scenes.program, "run", "scene.yaml", "-o", "out.h5", "--device", "cpu", "-t", "1"]
    with subprocess.Popen(command, cwd=scenes.folder, stdout=subprocess.PIPE, text=True) as process:
        next(line for line in process.stdout if line.startswith("Refining"))
        process.send_signal(signal.SIGTERM)
        process.communicate()
    assert process.returncode == 128 + signal.SIGTERM and (scenes.folder / "out.h5").read_text() == "earlier"
    assert len(list(scenes.folder.iterdir())) == 2
