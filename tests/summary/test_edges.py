"""Waveform files whose slope, which a focus turns into pressure, is more than a grid holds."""

import re

import numpy as np
import pytest

from tests.summary.test_peaks import BOWL, TONE, peaks

DOMAIN = {"x": [0, "12 mm"], "y": [0, "6 mm"], "axisymmetric": True}
RATE = 40
TIME = np.arange(2 * RATE) / RATE
SINE, SQUARE = np.sin(2 * np.pi * TIME), np.where(TIME % 1 < 0.5, 1.0, -1.0)


def playing(scenes, samples, rate=RATE, **domain):
    np.savetxt(scenes.folder / "wave.csv", samples)
    drive = TONE | {"file": "wave.csv", "sample_rate": rate * 5e5}
    return {"domain": DOMAIN | domain, "drive": drive, "transducers": [BOWL]}


def hann(rate, harmonic=0, share=0):
    phase = 2 * np.pi * np.arange(3 * rate + 1) / rate
    return np.sin(phase / 6) ** 2 * (np.sin(phase) + share * np.sin(harmonic * phase))


FILTERED = np.fft.irfft(np.fft.rfft(SQUARE, 4 * RATE) / (1 + 0.5j * np.fft.rfftfreq(4 * RATE, 1 / RATE)) ** 2)


@pytest.mark.parametrize("samples", [SQUARE, np.pad(SQUARE, 9), np.cos(2 * np.pi * TIME), SINE[:50]])
def test_a_run_that_has_only_the_peaks_of_a_jump_is_refused(scenes, samples):
    assert "every result would be wrong" in scenes.refusal(playing(scenes, samples))


def test_a_jump_gives_series_but_no_extremes(scenes):
    record = {"sensors": [{"point": ["9 mm", 0]}], "results": ["p_raw", "p_max"]}
    scene = playing(scenes, np.pad(SQUARE, 9)) | {"record": record}
    output = scenes.run(scene)
    assert "has a jump" in scenes.log and np.isfinite(output["p"]).all()
    for name in ("material_p_peak", "material_MI", "material_I_SPPA", "p_max", "p_max_all", "p_min_all"):
        assert np.isnan(output[name]).all(), name
    kept = scenes.run(scene, "--keep_steep")
    assert kept["p_max"] == pytest.approx(output["p"].max(), rel=0.05) and np.isnan(kept["material_p_peak"])


@pytest.mark.parametrize("user", [{"level": {"free_water_pressure": 1e5}}, {"record": {"report": "r.html"}}])
def test_what_rests_on_the_figures_is_refused(scenes, user):
    assert "filtered by the transducer's band" in scenes.refusal(
        playing(scenes, SQUARE) | user, "--keep_steep"
    )


def test_every_column_is_judged(scenes):
    scene = playing(scenes, np.pad(np.stack([SINE, 0.8 * SQUARE], 1), [(9, 9), (0, 0)]))
    assert "has a jump" in scenes.refusal(scene | {"transducers": [BOWL, BOWL | {"position": ["2 mm", 0]}]})


@pytest.mark.parametrize(
    ("samples", "rate"),
    [(FILTERED[::4], 10), (np.clip(1.5 * hann(10), -1, 1), 10), (hann(RATE, 5, 0.02), RATE)],
    ids=["filtered square", "clipped", "weak harmonic"],
)
def test_the_default_grid_holds_the_edges(scenes, samples, rate):
    fine = peaks(scenes, playing(scenes, samples, rate, points_per_wavelength=14))["water"]
    assert peaks(scenes, playing(scenes, samples, rate))["water"] == pytest.approx(fine, rel=0.02)


@pytest.mark.parametrize("rate", [10, RATE])
def test_noise_rounding_and_an_offset_are_no_edges(scenes, rate):
    wave = np.pad(hann(rate), rate)
    clean = peaks(scenes, playing(scenes, wave, rate))["water"]
    noise = np.random.default_rng(0).normal(0, 0.02, len(wave))
    for samples in (np.pad(wave + noise, rate), np.round(100 * wave) / 100, wave + 0.05):
        assert peaks(scenes, playing(scenes, samples, rate))["water"] == pytest.approx(clean, rel=0.05)
        assert re.search("; [67] points a wavelength", scenes.log)
