"""Peaks, a level at the target and the report, on several ranks."""

import json

import numpy as np
import pytest

from tests.mpi.launch import on_ranks
from tests.scene.harness import Scenes, domain
from tests.summary.test_pulse_average import hann

SCENE = {
    "domain": domain((0, 12), (-6, 6), (-20, 21), spacing=1, pml=4),  # more planes than are read at once
    "medium": {
        "regions": [{"type": "sphere", "centre": ["9 mm", 0, "11 mm"], "radius": "3 mm", "material": "brain"}]
    },
    "drive": {"frequency": "250 kHz", "cycles": 2},
    "time": {"duration": "18 us"},
    "target": ["8 mm", "0.4 mm", "11.6 mm"],
    "transducers": [{"type": "piston", "diameter": "8 mm", "position": [0, 0, "11.5 mm"]}],
    "level": {"target_pressure": "200 kPa"},
    "record": {"start": "14 us", "report": "report.html"},
}


def test_the_figures_do_not_depend_on_the_ranks(tmp_path):
    runs = []
    for scenes in (Scenes(tmp_path), Scenes(tmp_path, on_ranks(3))):
        output = scenes.run(SCENE)
        runs.append((output, json.loads((tmp_path / "report.json").read_text())))
    (want, alone), (got, shared) = runs
    for name in ("material_p_peak", "material_MI", "material_I_SPPA", "p_max_all", "element_pressure"):
        np.testing.assert_allclose(got[name], want[name], rtol=2e-3, atol=1e-4 * want[name].max())
    assert shared["target"]["pressure"] == pytest.approx(2e5, rel=1e-4)
    assert shared["focus"][0]["volume"] == pytest.approx(alone["focus"][0]["volume"], rel=0.01)


def test_the_pulse_average_survives_pauses_and_changes_of_ranks(tmp_path):
    scene = {key: value for key, value in SCENE.items() if key != "record"}
    want = Scenes(tmp_path).run(scene)
    leg = ("--checkpoint_file", "state", "--checkpoint_timesteps", want["Nt"] // 3 + 1)
    for count in (3, 2, 3):
        got = Scenes(tmp_path, on_ranks(count)).run(scene, *leg)
    np.testing.assert_allclose(got["material_I_SPPA"], want["material_I_SPPA"], rtol=2e-3)


def test_the_pulses_of_a_train_are_sent_alone_on_all_ranks(tmp_path):
    np.savetxt(tmp_path / "wave.csv", np.concatenate([hann(3, 6), -1.2 * hann(2, 2)]))
    drive = {"frequency": "250 kHz", "file": "wave.csv", "sample_rate": "5 MHz"}
    scene = {key: value for key, value in SCENE.items() if key not in ("record", "time")} | {"drive": drive}
    want, got = Scenes(tmp_path).run(scene), Scenes(tmp_path, on_ranks(2)).run(scene)
    np.testing.assert_allclose(got["material_I_SPPA"], want["material_I_SPPA"], rtol=2e-3)
