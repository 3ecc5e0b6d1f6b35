"""The peaks of waves that form a shock."""

import json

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


def weak_shock_peaks(sigmas=SIGMAS):
    """The simple wave's largest value, of the part that has not yet run into the shock."""
    phase = np.linspace(0, np.pi, 20001)
    return PRESSURE * np.array([np.sin(phase[phase > sigma * np.sin(phase)]).max() for sigma in sigmas])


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
    assert np.isnan(found["material_p_peak"]) and "its peak pressure is left out" in scenes.log


def test_a_material_that_is_kept_linear_steepens_nothing(scenes):
    scene = plane_wave(x=[0, 50 * WAVELENGTH], points_per_wavelength=12)
    scene["transducers"][0]["pressure"] = PRESSURE / 5
    found = scenes.run(scene | {"medium": {"materials": {"water": {"b_on_a": -2}}}})
    assert found["material_p_peak"] == pytest.approx(PRESSURE / 5, rel=0.05)
    assert "shock" not in scenes.log


def with_layer(scene, sigma, material):
    materials = WATER["materials"] | {"gel": {"like": "water", "b_on_a": 5}, "air": {"b_on_a": 0.4}}
    layer = {"type": "layer", "from": 2 * MM + sigma * SHOCK_LENGTH, "material": material}
    return scene | {"medium": {"materials": materials, "regions": [layer]}}


@pytest.mark.parametrize("points", [12, 24, 48])
@pytest.mark.parametrize("sigma", [1.3, 1.6, 2, 3])
def test_the_mi_of_a_sawtooth_is_not_low(scenes, points, sigma):
    scene = plane_wave(x=[0, 3.5 * SHOCK_LENGTH], points_per_wavelength=points)
    found = scenes.run(with_layer(scene, sigma, "gel"))
    assert 0.98 < rarefaction(found)[1] / weak_shock_peaks([sigma])[0] < 1.1
    assert sigma < 1.5 or "the MI in gel is an upper bound" in scenes.log


def test_a_shock_on_a_gas_has_an_mi_only_on_a_fine_grid(scenes):
    """The echo is upside down, so the rarefactions of two sawteeth add up."""
    burst = {"drive": {"frequency": FREQUENCY, "cycles": 4, "envelope": "rectangular"}}
    fine = scenes.run(with_layer(plane_wave(), 1.85, "air") | burst)
    assert 1.7 < rarefaction(fine)[0] / PRESSURE < 2.04
    coarse = scenes.run(with_layer(plane_wave(points_per_wavelength=24), 1.85, "air") | burst)
    assert np.isnan(coarse["material_MI"][0]) and "a gas nearby" in scenes.log


@pytest.mark.parametrize(("sigma", "given"), [(0.6, True), (0.8, False)])
def test_a_gas_nearby_counts_with_an_initial_pressure_too(scenes, sigma, given):
    scene = with_layer(plane_wave(x=[0, 10 * MM], points_per_wavelength=12), sigma, "air")
    scene |= {"drive": {"frequency": FREQUENCY, "cycles": 4}, "record": {}}
    found = scenes.run(scene | {"initial_pressure": [{"type": "layer", "from": 0, "to": MM, "pressure": 1}]})
    assert np.isfinite(found["material_MI"][0]) == given == ("a gas nearby" not in scenes.log)


def test_a_gas_far_from_the_shock_leaves_the_troughs_right(scenes):
    scene = with_layer(plane_wave(x=[-7 * WAVELENGTH, 2 * SHOCK_LENGTH], points_per_wavelength=24), 0, "air")
    scene["medium"]["regions"] = [{"type": "layer", "from": -1, "to": -6 * WAVELENGTH, "material": "air"}]
    scene["domain"]["x"][1] = 8 * WAVELENGTH
    scene |= {"drive": {"frequency": FREQUENCY, "cycles": 4, "envelope": "rectangular"}}
    found = scenes.run(scene | {"time": {"duration": 11 / FREQUENCY}}, "--keep_steep")
    assert -found["p_min"][:2] == pytest.approx(PRESSURE, rel=0.03) and found["p"].min() < -1.15 * PRESSURE


@pytest.mark.parametrize("change", [{"domain": {"x": [0, 17 * MM], "points_per_wavelength": 8}}, None])
def test_an_mi_that_would_ring_is_left_out(scenes, change):
    ball = {"initial_pressure": [{"type": "layer", "from": 0, "to": MM, "pressure": 1}]}
    found = scenes.run(plane_wave(points_per_wavelength=24) | (change or ball))
    assert np.isnan(found["material_MI"]) and "the MI in water is left out" in scenes.log


def test_a_waveform_file_steepens_by_its_own_size(scenes):
    t = np.arange(800) / (200 * FREQUENCY)
    samples = PRESSURE * np.sin(2 * np.pi * FREQUENCY * t) * np.sin(np.pi * FREQUENCY * t / 4) ** 2
    scenes.write("wave.csv", "\n".join(map(str, samples)))
    scene = plane_wave() | {
        "drive": {"frequency": FREQUENCY, "file": "wave.csv", "sample_rate": 200 * FREQUENCY}
    }
    scene["transducers"][0]["pressure"] = 1
    assert scenes.run(scene)["material_p_peak"] == pytest.approx(samples.max(), rel=0.02)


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
    assert np.isnan(fine["material_I_SPPA"])  # of only 3 cycles
    for name in "material_MI", "p_min":
        assert coarse[name] == pytest.approx(fine[name], rel=0.02)


def test_a_shocked_focus_gives_no_peak_and_no_heating(scenes):
    scene = bowl(12) | {"protocol": {"train": "1 ms", "pulse_interval": "1 ms"}, "target": ["13 mm", 0]}
    scene["medium"] = {
        "materials": WATER["materials"] | {"muscle": {"b_on_a": 7}},
        "regions": [{"type": "layer", "from": "4 mm", "material": "muscle"}],
    }
    found = scenes.run(scene, "--report", "report.html")
    for name in "material_p_peak", "material_I_SPPA", "material_dT_max", "material_CEM43":
        assert np.isnan(found[name][1]), name
    assert np.isfinite(found["material_MI"]).all() and "rises and doses are left out" in scenes.log
    report = json.loads((scenes.folder / "report.json").read_text())
    assert report["target"]["pressure"] is report["peak"]["pressure"] is report["target"]["rise"] is None
    assert "too steep for the grid" in (scenes.folder / "report.html").read_text()


def test_a_protocol_at_a_shock_gives_temperatures_only_on_request(scenes):
    scene = bowl(12) | {"protocol": {"train": "1 ms", "pulse_interval": "1 ms"}}
    scene["record"] = {"results": ["Q_pulse_all"]}
    found, kept = scenes.run(scene), scenes.run(scene, "--keep_steep")
    assert np.isnan(found["dT_max_all"]).all() and np.isnan(found["history_dT_peak"]).all()
    assert np.isfinite(kept["dT_max_all"]).all() and np.isnan(kept["material_p_peak"])
    shown = np.isfinite(found["Q_pulse_all"])
    assert 0.5 < shown.mean() < 1 and not shown.flat[kept["Q_pulse_all"].argmax()]
    assert (found["Q_pulse_all"][shown] == kept["Q_pulse_all"][shown]).all()


def test_the_inside_of_a_wall_does_not_count_as_steep(scenes):
    scene = steep_bowl(3.5e6, axisymmetric=True)
    del scene["time"]
    scene["medium"] = WATER | {"regions": [{"type": "layer", "from": "11 mm", "material": "rigid"}]}
    found = scenes.run(scene)
    assert np.isfinite(found["p_max_all"]).all() and np.isfinite(found["material_p_peak"][0])


def test_a_transducer_that_a_search_places_gets_the_grid_that_it_needs(scenes):
    arc = {
        "type": "arc",
        "diameter": "14 mm",
        "radius_of_curvature": "14 mm",
        "focus": "target",
        "focal_pressure": 13e6,
    }
    ball = {"type": "sphere", "centre": [0, 0], "radius": "8 mm", "material": "muscle"}
    scene = {
        "domain": {"x": [-16 * MM, 4 * MM], "y": [-9 * MM, 9 * MM]},
        "medium": {"materials": WATER["materials"] | {"muscle": {"b_on_a": 7}}, "regions": [ball]},
        "drive": {"frequency": FREQUENCY, "cycles": 4},
        "target": [0, 0],
        "placement": {"count": 1},
        "transducers": [arc],
    }
    found = scenes.run(scene)
    assert WAVELENGTH / found["dx"] > 8 and np.isfinite(found["material_p_peak"]).all()


def test_a_shock_in_air_is_found_at_its_own_pressure(scenes):
    scene = plane_wave(x=[0, 60 * MM], points_per_wavelength=12) | {"drive": {"frequency": 40e3, "cycles": 4}}
    scene["medium"] = {"background": "air", "materials": {"air": {"b_on_a": 0.4}}}
    scene["record"] = {"results": ["p_max_all"]}
    for pressure, steep in (200, False), (5000, True):
        scene["transducers"][0]["pressure"] = pressure
        assert np.isnan(scenes.run(scene)["p_max_all"]).any() == steep


def steep_bowl(pressure, **grid):
    scene = bowl(6)
    scene["transducers"][0]["pressure"] = pressure
    scene["record"] = {"results": ["Q_pulse_all"]}
    return scene | {"domain": {"x": [0, 17 * MM], "y": [0, 7.5 * MM]} | grid}


def test_a_level_sets_the_grid_as_a_pressure_does(scenes):
    levelled = scenes.run(steep_bowl(1, axisymmetric=True) | {"level": {"free_water_pressure": "25 MPa"}})
    direct = scenes.run(steep_bowl(float(levelled["element_pressure"]), axisymmetric=True))
    assert WAVELENGTH / direct["dx"] > 11
    assert levelled["material_p_peak"] == pytest.approx(direct["material_p_peak"], rel=0.01)


@pytest.mark.parametrize(
    "transducer",
    [
        {"type": "piston", "diameter": "9 mm", "pressure": 7e6},
        {"type": "bowl", "diameter": "10 mm", "radius_of_curvature": "8 mm", "pressure": 6e6},
    ],
)
def test_a_beam_goes_on_steepening_behind_its_peak(scenes, transducer):
    scene = with_layer(bowl(6), 1.7, "gel") | {"transducers": [transducer]}
    extent = {"x": [0, 17 * MM], "y": [0, 5.5 * MM], "axisymmetric": True}
    default, fine = (scenes.run(scene | {"domain": extent | grid}) for grid in ({}, {"spacing": 0.1 * MM}))
    assert default["material_p_peak"] == pytest.approx(fine["material_p_peak"], rel=0.02)


@pytest.mark.parametrize(("pressure", "points"), [(4e6, 12), (6.8e6, 18), (20e6, 12)])
def test_a_volume_is_refined_if_that_shows_its_peak(scenes, pressure, points):
    scene = steep_bowl(pressure, y=[-7.5 * MM, 7.5 * MM], z=[-7.5 * MM, 7.5 * MM])
    scenes.write("scene.yaml", scene)
    done = scenes.call("check", "scene.yaml")
    assert f"{points} points a wavelength" in done.stdout + done.stderr
    assert ("form a shock" in done.stdout + done.stderr) == (pressure > 1e7)


def test_a_checkpoint_keeps_the_troughs(scenes):
    scene = plane_wave(points_per_wavelength=16)
    want = scenes.run(scene)
    assert np.isnan(want["p_min"]).tolist() == [False, False, True, True]
    for _ in range(2):
        got = scenes.run(scene, "--checkpoint_file", "state", "--checkpoint_timesteps", want["Nt"] * 3 // 4)
    assert got["p_min"] == pytest.approx(want["p_min"], rel=1e-5, nan_ok=True)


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
