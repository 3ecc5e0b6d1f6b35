"""Fast materials that run out of the domain, through the steady solver's sponge."""

import re

import numpy as np
import pytest
from scipy.special import hankel1, j0, j1

from tests.media.harness import MM, datasets
from tests.scene.harness import FREQUENCY, K, Scenes

MATERIALS = {
    "bone": (2800, 1850),
    "hard_bone": (3360, 2100),
    "enamel": (4000, 2000),
    "glass": (5640, 2240),
    "steel": (5900, 7850),
    "aluminium": (6400, 2700),
    "alumina": (10000, 3900),
}
NAMED = {name: {"speed": speed, "density": density} for name, (speed, density) in MATERIALS.items()}
DRIVE = {"frequency": FREQUENCY}
POINT = {"type": "point", "position": 3 * MM, "pressure": 1}


def layer(material, start, end=None):
    return {"type": "layer", "from": start * MM, "material": material} | ({"to": end * MM} if end else {})


def solve(folder, domain, transducer, *regions, **medium):
    medium |= {"materials": NAMED, "regions": regions}
    sections = {"drive": DRIVE, "time": {"method": "steady"}, "transducers": [transducer]}
    return datasets("run", folder, domain, medium, **sections)


def contrast(material):
    return np.prod(MATERIALS[material]) / 1.5e6


@pytest.mark.parametrize("material", MATERIALS)
def test_a_plane_wave_leaves_through_a_half_space(tmp_path, material):
    exact = 2 / (1 + 1 / contrast(material))
    out = solve(tmp_path, {"x": [0, 20 * MM]}, POINT, layer(material, 8))
    np.testing.assert_allclose(out["p_amp_all"][out["x"] > 9 * MM], exact, rtol=0.01)


def test_the_sound_behind_a_wall_is_not_trapped(tmp_path):
    out = solve(tmp_path, {"x": [0, 20 * MM]}, POINT, layer("rigid", 8, 9), layer("steel", 9))
    assert np.ptp(out["p_amp_all"][out["x"] > 12 * MM]) < 0.01


def test_no_sound_wraps_round_a_gap_in_metal(tmp_path):
    out = solve(tmp_path, {"x": [0, 12 * MM]}, POINT, layer("water", 6, 7), background="aluminium")
    ratio = contrast("aluminium")
    exact = 1 / np.hypot(np.cos(K * MM), (ratio + 1 / ratio) / 2 * np.sin(K * MM))
    np.testing.assert_allclose(out["p_amp_all"][out["x"] > 8 * MM], exact, rtol=0.02)


@pytest.mark.parametrize(
    ("material", "dimensions"),
    [
        ("hard_bone", 2),
        ("aluminium", 2),
        pytest.param("alumina", 2, marks=pytest.mark.long),
        pytest.param("enamel", 3, marks=pytest.mark.long),
    ],
)
def test_a_beam_spreads_into_a_half_space(tmp_path, material, dimensions):
    """Against the sum of its plane waves."""
    radius, distance, (speed, density) = 4 * MM, 5 * MM, MATERIALS[material]
    domain = {"x": [0, 16 * MM]} | {axis: [-5 * MM, 5 * MM] for axis in "yz"[: dimensions - 1]}
    shape = {"type": "line", "length": 2 * radius}
    shape = shape if dimensions == 2 else {"type": "piston", "diameter": 2 * radius}
    out = solve(tmp_path, domain, shape | {"pressure": 1}, layer(material, 5))
    inside = out["x"] > distance + 0.9 * MM

    angles = (np.arange(6000) + 0.5) / 6000 * np.pi / 2
    along, across = K * np.cos(angles), K * np.sin(angles)
    onward = np.sqrt((K * 1500 / speed) ** 2 - across**2 + 0j)
    waves = 2 * along / (along + onward * 1000 / density) * np.exp(1j * along * distance)
    waves = waves * np.exp(1j * onward * (out["x"][inside, None] - distance)) * K * np.pi / 2 / angles.size
    if dimensions == 2:
        got = out["p_amp_all"]
        exact = waves * 2 * np.sin(across * radius) / (np.pi * across) @ np.cos(np.outer(across, out["y"]))
    else:
        got = out["p_amp_all"][len(out["z"]) // 2]
        exact = waves * radius * j1(across * radius) @ j0(np.outer(across, out["y"]))
    np.testing.assert_allclose(got.T[inside], abs(exact), rtol=0.02)


def test_a_slanting_wave_leaves_water(tmp_path):
    domain = {"x": [0, 240 * MM], "y": [-12 * MM, 12 * MM]}
    out = solve(tmp_path, domain, POINT | {"position": [0, 0]})
    distance = np.hypot(out["x"], out["y"][:, None])
    ratio = out["p_amp_all"][distance > 6 * MM] / abs(hankel1(0, K * distance[distance > 6 * MM]))
    np.testing.assert_allclose(ratio, np.median(ratio), rtol=0.02)


@pytest.mark.parametrize(
    ("region", "thickened"),
    [
        (layer("hard_bone", 5), [False, False]),
        ({"type": "sphere", "centre": [10 * MM, 0], "radius": 5 * MM, "material": "glass"}, [False, False]),
        (layer("glass", 5, 7), [False, False]),
        (layer("glass", 5, 11), [False, True]),
        (layer("glass", 5), [True, True]),
    ],
)
def test_only_a_fast_and_thick_material_at_a_face_thickens_the_sponge(tmp_path, region, thickened):
    scenes = Scenes(tmp_path)
    scene = {
        "domain": {"x": [0, 20 * MM], "y": [-8 * MM, 8 * MM], "spacing": MM / 4},
        "medium": {"materials": NAMED, "regions": [region]},
        "drive": DRIVE,
        "transducers": [POINT | {"position": [0, 0]}],
    }
    scenes.write("scene.yaml", scene)
    log = scenes.call("check", "scene.yaml").stdout
    sizes = re.search(r"^Domain .* of \((\d+), (\d+)", log, re.MULTILINE).groups()
    assert [int(size) > 60 for size in sizes] == thickened
