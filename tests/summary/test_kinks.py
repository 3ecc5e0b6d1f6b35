"""The figures where the field has a kink: at gas, at a wall, at bone, and at a transducer's surface."""

import re

import numpy as np
import pytest

from tests.media.harness import grid_affine, save
from tests.scene.harness import MM, K, domain
from tests.summary.test_peaks import ARC, BOWL, TONE, layers, peaks, pulse_average

SHEET = {"type": "point", "position": MM, "pressure": 1e5}
BONE = (2800 * 1850 - 1.5e6) / (2800 * 1850 + 1.5e6)


def at_target(scenes, scene, position):
    scenes.run(scene | {"target": {"position": position, "in_water": True}})
    return 1e3 * float(re.search(r"Target +(\S+) kPa", scenes.log)[1])


@pytest.mark.parametrize("method", ["steady", "stepping"])
@pytest.mark.parametrize(
    ("material", "echo", "gap"),
    [("air", -1, 0.02), ("air", -1, 0.1), ("rigid", 1, 0.15), ("stone", BONE, 0.3), ("stone", BONE, -0.05)],
)
def test_a_target_at_a_flat_face(scenes, method, material, echo, gap):
    medium = layers((10.1, material)) | {"materials": {"stone": {"speed": 2800, "density": 1850}}}
    scene = {"medium": medium, "drive": TONE, "transducers": [SHEET], "time": {"method": method}}
    want = 1e5 * abs(1 + echo * np.exp(2j * K * max(gap, 0) * MM))
    for shift in (0, 0.17, 0.33):
        got = at_target(scenes, scene | {"domain": domain((-shift, 16))}, (10.1 - gap) * MM)
        assert got == pytest.approx(want, rel=0.025 if material == "stone" else 0.04), shift


def test_a_pulse_at_a_target_before_a_bubble(scenes):
    ball = {"type": "sphere", "centre": [11.6 * MM, 0], "radius": 3 * MM, "material": "air"}
    scene = {"medium": {"regions": [ball]}, "drive": TONE | {"cycles": 3}, "transducers": [BOWL]}
    scene["time"] = {"duration": "16 us"}

    def on_grid(shift, spacing):
        grid = domain((-shift, 12), (0, 6.5), spacing=spacing, axisymmetric=True)
        return at_target(scenes, scene | {"domain": grid}, [8.56 * MM, 0.62 * MM])

    fine = on_grid(0, 0.15)
    assert [on_grid(shift, 1 / 3) for shift in (0, 0.11, 0.22)] == pytest.approx([fine] * 3, rel=0.04)


def on_the_skin(bone):
    return {
        "medium": layers((0, "skin"), (bone, "cortical_bone"), (bone + 3, "brain")),
        "transducers": [{"type": "line", "length": 10 * MM, "position": [0, 0], "pressure": 1e5}],
    }


@pytest.mark.parametrize("bone", [2.2, 4.2])
def test_the_peaks_beside_a_transducer_on_the_skin(scenes, bone):
    scene = on_the_skin(bone) | {"drive": TONE}
    fine = peaks(scenes, scene | {"domain": domain((-1, 10), (-7, 7), spacing=0.125)})
    for shift in (0, 0.1, 0.2, 0.3):
        got = peaks(scenes, scene | {"domain": domain((-1 - shift, 10), (-7, 7))})
        for name in "water", "skin":
            assert got[name] == pytest.approx(fine[name], rel=0.02), (shift, name)


def test_a_fine_grid_does_not_overshoot_the_pulse_average(scenes):
    """The run cannot follow all of its blocks, and drops one beside the water's peak."""
    surface = [[0, y * MM] for y in np.linspace(3, 5, 21)]
    scene = on_the_skin(3.6) | {"drive": TONE | {"cycles": 3}, "record": {"sensors": [{"points": surface}]}}
    output = scenes.run(scene | {"domain": domain((-1, 10), (-7, 7), spacing=0.125)})
    assert output["material_I_SPPA"][0] == pytest.approx(pulse_average(output["p"]).max(), rel=0.02)


@pytest.mark.parametrize("method", ["steady", "stepping"])
@pytest.mark.parametrize("depth", [-0.05, 0, 0.1])
def test_a_transducer_on_the_skin_sends_what_its_velocity_gives(scenes, method, depth):
    """It moves as it would to give its pressure in its own fluid, whose back wave is partly reflected."""
    gel = {"speed": 1610, "density": 1090}
    scene = {"medium": layers((3, "gel")) | {"materials": {"gel": gel}}, "domain": domain((0, 12))}
    sheet = SHEET | {"position": (3 + depth) * MM}
    scene |= {"drive": TONE, "transducers": [sheet], "time": {"method": method}}
    echo = (1610 * 1090 - 1.5e6) / (1610 * 1090 + 1.5e6)
    want = 1 + echo if depth < 0 else abs(1 - echo * np.exp(2j * K * 1500 / 1610 * depth * MM))
    assert at_target(scenes, scene, 9 * MM) == pytest.approx(1e5 * want, rel=0.015)


def test_a_target_at_gas_gets_a_finer_grid(scenes):
    scene = {"medium": layers((5, "air")), "drive": TONE, "transducers": [SHEET | {"position": [MM, 0]}]}
    scene["domain"] = {"x": [0, 6 * MM], "y": [-3 * MM, 3 * MM]}
    for x, points in (4.9, 9), (4, 6):
        target = {"position": [x * MM, 0], "in_water": True}
        assert scenes.run(scene | {"target": target})["dx"] == pytest.approx(3 * MM / points)


def test_a_transducer_on_the_skin_gets_a_finer_grid(scenes):
    for x, points in (0, 9), (-1, 6):
        scene = on_the_skin(3) | {"drive": TONE, "domain": {"x": [-2 * MM, 8 * MM], "y": [-6 * MM, 6 * MM]}}
        scene["transducers"][0]["position"] = [x * MM, 0]
        assert scenes.run(scene)["dx"] == pytest.approx(3 * MM / points)


def at_focus(material, wall):
    return {
        "domain": {"x": [0, 12 * MM], "y": [0, 7 * MM], "axisymmetric": True},
        "medium": layers((wall, material)),
        "drive": TONE | {"cycles": 3, "envelope": "rectangular"},
        "time": {"duration": "18 us"},
        "transducers": [BOWL | {"position": [0, 0]}],
    }


def test_a_rectangular_burst_focused_on_a_wall(scenes):
    """On the axis, the bowl and its image each give a wave from the apex, less one from the rim."""
    t, x = np.arange(0, 16, 0.002)[:, None], np.linspace(8.4, 8.6, 21)

    def from_bowl(x):
        apex, rim = (t - path / 1.5 for path in (x, np.hypot(x - 9 + np.sqrt(81 - 5.5**2), 5.5)))
        return (np.sin(np.pi * np.clip(apex, 0, 6)) - np.sin(np.pi * np.clip(rim, 0, 6))) / (1 - x / 9)

    want = 1e5 * abs(from_bowl(x) + from_bowl(2 * 8.6 - x)).max(0)
    assert at_target(scenes, at_focus("rigid", 8.6), [8.4 * MM, 0]) == pytest.approx(want[0], rel=0.02)
    assert 1e3 * float(re.search(r"water: (\S+) kPa", scenes.log)[1]) == pytest.approx(want.max(), rel=0.02)


def test_no_grid_shows_a_rectangular_burst_just_before_gas(scenes):
    scene = at_focus("air", 9.2) | {"target": {"position": [9 * MM, 0], "in_water": True}}
    assert "target lies within a sixth of a wavelength of gas" in scenes.refusal(scene)
    assert at_target(scenes, scene | {"drive": TONE | {"cycles": 1}}, [9 * MM, 0]) > 0


@pytest.mark.parametrize(
    ("material", "x", "want"), [("air", 10.1, 0), ("rigid", 10.5, 0), ("rigid", 10.1, 2e5)]
)
def test_no_sound_enters_gas_or_a_wall(scenes, material, x, want):
    scene = {
        "domain": domain((0, 16)),
        "medium": layers((10.1, material)),
        "drive": TONE,
        "transducers": [SHEET],
    }
    assert at_target(scenes, scene, x * MM) == pytest.approx(want, rel=0.03)


@pytest.mark.parametrize(("cycles", "tolerance"), [(0, 0.035), (6, 0.02)])
def test_the_peaks_at_the_steps_of_a_scanned_skull(scenes, cycles, tolerance):
    """The brain's peak lies in a voxel's corner."""
    x, y = np.mgrid[-0.5:30, -14.5:15]
    labels = np.digitize(-np.hypot(x - 34, y + 14), [-24, -21, -16]).astype(np.uint8)[..., None]
    file = save(scenes.folder / "head.nii", labels, grid_affine(1, [-0.5, -14.5, 0]))
    mapping = {0: "water", 1: "skin", 2: "cortical_bone", 3: "brain"}
    scene = {
        "medium": {"regions": [{"type": "labels", "file": file, "mapping": mapping}]},
        "drive": {"frequency": "250 kHz"},
        "transducers": [ARC | {"radius_of_curvature": "16 mm", "diameter": "18 mm"}],
    }
    if cycles:
        scene |= {"drive": scene["drive"] | {"cycles": cycles}, "time": {"duration": "50 us"}}

    def on_grid(shift, **more):
        grid = {"x": [-shift * MM, 28 * MM], "y": [(-11 - 0.7 * shift) * MM, 11 * MM]} | more
        return peaks(scenes, scene | {"domain": grid})

    fine = on_grid(0, points_per_wavelength=20)
    for shift in (0, 0.17, 0.35, 0.5, 0.6, 0.8):
        for name, got in on_grid(shift).items():
            assert got == pytest.approx(fine[name], rel=tolerance), (shift, name)
