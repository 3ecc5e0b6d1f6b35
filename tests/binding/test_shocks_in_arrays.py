"""Arrays whose wave forms a shock, which nothing foresees."""

import insonify
import numpy as np
import pytest

from tests.scene.harness import FREQUENCY, SPEED
from tests.scene.test_refining import PEAK, SHOTS, UNEQUAL, crossing
from tests.scene.test_shocks import PRESSURE, SHOCK_LENGTH, WAVELENGTH

SPACING = WAVELENGTH / 24
SIGMAS = np.array([0.5, 1, 1.8])


def line(**more):
    common = {"spacing": SPACING, "sound_speed": SPEED, "BonA": 5, "threads": 1, "device": "cpu"}
    return insonify.Simulation(**common | more).run()


def tone(share=1, **more):
    usual = {
        "shape": [130],
        "duration": 14 / FREQUENCY,
        "source_points": [4],
        "source_p": share * PRESSURE,
        "source_frequency": FREQUENCY,
        "source_ramp": 4,
        "sensor_points": 4 + np.round(SIGMAS * SHOCK_LENGTH / SPACING).astype(int),
        "record": ["p_raw", "p_min", "p_max", "p_max_all", "u_max"],
    }
    return line(**usual | more)


def test_a_mild_wave_has_all_its_results(caplog):
    found = tone(0.2)
    for peaks in found["p_max"], -found["p_min"]:
        assert peaks == pytest.approx(0.2 * PRESSURE, rel=0.025)
    assert np.isfinite(found["p_max_all"]).all() and "steep" not in caplog.text


def test_extremes_that_ring_are_left_out_unless_they_are_asked_for(caplog):
    found = tone()
    assert found["p_max"] == pytest.approx([PRESSURE, np.nan, np.nan], rel=0.025, nan_ok=True)
    assert -found["p_min"] == pytest.approx([PRESSURE, PRESSURE, np.nan], rel=0.025, nan_ok=True)
    assert np.isnan(found["ux_max"]).tolist() == [False, True, True]
    assert np.nanmax(found["p_max_all"]) == pytest.approx(PRESSURE, rel=0.025)
    assert found["p"].min() < -1.15 * PRESSURE and "keep_steep gives" in caplog.text
    assert tone(keep_steep=True)["p_max"] == pytest.approx(found["p"].max(axis=1))


def test_the_fractional_laplacian_absorbs_shocks_too():
    found = tone(alpha_coeff=1e-3, alpha_power=1.5, alpha_mode="no_dispersion", dt=1 / (80 * FREQUENCY))
    phase = np.linspace(0, np.pi, 20001)
    moved = phase - SIGMAS[-1] * np.sin(phase)
    exact = 2 / np.pi * np.trapezoid((np.sin(phase) * np.sin(moved))[moved > 0], moved[moved > 0])
    assert abs(np.fft.rfft(found["p"][-1, -80:])[1]) / 40 == pytest.approx(exact * PRESSURE, rel=0.01)
    assert np.isnan(found["p_max"][-1])


@pytest.mark.parametrize(("share", "steep"), [(1e-3, False), (1, True)])
def test_an_initial_pressure_is_steep_by_its_strength_and_not_by_its_edges(share, steep):
    p0 = np.zeros(200)
    p0[10:40] = 2 * share * PRESSURE
    found = line(shape=[200], p0=p0, duration=6 / FREQUENCY, sensor_points=[150], record=["p_max"])
    assert np.isnan(found["p_max"]).all() == steep


def from_scene(scene):
    return insonify.Simulation.from_scene({"version": 1} | scene, threads=1, device="cpu")


def test_a_refined_scene_leaves_nothing_for_its_next_run(caplog):
    sim, weak = from_scene(crossing()), [{"pressure": 0}]
    before, steep, after = sim.run(transducers=weak), sim.run(transducers=None), sim.run(transducers=weak)
    assert steep["p_max"] == pytest.approx(PEAK, rel=0.02) and not caplog.text
    assert np.diff(steep.coords("p_amp_all")["x"]) == pytest.approx(
        WAVELENGTH / steep["refined_points"], rel=1e-4
    )
    assert len(steep["x"]) == len(steep["p_amp_all"]) > len(before["x"])
    assert list(before) == list(after) and all(np.array_equal(before[name], after[name]) for name in before)


def test_grid_indices_keep_a_scene_on_its_grid():
    found = from_scene(crossing()).run(sensor_points=[86])
    assert found["sensor_x"] == pytest.approx(86 * WAVELENGTH / 12) and np.isnan(found["p_max"])


def test_transmissions_share_the_finest_grid():
    sim = from_scene(crossing())
    shots = [[{"pressure": PEAK / 4}, {"pressure": 0}], None, [{"pressure": 0}]]
    assert sim.run_transmissions(transducers=shots)["p_max"].ravel() == pytest.approx(
        PEAK * np.array([0.25, 1, 0.5]), rel=0.02
    )
    assert np.diff(sim.run()["x"]) == pytest.approx(WAVELENGTH / 12, rel=1e-4)
    found = from_scene(crossing() | {"transmissions": SHOTS}).run()
    assert found["p_max"].ravel() == pytest.approx([PEAK / 4, PEAK], rel=0.02)


def test_transmissions_start_on_the_finest_default_grid():
    scene, strong = UNEQUAL["pressure"]
    sim, ends = from_scene(scene), []
    own = sim.run()
    found = sim.run_transmissions(
        transducers=[[{}], [strong], [{}]], progress=lambda done, steps, _: ends.append(done == steps)
    )
    assert len(found["x"]) > len(own["x"]) and sum(ends) == 3
    assert np.array_equal(sim.run()["x"], own["x"])
    listed = from_scene(scene | {"transmissions": [{}, strong, {}]}).run()
    assert np.array_equal(listed["x"], found["x"]) and np.array_equal(listed["p_max"], found["p_max"])
    sim.update(sensor_points=[(9, 0)])
    with pytest.raises(insonify.InputError, match="different default grids"):
        sim.run_transmissions(transducers=[[{}], [strong]])
