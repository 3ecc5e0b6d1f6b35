"""Models from arrays, files and scenes: units, axes, and what is refused."""

import json
import subprocess

import insonify
import numpy as np
import pytest

from tests import reference
from tests.agreement import assert_close
from tests.binding.cases import DEVICE, DT, DX, blob, line, simulation, small
from tests.solver import ROOT, solve
from tools import kwave_file

PML = 3


def tissue(shape):
    random = np.random.default_rng(1)
    limits = {"sound_speed": (1450, 1600), "density": (950, 1100), "alpha_coeff": (0, 0.2)}
    return {name: random.uniform(*limit, shape).astype("f4") for name, limit in limits.items()}


def as_file(fields, **given):
    """The same model in k-Wave's terms. Above an exponent of 2, arrays have its absorption too."""
    names = {"sound_speed": "c0", "density": "rho0"}
    padded = {names.get(name, name): np.pad(field, PML, "edge").T for name, field in fields.items()}
    shape = padded["c0"].shape[::-1]
    return kwave_file.simulation(shape, 25, pml=PML, dt=1.5e-8, alpha_power=2.4, **padded, **given)


def file_indices(points, shape):
    return 1 + np.ravel_multi_index(tuple(points.T + PML), np.add(shape, 2 * PML), order="F")


@pytest.mark.parametrize("shape", [(14, 9), (10, 8, 9)])
@pytest.mark.parametrize("dirichlet", [False, True])
def test_arrays_match_the_float64_model(shape, dirichlet):
    random, fields, d = np.random.default_rng(2), tissue(shape), len(shape)
    sources, sensors = (
        np.array([(1, 2, 3), (7, 0, 8)])[:, :d],
        np.array([(9, 7, 0), (0, 1, 2), (4, 4, 4)])[:, :d],
    )
    p0, p, uy = 1e5 * blob(shape), random.normal(2e5, 1e5, (2, 20)), random.normal(0.2, 0.1, 15)
    uy *= dirichlet  # an added one acts at its point, and a file's half a point on
    c = fields["sound_speed"][tuple(sources.T)]
    added = np.ones(2) if dirichlet else 2 * c * 1.5e-8 / DX
    data = as_file(  # an imposed signal goes on as 0 after its end
        fields,
        p0_source_input=np.pad(p0, PML).T,
        p_source_input=np.pad(p.T, [(0, 5), (0, 0)]) * added / (d * c**2),
        uy_source_input=np.pad(uy, (0, 10))[:, None] * added,
        sensor_mask_index=file_indices(sensors, shape),
        **{f"{kind}_source_index": file_indices(sources, shape) for kind in "pu"},
        **{f"{kind}_source_mode": 0 if dirichlet else 2 for kind in "pu"},
    )
    expected = reference.simulate(data)
    found = simulation(**fields, alpha_power=2.4, pml_size=PML, dt=1.5e-8, steps=25, p0=p0).run(
        c_ref=fields["sound_speed"].max(),
        source_points=sources,
        source_p=p,
        source_uy=uy,
        source_dirichlet=dirichlet,
        sensor_points=sensors,
        record=["p", "p_max_all"],
    )
    assert_close(found["p"], expected["p"][0].T)
    assert_close(found["p_max_all"], expected["p_max_all"].T.squeeze()[(slice(PML, -PML),) * d])


@pytest.mark.parametrize(("name", "amplitude"), [("source_p", 3e4), ("source_ux", 3e4 / 1.5e6)])
def test_a_continuous_wave_has_its_amplitude_and_phase(name, amplitude):
    found = line(source_frequency=1e6, source_phases=0.7, **{name: amplitude}).run(sampling_start=500)
    expected = 3e4 * np.cos(2e6 * np.pi * (found["t"] - 60 * DX / 1500) + 0.7)
    assert_close(found["p"][0], expected, tolerance=2e-3)


@pytest.mark.parametrize(("gap", "tolerance"), [(1, 0.04), (2, 0.02), (3, 0.02)])
def test_a_velocity_source_beside_bone_has_the_echo_of_its_place(gap, tolerance):
    bone = np.arange(120)[:, None] >= 70 + gap
    medium = {"sound_speed": np.where(bone, 2800, 1500), "density": np.where(bone, 1850, 1000)}
    found = line(**medium, source_points=[(70, 0)], sensor_points=[(40, 0)], steps=None, dt=None).run(
        source_ux=1 / 1.5e6, source_frequency=1e6, record="p_amp"
    )
    k, reflection = 2e6 * np.pi / 1500, (2800 * 1850 - 1.5e6) / (2800 * 1850 + 1.5e6)
    expected = (reflection * np.exp(-2j * k * (gap - 0.5) * DX) - 1) * np.exp(-30j * k * DX)
    assert found["p_amp"] * np.exp(1j * found["p_phase"]) == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("axis", [0, 1])
def test_a_mirrored_velocity_source_gives_the_mirrored_field(axis):
    def field(point, sign):
        signal = {f"source_u{'xy'[axis]}": sign * np.hanning(12)}
        return small(p0=None, shape=(13, 13), source_points=[point], steps=30, pml_size=12, **signal).run()[
            "p_final"
        ]

    assert_close(np.flip(field((4, 4), 1), axis), field(np.roll((8, 4), axis), -1), tolerance=2e-3)


def test_delays_are_fractions_of_a_step():
    def pulse(t):
        return np.exp(-(((t - 2e-6) / 0.4e-6) ** 2)) * np.sin(4e6 * np.pi * t)

    t, delays = np.arange(250) * DT, np.array([0.37e-6, 1.111e-6])
    sim = line(source_points=[(10, 0), (20, 0)])
    expected = sim.run(source_p=pulse(t - delays[:, None]))["p"]
    assert_close(sim.run(source_p=pulse(t), source_delays=delays)["p"], expected, tolerance=1e-4)


def test_elements_share_a_signal_and_sum_their_points():
    points, elements, weights = [(1, 1), (5, 2), (3, 7)], np.array([1, 0, 1]), np.array([0.5, 2, -1])
    signals = np.random.default_rng(0).normal(size=(2, 8))
    sim = small(p0=None, shape=(12, 10), source_points=points, sensor_points=points, record="p")
    each = sim.run(source_p=signals[elements] * weights[:, None])["p"]
    groups = {f"{kind}_elements": elements for kind in ("source", "sensor")}
    found = sim.run(source_p=signals, source_weights=weights, sensor_weights=weights, **groups)["p"]
    assert_close(found, np.array([2 * each[1], 0.5 * each[0] - each[2]]))


def test_results_come_with_coordinates():
    p0 = blob((6, 7, 8))
    found = small(p0=p0, spacing=(1e-4, 2e-4, 3e-4), origin=(0, -1e-3, 5e-3), dt=DT, steps=4).run(
        record=["p", "p_final", "p_max"], sensor_points=[(1, 2, 3), (5, 0, 7)]
    )
    assert [(axis, len(values)) for axis, values in found.coords("p_final").items()] == [
        *zip("xyz", p0.shape, strict=True)
    ]
    np.testing.assert_allclose(found["y"], -1e-3 + 2e-4 * np.arange(7), atol=1e-9)
    np.testing.assert_allclose(found.coords("p")["t"], DT * np.arange(4))
    np.testing.assert_allclose(found["p"][:, 0], [p0[1, 2, 3], p0[5, 0, 7]], rtol=1e-6)
    assert list(found.coords("p_max")) == ["sensor"]


def test_an_axisymmetric_grid_starts_on_its_axis():
    x, r = np.indices((40, 20))
    distance = np.hypot(x - 20, r)
    found = small(p0=np.exp(-(distance**2) / 6), axisymmetric=True, pml_size=10, dt=DT, steps=41).run()
    out, back = distance - 12, distance + 12  # a spherical wave, after 12 points
    expected = (out * np.exp(-(out**2) / 6) + back * np.exp(-(back**2) / 6)) / np.maximum(2 * distance, 1)
    assert_close(found["p_final"], expected, tolerance=0.02)


def test_the_default_step_is_stable_beside_air():
    air = np.indices((24, 24))[0] > 16
    found = simulation(sound_speed=np.where(air, 343, 1500), density=np.where(air, 1.2, 1000)).run(
        p0=blob((24, 24)), steps=400, record="p_max_all"
    )
    assert found["p_max_all"].max() < 2


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        *(lambda a, kind=kind: a.astype(kind) for kind in ("f2", ">f4", "u2", ">i8", "g")),
        lambda a: np.repeat(a[::-1], 2, axis=1)[::-1, ::2],
    ],
)
def test_any_type_and_order_gives_the_same_and_is_not_changed(convert):
    speeds = 1400.0 + np.arange(120).reshape(12, 10)
    given = convert(speeds.copy())
    assert np.array_equal(
        small(sound_speed=given).run()["p_final"], small(sound_speed=speeds).run()["p_final"]
    )
    assert np.array_equal(given, speeds)


def test_a_file_gives_the_programs_results_and_takes_other_sources(tmp_path):
    shape, point = (10, 8, 9), np.array([(4, 5, 6)])
    fields, signal = tissue(shape), 1e5 * np.hanning(9)
    data = as_file(fields, p_source_index=np.array([777]), p_source_input=signal * 1e-7)
    data |= {"sensor_mask_type": 1, "sensor_mask_corners": np.array([[2, 3, 4, 3, 5, 7]])}
    sim = insonify.Simulation.from_file(kwave_file.write(tmp_path / "in.h5", data), device=DEVICE)
    found, expected = sim.run(record=["p", "p_final"]), solve(data, "-p", "--p_final")
    for name in ("p/1", "p_final"):
        assert_close(found[name], expected[name].T)
    np.testing.assert_allclose(found.coords("p/1")["y/1"], DX * np.arange(2, 5), rtol=1e-6)

    moved = sim.run(source_points=point + PML, source_p=signal)["p_final"][(slice(PML, -PML),) * 3]
    twin = simulation(**fields, alpha_power=2.4, pml_size=PML, dt=1.5e-8, steps=25, record="p_final")
    twin.update(c_ref=fields["sound_speed"].max())
    assert_close(moved, twin.run(source_points=point, source_p=signal)["p_final"])
    assert np.array_equal(sim.run(source_points=None, source_p=None)["p_final"], found["p_final"])
    assert [path.name for path in tmp_path.iterdir()] == ["in.h5"]
    with pytest.raises(insonify.InputError, match="density cannot be changed"):
        sim.run(density=1000)


def test_a_scene_gives_the_programs_results_from_a_path_or_a_dict(tmp_path):
    scene = {
        "version": 1,
        "domain": {"x": ["2 mm", "14 mm"], "y": np.array([-4e-3, 4e-3])},
        "time": {"duration": 2.2e-5},
        "drive": {"frequency": "500 kHz"},
        "transducers": [{"type": "line", "length": "4 mm", "position": ["3 mm", 0], "pressure": "60 kPa"}],
    }
    path, output = tmp_path / "scene.yaml", tmp_path / "out.h5"
    path.write_text(json.dumps(scene, default=list))
    subprocess.run([insonify.binary_path(), "run", path, "-o", output, "--device", DEVICE], check=True)
    expected = kwave_file.read(output)
    for given in (path, scene):
        sim = insonify.Simulation.from_scene(given, device=DEVICE)
        for found in (sim.run(), sim.run()):
            assert_close(found["p_amp_all"], expected["p_amp_all"][0].T)
            np.testing.assert_allclose(found["x"], expected["x"].ravel(), rtol=1e-6)
            assert_close(found["material_p_peak"], expected["material_p_peak"].ravel())

    found = sim.run(
        source_points=[(5, 8)], source_p=1, source_frequency=5e5, sensor_points=[(9, 2)], record="p_amp"
    )
    assert np.unravel_index(found["p_amp_all"].argmax(), found["p_amp_all"].shape) == (5, 8)
    np.testing.assert_allclose(found["p_amp"], found["p_amp_all"][9, 2], rtol=1e-4)
    np.testing.assert_allclose(found["sensor_x"], found["x"][9])


def test_a_run_until_steady_ends_its_series_early():
    found = line(source_p=3e4, source_frequency=1e6, steps=5000).run(
        frequency=1e6, until_steady=1e-3, record=["p", "p_amp"]
    )
    assert found["p"].shape[1] == len(found["t"]) == found["Nt"] < 5000
    np.testing.assert_allclose(found["p_amp"], 3e4, rtol=2e-3)


def test_a_file_is_written_when_asked_for(tmp_path):
    sim = small()
    sim.run_to_file(tmp_path / "out.h5")
    assert np.array_equal(kwave_file.read(tmp_path / "out.h5")["p_final"][0].T, sim.run()["p_final"])


NAN_AT = np.where(np.arange(120).reshape(12, 10) == 34, np.nan, 1500)
SOURCE = {"source_points": [(1, 1), (2, 2)], "source_p": [1, 2, 3]}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sound_speed": NAN_AT}, r"sound_speed is NaN at index \(3, 4\); expected a positive speed in m/s"),
        (
            {"density": np.ones((10, 12)), "shape": (12, 10)},
            r"density has shape \(10, 12\); expected .*\(12, 10\)",
        ),
        ({"density": np.ones((2, 2, 2, 2))}, "density has shape"),
        ({"density": 1j}, "density has the type complex128"),
        ({"density": [[1, 2], [3]]}, "density is not an array"),
        ({"spacing": None}, "spacing is missing; expected it, in m"),
        ({"spacing": (1, 1, 1)}, "one for each of the 2 axes"),
        ({"p0": None}, "shape is missing"),
        ({"shape": (20000, 2)}, "shape is 20000"),
        ({"alpha_coeff": 0.5}, "alpha_power is missing"),
        ({"alpha_coeff": 0.5, "alpha_power": 1 + 1.5 * blob()}, "alpha_power reaches 2.4"),
        ({"duration": 1e-6}, "steps and duration are both given"),
        ({"soundspeed": 1}, "did you mean 'sound_speed'"),
        ({"record": "p_maximum"}, "there is no result 'p_maximum'"),
        ({"record": "p_max"}, "sensor_points is missing"),
        ({"sensor_points": []}, "sensor_points has shape"),
        ({"sensor_points": [(1, 10)]}, r"sensor_points is 10 at index \(0, 1\); expected 0 to 9 along y"),
        ({"sensor_points": [(1e-3, 0)]}, "expected the index of a grid point"),
        ({"sensor_points": blob() > 0.5}, r"expected \(points, 2\)"),
        ({"source_p": [1, 2]}, "source_p is given without source_points"),
        (SOURCE | {"source_p": np.ones((9, 2))}, r"expected \(steps\) or \(2 elements, steps\)"),
        (SOURCE | {"source_phases": 1}, "source_phases is given without source_frequency"),
        (SOURCE | {"source_uz": [1, 2]}, "source_uz is given on a 2D grid"),
        (SOURCE | {"dt": None}, "dt is missing"),
        (SOURCE | {"source_p": 1, "source_frequency": 1e9}, "spacing has 0.015 points a wavelength"),
        ({"device": "tpu"}, "expected auto|cpu|gpu"),
        ({"checkpoint_file": "c.h5", "checkpoint_timesteps": 2}, "checkpoint"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(insonify.InputError, match=message):
        small(**settings).run()


def test_other_failures_have_their_own_exceptions(tmp_path):
    with pytest.raises(insonify.UnstableError, match="the safe step"):
        small(dt=5e-7, c_ref=100, steps=200).run()
    with pytest.raises(MemoryError, match="needs"):
        small(p0=None, shape=(8000,) * 3, dt=DT).run()
    with pytest.raises(insonify.Error, match=r"absent\.h5"):
        insonify.Simulation.from_file(tmp_path / "absent.h5").run()


def test_the_manual_has_the_librarys_table():
    page = (ROOT / "docs/python.md").read_text()
    for row in insonify.parameters().values():
        assert f"| `{row.name}` | {row.unit} | {row.shape} | {row.help} |" in page


@pytest.mark.parametrize(("speed", "density"), [(3360, 2100), (6400, 2700), (10000, 3900)])
def test_a_tone_leaves_through_a_fast_half_space(speed, density):
    speeds, densities = np.where(np.arange(120)[:, None] < 48, (1500, 1000), (speed, density)).T
    source = {"source_points": [18], "source_p": 1, "source_frequency": 5e5}
    sim = simulation(spacing=1e-3 / 6, sound_speed=speeds, density=densities, record="p_amp_all", **source)
    np.testing.assert_allclose(sim.run()["p_amp_all"][54:], 2 / (1 + 1.5e6 / (speed * density)), rtol=0.01)
