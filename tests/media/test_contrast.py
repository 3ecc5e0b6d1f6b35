"""Layers of lung, foam or heavy resin against the exact field, wherever the grid falls."""

import numpy as np
import pytest

from tests.media.harness import MM, call, datasets, grid_affine, save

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
    assert "is 91.4 times as dense as another" in message


def test_a_grid_far_too_coarse_for_the_contrast_is_refused(tmp_path):
    message = call(
        "run", tmp_path, **scene((WATER, (1500, 50, 0), WATER), MM, points_per_wavelength=8)
    ).stderr
    assert "20 times as dense as another" in message and "expected at least 14, and better 36" in message


def test_dense_bone_beside_fat_keeps_the_steady_solver(tmp_path):
    assert (
        "the steady solver"
        in call("check", tmp_path, **scene(((1440, 911, 0), (3100, 2400, 0), WATER), MM)).stdout
    )


def test_a_volume_of_a_few_densities_counts_as_shapes_do(tmp_path):
    stack = WATER, (2000, 4500, 0), WATER
    voxels = np.array([stack[0]] * 60 + [stack[1]] * 3 + [stack[2]] * 80, np.float32)
    volume = {"type": "properties"}
    for i, name in enumerate(["speed", "density"]):
        volume[name] = save(tmp_path / f"{name}.nii", voxels[:, i, None, None], grid_affine(0.05, [0, 0, 0]))
    found = datasets("run", tmp_path, **scene(stack, 0.15 * MM) | {"medium": {"regions": [volume]}})
    assert found["p_amp"] == pytest.approx(passed(stack, 0.15 * MM), rel=0.05)


@pytest.mark.parametrize("kind", ["properties", "hounsfield"])
def test_the_graded_values_of_a_scan_keep_the_steady_solver(tmp_path, kind):
    values = np.r_[np.full(40, 1000), np.linspace(1000, 3100, 50), np.linspace(1000, 1, 50)].astype(
        np.float32
    )
    affine = grid_affine(0.05, [0, 0, 0])
    if kind == "properties":
        volume = {"density": save(tmp_path / "a.nii", values[:, None, None], affine)}
    else:
        volume = {"file": save(tmp_path / "a.nii", values[:, None, None] - 1000, affine)}
        volume["mapping"] = {-1000: "air", 0: "water", 2100: "dense"}
    medium = {"materials": {"dense": {"speed": 3100, "density": 3100}}, "regions": [volume | {"type": kind}]}
    assert (
        "the steady solver" in call("check", tmp_path, **scene([WATER] * 3, MM) | {"medium": medium}).stdout
    )


def test_a_resin_beyond_the_domain_keeps_the_steady_solver(tmp_path):
    beyond = scene((WATER, (2000, 4500, 0), WATER), MM) | {"record": {}}
    beyond["domain"]["x"][1] = MM
    assert "the steady solver" in call("check", tmp_path, **beyond).stdout


def foil(speed, density, thickness, **grid):
    """A solid one in 2D."""
    solid = {"speed": speed, "density": density, "shear_speed": speed / 2}
    layer = {"type": "layer", "from": 3 * MM, "to": 3 * MM + thickness, "material": "solid"}
    return {
        "domain": {"x": [0, 6 * MM], "y": [-3 * MM, 3 * MM]} | grid,
        "medium": {"materials": {"solid": solid}, "regions": [layer]},
        "drive": {"frequency": "500 kHz"},
        "transducers": [{"type": "line", "length": 4 * MM, "position": [MM, 0], "pressure": 1}],
    }


def test_a_heavy_solid_foil_gets_the_points_that_keep_its_mass(tmp_path):
    assert "; 30 points a wavelength" in call("check", tmp_path, **foil(5900, 7850, 0.5 * MM)).stdout
    coarse = foil(5900, 7850, 0.5 * MM, points_per_wavelength=12)
    assert "is a solid 2 grid points thick" in call("check", tmp_path, **coarse).stdout
    assert "0.06 of the fluid's density" in call("check", tmp_path, **foil(1500, 60, MM)).stdout
