"""Amplitudes of sampled tones that start late, change or end."""

import numpy as np
import pytest

from tests.problem.test_defaults import tube

TIME = np.arange(3000) / 10  # in us
STEADY = {"until_steady": 1e-3}


def rise(start=0, length=6):
    return np.sin(np.pi / 2 * np.clip((TIME - start) / length, 0, 1)) ** 2


def tone(envelope, phase=0):
    return envelope * np.sin(np.pi * TIME + phase)


def amplitudes(samples, key="source_p", **settings):
    """Two sources are a wavelength apart. The sensors are 3 us and 19 us from the first."""
    points = [(2, 0), (8, 0)][: np.ndim(samples)]
    given = {key: samples, "source_points": points, "source_sample_rate": 1e7, "frequency": 500e3}
    return tube(**given | {"record": "p_amp"} | settings)["p_amp"]


NOISE = 0.01 * np.random.default_rng(1).standard_normal(len(TIME))
FINAL = {
    "lead": (tone(rise(50)), 1),
    "slow ramp": (tone(rise() * np.minimum(1, 0.95 + TIME / 4000)), 1),
    "step down": (tone(rise() - 0.7 * rise(100)), 0.3),
    "small step": (tone(rise() + 0.01 * rise(100)), 1.01),
    "gap": (tone(rise() * (TIME < 80) + 0.5 * rise(150)), 0.5),
    "fade": (tone(rise(50) - rise(200, 60)), 1),
    "noise": (tone(rise(50)) + NOISE, 1),
    "harmonic": (tone(rise(50)) + 0.3 * rise(50) * np.sin(2 * np.pi * TIME), 1),
    "off its frequency": (tone(rise(50), TIME / 300), 1),
    "late element": ([tone(rise()), tone(rise(60))], 2),
    "step in phase": ([tone(rise()), tone(rise(), 2 * np.pi / 3 * rise(100))], 1),
    "an element stops": ([tone(rise()), tone(rise() * (TIME < 120))], 1),
    "each runs out in turn": ([tone(rise() * (TIME < 200)), tone(rise(90) * (TIME < 290))], 2),
    "too short": (tone(rise() * (TIME < 20)), np.nan),
    "too late": (tone(rise() + rise(285)), np.nan),
}


@pytest.mark.parametrize("case", FINAL)
def test_a_run_until_steady_gives_the_final_strength(case):
    samples, right = FINAL[case]
    within = 0.01 if case == "noise" else 0.004
    assert amplitudes(samples, **STEADY) == pytest.approx([right] * 2, rel=within, nan_ok=True)


def test_it_waits_for_delays_and_for_a_velocity():
    both = [tone(rise())] * 2
    assert amplitudes(both, source_delays=[0, 90e-6], **STEADY) == pytest.approx(2, rel=0.004)
    assert amplitudes(tone(rise(50)), "source_ux", **STEADY) == pytest.approx(1.5e6, rel=0.01)


def test_it_waits_for_the_echo_of_a_late_tone():
    wall = {"sound_speed": np.where(np.arange(64) < 50, 1500, 2200)[:, None], "sensor_points": [(11, 0)]}
    prompt, late = (amplitudes(tone(rise(start)), **wall | STEADY) for start in (0, 100))
    assert late == pytest.approx(prompt, rel=0.002) and abs(prompt - 1) > 0.05


@pytest.mark.parametrize(
    ("case", "right"), [("step down", 0.3), ("step in phase", 1), ("an element stops", 1)], ids=str
)
def test_the_last_periods_hold_only_where_a_change_has_arrived(case, right):
    duration = 138e-6 if case == "an element stops" else 122e-6
    found = amplitudes(FINAL[case][0], duration=duration)
    assert found == pytest.approx([right, np.nan], rel=0.01, nan_ok=True)


@pytest.mark.parametrize("rest", [8 * NOISE, 0.3 * rise() * np.sin(np.pi * TIME / 3)], ids=["noise", "tone"])
def test_noise_or_a_second_tone_is_no_change(rest):
    assert amplitudes(tone(rise()) + rest, duration=200e-6) == pytest.approx([1, 1], rel=0.04)


def test_the_last_periods_hold_only_where_a_fade_has_not_arrived():
    found = amplitudes(tone(rise() - rise(100, 8)), duration=107e-6)
    assert found == pytest.approx([np.nan, 1], rel=0.01, nan_ok=True)


def test_a_last_field_waits_for_a_delay_as_for_leading_zeros():
    burst, given = tone(rise() - rise(6))[:130], {"source_sample_rate": 1e7, "record": "p_final"}
    delayed = tube(source_p=burst, source_delays=40e-6, **given)["p_final"]
    assert delayed == pytest.approx(tube(source_p=np.r_[[0] * 400, burst], **given)["p_final"], abs=1e-4)
    assert abs(delayed).max() > 0.5
