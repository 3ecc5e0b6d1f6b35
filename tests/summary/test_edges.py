"""Waveform files whose slope, which a focus turns into pressure, is more than a grid holds."""

import numpy as np
import pytest

from tests.summary.test_peaks import BOWL, TONE, peaks

DOMAIN = {"x": [0, "12 mm"], "y": [0, "6 mm"], "axisymmetric": True}
RATE = 40
TIME = np.arange(2 * RATE) / RATE
SINE, SQUARE = np.sin(2 * np.pi * TIME), np.where(TIME % 1 < 0.5, 1.0, -1.0)


def playing(scenes, samples, **domain):
    np.savetxt(scenes.folder / "wave.csv", samples)
    drive = TONE | {"file": "wave.csv", "sample_rate": RATE * 5e5}
    return {"domain": DOMAIN | domain, "drive": drive, "transducers": [BOWL]}


@pytest.mark.parametrize("samples", [SQUARE, np.pad(SQUARE, 9), np.cos(2 * np.pi * TIME), SINE[:50]])
def test_a_jump_gives_no_figures(scenes, samples):
    output = scenes.run(playing(scenes, samples, points_per_wavelength=6))
    assert np.isnan([output[f"material_{name}"] for name in ("p_peak", "MI", "I_SPPA")]).all()
    assert "has a jump" in scenes.log and np.isfinite(output["p_max_all"]).all()


@pytest.mark.parametrize("user", [{"level": {"free_water_pressure": 1e5}}, {"record": {"report": "r.html"}}])
def test_what_rests_on_the_figures_is_refused(scenes, user):
    assert "filtered by the transducer's band" in scenes.refusal(playing(scenes, SQUARE) | user)


def test_the_default_grid_holds_a_filtered_square_wave(scenes):
    response = 1 / (1 + 0.5j * np.fft.rfftfreq(4 * RATE, 1 / RATE)) ** 2
    filtered = np.fft.irfft(np.fft.rfft(SQUARE, 4 * RATE) * response)
    fine = peaks(scenes, playing(scenes, filtered, points_per_wavelength=18))["water"]
    assert peaks(scenes, playing(scenes, filtered))["water"] == pytest.approx(fine, rel=0.02)


def test_noise_rounding_and_an_offset_are_no_edges(scenes):
    clean = peaks(scenes, playing(scenes, SINE))["water"]
    noise = np.random.default_rng(0).normal(0, 0.04, len(SINE))
    for samples in (np.pad(SINE + noise, 200), np.round(100 * SINE) / 100, SINE + 0.05):
        assert peaks(scenes, playing(scenes, samples))["water"] == pytest.approx(clean, rel=0.05)
        assert "; 6 points a wavelength" in scenes.log
