"""Drives the program through k-wave-python, as someone who switches would."""

from unittest import mock

import numpy as np
import pytest

from tests import reference
from tests.agreement import assert_close
from tools import kwave_file

# The import fetches k-Wave's binaries unless the download times out.
with mock.patch("urllib.request.urlretrieve", side_effect=TimeoutError):
    from kwave.kgrid import kWaveGrid
    from kwave.kmedium import kWaveMedium
    from kwave.ksensor import kSensor
    from kwave.ksource import kSource
    from kwave.kspaceFirstOrder import kspaceFirstOrder
    from kwave.kspaceFirstOrder2D import kspaceFirstOrder2D
    from kwave.kspaceFirstOrder3D import kspaceFirstOrder3D
    from kwave.kspaceFirstOrderAS import kspaceFirstOrderASC
    from kwave.ktransducer import NotATransducer, kWaveTransducerSimple
    from kwave.options import SimulationExecutionOptions, SimulationOptions
    from kwave.options.simulation_options import SimulationType
    from kwave.reconstruction import TimeReversal
    from kwave.utils.signals import tone_burst

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")
DX, PML = 1e-4, 8


@pytest.fixture
def legacy(build, tmp_path):
    """Makes the legacy interface's options; `binary_dir` is the one line that a user changes."""

    def options(**simulation):
        simulation = {"pml_size": PML, "pml_inside": False, "smooth_p0": False} | simulation
        return (
            SimulationOptions(save_to_disk=True, data_path=str(tmp_path), data_cast="single", **simulation),
            SimulationExecutionOptions(binary_dir=str(build), num_threads=1),
        )

    return options


def grid(shape, steps):
    kgrid = kWaveGrid(list(shape), [DX] * len(shape))
    kgrid.setTime(steps, 0.3 * DX / 1800)
    return kgrid


def blob(shape, centre):
    return np.exp(-sum((i - c) ** 2 for i, c in zip(np.indices(shape), centre, strict=True)) / 6)


def photoacoustic(shape, steps=60):
    """A pulse that crosses into a faster, denser layer, with sensors along x."""
    layer = np.indices(shape)[0] > shape[0] // 2
    medium = kWaveMedium(
        1500.0 + 300 * layer, density=1000.0 + 200 * layer, alpha_coeff=0.75, alpha_power=1.5
    )
    source, mask = kSource(), np.zeros(shape, bool)
    source.p0 = blob(shape, [n // 2 - 2 for n in shape])
    mask[(slice(None), *[n // 3 for n in shape[1:]])] = True
    return {"kgrid": grid(shape, steps), "medium": medium, "source": source, "sensor": kSensor(mask)}


def numpy_solver(case):
    return kspaceFirstOrder(**case, pml_size=PML, smooth_p0=False, backend="python", quiet=True)


def model_of_input(folder):
    (written,) = folder.glob("*_input.h5")
    return reference.simulate(kwave_file.read(written))


@pytest.mark.parametrize("shape", [(40, 30), (22, 20, 18)])
def test_unified_interface_matches_the_numpy_solver(build, shape):
    binary = build / "kspaceFirstOrder-OMP"
    found = kspaceFirstOrder(
        **photoacoustic(shape), pml_size=PML, smooth_p0=False, backend="cpp", binary_path=binary
    )
    assert_close(found["p"].T, numpy_solver(photoacoustic(shape))["p"])


@pytest.mark.parametrize(
    ("solver", "shape"), [(kspaceFirstOrder2D, (40, 30)), (kspaceFirstOrder3D, (22, 20, 18))]
)
def test_legacy_interface_matches_the_numpy_solver(legacy, solver, shape):
    def case():
        made = photoacoustic(shape)
        made["sensor"].record = ["p", "p_max", "p_final"]
        return made

    simulation, execution = legacy()
    found = solver(**case(), simulation_options=simulation, execution_options=execution)
    expected = numpy_solver(case())
    for name in ("p", "p_max", "p_final"):
        assert_close(found[name].T, expected[name])


def test_axisymmetric_matches_the_model(legacy, tmp_path):
    """The client's NumPy solver has no axisymmetric form."""
    case = photoacoustic((40, 24))
    case["medium"].alpha_power = 2
    case["sensor"].record = ["p", "u", "p_max_all"]
    simulation, execution = legacy(simulation_type=SimulationType.AXISYMMETRIC)
    found = kspaceFirstOrderASC(**case, simulation_options=simulation, execution_options=execution)
    expected = model_of_input(tmp_path)
    assert found["axisymmetric_flag"] == 1
    for name in ("p", "ux", "uy"):
        assert_close(found[name], expected[name][0])
    x, y = int(found["pml_x_size"]), int(found["pml_y_size"])
    assert_close(found["p_max_all"], expected["p_max_all"][0, :-y, x:-x])


def test_steered_transducer_matches_the_model(legacy, tmp_path):
    kgrid = grid((20, 24, 12), steps=70)
    array = kWaveTransducerSimple(kgrid, number_elements=12, element_length=6, position=[1, 6, 3])
    burst = tone_burst(1 / kgrid.dt, 3e6, 2)
    probe = NotATransducer(
        array, kgrid, input_signal=burst, focus_distance=12 * DX, steering_angle=15, sound_speed=1500
    )
    medium = kWaveMedium(1500, density=1000, alpha_coeff=0.75, alpha_power=1.5, BonA=6)
    found = kspaceFirstOrder3D(kgrid, probe, probe, medium, *legacy())
    assert found["transducer_source_flag"] > 0
    assert_close(found["p"], model_of_input(tmp_path)["p"][0])


def test_time_reversal_recovers_the_initial_pressure(legacy):
    shape = (48, 48)
    kgrid, medium, source = grid(shape, steps=280), kWaveMedium(1500, density=1000), kSource()
    source.p0 = p0 = blob(shape, (18, 28)) + blob(shape, (30, 20)) / 2
    border = np.pad(np.zeros((46, 46), bool), 1, constant_values=True)
    recorded = kspaceFirstOrder2D(kgrid, source, kSensor(border, record=["p"]), medium, *legacy())
    sensor = kSensor(border, record=["p_final"])
    sensor.recorded_pressure = recorded["p"].T
    image = TimeReversal(kgrid, medium, sensor, compensation_factor=1)(kspaceFirstOrder2D, *legacy())
    assert_close(image, p0, tolerance=0.05)


@pytest.mark.filterwarnings("ignore:medium.alpha_power")
def test_our_flags_come_from_the_environment(legacy, monkeypatch):
    """A plane wave decays by an exponent of 1.01, where the dispersion term would wreck it."""
    shape, frequency, steps = (128, 4), 1.5e6, 1200
    kgrid, source = grid(shape, steps), kSource()
    cycles = frequency * kgrid.dt * np.arange(steps)
    source.p_mask = np.indices(shape)[0] == 24
    source.p = 1e5 * (np.sin(2 * np.pi * cycles) * np.minimum(cycles / 5, 1))[None]
    medium = kWaveMedium(1500, density=1000, alpha_coeff=2.0, alpha_power=1.01)
    flags = f"--alpha_mode no_dispersion --p_amp_all --frequency {frequency} -s 1000"
    monkeypatch.setenv("INSONIFY_FLAGS", flags)
    sensor = kSensor(source.p_mask.copy(), record=["p_max"])
    found = kspaceFirstOrder2D(
        kgrid, source, sensor, medium, *legacy(pml_size=[20, 1], pml_alpha=[2, 0], pml_inside=True)
    )
    x = np.arange(40, 100)
    amplitude = np.squeeze(found["p_amp_all"])[0, x]
    decay = 10 ** (-2.0 * 1.5**1.01 * (x - 24) * DX * 100 / 20)
    np.testing.assert_allclose(amplitude, 1e5 * decay, rtol=0.01)
