"""A scene's report from Python."""

import json

import insonify
import numpy as np
import pytest

SCENE = {
    "version": 1,
    "domain": {"x": [0, "20 mm"], "y": ["-8 mm", "8 mm"]},
    "medium": {"regions": [{"type": "layer", "from": "5 mm", "material": "brain"}]},
    "drive": {"frequency": "500 kHz"},
    "transducers": [{"type": "arc", "radius_of_curvature": "12 mm", "diameter": "12 mm"}],
    "target": ["10 mm", 0],
    "level": {"target_pressure": "300 kPa"},
}


def test_each_run_meets_the_level_and_writes_its_own_report(tmp_path):
    sim = insonify.Simulation.from_scene(SCENE, threads=1)
    surfaces = []
    for name in ("first", "second", "first"):
        results = sim.run(report=tmp_path / f"{name}.html")
        assert results.report == json.loads((tmp_path / f"{name}.json").read_text())
        assert results.report["target"]["pressure"] == pytest.approx(3e5, rel=1e-4)
        surfaces.append(results["element_pressure"][0])
    assert surfaces == pytest.approx([surfaces[0]] * 3, rel=1e-4)
    assert sim.run(report=None).report is None


def test_a_level_is_refused_for_a_source_that_replaces_the_transducers():
    sim = insonify.Simulation.from_scene(SCENE, threads=1)
    with pytest.raises(insonify.InputError, match="another source has replaced them"):
        sim.run(source_points=[(3, 12)], source_frequency=5e5, source_p=1e3)


def test_a_train_from_such_a_source_has_the_intensity_of_one_pulse():
    scene = {key: SCENE[key] for key in ("version", "domain", "medium")}
    sim = insonify.Simulation.from_scene(scene | {"drive": {"frequency": "500 kHz", "cycles": 4}}, threads=1)
    sim.update(source_points=[(3, y) for y in range(8, 24)], source_sample_rate=1e7)
    t = np.arange(160) / 20
    pulse = 1e5 * np.sin(2 * np.pi * t) * np.sin(np.pi * np.minimum(t / 4, 1)) ** 2
    one, train = (sim.run(source_p=np.tile(pulse, count))["material_I_SPPA"] for count in (1, 3))
    assert train == pytest.approx(one, rel=0.01)


def test_samples_in_a_scene_for_a_tone_are_refused_with_the_remedy():
    scene = {key: SCENE[key] for key in ("version", "domain", "medium")}
    sim = insonify.Simulation.from_scene(scene | {"drive": {"frequency": "500 kHz"}}, threads=1)
    sim.update(
        source_points=[(3, 12)], source_sample_rate=1e7, source_p=1e5 * np.sin(np.pi * np.arange(200) / 10)
    )
    with pytest.raises(
        insonify.InputError, match=r'source_p has samples, but .* is continuous.*"cycles".*frequency'
    ):
        sim.run()
    assert np.isfinite(sim.run(frequency=5e5)["material_MI"]).all()
