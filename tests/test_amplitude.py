"""Amplitude, phase, intensity and heating, against theory and against raw series."""

import numpy as np
import pytest
from scipy import special

from tests.jobs import Job, assert_same, cuboids, tissue
from tests.solver import solve
from tools import kwave_file

C0, RHO0, DX, PML, SOURCE = 1500.0, 1000.0, 1e-4, 20, 24
NEPERS = 100 / (20 * np.log10(np.e))  # per metre, in a dB/cm
ANSWERS = ("--p_amp", "--p_amp_all", "--I_avg", "--I_avg_all", "--Q_term", "--Q_term_all")
PAUSING = ("--checkpoint_file", "pause.h5", "--checkpoint_timesteps")


class Wave:
    """A tone sin(w t) from a plane at SOURCE, along one axis of a grid that is periodic along the others."""

    def __init__(self, period, steps, *, dimensions=2, axis=0, length=128, cfl=0.3, peak=1e5, **medium):
        shape = [2] * dimensions
        shape[axis] = length

        def field(profile):
            return (
                np.reshape(profile, (-1, *[1] * axis)) * np.ones(shape[::-1]) if np.ndim(profile) else profile
            )

        position, cycles = field(np.arange(length)), np.arange(steps) / period
        ramp = np.sin(np.pi / 2 * np.minimum(cycles / 8, 1)) ** 2
        self.line = np.array([kwave_file.indices(position == at)[0] for at in range(length)])
        given = {name: field(profile) for name, profile in medium.items()} | {
            f"pml_{'xyz'[axis]}_size": PML,
            "sensor_mask_index": self.line,
            "p_source_index": kwave_file.indices(position == SOURCE),
            "p_source_input": peak * ramp * np.sin(2 * np.pi * cycles) * 2 * cfl / (dimensions * C0**2),
        }
        self.case = kwave_file.simulation(shape, steps, spacing=DX, cfl=cfl, **given)
        self.frequency = 1 / (period * float(np.float32(self.case["dt"])))
        self.tone = ("--frequency", self.frequency)
        self.clear = slice(SOURCE + 16, length - PML - 4)

    def along(self, *flags, window):
        """Each result along the axis, over the last steps. Those of the sensors and the grid must agree."""
        found = solve(self.case, "-s", self.case["Nt"] - window + 1, *flags)
        for name in (name for name in found if "_all" in name):
            whole, sensed = found[name].ravel()[self.line - 1], found[name.replace("_all", "")].ravel()
            np.testing.assert_allclose(whole, sensed, atol=1e-6 * abs(sensed).max(), err_msg=name)
        return {name: values.squeeze().astype("f8") for name, values in found.items()}


def phasor(found, ending=""):
    return found[f"p_amp{ending}"] * np.exp(1j * found[f"p_phase{ending}"])


def with_phasors(found):
    """Phases cannot be compared on their own: they wrap, and mean nothing where there is no wave."""
    return {
        name: found[name.replace("phase", "amp")] * np.exp(1j * values) if "phase" in name else values
        for name, values in found.items()
    }


def fit(series, steps, period, harmonics):
    """The phasor of each harmonic, by least squares."""
    turns = np.exp(2j * np.pi * np.outer(steps, np.arange(1, harmonics + 1)) / period)
    basis = np.hstack([turns.real, -turns.imag, np.ones((len(steps), 1))])
    terms = np.linalg.lstsq(basis, series, rcond=None)[0]
    return terms[:harmonics] + 1j * terms[harmonics:-1]


@pytest.mark.parametrize(("dimensions", "axis"), [(2, 0), (2, 1), (3, 0), (3, 1), (3, 2)])
@pytest.mark.parametrize(("period", "window"), [(13.37, 44), (23.6, 77), (20, 60)])
def test_plane_wave_has_its_amplitude_phase_and_intensity(dimensions, axis, period, window):
    wave = Wave(period, 1100, dimensions=dimensions, axis=axis)
    found = wave.along(*wave.tone, *ANSWERS, window=window)
    travelled = (np.arange(128) - SOURCE) / 0.3  # steps; what a step injects acts from half a step before
    expected = -1e5j * np.exp(-2j * np.pi * (travelled - 0.5) / period)
    np.testing.assert_allclose(phasor(found)[wave.clear], expected[wave.clear], rtol=0.002)
    intensity = 1e10 / (2 * RHO0 * C0)
    for a, name in enumerate("xyz"[:dimensions]):
        np.testing.assert_allclose(
            found[f"I{name}_avg"][wave.clear], intensity * (a == axis), atol=0.003 * intensity
        )
    assert not found["Q_term"].any()
    assert "p" not in found


def test_intensity_of_a_pulse_needs_no_frequency():
    """All the energy of half the initial pressure passes the sensor."""
    p0 = np.exp(-(((np.arange(160) - 50) / 3) ** 2)) * np.ones((2, 1))
    case = kwave_file.simulation(
        (160, 2), 300, pml_x_size=PML, p0_source_input=2 * p0, sensor_mask_index=[90]
    )
    energy = (p0[0] ** 2).sum() * DX / (RHO0 * C0**2)
    assert solve(case, "--I_avg")["Ix_avg"].item() * 300 * case["dt"] == pytest.approx(energy, rel=2e-4)


@pytest.mark.parametrize(("flag", "power"), [(1, 1.0), (1, 1.02), (1, 1.5), (2, 2.0)])
def test_travelling_wave_deposits_twice_alpha_times_its_intensity(flag, power):
    wave = Wave(61.3, 3000, cfl=0.1, absorbing_flag=flag, alpha_coeff=1.5, alpha_power=power)
    found = wave.along(*wave.tone, *ANSWERS, "--alpha_mode", "no_dispersion", window=200)
    alpha = 1.5 * NEPERS * (wave.frequency / 1e6) ** power
    np.testing.assert_allclose(
        found["Q_term"][wave.clear], 2 * alpha * found["Ix_avg"][wave.clear], rtol=0.01
    )
    slope = np.polyfit(np.arange(128)[wave.clear] * DX, np.log(found["p_amp"][wave.clear]), 1)[0]
    assert -slope == pytest.approx(alpha, rel=0.01)


def test_no_absorption_leaves_only_dispersion():
    wave = Wave(61.3, 3000, cfl=0.1, alpha_coeff=1.5, alpha_power=1.5)
    found = wave.along(*wave.tone, *ANSWERS, "--alpha_mode", "no_absorption", window=200)
    amplitude, phase = found["p_amp"][wave.clear], np.unwrap(found["p_phase"][wave.clear])
    excess = -np.polyfit(np.arange(phase.size) * DX, phase, 1)[0] - 2 * np.pi * wave.frequency / C0
    assert np.ptp(amplitude) < 0.003 * amplitude.mean()
    assert excess == pytest.approx(-1.5 * NEPERS * (wave.frequency / 1e6) ** 1.5, rel=0.02)
    assert not found["Q_term"].any()


@pytest.mark.parametrize("power", [1.3, 2.0])
@pytest.mark.long
def test_standing_wave_loses_what_flows_in(power):
    """A lossy layer in front of a dense wall."""
    x = np.arange(192)
    lossy = (x >= 60) & (x < 120)
    wave = Wave(
        83.1,
        5000,
        length=192,
        cfl=0.15,
        alpha_power=power,
        alpha_coeff=2.0 * lossy,
        rho0=np.where(x < 140, RHO0, 5 * RHO0),
    )
    found = wave.along(*wave.tone, *ANSWERS, window=270)
    heating, amplitude = found["Q_term"], found["p_amp"]
    assert amplitude[lossy].max() > 3 * amplitude[lossy].min()
    assert heating.sum() * DX == pytest.approx(found["Ix_avg"][50] - found["Ix_avg"][130], rel=0.01)
    assert np.corrcoef(heating[lossy], amplitude[lossy] ** 2)[0, 1] > 0.999
    assert not heating[~lossy].any()


@pytest.mark.long
def test_harmonics_grow_as_fubini_predicts_and_carry_the_intensity():
    peak, wavelength, period = 4e6, 32.1, 128.4
    wave = Wave(period, 3400, length=448, cfl=0.25, peak=peak, BonA=6.0)
    found = wave.along(*wave.tone, *ANSWERS, "--harmonics", 8, window=430)
    distances = np.array([128, 256, 384])
    s = 4 * peak / (RHO0 * C0**2) * 2 * np.pi * distances / wavelength
    amplitudes = [found["p_amp" + f"_h{n}" * (n > 1)][SOURCE + distances] for n in range(1, 9)]
    for n, tolerance in [(1, 0.005), (2, 0.02), (3, 0.04)]:
        np.testing.assert_allclose(
            amplitudes[n - 1], peak * 2 * special.jv(n, n * s) / (n * s), rtol=tolerance
        )
    carried = np.square(amplitudes).sum(axis=0) / (2 * RHO0 * C0)
    np.testing.assert_allclose(found["Ix_avg"][SOURCE + distances], carried, rtol=0.002)
    alone = wave.along(*wave.tone, "--p_amp", window=430)
    np.testing.assert_allclose(alone["p_amp"], found["p_amp"], rtol=1e-6)


def test_results_agree_with_raw_series():
    """A strong source beside a dense lump. Both are smooth, or `u_non_staggered` would ring."""
    period, steps, window = 21.7, 900, 100
    y, x = np.indices((48, 56))
    radius, cycles = np.hypot(x - 18, y - 26), np.arange(steps) / period
    signal = 0.3 * np.sin(2 * np.pi * cycles) * np.minimum(cycles / 4, 1)
    case = kwave_file.simulation(
        (56, 48),
        steps,
        pml=10,
        BonA=8.0,
        alpha_coeff=1.0,
        alpha_power=1.4,
        rho0=RHO0 + 600 * np.exp(-((np.hypot(x - 34, y - 22) / 5) ** 2)),
        p_source_index=kwave_file.indices(radius < 7),
        p_source_input=np.outer(signal, np.exp(-((radius[radius < 7] / 2) ** 2))),
        sensor_mask_corners=np.array([[22, 12, 1, 44, 36, 1]]),
    )
    flags = ("-p", "--u_non_staggered_raw", "--p_amp", "--harmonics", 2, "--I_avg", "-s", steps - window + 1)
    found = solve(case, *flags, "--frequency", 1 / (period * case["dt"]))
    found = {name.removesuffix("/1"): values.reshape(len(values), -1) for name, values in found.items()}
    sampled = np.arange(steps - window, steps)
    p = fit(found["p"], sampled, period, 5)
    for harmonic, ending in enumerate(("", "_h2")):
        np.testing.assert_allclose(phasor(found, ending)[0], p[harmonic], atol=1e-3 * abs(p[harmonic]).max())
    for axis in "xy":
        u = fit(found[f"u{axis}_non_staggered"], sampled - 0.5, period, 5)
        intensity = (p * u.conj()).real.sum(axis=0) / 2
        np.testing.assert_allclose(found[f"I{axis}_avg"][0], intensity, atol=1e-3 * abs(intensity).max())


def test_intensity_does_not_ring_on_the_row_of_a_point_source():
    period, steps = 21.7, 900
    cycles, row = np.arange(steps) / period, 48 * 96
    signal = np.sin(2 * np.pi * cycles) * np.sin(np.pi / 2 * np.minimum(cycles / 6, 1)) ** 2
    case = kwave_file.simulation((96, 96), steps, pml=PML, p_source_index=[row + 41], p_source_input=signal)
    found = solve(case, "--I_avg_all", "-s", 801, "--frequency", 1 / (period * case["dt"]))
    radius = np.arange(10, 34)
    power = found["Ix_avg_all"][0, 48, 40 + radius] * radius
    np.testing.assert_allclose(power, power.mean(), rtol=0.005)


@pytest.mark.parametrize(
    "data",
    [cuboids(steps=15), tissue((9, 6), 45, axisymmetric_flag=1, absorbing_flag=2, alpha_power=2.0)],
    ids=["3d", "axisymmetric"],
)
def test_emulated_gpu_agrees_with_the_cpu(build, binary, data):
    flags = (*ANSWERS, "--frequency", 0.21 / data["dt"].item(), "--harmonics", 2, "--until_steady", 1e-3)
    found = solve(data, *flags, solver=[build / "emulate", binary, "--device", "gpu"])
    assert_same(with_phasors(found), with_phasors(solve(data, *flags)), 1e-4)


def test_axisymmetric_intensity_is_radial_from_a_point():
    """In a spherical wave it is |p|^2 / (2 rho c) at any distance, and nothing crosses the axis."""
    period, steps = 31.4, 900
    r, x = np.indices((56, 96)) - np.array([0, 48])[:, None, None]
    distance, cycles = np.hypot(x, r), np.arange(steps) / period
    signal = np.sin(2 * np.pi * cycles) * np.sin(np.pi / 2 * np.minimum(cycles / 6, 1)) ** 2
    case = kwave_file.simulation(
        (96, 56),
        steps,
        pml=PML,
        axisymmetric_flag=1,
        p_source_index=kwave_file.indices(distance < 9),
        p_source_input=np.outer(signal, np.exp(-((distance[distance < 9] / 2.5) ** 2))),
    )
    found = solve(case, "--p_amp_all", "--I_avg_all", "-s", 790, "--frequency", 1 / (period * case["dt"]))
    shell = (distance > 11) & (distance < 26)
    intensity = found["p_amp_all"][0][shell] ** 2 / (2 * RHO0 * C0)
    for name, offset in (("Ix_avg_all", x), ("Iy_avg_all", r)):
        np.testing.assert_allclose(
            found[name][0][shell] / intensity, offset[shell] / distance[shell], atol=0.003
        )


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path)


@pytest.mark.parametrize("flags", [("--p_amp",), ("--p_amp_all", "-p"), ("--I_avg", "-u", "-c", 3)])
@pytest.mark.parametrize(
    "sensors", [{}, {"sensor_mask_type": 1, "sensor_mask_corners": [[9, 1, 1, 90, 2, 1]]}]
)
@pytest.mark.long
def test_run_until_steady_ends_as_a_run_of_that_length(job, flags, sensors):
    wave = Wave(23.6, 5000)
    found = job.write(wave.case | sensors).solve(*wave.tone, *flags, "-s", 7, "--until_steady", 1e-4)
    steps, window = found["Nt"].item(), 71
    assert 128 / 0.3 + window < steps == found["t_index"].item() < 1200
    whole = job.solve(*wave.tone, *flags, "--benchmark", steps, "-s", 7)
    last = job.solve(*wave.tone, *flags, "--benchmark", steps, "-s", steps - window + 1)
    assert_same(found, {name: (last if "_a" in name or "phase" in name else whole)[name] for name in whole})


def test_quiet_sensors_do_not_end_a_run_before_the_wave_has_crossed(job):
    """The sensor beside the source is steady long before the echo comes."""
    wave = Wave(23.6, 5000, length=400)
    job.write(wave.case | {"sensor_mask_index": [SOURCE + 5]})
    assert 400 / 0.3 < job.solve(*wave.tone, "--p_amp", "--until_steady", 0.01)["Nt"].item() < 1600


def test_the_wait_counts_from_when_a_late_source_has_risen(job):
    wave = Wave(23.6, 3000)
    late = np.r_[np.zeros(1000), np.ravel(wave.case["p_source_input"])[:2000]]
    case = wave.case | {"sensor_mask_index": [SOURCE + 16, 100], "p_source_input": late}
    flags = (*wave.tone, "--p_amp", "--until_steady", 1e-3)
    found = job.write(case).solve(*flags)
    assert found["p_amp"].ravel() == pytest.approx(1e5, rel=0.01) and found["Nt"] < 2000
    assert "before the wave can have crossed" in job.run(*wave.tone, "--p_amp", "--benchmark", 1300).stdout
    short = job.write(case | {"p_source_input": late * (np.arange(3000) < 1400)}).solve(*flags)
    assert np.isnan(short["p_amp"]).all()


@pytest.mark.parametrize(
    ("steps", "flags", "warning"),
    [
        (900, ("-s", 200), "before the wave can have crossed the grid"),
        (900, ("-s", 850), "only 2.16 periods"),
        (300, ("--until_steady", 0.01), "not known to be steady after all 300 steps"),
        (800, ("--until_steady", 1e-9), "not steady after all 800 steps"),
        (900, ("-s", 800), None),
    ],
)
def test_doubtful_window_gives_a_warning(job, steps, flags, warning):
    wave = Wave(23.6, steps)
    done = job.write(wave.case).run(*wave.tone, "--p_amp", *flags)
    assert (done.returncode, job.steps_done()) == (0, steps)
    said = done.stdout.replace("Warning   the PML", "")  # the line of sensors runs through it
    assert warning in said if warning else "warning" not in said.lower()


def resume_to_the_end(job, flags, every):
    while True:
        found = job.solve(*flags, *PAUSING, every)
        if not (job.folder / "pause.h5").exists():
            return found


@pytest.mark.parametrize("case", [tissue, cuboids])
def test_results_survive_checkpoints(job, case):
    data = case()
    flags = (*ANSWERS, "--frequency", 0.16 / data["dt"].item(), "--harmonics", 2, "-s", 6)
    whole = job.write(data).solve(*flags)
    assert_same(with_phasors(resume_to_the_end(job, flags, 4)), with_phasors(whole), 2e-5)


@pytest.mark.parametrize("watched", ["--p_amp", "--I_avg"])
def test_run_until_steady_survives_checkpoints(job, watched):
    wave = Wave(23.6, 71 * 40)
    flags = (*wave.tone, watched, "-p", "--until_steady", 1e-3)
    whole = job.write(wave.case).solve(*flags)
    for every in (71, 100):
        found = resume_to_the_end(job, flags, every)
        assert_same(with_phasors(found), with_phasors(whole), 1e-4)


def test_checkpoint_that_outlives_a_steady_output_is_only_removed(job):
    wave = Wave(23.6, 3000)
    flags = (*wave.tone, "--p_amp", "-p", "--until_steady", 1e-3, *PAUSING, 500)
    job.write(wave.case).solve(*flags)
    saved = (job.folder / "pause.h5").read_bytes()
    assert "--frequency was" in job.refusal(*flags, "--frequency", 2e6)
    whole = job.solve(*flags)
    (job.folder / "pause.h5").write_bytes(saved)
    assert_same(job.solve(*flags), whole)
    assert job.files().keys() == {"in.h5", "out.h5"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--p_amp_all", "--p_amp_all needs --frequency"),
        ("--until_steady 0.01", "--until_steady needs --frequency"),
        ("--frequency 2e6 --harmonics 2", "--harmonics needs the result --p_amp"),
        ("--p_amp --frequency 2MHz", '--frequency is "2MHz"; expected a number above 0'),
        ("--p_amp --frequency nan", '--frequency is "nan"'),
        ("--p_amp --frequency 2", "only 100 steps are sampled"),
        ("--p_amp --frequency 3e7", "expected well below 1 / (2 dt), which is 2.5e+07 Hz"),
        ("--p_amp --frequency 5e6 --harmonics 5", "--harmonics is 5; expected at most 4"),
        ("--frequency 2e6 --until_steady 1", "expected a number between 0 and 1"),
        ("--alpha_mode none", "no_dispersion|no_absorption"),
    ],
)
def test_mistake_is_refused(job, flags, message):
    assert message in job.write(Wave(20, 100).case).refusal(*flags.split())


def test_exponent_one_needs_no_dispersion(job):
    job.write(Wave(20, 100, alpha_coeff=0.5, alpha_power=1.0).case)
    assert "--alpha_mode no_dispersion" in job.refusal("--alpha_mode", "no_absorption")


def test_flags_from_the_environment_come_last_and_are_logged(job):
    added = ' --p_amp_all\t--frequency=2e6 -s 21 -o "a b.h5"\r\n'
    done = job.write(Wave(20, 100).case).run("-p", "-s", 5, env={"INSONIFY_FLAGS": added})
    found = kwave_file.read(job.folder / "a b.h5")
    assert "--frequency=2e6" in done.stdout
    assert (found["p"].shape[1], found["p_amp_all"].shape) == (80, (1, 2, 128))
    assert "INSONIFY_FLAGS: there is no flag --nope" in job.refusal(env={"INSONIFY_FLAGS": "--nope"})
    assert 'INSONIFY_FLAGS: a " is not closed' in job.refusal(env={"INSONIFY_FLAGS": '-o "a'})
    assert "INSONIFY_FLAGS" not in job.run(env={"INSONIFY_FLAGS": " "}).stdout
