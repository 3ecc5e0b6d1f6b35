"""Relaxation and nonlinearity on a line, against the causal power law and the classic solutions."""

import logging

import insonify
import numpy as np
import pytest
from scipy import fft, special

NEPERS = 100 * np.log(10) / 20  # of 1 dB/cm, in 1/m
SPEED, MHZ = 1540.0, 1e6


def run(**settings):
    return insonify.Simulation(threads=1, device="cpu", **settings).run()


def wavenumber(f, speed, loss, exponent, at=MHZ):
    """Of a tissue with this speed and loss, in dB/cm, at one frequency, by Kramers and Kronig."""
    log, excess = np.log(f / at), exponent - 1
    dispersion = -np.expm1(excess * log) / np.tan(np.pi * excess / 2) if excess else -2 / np.pi * log
    return 2 * np.pi * f / speed + NEPERS * loss * f / at * (dispersion + 1j * np.exp(excess * log))


def spectra(results, f):
    t = results["t"].astype(float)
    taper = np.sin(np.pi * np.minimum(1 - t / t[-1], 0.25) * 2) ** 2
    return results["p"] * taper @ np.exp(2j * np.pi * np.outer(t, f))


def broadband(low, high, points=4, **medium):
    """A pulse that passes two sensors 100 points apart, with `points` a wavelength at the top of the band."""
    dx = SPEED / high / points
    dt = 0.3 * dx / SPEED
    phase = 1.5 * high * dt * np.arange(int(12 / (1.5 * high * dt))) - 6
    results = run(
        shape=[400],
        spacing=dx,
        dt=dt,
        duration=800 * dx / SPEED + 8 / low,
        pml_size=56,
        source_points=[40],
        source_p=-1e3 * phase * np.exp(-(phase**2)),
        sensor_points=[160, 260],
        **{"sound_speed": SPEED} | medium,
    )
    f = np.geomspace(low, high, 21)
    near, far = spectra(results, f)
    return f, far / near, 100 * dx


@pytest.mark.parametrize("exponent", [0.5, 1, 1.1, 1.5, 1.9, 2])
@pytest.mark.parametrize(("decades", "tolerance"), [(1, 0.03), (2, 0.05)])
def test_attenuation_and_speed_follow_the_power_law(exponent, decades, tolerance):
    reach = 10 ** (decades / 2)
    f, ratio, length = broadband(MHZ / reach, MHZ * reach, alpha_coeff=0.5, alpha_power=exponent)
    exact = wavenumber(f, SPEED, 0.5, exponent)
    excess = ratio * np.exp(-1j * exact.real * length)
    np.testing.assert_allclose(-np.log(abs(excess)) / length, exact.imag, rtol=tolerance)
    if exponent <= 1.5:
        assert abs(SPEED * np.angle(excess) / (exact.real * length)).max() < 1.5


def test_two_tissues_keep_their_own_exponents():
    first = np.arange(400) < 210
    f, ratio, length = broadband(
        0.316 * MHZ, 3.16 * MHZ, alpha_coeff=np.where(first, 1.5, 1.0), alpha_power=np.where(first, 1.1, 2)
    )
    exact = (wavenumber(f, SPEED, 1.5, 1.1).imag * 0.495 + wavenumber(f, SPEED, 1, 2).imag * 0.505) * length
    assert exact.max() * 8.686 > 9
    assert abs(8.686 * (np.log(abs(ratio)) + exact)).max() < 0.15


def test_an_initial_pressure_loses_by_the_power_law():
    dx, f = 1e-4, np.geomspace(0.3 * MHZ, 3 * MHZ, 9)
    results = run(
        spacing=dx,
        sound_speed=SPEED,
        alpha_coeff=0.75,
        alpha_power=1,
        duration=60e-6,
        pml_size=40,
        p0=np.exp(-(((np.arange(400) - 100) / 2) ** 2)),
        sensor_points=[200, 300],
    )
    near, far = spectra(results, f)
    np.testing.assert_allclose(-np.log(abs(far / near)) / (100 * dx), 0.75 * NEPERS * f / MHZ, rtol=0.03)


@pytest.mark.parametrize("exponent", [1, 1.5, 2])
def test_a_layer_of_110_db(exponent):
    dx, x = SPEED / MHZ / 6, np.arange(320)
    inside = (x >= 60) & (x < 260)
    settings = {
        "spacing": dx,
        "sound_speed": np.full(320, SPEED),
        "source_points": [20],
        "source_p": 1e6,
        "source_frequency": MHZ,
        "sensor_points": [290],
        "record": "p_amp",
        "duration": 200e-6,
    }
    behind = run(**settings, alpha_coeff=np.where(inside, 110 / (200 * dx * 100), 0), alpha_power=exponent)[
        "p_amp"
    ]
    assert 20 * np.log10(behind / 1e6) == pytest.approx(-110, abs=2)


@pytest.mark.parametrize("exponent", [1, 1.5])
def test_heating_is_twice_alpha_times_the_intensity(exponent):
    """For two tones at once, each with its own loss."""
    dx = SPEED / MHZ / 18
    dt = 1 / (60 * MHZ)
    t = dt * np.arange(2400)
    signal = (
        1e5
        * np.sin(np.pi / 2 * np.minimum(t * MHZ / 4, 1)) ** 2
        * (np.sin(2 * np.pi * MHZ * t) + np.sin(6 * np.pi * MHZ * t))
    )
    results = run(
        shape=[160],
        spacing=dx,
        sound_speed=SPEED,
        alpha_coeff=2,
        alpha_power=exponent,
        dt=dt,
        steps=2400,
        pml_size=48,
        source_points=[10],
        source_p=signal,
        sensor_points=[100],
        record=["p_amp", "Q_term"],
        frequency=MHZ,
        harmonics=3,
        sampling_start=2221,
    )
    amplitudes = np.array([results["p_amp"], results["p_amp_h3"]]).ravel()
    exact = 2 * NEPERS * np.array([1, 3]) ** exponent @ amplitudes**2 / (1000 * SPEED)
    assert results["Q_term"] == pytest.approx(exact, rel=0.03)


def test_a_pulse_leaves_behind_the_energy_that_its_intensity_loses():
    dx, rate = SPEED / MHZ / 8, 40 * MHZ
    signal = 1e5 * np.hanning(121) * np.sin(2 * np.pi * np.arange(121) / 40)
    settings = {
        "shape": [160],
        "spacing": dx,
        "sound_speed": SPEED,
        "source_points": [10],
        "source_p": signal,
        "source_sample_rate": rate,
        "sensor_points": [40, 140],
        "record": ["I_pulse", "I_pulse_all", "Q_pulse", "Q_pulse_all"],
    }
    for duration in (20e-6, 40e-6):
        flux = run(**settings, duration=duration)["Ix_pulse"]
        np.testing.assert_allclose(flux, (signal**2).sum() / (rate * 1000 * SPEED), rtol=0.002)
    results = run(**settings, alpha_coeff=2, alpha_power=1.1)
    absorbed = results["Q_pulse_all"][40:141]
    assert (absorbed[1:] + absorbed[:-1]).sum() * dx / 2 == pytest.approx(
        -np.diff(results["Ix_pulse"])[0], rel=0.005
    )
    np.testing.assert_allclose(results["Q_pulse"], absorbed[[0, -1]], rtol=1e-5)
    np.testing.assert_allclose(results["Ix_pulse"], results["Ix_pulse_all"][[40, 140]], rtol=1e-5)


def test_a_loss_that_cannot_be_fitted_is_reported(caplog):
    with caplog.at_level(logging.WARNING, "insonify"):
        broadband(MHZ, 3 * MHZ, alpha_coeff=0.01, alpha_power=0.5, loss_band=[100, 3 * MHZ])
    assert "the loss is up to" in caplog.text


@pytest.mark.parametrize("loss", [8, 16, 24])
def test_a_tone_has_its_loss_however_steep(caplog, loss):
    results = run(
        shape=[60],
        spacing=2.5e-4,
        sound_speed=2800,
        alpha_coeff=2 * loss,
        alpha_power=1,
        source_points=[10],
        source_p=1,
        source_frequency=MHZ / 2,
        sensor_points=[20, 40],
        record="p_amp",
        method="stepping",
    )
    near, far = results["p_amp"]
    assert 20 * np.log10(near / far) / 0.5 == pytest.approx(loss, rel=0.01)
    assert "the loss is up to" not in caplog.text


def test_a_new_drive_is_fitted_anew():
    settings = {
        "shape": [200],
        "spacing": 1e-4,
        "sound_speed": SPEED,
        "alpha_coeff": 3,
        "alpha_power": 1,
        "source_points": [10],
        "source_p": 1e3,
        "sensor_points": [150],
        "record": "p_amp",
        "duration": 40e-6,
        "threads": 1,
        "device": "cpu",
    }
    simulation = insonify.Simulation(**settings, source_frequency=MHZ)
    simulation.run()
    again = simulation.run(source_frequency=2 * MHZ)["p_amp"]
    assert again == insonify.Simulation(**settings, source_frequency=2 * MHZ).run()["p_amp"]
    assert again == pytest.approx(1e3 * np.exp(-6 * NEPERS * 140e-4), rel=0.01)


@pytest.mark.parametrize("exponent", [1.5, 2])
def test_compensation_amplifies_below_its_cutoff_and_keeps_the_dispersion(exponent):
    medium = {"alpha_coeff": 2, "alpha_power": exponent, "alpha_mode": "compensate"}
    f, ratio, length = broadband(0.3 * MHZ, 3 * MHZ, points=8, alpha_cutoff=2.2 * MHZ, **medium)
    gain = 2 * NEPERS * (f / MHZ) ** exponent
    excess = np.log(ratio * np.exp(-2j * np.pi * f / SPEED * length)) / length
    low, high = (f > 0.45 * MHZ) & (f < 1.1 * MHZ), f > 2.3 * MHZ
    np.testing.assert_allclose(excess[low], gain[low] * (1 + 1j * np.tan(np.pi * exponent / 2)), rtol=0.05)
    assert (abs(excess[high]) < 0.01 * gain[high]).all()
    with pytest.raises(insonify.InputError, match="alpha_cutoff"):
        broadband(0.3 * MHZ, 3 * MHZ, **medium)


@pytest.mark.parametrize("thickness", [1, 30])
def test_air_reflects_wholly_and_at_the_usual_step(thickness):
    air = (np.arange(140) >= 80) & (np.arange(140) < 80 + thickness)
    signal = np.hanning(121) * np.sin(2 * np.pi * np.arange(121) / 40)
    results = run(
        spacing=SPEED / MHZ / 6,
        sound_speed=np.where(air, 343, SPEED),
        density=np.where(air, 1.2, 1000),
        duration=26e-6,
        source_points=[10],
        source_p=signal,
        source_sample_rate=40 * MHZ,
        sensor_points=[30, 130],
    )
    before, behind = results["p"]
    echo = results["t"] > 12e-6
    assert (before[echo] ** 2).sum() == pytest.approx((before[~echo] ** 2).sum(), rel=0.06)
    assert abs(behind).max() < 0.01
    assert results["t"][1] == pytest.approx(0.3 / (6 * MHZ), rel=1e-3)


# ---- Nonlinearity ----

BETA, WAVELENGTHS = 3.5, 20


def distorted(sigma, points, **more):
    """A tone of amplitude 1, `sigma` shock lengths from its source."""
    amplitude = sigma * 1000 * SPEED**2 / (BETA * 2 * np.pi * WAVELENGTHS)
    period = round(points / 0.3)
    results = run(
        shape=[(WAVELENGTHS + 3) * points],
        spacing=SPEED / MHZ / points,
        sound_speed=SPEED,
        BonA=2 * (BETA - 1),
        dt=1 / (period * MHZ),
        steps=(WAVELENGTHS + 14) * period + 1,
        pml_size=2 * points,
        source_points=[points],
        source_p=amplitude,
        source_frequency=MHZ,
        source_phases=-np.pi / 2,
        source_ramp=4,
        sensor_points=[(WAVELENGTHS + 1) * points],
        **more,
    )
    return 2j * fft.rfft(results["p"][0, -period - 1 : -1])[1:4] / (period * amplitude), amplitude, results


def test_fubini():
    order = np.arange(1, 4)
    harmonics, _, _ = distorted(0.5, 16)
    assert (abs(harmonics / (2 * special.jv(order, order / 2) / (order / 2)) - 1) < [0.002, 0.01, 0.02]).all()


def test_a_shock_keeps_its_first_harmonics_and_turns_its_loss_into_heat():
    """By the weak-shock theory, which puts the jump where the phase of the simple wave is 0."""
    sigma = 3
    harmonics, amplitude, results = distorted(sigma, 16, record=["p_raw", "Q_term"])
    source_phase = np.linspace(0, np.pi, 20001)
    phase = source_phase - sigma * np.sin(source_phase)
    wave = np.interp(
        grid := (np.arange(2000) + 0.5) * np.pi / 2000, phase[phase > 0], np.sin(source_phase[phase > 0])
    )
    exact = 2 * np.sin(np.outer([1, 2, 3], grid)) @ wave / len(grid)
    assert (abs(abs(harmonics) / exact - 1) < [0.005, 0.02, 0.08]).all()
    jump = 2 * amplitude * wave[0]
    assert results["Q_term"] == pytest.approx(BETA * MHZ * jump**3 / (6 * 1000**2 * SPEED**4), rel=0.05)


def test_a_fine_grid_keeps_a_shocked_pulse_from_ringing():
    """A plane wave's peaks never exceed its source's. The signal has no stated frequency."""
    points, dt = 144, 1 / (480 * MHZ)
    cycles = np.arange(4 * 480) / 480
    signal = 40e6 * np.sin(2 * np.pi * cycles) * np.sin(np.pi * cycles / 4) ** 2
    results = run(
        shape=[6 * points],
        spacing=SPEED / MHZ / points,
        sound_speed=SPEED,
        BonA=2 * (BETA - 1),
        dt=dt,
        steps=9 * 480,
        pml_size=points // 2,
        source_points=[10],
        source_p=signal,
        sensor_points=[9 * points // 2],
    )
    assert abs(np.diff(results["p"])).max() > 10 * abs(np.diff(signal)).max()
    assert [results["p"].max(), results["p"].min()] == pytest.approx([signal.max(), signal.min()], rel=0.02)


def test_the_difference_tone_of_two_in_air():
    """Westervelt's: beta (k2 - k1) p1 p2 x / (2 rho c^2)."""
    speed, density, beta, pressure = 343.0, 1.2, 1.2, 50.0
    dx, dt = speed / 21e3 / 12, 1 / 840e3
    t = dt * np.arange(4200)
    signal = (
        pressure
        * np.sin(np.pi / 2 * np.minimum(t / 1e-3, 1)) ** 2
        * (np.sin(2 * np.pi * 20e3 * t) + np.sin(2 * np.pi * 21e3 * t))
    )
    results = run(
        shape=[440],
        spacing=dx,
        sound_speed=speed,
        density=density,
        BonA=2 * (beta - 1),
        dt=dt,
        steps=len(t),
        pml_size=100,
        source_points=[20],
        source_p=signal,
        sensor_points=[420],
    )
    exact = beta * 2 * np.pi * 1e3 * pressure**2 * 400 * dx / (2 * density * speed**3)
    assert 2 * abs(fft.rfft(results["p"][0, -840:])[1]) / 840 == pytest.approx(exact, rel=0.05)
