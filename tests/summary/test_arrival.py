"""A duration that ends before the sound has passed a peak."""

import numpy as np
import pytest

from tests.scene.harness import MM, domain
from tests.summary.test_peaks import ARC, BURST, TONE, layers, peaks

SCENE = {
    "domain": domain((0, 24), (-7, 7)),
    "medium": layers((17, "brain")),
    "drive": BURST,
    "transducers": [ARC],
}


def lasting(microseconds):
    return {"time": {"duration": f"{microseconds} us"}}


@pytest.mark.parametrize("microseconds", [6.5, 8, 10.5, 12, 14, 15.5, 20])
def test_a_peak_is_right_or_left_out(scenes, microseconds):
    """The burst has ended after 6 us. It has passed the focus after 10 us, and entered the brain after 15."""
    whole, cut = peaks(scenes, SCENE), peaks(scenes, SCENE | lasting(microseconds))
    for name, passed in (("water", 10), ("brain", 15)):
        assert (f"in {name}, so its peaks are left out" in scenes.log) == (microseconds < passed)
        want = whole[name] if microseconds > passed else [np.nan] * 3
        assert cut[name] == pytest.approx(want, rel=0.02, nan_ok=True)


def test_a_late_transducer_and_a_tone_count_too(scenes):
    late = ARC | {"delay": "30 us", "pressure": 1e6}
    assert np.isnan(peaks(scenes, SCENE | lasting(25) | {"transducers": [ARC, late]})["water"]).all()
    tone = peaks(scenes, SCENE | lasting(22) | {"drive": TONE})
    assert np.isfinite(tone["water"]).all() and np.isnan(tone["brain"]).all()


def test_a_long_rectangular_burst_may_be_cut_short(scenes):
    scene = SCENE | {"drive": TONE | {"cycles": 30, "envelope": "rectangular"}}
    cut = peaks(scenes, scene | lasting(40))
    assert cut["brain"] == pytest.approx(peaks(scenes, scene)["brain"], rel=0.01)
    heated = scene | lasting(40) | {"protocol": {"pulse_interval": "1 ms", "train": "1 s"}}
    assert "so the heating would be wrong" in scenes.refusal(heated)


def test_samples_of_a_tone_may_outlast_the_run(scenes):
    np.savetxt(scenes.folder / "wave.csv", np.sin(2 * np.pi * np.arange(4000) / 20))
    scene = SCENE | lasting(40)
    sampled = peaks(scenes, scene | {"drive": TONE | {"file": "wave.csv", "sample_rate": "10 MHz"}})
    assert sampled["brain"] == pytest.approx(peaks(scenes, scene | {"drive": TONE})["brain"], rel=0.03)


def test_a_run_until_steady_does_not_stop_before_the_strongest_samples(scenes):
    steps = np.arange(2200)
    np.savetxt(scenes.folder / "wave.csv", np.sin(2 * np.pi * steps / 20) * np.where(steps < 1200, 0.3, 1))
    scene = SCENE | {"drive": TONE | {"file": "wave.csv", "sample_rate": "10 MHz"}}
    output = scenes.run(scene, "--frequency", 5e5, "--until_steady", 0.01)
    assert output["material_p_peak"] == pytest.approx(scenes.run(scene)["material_p_peak"], rel=0.02)
    assert 120e-6 < output["Nt"] * output["dt"] < 220e-6


CUP = {
    "regions": [
        {"type": "layer", "from": 19 * MM, "material": "rigid"},
        {"type": "sphere", "centre": [15 * MM, 0], "radius": 8 * MM, "material": "water"},
    ]
}


@pytest.mark.parametrize(
    ("medium", "drive", "short", "enough"),
    [
        (layers((20, "rigid")), TONE, 22, 38),
        (layers((19, "cortical_bone")), TONE, 26, 36),
        (CUP, BURST, 14, 26),
        (layers((20, "rigid")) | {"materials": {"water": {"b_on_a": 5}}}, TONE, 26, 54),
    ],
    ids=["wall", "bone", "cup", "nonlinear"],
)
def test_a_peak_waits_for_the_echo(scenes, medium, drive, short, enough):
    """After the short time, the sound has passed the focus, but the water's peak is too low."""
    scene = SCENE | {"medium": medium, "drive": drive}
    assert np.isnan(peaks(scenes, scene | lasting(short))["water"]).all()
    assert "echoes may still change the pressure in water" in scenes.log
    got = peaks(scenes, scene | lasting(enough))["water"]
    assert "left out" not in scenes.log
    want = peaks(scenes, scene)["water"]
    assert got[:2] == pytest.approx(want[:2], rel=0.02)
    assert got[2] > 0.98 * want[2]  # late echoes lengthen a pulse, which lowers its average


def test_a_front_that_has_passed_all_interfaces_and_peaks_does_not_count(scenes):
    medium = layers((12, "cortical_bone"), (14, "brain"))
    scene = SCENE | {"domain": domain((0, 80), (-7, 7)), "medium": medium, "drive": TONE}
    cut, whole = peaks(scenes, scene | lasting(50)), peaks(scenes, scene | lasting(90))
    for name in ("water", "cortical_bone", "brain"):
        assert cut[name] == pytest.approx(whole[name], rel=0.02)


def test_a_nonlinear_tone_waits_only_for_echoes_that_can_return(scenes):
    medium = layers((12, "cortical_bone"), (14, "water"))
    medium["materials"] = {"water": {"b_on_a": 5}, "cortical_bone": {"b_on_a": 5}}
    scene = SCENE | {"domain": domain((0, 60), (-7, 7)), "medium": medium, "drive": TONE}
    cut, whole = peaks(scenes, scene | lasting(44)), peaks(scenes, scene | lasting(100))
    assert cut["water"] == pytest.approx(whole["water"], rel=0.02)


RING = {"type": "shell", "centre": [12 * MM, 0], "radii": [5.5 * MM, 6.5 * MM], "pressure": 1e4}
PATHS = np.hypot(16 * MM, 1.5 * MM * np.arange(-4, 5))
DELAYED = {"type": "linear_array", "count": 9, "pitch": 1.5 * MM, "element": "point", "pressure": 1e5}


@pytest.mark.parametrize(
    ("source", "short", "enough"),
    [
        ({"initial_pressure": [RING], "transducers": []}, 2, 8),
        ({"transducers": [DELAYED | {"delays": (PATHS.max() - PATHS) / 1500}]}, 8, 26),
    ],
    ids=["initial pressure", "delays"],
)
def test_a_peak_waits_for_a_focus_that_is_not_stated(scenes, source, short, enough):
    scene = SCENE | {"medium": "water"} | source
    assert np.isnan(peaks(scenes, scene | lasting(short))["water"][0])
    assert "sound that is under way" in scenes.log
    assert peaks(scenes, scene | lasting(enough))["water"][0] == pytest.approx(
        peaks(scenes, scene)["water"][0]
    )


def test_a_level_waits_for_the_echo(scenes):
    target = {"target": {"position": [10 * MM, 0], "in_water": True}, "level": {"target_pressure": 1e5}}
    scene = SCENE | {"medium": layers((20, "rigid")), "drive": TONE} | target
    assert "echoes may still change the pressure at the target, so the level" in scenes.refusal(
        scene | lasting(22)
    )


def test_a_settled_tone_has_figures_in_a_shadow(scenes):
    scene = SCENE | {"medium": layers((12, "air"), (15, "brain")), "drive": TONE} | lasting(60)
    assert np.isfinite(peaks(scenes, scene)["brain"]).all() and "left out" not in scenes.log


def test_what_a_thin_wall_gains_has_no_peak(scenes):
    got = peaks(scenes, SCENE | {"medium": layers((12, "rigid"), (12.2, "brain")), "drive": TONE})
    assert got["brain"][0] < 0.03 * got["water"][0]


def test_a_weak_target_waits_for_the_echo_of_a_pulse(scenes):
    scene = SCENE | {
        "medium": layers((16, "rigid")),
        "target": {"position": [4 * MM, 6.5 * MM], "in_water": True},
    }
    assert np.isfinite(peaks(scenes, scene | lasting(19))["water"]).all()
    assert "the pressure at the target" in scenes.log and "Target  " not in scenes.log


def test_a_cavity_that_still_rings_has_no_amplitudes_or_peaks(scenes):
    def between(material):
        walls = [
            {"type": "layer", end: x * MM, "material": material} for end, x in (("to", 3), ("from", 12.1))
        ]
        return {
            "domain": {"x": [0, 16 * MM]},
            "time": {"method": "stepping"},
            "medium": {"regions": walls},
            "drive": TONE,
            "transducers": [{"type": "point", "position": 7.1 * MM, "pressure": 1e5}],
        }

    assert "still rings" in scenes.refusal(between("air"))
    output = scenes.run(
        between("air")
        | {"record": {"results": ["p_raw", "p_rms", "p_max_all"], "sensors": [{"point": 9 * MM}]}}
    )
    for name in ("p_amp_all", "p_phase_all", "p_rms", "material_p_peak", "material_MI"):
        assert np.isnan(output[name]).all() and "still rings" in scenes.log
    assert np.isfinite(output["p"]).all() and output["p_max_all"].max() > 1e5
    bone = between("cortical_bone")
    settled = peaks(scenes, bone | lasting(400))["water"]
    assert peaks(scenes, bone)["water"] == pytest.approx(settled, rel=0.005)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"target": [20 * MM, 0], "level": {"target_pressure": 1e5}}, "pass the target, so the level"),
        ({"record": {"report": "r.html"}} | lasting(8), "pass the focus, so the report"),
        ({"record": {"report": "r.html"}}, "pass the peak in brain, so the report"),
        ({"protocol": {"train": "1 s"}, "drive": TONE}, "pass the focus, so the heating"),
    ],
)
def test_what_rests_on_the_figures_is_refused(scenes, changes, message):
    assert message in scenes.refusal(SCENE | lasting(12) | changes)
