"""The safety figures of a scene whose transducers a caller's source has replaced."""

import numpy as np
import pytest
from insonify import Simulation

SCENE = {
    "version": 1,
    "domain": {"x": [0, 0.024], "y": [-0.008, 0.008], "spacing": 0.5e-3},
    "drive": {"frequency": 500e3, "cycles": 3},
}
POINTS = np.array([(2, y) for y in range(33)])
TIMES = np.hypot(28, POINTS[:, 1] - 16) * 0.5e-3 / 1500
PULSE = np.sin(2 * np.pi * np.arange(60) / 20) * np.hanning(60)


def water(scene, **source):
    source |= {"source_points": POINTS, "source_delays": TIMES.max() - TIMES}
    return Simulation.from_scene(scene, record="p_min_all", threads=1, **source).run()


def test_a_run_that_ends_before_the_focus_has_no_peak():
    source = {"source_p": 1e5 * PULSE, "source_sample_rate": 10e6}
    short, enough, whole = (
        water(SCENE | {"time": time}, **source).materials["water"]["p_peak"]
        for time in ({"duration": 8e-6}, {"duration": 26e-6}, {})
    )
    assert np.isnan(short) and enough == pytest.approx(whole)


def test_the_index_of_a_velocity_source_is_at_its_own_frequency():
    results = water(SCENE, source_ux=0.1 * PULSE, source_sample_rate=5e6)
    index = -1e-6 * results["p_min_all"].min() / np.sqrt(0.25)
    assert results.materials["water"]["MI"] == pytest.approx(index, rel=0.03)


def test_a_tone_at_another_frequency_has_the_loss_there():
    line = {"version": 1, "domain": {"x": [0, 0.03]}, "drive": {"frequency": 5e5}}
    gel = {"like": "brain", "loss": "3 dB/cm", "frequency": 5e5, "exponent": 1.5}
    line["medium"] = {"materials": {"gel": gel}, "background": "gel"}
    sim = Simulation.from_scene(line, source_points=[4], source_p=1, threads=1)
    for frequency in (2.5e5, 5e5, 8e5):
        results = sim.run(source_frequency=frequency)
        amplitude, x = results["p_amp_all"], results["x"]
        per_cm = 0.2 * np.log10(amplitude[30] / amplitude[110]) / (x[110] - x[30])
        assert per_cm == pytest.approx(3 * (frequency / 5e5) ** 1.5, rel=0.01)
