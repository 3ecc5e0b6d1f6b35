"""I_SPPA against the standard's value from the waveforms at all points."""

import json
import subprocess

import numpy as np
import pytest

from tests.scene.harness import MM, domain
from tests.summary.test_peaks import ARC, BOWL, layers, pulse_average
from tools import kwave_file

LINE = {"type": "line", "length": "10 mm", "position": [2 * MM, 0], "pressure": 1e5}
SKULL = layers((10.1, "cortical_bone"), (13.2, "brain"))
# Right behind the bone, interpolation overshoots.
IN_SKULL = [(0, 10.1, 1500 * 1000), (10.1, 13.2, 2800 * 1850), (13.5, 17, 1560 * 1040)]
IN_WATER = [(0, 17, 1500 * 1000)]
SCENE = {"domain": domain((0, 17), (-7, 7)), "transducers": [ARC], "record": {"results": ["p_raw"]}}


def burst(cycles, envelope="hann"):
    return {"drive": {"frequency": "500 kHz", "cycles": cycles, "envelope": envelope}}


def between_points(count, mirrored=False):
    """Interpolates to twenty places a cell, with a windowed sinc."""
    offsets = np.arange(20 * (count - 1) + 1)[:, None] / 20 - np.arange(-4, count + 4)
    taps = np.sinc(offsets) * np.i0(4.2 * np.sqrt(np.clip(1 - (offsets / 4) ** 2, 0, 1))) * (abs(offsets) < 4)
    points = np.arange(-4, count + 4)
    return (
        taps
        / taps.sum(1, keepdims=True)
        @ np.eye(count)[np.clip(abs(points) if mirrored else points, 0, count - 1)]
    )


def standard(output, slabs):
    p = output["p/1"]
    squares = pulse_average(p.reshape(len(p), -1), 1).reshape(p.shape[1:])
    along = between_points(p.shape[2])
    fine, x = (
        between_points(p.shape[1], output["y"][0] == 0) @ squares @ along.T,
        np.linspace(*output["x"][[0, -1]] / MM, len(along)),
    )
    return [
        fine[:, (x > start - 1e-3) & (x < end + 1e-3)].max() / impedance for start, end, impedance in slabs
    ]


@pytest.mark.parametrize("transducer", [ARC, LINE], ids=["arc", "line"])
@pytest.mark.parametrize(
    ("cycles", "envelope"), [(2, "hann"), (3, "hann"), (10, "hann"), (40, "hann"), (6, "rectangular")]
)
def test_with_the_echoes_of_a_skull(scenes, transducer, cycles, envelope):
    output = scenes.run(SCENE | burst(cycles, envelope) | {"medium": SKULL, "transducers": [transducer]})
    assert output["material_I_SPPA"] == pytest.approx(standard(output, IN_SKULL), rel=0.02)


@pytest.mark.parametrize("axisymmetric", [False, True], ids=["2D", "axisymmetric"])
@pytest.mark.parametrize(
    ("cycles", "envelope"), [(1, "hann"), (1, "rectangular"), (2, "hann"), (4, "gaussian")]
)
def test_of_a_short_burst_in_water(scenes, axisymmetric, cycles, envelope):
    about_axis = {"domain": domain((0, 17), (0, 7), axisymmetric=True), "transducers": [BOWL]}
    output = scenes.run(SCENE | burst(cycles, envelope) | (about_axis if axisymmetric else {}))
    assert output["material_I_SPPA"] == pytest.approx(standard(output, IN_WATER)[0], rel=0.02)


def test_the_average_does_not_take_on_the_error_of_a_narrow_peak(scenes):
    """The edges of the burst meet on the axis, between two grid points."""
    scene = burst(20, "rectangular") | {
        "domain": domain((-0.3, 14), (0, 8), axisymmetric=True),
        "medium": layers((2, "skin"), (6, "skull"), (11, "brain")),
        "transducers": [{"type": "piston", "diameter": "12 mm", "pressure": 1e5}],
        "record": {"sensors": [{"points": [[x * MM, 0] for x in np.linspace(2, 6, 41)]}]},
    }
    output = scenes.run(scene)
    want = pulse_average(output["p"], 1610 * 1090).max()
    assert output["material_I_SPPA"][1] == pytest.approx(want, rel=0.03)


@pytest.mark.parametrize("shift", [0.3, 0.45])
def test_the_default_grid_shows_where_the_edges_of_a_burst_meet(scenes, shift):
    """At 6 points a wavelength, the skin's peak is up to 7 % low."""
    scene = burst(4, "rectangular") | {
        "domain": {"x": [-shift * MM, 9 * MM], "y": [0, 7 * MM], "axisymmetric": True},
        "medium": layers((2, "skin"), (6, "skull")),
        "transducers": [{"type": "piston", "diameter": "12 mm", "pressure": 1e5}],
        "record": {"sensors": [{"points": [[x * MM, 0] for x in np.linspace(2, 6, 81)]}]},
    }
    output = scenes.run(scene)
    assert output["material_p_peak"][1] == pytest.approx(abs(output["p"]).max(), rel=0.02)
    assert output["material_MI"][1] == pytest.approx(-1e-6 * output["p"].min() / np.sqrt(0.5), rel=0.02)


def test_a_transducer_that_fires_late_counts(scenes):
    late = LINE | {"length": "3 mm", "position": [3 * MM, 4 * MM], "delay": "21 us", "pressure": 1e6}
    output = scenes.run(SCENE | burst(2) | {"transducers": [ARC | {"pressure": 1e4}, late]})
    assert output["material_I_SPPA"] == pytest.approx(standard(output, IN_WATER)[0], rel=0.02)


def test_other_records_and_pauses_change_nothing(scenes):
    scene = SCENE | burst(3) | {"medium": SKULL, "record": {}}
    plain = scenes.run(scene)
    fitted = scenes.run(scene | {"record": {"start": "9 us", "results": ["p_amp_all"]}}, "--frequency", 5e5)
    assert fitted["material_I_SPPA"] == pytest.approx(plain["material_I_SPPA"], rel=1e-5)
    for _ in range(5):
        resumed = scenes.run(
            scene, "--checkpoint_file", "state", "--checkpoint_timesteps", plain["Nt"] // 5 + 1
        )
    assert resumed["material_I_SPPA"] == pytest.approx(plain["material_I_SPPA"], rel=1e-5)


@pytest.mark.parametrize("x", [5.2, 7.9, 15.3], ids=["echo", "standing", "brain"])
def test_an_intensity_at_a_target_that_is_no_peak(scenes, x):
    target = [x * MM, 2.2 * MM]
    scene = SCENE | burst(3) | {"medium": SKULL, "target": {"position": target, "in_water": x < 10}}
    scene["domain"] = domain((0, 17), (-7, 7), spacing=1 / 3)
    level = scenes.run(scene | {"level": {"target_intensity": "2 W/cm^2"}, "record": {"report": "r.html"}})
    assert json.loads((scenes.folder / "r.json").read_text())["target"]["I_SPPA"] == pytest.approx(2e4)
    driven = {"transducers": [ARC | {"pressure": level["element_pressure"]}]}
    p = scenes.run(scene | driven | {"record": {"sensors": [{"point": target}]}})["p"]
    assert pulse_average(p[:, None], IN_SKULL[2 * (x > 13)][2]) == pytest.approx(2e4, rel=0.03)


@pytest.mark.long
def test_a_very_wide_beam(scenes):
    """Its edges hold the peaks, and they are those of a narrower beam."""
    scene = burst(3) | {
        "domain": domain((0, 17), (-300, 300)),
        "medium": SKULL,
        "transducers": [LINE | {"length": "596 mm"}],
        "time": {"duration": "36 us"},
    }
    narrow = {"domain": domain((0, 17), (-30, 30)), "transducers": [LINE | {"length": "56 mm"}]}
    assert scenes.run(scene)["material_I_SPPA"] == pytest.approx(
        scenes.run(scene | narrow)["material_I_SPPA"], rel=0.02
    )


@pytest.mark.long
def test_the_emulated_gpu_agrees(scenes, build, binary):
    scene = burst(2) | {
        "domain": domain((0, 5), (-2, 2), (-2, 2), pml=3),
        "transducers": [{"type": "piston", "diameter": "3 mm", "pressure": 1e5}],
        "time": {"duration": "7.5 us", "step": "100 ns"},
        "target": {"position": [3.2 * MM, 0.3 * MM, -0.2 * MM], "in_water": True},
        "level": {"target_intensity": "2 W/cm^2"},
    }
    want = scenes.run(scene)
    command = [build / "emulate", binary, "run", "scene.yaml", "-o", "gpu.h5", "--device", "gpu"]
    done = subprocess.run(command, cwd=scenes.folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    got = kwave_file.read(scenes.folder / "gpu.h5")
    assert got["material_I_SPPA"].squeeze() == pytest.approx(want["material_I_SPPA"], rel=1e-3)


def test_a_level_on_a_step_of_the_integral_gives_the_safe_side_on_any_grid(scenes):
    """By the letter of the standard, these grids differ by 8 %."""
    found = []
    for shift in (0, 0.1, 0.2, 0.3, 0.4):
        output = scenes.run(SCENE | burst(2) | {"domain": domain((-shift, 17), (-7, 7))})
        p = output["p/1"].reshape(len(output["p/1"]), -1)
        letter = pulse_average(p, most_left_out=0).max()
        assert letter < output["material_I_SPPA"] < 1.15 * letter
        found.append(output["material_I_SPPA"])
    assert max(found) < 1.02 * min(found)


def hann(cycles, periods):
    t = np.arange(20 * periods) / 20
    return np.sin(2 * np.pi * t) * np.sin(np.pi * np.minimum(t / cycles, 1)) ** 2


def run_samples(scenes, samples, scene):
    np.savetxt(scenes.folder / "wave.csv", samples)
    drive = {"frequency": "500 kHz", "file": "wave.csv", "sample_rate": "10 MHz"}
    output = scenes.run(SCENE | {"drive": drive, "record": {}} | scene)
    assert "warning" not in scenes.log
    return output["material_I_SPPA"]


@pytest.mark.parametrize(
    "scene",
    [
        {"medium": SKULL},
        {"medium": {"materials": {"water": {"b_on_a": 5}}}, "level": {"free_water_pressure": "8 MPa"}},
    ],
    ids=["echoes", "nonlinear"],
)
def test_a_train_in_a_file_has_the_intensity_of_one_pulse(scenes, scene):
    train = run_samples(scenes, np.tile(hann(5, 10), 6), scene)
    assert scenes.log.count("Sending") == 1
    assert train == pytest.approx(run_samples(scenes, hann(5, 10), scene), rel=0.005)


@pytest.mark.parametrize("pulses", [1, 3])
def test_a_file_needs_no_frequency(scenes, pulses):
    scene = SCENE | {"record": {}, "time": {"step": "50 ns"}}
    np.savetxt(scenes.folder / "wave.csv", np.tile(hann(5, 10), pulses))
    got = scenes.run(scene | {"drive": {"file": "wave.csv", "sample_rate": "10 MHz"}})
    assert "warning" not in scenes.log
    want = scenes.run(scene | burst(5))
    for name in ("material_MI", "material_I_SPPA"):
        assert got[name] == pytest.approx(want[name], rel=0.01)


def test_each_material_has_the_greatest_of_unlike_pulses(scenes):
    """The echo overlaps only the longer one."""
    pulses, scene = [1.1 * hann(4, 8), hann(16, 20), 0.5 * hann(4, 8)], {"medium": SKULL}
    scene |= {"domain": domain((0, 17), (-7, 7), spacing=0.4), "transducers": [LINE]}
    alone = np.array([run_samples(scenes, pulse, scene) for pulse in pulses])
    assert len(set(alone.argmax(0))) == 2
    assert run_samples(scenes, np.concatenate(pulses), scene) == pytest.approx(alone.max(0), rel=0.01)


def test_a_train_with_a_column_for_each_element_is_set_to_a_level(scenes):
    pair = [LINE | {"length": "4 mm", "position": [2 * MM, y * MM]} for y in (-3, 3)]
    target = {"position": [9 * MM, MM], "in_water": True}
    scene = {"transducers": pair, "target": target, "level": {"target_intensity": "2 W/cm^2"}}
    pulse = np.stack([hann(5, 12), np.roll(hann(5, 12), 23)], axis=1)
    assert run_samples(scenes, np.tile(pulse, (3, 1)), scene) == pytest.approx(
        run_samples(scenes, pulse, scene), rel=0.005
    )


def test_a_long_burst_on_a_fine_line(scenes):
    sheet = {"type": "point", "position": 2 * MM, "pressure": 1e5}
    line = {"x": [0, 30 * MM], "points_per_wavelength": 48}
    output = scenes.run(burst(30) | {"domain": line, "transducers": [sheet]})
    cycles = np.arange(0, 30, 0.01)
    wave = 1e5 * np.sin(2 * np.pi * cycles) * np.sin(np.pi * cycles / 30) ** 2
    assert output["material_I_SPPA"] == pytest.approx(pulse_average(wave[:, None], 1500 * 1000)[0], rel=0.02)


def test_a_fine_grid_follows_the_focus_from_its_first_sound(scenes):
    scene = SCENE | burst(12) | {"medium": layers((5, "skull"), (7, "brain")), "record": {}}
    scene["time"] = {"duration": "45 us"}
    coarse, fine = (
        scenes.run(scene | {"domain": domain((0, 17), (-7, 7), spacing=mm)})["material_I_SPPA"]
        for mm in (0.25, 0.085)
    )
    assert fine == pytest.approx(coarse, rel=0.03)


def test_the_default_grid_carries_a_second_tone_in_a_file(scenes):
    t = np.arange(200) / 40
    wave = (np.sin(2 * np.pi * t) + 0.3 * np.sin(6.4 * np.pi * t)) * np.hanning(200)
    np.savetxt(scenes.folder / "wave.csv", wave)
    scene = {"drive": {"frequency": 5e5, "file": "wave.csv", "sample_rate": 2e7}, "transducers": [ARC]}
    box = {"x": [0, 14 * MM], "y": [-7 * MM, 7 * MM]}
    default, fine = (scenes.run(scene | {"domain": box | grid}) for grid in ({}, {"spacing": 0.2 * MM}))
    for name in ("material_p_peak", "material_I_SPPA"):
        assert default[name] == pytest.approx(fine[name], rel=0.02)


def test_a_wide_beam_on_the_default_grid(scenes):
    """Its peak lies in a ripple from the edges, and much of the beam is almost as strong."""
    wide = LINE | {"length": "70 mm", "position": [0, 0]}
    scene = burst(10) | {"domain": domain((0, 60), (-40, 40)), "transducers": [wide]}
    output = scenes.run(scene)
    peak = {"point": [output["material_x"], output["material_y"]]}
    p = scenes.run(scene | {"record": {"sensors": [peak]}})["p"]
    assert output["material_I_SPPA"] == pytest.approx(pulse_average(p[:, None])[0], rel=0.02)


def test_a_short_pulse_counts_beside_a_long_one_with_far_more_energy(scenes):
    np.savetxt(scenes.folder / "wave.csv", np.stack([hann(2, 150), 0.8 * hann(150, 150)], axis=1))
    pair = [ARC | {"position": [0, y * MM]} for y in (-20, 20)]
    scene = {
        "domain": domain((0, 12), (-27, 27)),
        "drive": {"frequency": "500 kHz", "file": "wave.csv", "sample_rate": "10 MHz"},
        "transducers": pair,
        "record": {"sensors": [{"points": [[x * MM, -20 * MM] for x in np.linspace(2, 12, 51)]}]},
    }
    output = scenes.run(scene)
    assert output["material_I_SPPA"] == pytest.approx(pulse_average(output["p"]).max(), rel=0.02)


def test_a_quiet_material_that_touches_a_loud_one(scenes):
    ball = {"type": "sphere", "centre": [14.5 * MM, 0], "radius": 3.94 * MM, "material": "cortical_bone"}
    scene = burst(15, "gaussian") | {
        "domain": domain((0, 25), (0, 12), axisymmetric=True),
        "medium": {"regions": [*layers((13.53, "muscle"))["regions"], ball]},
        "transducers": [BOWL | {"radius_of_curvature": "14 mm", "diameter": "16 mm", "position": [0, 0]}],
        "record": {"sensors": [{"points": [[13.54 * MM, y * MM] for y in np.linspace(3.85, 6, 20)]}]},
    }
    output = scenes.run(scene)
    assert output["material_I_SPPA"][1] == pytest.approx(
        pulse_average(output["p"], 1588 * 1090).max(), rel=0.05
    )


def test_an_average_that_was_not_followed_is_left_out(scenes):
    """Only a very large run is short of room. But a snapshot cannot hold a nanopascal either."""
    usual, faint, lost = (
        scenes.run(SCENE | burst(3) | {"transducers": [ARC | {"pressure": pa}], "record": {}})
        for pa in (1e5, 1e-4, 1e-9)
    )
    assert faint["material_I_SPPA"] / usual["material_I_SPPA"] * 1e18 == pytest.approx(1, rel=0.005)
    assert "the I_SPPA in water is left out" in scenes.log and np.isnan(lost["material_I_SPPA"])
    assert lost["material_p_peak"] * 1e14 == pytest.approx(usual["material_p_peak"], rel=1e-3)
