"""Relaxation, gas and shocks on several ranks."""

import numpy as np
import pytest

from tests.mpi.launch import on_ranks
from tests.scene.harness import Scenes
from tests.scene.test_loss import assert_alike, everything


def test_the_ranks_agree_with_one_process(tmp_path):
    assert_alike(Scenes(tmp_path, on_ranks(2)).run(everything(3)), Scenes(tmp_path).run(everything(3)))


def test_the_ranks_leave_out_the_same_steep_points(tmp_path):
    scene = everything(3) | {"record": {"results": ["p_max", "p_max_all"]}}
    scene["record"]["sensors"] = [{"point": place} for place in ([2e-3, 1e-4, 1e-4], [0, 2.9e-3, 1.9e-3])]
    scene["transducers"][0]["pressure"] = "30 MPa"
    got, want = Scenes(tmp_path, on_ranks(2)).run(scene), Scenes(tmp_path).run(scene)
    assert np.isnan(want["p_max"]).tolist() == [True, False]
    assert got["p_max"] == pytest.approx(want["p_max"], rel=1e-4, nan_ok=True)
    assert (np.isnan(got["p_max_all"]) == np.isnan(want["p_max_all"])).mean() > 0.999


def test_all_ranks_go_on_to_a_finer_grid(tmp_path):
    bowl = {"type": "bowl", "diameter": "3 mm", "radius_of_curvature": "2 mm", "pressure": 4e6}
    scene = {
        "domain": {"x": [0, 2.5e-3], "y": [-1.5e-3, 1.5e-3], "z": [-1.5e-3, 1.5e-3], "pml": 3},
        "medium": {"materials": {"water": {"b_on_a": 5}}},
        "drive": {"frequency": 500e3, "cycles": 3},
        "transducers": [bowl] * 6,
    }
    shared = Scenes(tmp_path, on_ranks(2))
    got, want = shared.run(scene), Scenes(tmp_path).run(scene)
    assert "Refining" in shared.log and got["dx"] == want["dx"]
    assert got["p_max_all"] == pytest.approx(want["p_max_all"], rel=1e-3)
