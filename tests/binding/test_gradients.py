"""Gradients against finite differences, and adjoints against the dot test."""

import os
import re
import subprocess
import sys
from pathlib import Path

import insonify
import numpy as np
import pytest

from tests.agreement import assert_close
from tests.binding.cases import DEVICE, from_scene, scene, simulation
from tests.solver import BUILD, ROOT


def medium(shape, seed=0):
    """A lump of bone in tissue, all of it grainy."""
    random = np.random.default_rng(seed)
    lump = np.exp(-sum((i - n / 2) ** 2 for i, n in zip(np.indices(shape), shape, strict=True)) / 12)
    return {
        "sound_speed": 1500 + 600 * lump + random.uniform(0, 20, shape),
        "density": 1000 + 500 * lump + random.uniform(0, 20, shape),
        "alpha_coeff": 3 + 8 * lump + random.uniform(0, 0.5, shape),
    }


def layout(shape):
    """Two elements and two sensors, each of two points with weights."""
    d = len(shape)
    sources = np.array([(0, 1, 1), (1, 2, 3), (2, 5, 2), (2, 6, 2)])[:, :d]
    return {
        "source_points": sources,
        "source_elements": [0, 1, 0, 1],
        "source_weights": [1, 0.5, -0.7, 2],
        "sensor_points": np.array(shape) - 1 - sources,
        "sensor_elements": [0, 1, 1, 0],
        "sensor_weights": [1, 2, 0.5, -1],
    }


def assert_matches_differences(sim, given, objective, steps, tolerance, **options):
    """Along a random direction, and along the gradient itself, for each parameter in `steps`."""
    random = np.random.default_rng(1)
    found = sim.gradient(objective(sim.run(**given))[1], list(steps), **options)
    for name, step in steps.items():
        gradient = found[name].astype(float)
        assert gradient.shape == np.shape(given[name])
        for direction in gradient / abs(gradient).max(), random.uniform(-1, 1, gradient.shape):
            sides = [
                objective(sim.run(**given | {name: given[name] + s * step * direction}))[0] for s in (1, -1)
            ]
            scale = np.linalg.norm(gradient * direction) + abs(np.sum(gradient * direction))
            assert (
                abs((sides[0] - sides[1]) / (2 * step) - np.sum(gradient * direction)) < tolerance * scale
            ), name


def on_phasors(suffix):
    def objective(results):
        amplitude, phase = (results[f"p_{part}{suffix}"].astype(float) for part in ("amp", "phase"))
        weights = np.random.default_rng(2).normal(size=(2, *amplitude.shape))
        wave, slope = (
            weights[0] * np.cos(phase + t) + weights[1] * np.sin(phase + t) for t in (0, np.pi / 2)
        )
        return np.sum(amplitude * wave), {f"p_amp{suffix}": wave, f"p_phase{suffix}": amplitude * slope}

    return objective


TONE = {"spacing": 7e-4, "source_frequency": 5e5, "alpha_power": 1.3, "until_steady": 1e-6}
STEPS = {"source_p": 100, "source_phases": 0.02, "sound_speed": 4, "density": 8, "alpha_coeff": 0.4}


@pytest.mark.parametrize(("shape", "suffix"), [((24,), ""), ((17, 14), ""), ((17, 14), "_all")])
def test_the_steady_gradient_matches_differences(shape, suffix):
    given = medium(shape) | {"source_p": np.array([1e3, 2e3]), "source_phases": np.array([0.3, -1])}
    sim = simulation(**TONE, **layout(shape), source_delays=[0, 1e-7], record=f"p_amp{suffix}")
    assert_matches_differences(sim, given, on_phasors(suffix), STEPS, 0.01)


@pytest.mark.long
def test_the_steady_gradient_matches_differences_in_3d():
    sim = simulation(**TONE, **layout((9, 8, 7)), source_p=1e3, record="p_amp")
    assert_matches_differences(sim, medium((9, 8, 7)), on_phasors(""), {"density": 8}, 0.01)


@pytest.mark.parametrize("name", ["sound_speed", "density"])
def test_the_cell_at_the_edge_counts_for_the_sponge_beyond_it(name):
    given = {"sound_speed": np.linspace(1500, 3300, 24), "density": np.linspace(1000, 1800, 24)}
    sim = simulation(**TONE | {"alpha_power": None}, **layout((24,)), source_p=1e3, record="p_amp")
    objective, step = on_phasors(""), 20 * (np.arange(24) == 23)
    found = sim.gradient(objective(sim.run(**given))[1], name)[name][-1]
    sides = [objective(sim.run(**given | {name: given[name] + s * step}))[0] for s in (1, -1)]
    assert found == pytest.approx((sides[0] - sides[1]) / 40, rel=1e-3)


def test_a_number_gets_the_sum_of_its_gradient():
    given = {"sound_speed": 1510, "density": 1020, "alpha_coeff": 2, "source_p": 1e3, "source_phases": 0.4}
    sim = simulation(**TONE, **layout((17, 14)), shape=(17, 14), source_delays=[0, 1e-7], record="p_amp")
    steps = {name: STEPS[name] for name in given if name != "density"}  # which changes nothing here
    assert_matches_differences(sim, given, on_phasors(""), steps, 0.01)


def test_one_run_serves_several_objectives_and_the_next_run():
    sim = simulation(**TONE, **medium((17, 14)), **layout((17, 14)), source_p=1e3, record="p_amp")
    before = sim.run()["p_amp"]
    each = [sim.gradient({"p_amp": row}, "source_p")["source_p"] for row in np.eye(2)]
    np.testing.assert_allclose(each, before / 1e3, rtol=1e-4)
    assert sim.gradient({"p_amp": [0, 0]}, "source_p")["source_p"] == 0
    assert np.array_equal(sim.run()["p_amp"], before)


PULSE = {"dt": 1.2e-8, "steps": 90, "c_ref": 1600, "pml_size": 4, "loss_band": (3e5, 5e6), "record": "p"}
LOSSES = {"none": {"alpha_coeff": None}, "square": {"alpha_power": 2}, "tissue": {"alpha_power": 1.1}}


def on_series(results):
    random = np.random.default_rng(2)
    sizes = {"p": 1, "ux": 1.5e6, "uy": 1.5e6, "uz": 1.5e6}  # so that each counts about as much
    weights = {
        name: size * random.normal(size=results[name].shape)
        for name, size in sizes.items()
        if name in results
    }
    return sum(np.sum(weights[name] * results[name]) for name in weights), weights


@pytest.mark.parametrize(
    ("shape", "record"), [((20,), "u"), ((13, 10), "u"), ((8, 20), ["p", "u"]), ((9, 8, 7), "u")]
)
def test_velocity_series_have_their_gradients(shape, record):
    """With p0, whose first velocity is recorded too, and a velocity source."""
    random = np.random.default_rng(3)
    sim = simulation(**PULSE | {"record": record}, **layout(shape), alpha_power=1.1)
    given = medium(shape) | {"p0": random.normal(size=shape), "source_ux": 1e-6 * np.hanning(30)}
    steps = {"p0": 1, "source_ux": 1e-7, "sound_speed": 8, "density": 12, "alpha_coeff": 0.4}
    assert_matches_differences(sim, given, on_series, steps, 2e-3)
    linear = {"p0": 1, "source_ux": 1e-6}
    assert_matches_differences(sim, given, on_series, linear, 1e-4)


@pytest.mark.parametrize("shape", [(20,), (13, 10), (9, 8, 7)])
@pytest.mark.parametrize("loss", LOSSES)
def test_the_adjoint_passes_the_dot_test_on_white_noise(shape, loss):
    random = np.random.default_rng(3)
    sim = simulation(
        **PULSE, **medium(shape) | LOSSES[loss], **layout(shape), sampling_start=1 + len(shape) % 2
    )
    given = {"p0": random.normal(size=shape), "source_p": random.normal(size=(2, 70))}
    for name in given:
        results = sim.run(**{other: values * (other == name) for other, values in given.items()})
        value, derivatives = on_series(results)
        found = np.sum(sim.gradient(derivatives, name)[name] * given[name])
        assert abs(found - value) < 1e-5 * np.linalg.norm(results["p"])


@pytest.mark.parametrize(
    "source",
    [
        {"source_p": np.linspace(-1, 2, 50), "source_delays": [3.1e-8, 1e-7]},
        {"source_p": np.linspace(-1, 2, 50).reshape(2, 25), "source_sample_rate": 3e7},
        {"source_p": np.linspace(-1, 2, 150), "source_sample_rate": 2e8, "source_delays": [0, 1e-7]},
        {
            "source_p": np.array([1.0, 2]),
            "source_phases": np.array([0.3, 2]),
            "source_frequency": 2e6,
            "source_ramp": 0.5,
        },
    ],
)
def test_delays_rates_and_tones_are_transposed(source):
    steps = {name: 0.02 for name in ("source_p", "source_phases") if name in source}
    sim = simulation(**PULSE, **medium((13, 10)), alpha_power=2, **layout((13, 10)))
    assert_matches_differences(sim, source, on_series, steps, 1e-3)


@pytest.mark.parametrize(
    ("shape", "loss", "start"),
    [((13, 10), loss, start) for loss in LOSSES for start in ("p0", "few signals", "many signals")]
    + [((20,), "tissue", "p0"), ((9, 8, 7), "tissue", "p0")],
)
def test_gradients_by_the_medium_match_differences(shape, loss, start):
    random = np.random.default_rng(3)
    sim = simulation(**PULSE, **layout(shape), source_p=np.hanning(30))
    if start == "p0":
        sim.update(p0=random.normal(size=shape))
    if start == "many signals":
        sim.update(source_points=np.argwhere(np.ones((3, 9))), source_p=random.normal(size=(27, 60)))
        sim.update(source_elements=None, source_weights=None)
    given = medium(shape) | LOSSES[loss]
    steps = {name: 1.5 * STEPS[name] for name in medium(shape) if given[name] is not None}
    assert_matches_differences(sim, given, on_series, steps, 2e-3)


def test_gradients_of_a_large_grid_reach_the_host_slab_by_slab():
    shape = (40, 40, 100)
    sensors = np.argwhere(np.ones((4, 4, 20))) * (10, 10, 5)
    sim = simulation(**PULSE | {"steps": 3, "dt": 2e-8}, sensor_points=sensors)
    given = medium(shape) | LOSSES["none"] | {"p0": np.random.default_rng(3).normal(size=shape)}
    assert_matches_differences(sim, given, on_series, {"p0": 1, "density": 20}, 2e-3)


@pytest.mark.parametrize("suffix", ["", "_all"])
@pytest.mark.parametrize("length", [{"steps": 290}, {"steps": None, "until_steady": 1e-5}])
def test_amplitudes_and_phases_have_gradients_in_time_stepping(suffix, length):
    given = medium((13, 10)) | {"source_p": np.array([1e3, 2e3]), "source_phases": np.array([0.3, -1])}
    sim = simulation(**PULSE | length, **layout((13, 10)), alpha_power=1.1, source_frequency=2.1e6)
    sim.update(method="stepping", record=f"p_amp{suffix}")
    assert_matches_differences(sim, given, on_phasors(suffix), STEPS, 5e-3)


def test_the_series_and_the_spectrum_of_a_pulse_share_an_objective():
    def objective(results):
        (first, by_series), (second, by_tone) = on_series(results), on_phasors("")(results)
        return first + 100 * second, by_series | {name: 100 * values for name, values in by_tone.items()}

    sim = simulation(
        **PULSE | {"record": ["p", "p_amp"]}, **layout((13, 10)), frequency=2e6, sampling_start=3
    )
    sim.update(source_p=np.hanning(30))
    given = {
        "p0": np.random.default_rng(3).normal(size=(13, 10)),
        "sound_speed": medium((13, 10))["sound_speed"],
    }
    assert_matches_differences(sim, given, objective, {"p0": 0.1, "sound_speed": 6}, 2e-3)


def test_a_receiving_band_is_transposed():
    sim = simulation(**PULSE, **layout((13, 10)), receive_frequency=4e6, receive_bandwidth=0.8)
    given = {"source_p": np.hanning(30), "sound_speed": medium((13, 10))["sound_speed"]}
    assert_matches_differences(sim, given, on_series, {"source_p": 0.1, "sound_speed": 6}, 2e-3)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("p0", [None, np.random.default_rng(4).normal(size=(13, 10))])
def test_snapshots_give_the_gradient_of_a_whole_history_in_less_memory(loss, p0):
    sim = simulation(**PULSE | {"steps": 301}, **medium((13, 10)) | LOSSES[loss], **layout((13, 10)), p0=p0)
    derivatives = on_series(sim.run(source_p=np.hanning(280)))[1]
    names = ["source_p", "sound_speed", "density"]
    with pytest.raises(insonify.InputError, match="for the field's history") as refusal:
        sim.gradient(derivatives, names, memory=1000)
    least = 1024 * float(re.search(r"needs (\S+) KiB", str(refusal.value))[1])
    whole, parts = sim.gradient(derivatives, names), sim.gradient(derivatives, names, memory=1.02 * least)
    for name in names:
        assert_close(parts[name], whole[name], name, tolerance=2e-4)


@pytest.mark.parametrize(
    ("settings", "derivatives", "name", "message"),
    [
        ({}, {"p_max": [1, 1]}, "source_p", '"p_max" cannot be differentiated'),
        ({}, {"p_amp_all": [1, 1]}, "source_p", "p_amp_all is not among the results"),
        ({}, {"p_amp": [1, 1, 1]}, "source_p", r"has shape \(3\); expected that of the result, \(2\)"),
        ({}, {"p_amp": [1, np.nan]}, "source_p", "the derivative by p_amp is NaN"),
        ({}, {"p_amp": [1, 1]}, "spacing", 'no gradient by "spacing"'),
        ({}, {"p_amp": [1, 1]}, "density", "density is missing"),
        ({"BonA": 5, "steps": 4, "record": "p"}, {"p": np.ones((2, 4))}, "source_p", "nonlinear"),
    ],
)
def test_what_has_no_gradient_is_refused_by_name(settings, derivatives, name, message):
    sim = simulation(**layout((12,)), shape=12, source_frequency=2e6, source_p=1, record="p_amp")
    sim.run(**settings)
    with pytest.raises(insonify.InputError, match=message):
        sim.gradient(derivatives, name)


def test_a_gradient_needs_the_run_of_the_settings_in_force():
    sim = simulation(**layout((12,)), shape=12, source_frequency=2e6, source_p=1, record="p_amp")
    for _ in range(2):
        with pytest.raises(insonify.InputError, match="needs a finished run"):
            sim.gradient({"p_amp": [1, 1]}, "source_p")
        sim.run()
        sim.update(source_p=2)
    sim = from_scene(scene())
    sim.run()
    with pytest.raises(insonify.InputError, match="from a scene"):
        sim.gradient({}, "source_p")


def test_the_linear_operator_has_its_transpose():
    sim = simulation(**PULSE, **medium((13, 10)), alpha_power=2, sensor_points=[(0, 0), (12, 3), (5, 9)])
    operator = sim.linear_operator("p0", (13, 10))
    random = np.random.default_rng(0)
    p0, series = random.normal(size=(13, 10)), random.normal(size=(3, 90))
    back = operator.T @ series.ravel()
    assert np.array_equal(operator @ p0.ravel(), sim.run(p0=p0)["p"].ravel())
    assert back @ p0.ravel() == pytest.approx(series.ravel() @ (operator @ p0.ravel()), rel=1e-4)
    sim.update(source_points=[(1, 1)])
    with pytest.raises(insonify.InputError, match="no other source"):
        sim.linear_operator("source_p", (20,))


ON_BOTH_DEVICES = """
from tests.binding.test_gradients import *
given = medium(shape) | layout(shape) | PULSE | LOSSES[loss] | {"steps": 6, "p0": medium(shape)["density"]}
found = []
for device in "cpu", "gpu":
    sim = simulation(**given, source_p=1e3 * np.hanning(6), device=device)
    sim.run(sound_speed=1550)  # the next medium takes over this device
    results = sim.run(**given | {"record": ["p", "u", "p_amp"], "frequency": 2e7})
    derivatives = on_series(results)[1] | on_phasors("")(results)[1]
    found.append(sim.gradient(derivatives, ["p0", "source_p", *medium(shape)]))
for name in found[0]:
    assert_close(found[1][name], found[0][name], name, tolerance=1e-4)
"""


@pytest.mark.long
@pytest.mark.skipif(not (BUILD / "emulate").exists(), reason="needs the emulated GPU")
@pytest.mark.parametrize(("shape", "loss"), [((8, 8, 4), "tissue")])
def test_the_gpus_kernels_give_the_same_gradients(shape, loss):
    emulate(f"shape, loss = {shape}, {loss!r}" + ON_BOTH_DEVICES)


def optimise(method, device, after_pass=lambda: None):
    """Each pass of a loop over media gives what a fresh simulation gives."""
    given = layout((8, 8)) | {"alpha_power": 1.1, "device": device}
    if method == "steady":
        given |= TONE | {"source_p": 1e3, "until_steady": 0.5, "spacing": 1e-3, "record": "p_amp"}
    else:
        given |= PULSE | {"source_p": np.hanning(6), "steps": 6}

    def one_pass(sim, seed):
        results = sim.run(**medium((8, 8), seed))
        derivatives = {given["record"]: results[given["record"]]}
        return derivatives | sim.gradient(derivatives, ["sound_speed", "density"])

    sim = simulation(**given)
    for seed in range(3):
        found = one_pass(sim, seed)
        after_pass()
    for name, fresh in one_pass(simulation(**given), 2).items():
        assert np.array_equal(found[name], fresh) and fresh.any(), name


@pytest.mark.parametrize("method", ["stepping", "steady"])
def test_a_new_medium_leaves_no_trace_of_the_last(method):
    optimise(method, DEVICE)


COUNTING_ALLOCATIONS = """
import ctypes
from tests.binding.test_gradients import *
made = ctypes.c_long.in_dll(ctypes.CDLL(os.environ["INSONIFY_CUDA_DRIVER"]), "emulator_allocations")
counts = []
optimise(method, "gpu", lambda: counts.append(made.value))
assert 0 < counts[0] == counts[-1], counts
"""


@pytest.mark.long
@pytest.mark.skipif(not (BUILD / "emulate").exists(), reason="needs the emulated GPU")
@pytest.mark.parametrize("method", ["stepping", "steady"])
def test_a_loop_over_media_allocates_only_in_its_first_pass(method):
    emulate(f"method = {method!r}" + COUNTING_ALLOCATIONS)


def emulate(script):
    package = Path(insonify.__file__).parents[1]  # the build's, or an installed one
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(package), str(ROOT)])}
    subprocess.run([BUILD / "emulate", sys.executable, "-c", script], env=environment, check=True)


@pytest.mark.parametrize(("name", "rate"), [("source_ux", None), ("source_uy", 5e7)])
def test_a_velocity_source_has_its_gradients(name, rate):
    sim = simulation(**PULSE, **layout((13, 10)), alpha_power=1.1, source_sample_rate=rate)
    given = medium((13, 10)) | {name: 1e-6 * np.hanning(30)}
    assert_matches_differences(sim, given, on_series, {name: 1e-7, "sound_speed": 12, "density": 12}, 2e-3)
