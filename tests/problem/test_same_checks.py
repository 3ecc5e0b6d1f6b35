"""A faulty job meets the same refusal or warning, whatever it is stated in and wherever its results go."""

import pytest

from tests.problem.routes import ROUTES, Job, outcome

# What is said; whether it is refused; the item's name in a file, a scene and arrays.
FAULTS = {
    "coarse grid": (Job(frequency=1.06e6), "points a wavelength at 1.", False, "dx domain.spacing spacing"),
    "grid too coarse": (
        Job(frequency=2e6),
        "expected at least 2.75, and better 6",
        True,
        "dx domain.spacing spacing",
    ),
    "speed in mm/us": (
        Job(speed=1.5, frequency=500, dt=50e-6),
        "a speed from 50 to 20000 m/s",
        True,
        "c0 speed sound_speed",
    ),
    "unstable step": (Job(bone=True, dt=300e-9, steps=8), "will diverge at (x, y)", True, "dt time.step dt"),
    "coarse step": (Job(dt=300e-9, steps=40), "a CFL number of 0.9", False, "dt time.step dt"),
    "aliased step": (Job(dt=400e-9, steps=30), "also excites false waves", True, "dt time.step dt"),
    "other frequency": (
        Job(options={"record": "p_amp", "frequency": 700e3}),
        "is 700000 Hz, but",
        True,
        "frequency frequency frequency",
    ),
}


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_told_alike(tmp_path, fault, route):
    job, words, refused, names = FAULTS[fault]
    refusal, warnings = outcome(job, route, tmp_path, in_memory=True)
    assert outcome(job, route, tmp_path, in_memory=False) == (refusal, warnings)
    # A k-Wave file keeps its numbers, so it is only warned.
    (said,) = [line for line in ([refusal] if refused and route != "file" else warnings) if words in line]
    assert names.split()[ROUTES.index(route)] in said
    assert "--" not in said


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"harmonics": 30, "record": "p_amp", "frequency": 5e5}, "harmonics is 30; expected at most"),
        ({"harmonics": 99}, 'harmonics is "99"; expected'),
        ({"alpha_mode": "compensate"}, "alpha_mode compensate and alpha_cutoff need each other"),
        ({"method": "steady", "record": "p"}, 'method is "steady", but'),
        ({"checkpoint_interval": 5}, "checkpoint_interval needs checkpoint_file"),
        ({"sampling_start": 301}, "sampling_start is 301; expected a step from 1 to 300"),
    ],
)
def test_options_are_no_flags_in_python(tmp_path, route, options, said):
    refusal, _ = outcome(Job(options={"record": "p_max"} | options), route, tmp_path, in_memory=True)
    assert said in refusal
    assert "--" not in refusal


@pytest.mark.parametrize("route", ROUTES)
def test_a_sound_job_gets_no_warning(tmp_path, route):
    assert outcome(Job(bone=True, steps=600), route, tmp_path, in_memory=True) == (None, [])
