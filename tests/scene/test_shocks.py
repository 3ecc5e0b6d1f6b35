"""The peaks of waves that form a shock."""

import numpy as np
import pytest

from tests.scene.harness import FREQUENCY, MM, SPEED, domain, error

WATER = {"materials": {"water": {"b_on_a": 5}}}
WAVELENGTH = SPEED / FREQUENCY
SHOCK_LENGTH = 2.5 * WAVELENGTH
PRESSURE = 1000 * SPEED**2 * WAVELENGTH / (3.5 * 2 * np.pi * SHOCK_LENGTH)
SIGMAS = np.array([0.5, 1, 1.4, 1.8])


def plane_wave(**grid):
    return {
        "domain": {"x": [0, 1.9 * SHOCK_LENGTH + 2 * MM]} | grid,
        "medium": WATER,
        "drive": {"frequency": FREQUENCY},
        "transducers": [{"type": "point", "position": "2 mm", "pressure": PRESSURE}],
        "record": {
            "results": ["p_raw", "p_max", "p_min"],
            "sensors": [{"point": 2 * MM + sigma * SHOCK_LENGTH} for sigma in SIGMAS],
        },
    }


def weak_shock_peaks():
    """The simple wave's largest value, of the part that has not yet run into the shock."""
    phase = np.linspace(0, np.pi, 20001)
    return PRESSURE * np.array([np.sin(phase[phase > sigma * np.sin(phase)]).max() for sigma in SIGMAS])


def rarefaction(found):
    return 1e6 * found["material_MI"] * np.sqrt(FREQUENCY / 1e6)


def test_a_plane_wave_has_the_peaks_of_weak_shock_theory(scenes):
    found = scenes.run(plane_wave())
    assert "form a shock" not in scenes.log
    for peaks in found["p_max"], -found["p_min"], abs(found["p"]).max(axis=0):
        assert peaks == pytest.approx(weak_shock_peaks(), rel=0.02)
    assert rarefaction(found) == pytest.approx(PRESSURE, rel=0.02)
    assert found["material_p_peak"] == pytest.approx(PRESSURE, rel=0.02)


def test_a_long_line_gets_the_finest_grid_that_fits(scenes):
    brief = {"drive": {"frequency": FREQUENCY, "cycles": 3}, "time": {"duration": "0.1 us"}}
    found = scenes.run(plane_wave(x=[0, 200 * WAVELENGTH]) | brief)
    assert found["dx"] == pytest.approx(WAVELENGTH / 72) and "form a shock" in scenes.log


@pytest.mark.parametrize("points", [12, 24, 48])
def test_ripple_on_a_coarse_grid_stays_out_of_the_rarefaction(scenes, points):
    found = scenes.run(plane_wave(points_per_wavelength=points))
    assert "warning" in scenes.log.lower()
    assert found["p"].min() < -1.15 * PRESSURE
    assert rarefaction(found) == pytest.approx(PRESSURE, rel=0.02)
    assert -found["p_min"][:2] == pytest.approx(PRESSURE, rel=0.03)


def bowl(points):
    return {
        "domain": domain((0, 17), (0, 7.5), spacing=3 / points, axisymmetric=True),
        "medium": WATER,
        "drive": {"frequency": FREQUENCY, "cycles": 3},
        "time": {"duration": "18 us"},
        "transducers": [
            {"type": "bowl", "diameter": "14 mm", "radius_of_curvature": "14 mm", "pressure": 20e6}
        ],
        "record": {"results": ["p_raw", "p_min"], "sensors": [{"point": ["13 mm", 0]}]},
    }


def test_the_mi_of_a_shocked_focus_is_that_of_a_finer_grid(scenes):
    coarse, fine = scenes.run(bowl(18)), scenes.run(bowl(36))
    assert coarse["p"].min() < 1.15 * coarse["p_min"]
    for name in "material_MI", "p_min":
        assert coarse[name] == pytest.approx(fine[name], rel=0.02)


def test_a_checkpoint_keeps_the_troughs(scenes):
    scene = plane_wave(points_per_wavelength=16)
    want = scenes.run(scene)
    for _ in range(2):
        got = scenes.run(scene, "--checkpoint_file", "state", "--checkpoint_timesteps", want["Nt"] * 3 // 4)
    assert error(got["p_min"], want["p_min"]) < 1e-5


@pytest.mark.long
def test_the_gpu_kernels_agree(scenes, build, binary):
    scene = plane_wave(points_per_wavelength=72)
    scene |= {"drive": {"frequency": FREQUENCY, "cycles": 2}, "time": {"duration": "6 us"}}
    scene["record"]["results"] += ["p_min_all", "Q_pulse_all"]
    want = scenes.run(scene)
    scenes.program = ("sh", "-c", '"$0" "$@" --device gpu', build / "emulate", binary)
    got = scenes.run(scene)
    assert "sm_" in scenes.log
    for name in "p", "p_min", "p_min_all", "Q_pulse_all":
        assert error(got[name], want[name]) < 1e-3, name
