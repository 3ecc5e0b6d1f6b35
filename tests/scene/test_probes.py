"""Arrays, presets, steering and measured planes; and the elements' values in the output."""

import numpy as np
import pytest
from scipy.signal import windows
from scipy.special import hankel2

from tests.scene.harness import FREQUENCY, MM, SPEED, K, domain, error, positions
from tests.scene.test_transducers import PLANE, ROW, TONE, amplitude_error, midpoints, rayleigh


def elements(scenes, transducer, size=10, dimensions=3, frequency=FREQUENCY):
    """Runs for a moment, on a coarse grid."""
    box = domain((-size, 2), *[(-size, size)] * (dimensions - 1), spacing=4e5 / frequency, pml=2)
    drive = {"frequency": frequency, "cycles": 2}
    scene = {"domain": box, "time": {"duration": 0.1 / frequency}, "drive": drive}
    output = scenes.run(scene | {"transducers": [transducer | {"pressure": 1}]})
    return {name[8:]: values for name, values in output.items() if name.startswith("element_")}


MATRIX = {"type": "matrix_array", "element": "point", "count": 6, "rows": 5, "pitch": "1 mm"}


@pytest.mark.parametrize("name", ["hann", "hamming", "blackman", "tukey"])
def test_apodizations_are_the_usual_windows(scenes, name):
    want = np.outer(getattr(windows, name)(5), getattr(windows, name)(6)).ravel()
    np.testing.assert_allclose(elements(scenes, MATRIX | {"apodization": name})["pressure"], want, atol=1e-6)


@pytest.mark.parametrize("more", [{}, {"focal_depth": "9 mm"}], ids=["plane wave", "focused"])
def test_steering_by_angle(scenes, more):
    got = elements(scenes, MATRIX | {"steering": ["20 deg", "-10 deg"], "roll": "90 deg"} | more)
    across, up = np.radians([20, -10])
    beam = np.array([np.cos(across) * np.cos(up), -np.sin(up), np.sin(across) * np.cos(up)])
    where = np.column_stack([got[axis] for axis in "xyz"])
    path = -np.linalg.norm(9 * MM * beam - where, axis=1) if more else where @ beam
    np.testing.assert_allclose(got["delay"], (path - path.min()) / SPEED, atol=1e-12)


@pytest.mark.parametrize(
    "keys, message",
    [
        ({"focus": [15, 0]}, 'would be in metres; expected "15 mm"'),
        ({"phases": [0, 90, 180] * 4}, 'would be in radians; expected "180 deg"'),
        ({"phases": [0, 22.5, 67.5] * 4}, 'would be in radians; expected "67.5 deg"'),
        ({"steering": 20}, "A bare angle is in radians"),
    ],
)
def test_a_forgotten_unit_is_refused(scenes, keys, message):
    assert message in scenes.refusal(
        {"domain": PLANE, "drive": TONE, "transducers": [ROW | {"pressure": 1} | keys]}
    )


def test_a_convex_preset_in_2d(scenes):
    got = elements(scenes, {"preset": "c5-2v"}, size=32, dimensions=2, frequency=1e6)
    angle = (np.arange(128) - 63.5) * 0.508 / 49.57
    np.testing.assert_allclose(
        [got["x"], got["y"]], 49.57 * MM * np.array([np.cos(angle) - 1, np.sin(angle)]), atol=1e-8
    )
    assert "the C5-2v is made for 3570 kHz, but the drive is at 1000 kHz" in scenes.log


def test_a_key_that_is_left_empty_beside_a_preset_is_not_dropped(scenes):
    text = (
        "version: 1\ndrive: {frequency: 250 kHz}\ntransducers:\n- preset: CTX-250\n  pressure: 1\n  offset:\n"
    )
    assert "transducers[1].offset is empty" in scenes.refusal(text)


def test_a_preset_is_focused_from_its_exit_plane(scenes):
    scene = {
        "domain": domain((0, 12), (0, 33), spacing=1, axisymmetric=True, pml=2),
        "time": {"duration": "1 us"},
    }
    probe = {"preset": "CTX-250", "focal_depth": "40 mm", "pressure": 1}
    got = scenes.run(scene | {"drive": {"frequency": "250 kHz", "cycles": 1}, "transducers": [probe]})[
        "element_delay"
    ]
    rings = np.array([[0, 32.36], [32.918, 45.568], [46.126, 55.524], [56.032, 64.008]])
    depth = midpoints(*(63.2 - np.sqrt(63.2**2 - rings.T[..., None] ** 2 / 4)), 100)  # equal areas
    path = np.sqrt(63.2**2 - (63.2 - depth) ** 2 + (50.82 - depth) ** 2).mean(axis=1) * MM
    np.testing.assert_allclose(got, (path.max() - path) / SPEED, atol=2e-10)


@pytest.mark.long
def test_an_elevation_focus_curves_the_element(scenes):
    strip = {"type": "rectangle", "width": "1 mm", "height": "8 mm", "elevation_focus": "7 mm", "pressure": 1}
    box = domain((0, 10), (-2, 2), (-5, 5), spacing=0.6)
    output = scenes.run({"domain": box, "drive": TONE, "transducers": [strip]})
    half = np.arcsin(4 / 7)
    angle, y = np.meshgrid(midpoints(-half, half, 60), midpoints(-0.5, 0.5, 8))
    points = np.stack([7 - 7 * np.cos(angle), y, 7 * np.sin(angle)], axis=-1).reshape(-1, 3) * MM
    assert (
        amplitude_error(
            output, lambda at: rayleigh(points, np.full(480, 14 * half * MM**2 / 480), at), 5 * MM
        )
        < 0.01
    )


def test_the_output_holds_what_drives_the_same_field(scenes):
    focused = ROW | {
        "focus": ["9 mm", "3 mm"],
        "focusing": "medium",
        "focal_pressure": "1 MPa",
        "apodization": "hamming",
    }
    first = scenes.run({"domain": PLANE, "drive": TONE, "transducers": [focused]})
    by_hand = ROW | {"pressure": 1, "amplitudes": first["element_pressure"], "phases": first["element_phase"]}
    second = scenes.run({"domain": PLANE, "drive": TONE, "transducers": [by_hand]})
    assert error(second["p_amp_all"], first["p_amp_all"]) < 1e-3


def test_a_long_burst_is_focused_as_a_tone_is(scenes):
    slab = {"type": "box", "from": ["2 mm", 0], "to": ["5 mm", "30 mm"], "material": "fast"}
    scene = {
        "domain": PLANE,
        "medium": {"materials": {"fast": {"speed": 1900, "density": 900}}, "regions": [slab]},
    }
    scene["transducers"] = [ROW | {"focus": ["14 mm", "2 mm"], "focusing": "medium", "pressure": 1}]
    phases = scenes.run(scene | {"drive": TONE})["element_phase"]
    long, short = (
        scenes.run(scene | {"drive": TONE | {"cycles": cycles}, "time": {"duration": "1 us"}})[
            "element_delay"
        ]
        for cycles in (1e4, 3)
    )
    turn = np.exp(1j * (phases + 2 * np.pi * FREQUENCY * long))
    assert abs(np.angle(turn / turn[0])).max() < 0.1
    assert np.ptp(long - short) * FREQUENCY < 0.2


@pytest.mark.parametrize("sign", ["lead", "lag"])
def test_a_measured_plane_carries_an_oblique_beam_on(scenes, sign):
    """The beam is that of a line source at a complex position. Monopoles would make it 15 % too strong."""
    source = np.array([-3, -5]) * MM - 1j * 8 * MM * np.array([np.cos(np.pi / 6), np.sin(np.pi / 6)])

    def beam(x, y):
        return hankel2(0, K * np.sqrt((x - source[0]) ** 2 + (y - source[1]) ** 2)) * np.exp(-8 * MM * K)

    y = np.arange(-14, 14.1, 1)
    measured = beam(5 * MM, y * MM)
    phase = np.degrees(np.angle(measured)) * (1 if sign == "lead" else -1)
    header = "z (mm),x (mm),amplitude (kPa),phase (deg)"
    np.savetxt(
        scenes.folder / "scan.csv",
        np.c_[0 * y + 50, y + 100, abs(measured), phase],
        delimiter=",",
        header=header,
    )
    plane = {"type": "measured_plane", "file": "scan.csv", "position": ["5 mm", 0], "phase_sign": sign}
    output = scenes.run({"domain": domain((4, 18), (-14, 14)), "drive": TONE, "transducers": [plane]})
    x, y, _ = np.moveaxis(positions(output), -1, 0)
    got = output["p_amp_all"] * np.exp(1j * output["p_phase_all"])
    assert error(got[x > 9 * MM], -1e3j * beam(x, y)[x > 9 * MM]) < 0.01
