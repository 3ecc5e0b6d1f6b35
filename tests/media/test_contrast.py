"""Layers of lung, foam or heavy resin against the exact field, wherever the grid falls."""

import numpy as np
import pytest

from tests.media.harness import MM, call, datasets

OMEGA = 2 * np.pi * 5e5
WATER, BONE, AIR = (1500, 1000, 0), (2800, 1850, 0), (343.2, 1.204, 0)
LUNG = 650, 400, 480  # speed, density and loss in Np/m


def passed(stack, thickness):
    """The amplitude behind the middle one of three materials, over that which meets it."""
    wavenumbers = np.array([OMEGA / speed + 1j * loss for speed, _, loss in stack])
    before, layer, behind = np.array(stack)[:, 1] / wavenumbers
    turn = wavenumbers[1] * thickness
    return 2 / abs(
        (1 + before / behind) * np.cos(turn) - 1j * (layer / behind + before / layer) * np.sin(turn)
    )


def scene(stack, thickness, shift=0, **grid):
    wavelength = 2 * np.pi * stack[0][0] / OMEGA
    face = (1 + shift) * wavelength
    end = face + thickness + wavelength
    names = "before", "layer", "behind"
    properties = (dict(zip(("speed", "density", "loss"), each, strict=True)) for each in stack)
    medium = {
        "background": "before",
        "materials": dict(zip(names, properties, strict=True)),
        "regions": [
            {"type": "layer", "from": face, "to": face + thickness, "material": "layer"},
            {"type": "layer", "from": face + thickness, "material": "behind"},
        ],
    }
    return {
        "domain": {"x": [0, end]} | grid,
        "medium": medium,
        "drive": {"frequency": "500 kHz"},
        "transducers": [{"type": "point", "position": 0, "pressure": 1}],
        "record": {"sensors": [{"point": end}]},
    }


@pytest.mark.parametrize("shift", [0, 0.013])
@pytest.mark.parametrize(
    ("stack", "thickness"),
    [
        ((WATER, LUNG, WATER), 0.15 * MM),
        ((WATER, LUNG, BONE), 1 * MM),
        ((WATER, (2000, 4500, 0), WATER), 0.15 * MM),
        ((WATER, (1500, 50, 60), WATER), 2 * MM),
        ((AIR, (900, 30, 100), AIR), 0.3 * MM),
    ],
)
def test_a_layer_passes_the_exact_amplitude(tmp_path, stack, thickness, shift):
    found = datasets("run", tmp_path, **scene(stack, thickness, shift))
    assert found["p_amp"] == pytest.approx(passed(stack, thickness), rel=0.05)


def test_a_contrast_that_no_grid_follows_is_refused(tmp_path):
    message = call("run", tmp_path, **scene((AIR, (250, 110, 0), AIR), MM)).stderr
    assert "has layer, which is 91.4 times as dense as before" in message


def test_a_grid_far_too_coarse_for_the_contrast_is_refused(tmp_path):
    message = call(
        "run", tmp_path, **scene((WATER, (1500, 50, 0), WATER), MM, points_per_wavelength=8)
    ).stderr
    assert "20 times as dense as another" in message and "expected at least 14, and better 36" in message


def test_dense_bone_beside_fat_keeps_the_steady_solver(tmp_path):
    assert "steady" in call("check", tmp_path, **scene(((1440, 911, 0), (3100, 2400, 0), WATER), MM)).stdout
