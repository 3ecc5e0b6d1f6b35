"""Scenes on several ranks."""

import nibabel
import numpy as np
import pytest

from tests.mpi.launch import on_ranks
from tests.scene.harness import Scenes, domain, error

BONE = {"speed": 2800, "density": 1850, "loss": "8 dB/cm"}
POCKETS = [
    {"type": "sphere", "centre": ["5 mm", 0, f"{z} mm"], "radius": "2 mm", "material": material}
    for z, material in ((-12, "bone"), (11, "air"))
]
ARRAY = {
    "type": "linear_array",
    "count": 4,
    "element": "rectangle",
    "pitch": "3 mm",
    "width": "2 mm",
    "height": "4 mm",
}
SCENE = {
    "domain": domain((0, 9), (-6, 6), (-16, 16), spacing=1, pml=3),
    "medium": {"materials": {"bone": BONE}, "regions": POCKETS},
    "drive": {"frequency": "250 kHz", "cycles": 1},
    "transducers": [ARRAY | {"pressure": "50 kPa", "focus": ["7 mm", "1 mm", 0]}],
    "initial_pressure": [
        {"type": "sphere", "centre": ["4 mm", 0, "-2 mm"], "radius": "3 mm", "pressure": "9 kPa"}
    ],
    "time": {"duration": "1 us"},
    "record": {
        "sensors": ["elements", "domain", {"point": ["3.3 mm", 0, "-0.4 mm"]}, {"plane": {"z": "-9 mm"}}],
        "results": ["p_raw", "p_rms", "p_min"],
    },
}


def assert_alike(got, want):
    assert got.keys() == want.keys()
    for name in want.keys() - {"material_x", "material_y", "material_z"}:  # a peak may be a tie, or noise
        values = want[name]
        known = np.isfinite(values)
        assert (
            np.array_equal(got[name], values, equal_nan=True) or error(got[name][known], values[known]) < 1e-4
        ), name


def test_the_step_and_the_checkpoint_do_not_depend_on_the_ranks(tmp_path):
    """The air limits the step, and lies in the planes of a later rank than the bone."""
    want = Scenes(tmp_path).run(SCENE)
    assert want["dt"] < 0.3 * 1e-3 / 2800 / 2
    leg = ("--checkpoint_file", "state", "--checkpoint_timesteps", want["Nt"] // 3 + 1)
    for scenes in (Scenes(tmp_path, on_ranks(3)), Scenes(tmp_path), Scenes(tmp_path, on_ranks(2))):
        got = scenes.run(SCENE, *leg)
    assert got["dt"] == want["dt"]
    assert_alike(got, want)


def test_ranks_agree_on_where_a_tone_has_not_arrived(tmp_path):
    scene = {
        "domain": SCENE["domain"],
        "drive": {"frequency": "250 kHz", "ramp": 1},
        "transducers": [{"type": "point", "position": ["3 mm", 0, "-12 mm"], "pressure": 1}],
        "time": {"duration": "28 us"},
        "record": {
            "sensors": [{"points": [["3.3 mm", 0, f"{z}.4 mm"] for z in (12, 0, -8, 9)]}],
            "results": ["p_rms"],
        },
    }
    want, got = Scenes(tmp_path).run(scene), Scenes(tmp_path, on_ranks(3)).run(scene)
    assert np.isnan(got["p_rms"]).ravel().tolist() == [True, False, False, True]
    assert got["p_rms"] == pytest.approx(want["p_rms"], rel=1e-4, nan_ok=True)


def test_a_target_between_two_ranks_is_followed_across_a_pause(tmp_path):
    scene = {name: SCENE[name] for name in ("domain", "drive", "transducers")} | {
        "target": {"position": ["6.3 mm", "1.2 mm", "0.4 mm"], "in_water": True},
        "level": {"target_intensity": "1 W/cm^2"},
        "time": {"duration": "12 us"},
    }
    want = Scenes(tmp_path).run(scene)
    for ranks in (3, 2):
        leg = ("--checkpoint_file", "state", "--checkpoint_timesteps", want["Nt"] // 2 + 1)
        got = Scenes(tmp_path, on_ranks(ranks)).run(scene, *leg)
    assert got["element_pressure"] == pytest.approx(want["element_pressure"], rel=1e-4)


@pytest.mark.long
def test_focusing_through_the_medium_until_steady(tmp_path):
    scene = {
        "domain": domain((0, 9), (-6, 6), (-4, 4), spacing=1, pml=3),
        "medium": {
            "materials": {"soft": {"speed": 1700, "density": 1100}},
            "regions": [POCKETS[0] | {"centre": ["4 mm", "2 mm", 0], "material": "soft"}],
        },
        "drive": {"frequency": "250 kHz"},
        "transducers": [SCENE["transducers"][0] | {"focusing": "medium"}],
        "record": {"sensors": ["elements"], "results": ["p_amp", "I_avg"]},
    }
    want, scenes = Scenes(tmp_path).run(scene), Scenes(tmp_path, on_ranks(3))
    got = scenes.run(scene)
    assert (scenes.log.count("Focusing"), scenes.log.count("Steady")) == (1, 1)
    for name in ("Nt", "p_amp", "p_amp_all", "Ix_avg", "material_p_peak"):
        assert error(got[name].astype(float), want[name]) < 1e-4, name


def test_a_result_on_the_voxels_of_a_turned_scan(tmp_path):
    turn = np.array([[0, 0, 0.9, -2], [0.6, -0.5, 0, 0], [0.5, 0.6, 0.1, -14], [0, 0, 0, 1]])
    nibabel.Nifti1Image(np.zeros((24, 22, 14), "i2"), turn).to_filename(tmp_path / "scan.nii")
    scan = {"type": "labels", "file": "scan.nii", "mapping": {"0": "water"}}
    scene = SCENE | {"medium": {"regions": [scan]}, "time": {"duration": "6 us"}}
    scene["record"] = {"results": ["p_max_all"], "nifti": {"p_max_all": "peak.nii"}}
    images = []
    for scenes in (Scenes(tmp_path), Scenes(tmp_path, on_ranks(5))):
        scenes.run(scene)
        images.append(nibabel.load(tmp_path / "peak.nii", mmap=False).get_fdata())
        (tmp_path / "peak.nii").unlink()
    assert 0.2 < np.mean(images[0] != 0) < 0.9
    assert error(images[1], images[0]) < 1e-5


def test_an_export_is_the_leaders_alone(tmp_path):
    Scenes(tmp_path).write("scene.yaml", SCENE)
    assert_alike(
        *(s.output("export", "scene.yaml") for s in (Scenes(tmp_path, on_ranks(2)), Scenes(tmp_path)))
    )


def test_a_domain_is_judged_by_the_share_of_a_rank(tmp_path):
    huge = SCENE | {"domain": domain((0, 8191), (-4096, 4095), (-4096, 4095), spacing=1)}
    assert "needs over 7.1 TiB on each rank" in Scenes(tmp_path, on_ranks(2)).refusal(huge)  # seven fields
