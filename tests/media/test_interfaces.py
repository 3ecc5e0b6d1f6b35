"""Sound at interfaces, against exact fields: bone, metal, air and rigid walls, as shapes and as voxels."""

import nibabel
import numpy as np
import pytest
from scipy.special import h1vp, hankel1, jv, jvp, ndtr

from tests.media.harness import BONE, MM, SPACE, datasets, grid_affine, save

K = 2 * np.pi / 0.003
AROUND = {"x": [-0.013, 0.009], "y": [-0.009, 0.009], "spacing": 0.0005}
SOURCE, CENTRE, RADIUS = -0.012, 0.00013, 0.004
MATERIALS = {"steel": {"speed": 5900, "density": 7850, "loss": "4 dB/cm"}}
FLUIDS = {BONE: (1500 / 2800 + 46.05j / K, 1.85), "steel": (1500 / 5900 + 46.05j / K, 7.85)}


def solve(folder, regions, method="steady", domain=AROUND, source=(SOURCE, 0), flags=(), **medium):
    return datasets(
        "run",
        folder,
        domain,
        {"materials": MATERIALS, "regions": regions} | medium,
        flags,
        drive={"frequency": "500 kHz"},
        time={"method": method} | ({"until_steady": 1e-4} if method == "steady" else {}),
        transducers=[{"type": "point", "position": source, "pressure": 1000}],
    )


def rod_error(out, material):
    """Of the amplitude around a rod, as a series of cylindrical waves. The source's strength is fitted."""
    x, y = np.meshgrid(out["x"] - CENTRE, out["y"])
    away, edge = CENTRE - SOURCE, K * RADIUS
    outside = (np.hypot(x, y) > RADIUS + MM) & (np.hypot(x + away, y) > 3 * MM)
    x, y = x[outside], y[outside]
    exact = hankel1(0, K * np.hypot(x + away, y))
    for n in range(22):
        k, density = FLUIDS.get(material, (1, np.inf))
        slope = 1e9 if material == "air" else k * jvp(n, k * edge) / jv(n, k * edge) / density
        share = (jvp(n, edge) - slope * jv(n, edge)) / (h1vp(n, edge) - slope * hankel1(n, edge))
        exact -= (
            (2 - (n == 0))
            * share
            * hankel1(n, K * away)
            * hankel1(n, K * np.hypot(x, y))
            * np.cos(n * np.arctan2(y, -x))
        )
    found, exact = out["p_amp_all"][outside], np.abs(exact)
    return np.linalg.norm(found - exact * (found @ exact) / (exact @ exact)) / np.linalg.norm(found)


def rod(material):
    return {"type": "sphere", "centre": [CENTRE, 0], "radius": RADIUS, "material": material}


@pytest.mark.parametrize(
    ("material", "most"), [(BONE, 0.012), ("air", 0.02), ("rigid", 0.025), ("steel", 0.05)]
)
def test_a_rod_scatters_rightly_in_the_steady_solver(tmp_path, material, most):
    assert rod_error(solve(tmp_path, [rod(material)]), material) < most


@pytest.mark.long
@pytest.mark.parametrize(
    ("material", "most"), [(BONE, 0.012), ("air", 0.025), ("rigid", 0.025), ("steel", 0.09)]
)
def test_a_rod_scatters_rightly_in_time_stepping(tmp_path, material, most):
    assert rod_error(solve(tmp_path, [rod(material)], "stepping"), material) < most


@pytest.mark.parametrize("material", [BONE, "air", "rigid"])
@pytest.mark.parametrize("angle", [0, 0.5])
def test_a_rod_of_voxels_scatters_as_the_shape_does(tmp_path, material, angle):
    x = (np.arange(140) - 69.5) * 0.07
    turn = np.array([[np.cos(angle), -np.sin(angle), 0], [np.sin(angle), np.cos(angle), 0], [0, 0, 1]])
    labels = (np.hypot(*np.meshgrid(x, x)) < RADIUS / MM).astype(np.uint8)[..., None]
    name = save(tmp_path / "rod.nii", labels, nibabel.affines.from_matvec(0.07 * turn))
    region = {"type": "labels", "file": name, "mapping": {0: "water", 1: material}, "centre": [CENTRE, 0]}
    found, expected = (solve(tmp_path, [each])["p_amp_all"] for each in (region, rod(material)))
    assert np.linalg.norm((found - expected)[:, :16]) < 0.01 * np.linalg.norm(expected[:, :16])


@pytest.mark.parametrize("method", ["steady", pytest.param("stepping", marks=pytest.mark.long)])
def test_nothing_rings_inside_a_rigid_wall(tmp_path, method):
    out = solve(tmp_path, [rod("rigid")], method)
    depth = RADIUS - np.hypot(*np.meshgrid(out["x"] - CENTRE, out["y"]))
    assert out["p_amp_all"][depth > 0].max() < 2 * out["p_amp_all"][(depth < 0) & (depth > -0.002)].max()


def behind(out):
    return out["p_amp_all"][10:-10, out["x"] > 0.004].max()


@pytest.mark.parametrize(
    ("material", "thickness"),
    [("air", 0.01), ("air", 0.5), ("air", 0.8), ("air", 1.2), ("rigid", 0.1), ("rigid", 3)],
)
@pytest.mark.parametrize(("start", "normal"), [(0, [1, 0]), (0.0002, [1, 0]), (0, [1, 0.2])])
def test_a_thin_wall_lets_nothing_through(tmp_path, material, thickness, start, normal):
    wall = {
        "type": "layer",
        "from": start,
        "to": start + thickness * MM,
        "normal": normal,
        "material": material,
    }
    assert behind(solve(tmp_path, [wall])) < 0.03 * behind(solve(tmp_path, []))


@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize("backing", ["water", BONE])
def test_a_film_of_air_reflects_from_its_own_face(tmp_path, side, backing):
    regions = [layer(0.07, 0.08, "air", normal=-side), layer(0.08, 50, backing, normal=-side)]
    out = solve(tmp_path, regions, domain={"x": [-0.009, 0.009]}, source=side * 0.008)
    before = side * out["x"] + 0.07 * MM
    seen = (before > MM) & (before < 6 * MM)
    assert out["p_amp_all"].ravel()[seen] == pytest.approx(2000 * abs(np.sin(K * before[seen])), abs=150)


def layer(start, end, material, **more):
    return {"type": "layer", "from": start * MM, "to": end * MM, "material": material} | more


def ball(radius, material, x):
    return {"type": "sphere", "centre": [x * MM, 0], "radius": radius * MM, "material": material}


@pytest.mark.parametrize(
    "regions",
    [
        [layer(0, 0.2, "rigid"), layer(0.2, 50, "brain")],
        [layer(0, 50, "rigid"), layer(-50, -0.2, "brain", normal=[-1, 0])],
        [ball(100, "rigid", 100), ball(99.8, "brain", 100)],
        [ball(100.2, "rigid", -100), ball(100, "water", -100)],
    ],
    ids=["backed", "hidden", "hollow", "around the source"],
)
def test_a_wall_that_later_shapes_leave_thin_lets_nothing_through(tmp_path, regions):
    assert behind(solve(tmp_path, regions)) < 0.03 * behind(solve(tmp_path, []))


def test_a_hole_in_a_thin_wall_stays_open(tmp_path):
    def through(depth):
        hole = {"type": "box", "from": [0, -4 * MM], "to": [depth * MM, 4 * MM], "material": "water"}
        return behind(solve(tmp_path, [layer(0, 0.2, "rigid"), hole]))

    assert through(0.2) == pytest.approx(through(9), rel=0.01)


def test_a_rigid_wall_of_voxels_holds_or_is_refused(tmp_path):
    def wall(voxels):
        labels = np.zeros((16, 200, 1), np.uint8)
        labels[2 : 2 + voxels] = 1
        name = save(tmp_path / "wall.nii", labels, grid_affine(0.25, [-0.375, -25, 0]))
        return [{"type": "labels", "file": name, "mapping": {0: "water", 1: "rigid"}}]

    assert behind(solve(tmp_path, wall(6))) < 0.07 * behind(solve(tmp_path, []))
    with pytest.raises(AssertionError, match=r"rigid walls thinner than 1\.5 mm"):
        solve(tmp_path, wall(5))


def slab_of_voxels(folder, start, material):
    name = save(
        folder / "slab.nii", np.ones((60, 200, 1), np.uint8), grid_affine(0.25, [start + 0.125, -25, 0])
    )
    return {"type": "labels", "file": name, "mapping": {1: material}}


@pytest.mark.parametrize(("left", "stated"), [(0.02, 0.02), (0.5, 0.5), (1, 50)])
def test_a_wall_that_a_later_volume_leaves_thin_is_refused(tmp_path, left, stated):
    with pytest.raises(AssertionError, match=r"leave less than 1\.5 mm of it"):
        solve(tmp_path, [layer(0, stated, "rigid"), slab_of_voxels(tmp_path, left, "brain")])


def test_walls_and_volumes_in_other_orders(tmp_path):
    free = behind(solve(tmp_path, []))
    assert (
        behind(solve(tmp_path, [slab_of_voxels(tmp_path, 0.5, "brain"), layer(0, 0.5, "rigid")]))
        < 0.03 * free
    )
    assert behind(solve(tmp_path, [layer(0, 2, "rigid"), slab_of_voxels(tmp_path, 2, "brain")])) < 0.07 * free
    with pytest.raises(AssertionError, match=r"leave less than 1\.5 mm of it"):
        solve(tmp_path, [slab_of_voxels(tmp_path, 0, "rigid"), layer(0.5, 50, "brain")])


@pytest.mark.parametrize("spacing", [0.0005, 0.0004, 0.00025])
def test_a_pulse_through_a_skull_keeps_a_long_step(tmp_path, spacing):
    x, y, z = np.indices((24, 12, 12)) * 0.5
    radius = np.sqrt((x - 30) ** 2 + (y - 1) ** 2 + (z - 7) ** 2)
    name = save(
        tmp_path / "a.nii", ((radius > 21) & (radius < 26)).astype(np.uint8), grid_affine(0.5, [0, 0, 0])
    )
    out = datasets(
        "run",
        tmp_path,
        {"x": [0, 0.011], "y": [0, 0.005], "z": [0, 0.005], "spacing": spacing, "pml": 4},
        {"regions": [{"type": "labels", "file": name, "mapping": {0: "water", 1: BONE}}]},
        drive={"frequency": "500 kHz", "cycles": 3},
        time={"duration": "0.1 us"},
        transducers=[{"type": "point", "position": [0.001, 0.002, 0.002], "pressure": 1000}],
    )
    assert out["dt"] > 0.7 * 0.3 * spacing / 2800


def test_air_behind_bone_takes_the_properties_of_the_bone(tmp_path):
    """So it does not matter what the air hides."""
    air = {"type": "layer", "from": 0.0031, "material": "air"}
    bones = ({"type": "layer", "from": 0, "to": end, "material": BONE} for end in (0.0031, 1))
    found, expected = (solve(tmp_path, [bone, air])["p_amp_all"] for bone in bones)
    assert np.abs(found - expected).max() < 1e-3 * expected.max()


@pytest.mark.parametrize("method", ["steady", "stepping"])
@pytest.mark.parametrize("face", [0.1, 0.13])
def test_water_reflects_sound_in_air_as_a_wall_does(tmp_path, method, face):
    regions, line = [layer(face, 9, "water")], {"x": [-0.002, 0.002]}
    out = solve(tmp_path, regions, method, line, -0.0017, background="air")
    before = face * MM - out["x"]
    seen = (before > 0.1 * MM) & (before < 1.3 * MM)
    exact = 2000 * abs(np.cos(K * 1500 / 343.2 * before[seen]))
    assert out["p_amp_all"].ravel()[seen] == pytest.approx(exact, abs=150)
    assert out["material_p_peak"].ravel() == pytest.approx([2000, np.nan], rel=0.03, nan_ok=True)


@pytest.mark.parametrize("material", ["air", "rigid"])
def test_a_transducer_on_a_wall_is_refused(tmp_path, material):
    with pytest.raises(AssertionError, match=rf"within 0\.475 mm of {material}, .* A baffle"):
        solve(tmp_path, [layer(-50, -12.1, material)])


def test_a_rigid_wall_in_air_is_an_image_source(tmp_path):
    scale = 343.2 / 1500
    domain = {key: (np.array(value) * scale).tolist() for key, value in AROUND.items()}
    wall = {"type": "layer", "from": 0.0032 * scale, "material": "rigid"}
    out = solve(tmp_path, [wall], domain=domain, source=[SOURCE * scale, 0], background="air")
    x = out["x"] / scale
    exact = np.abs(hankel1(0, K * (x - SOURCE + 1e-9)) + hankel1(0, K * (0.0064 - SOURCE - x)))[10:31]
    found = out["p_amp_all"][18, 10:31]
    assert np.abs(found / found.max() - exact / exact.max()).max() < 0.06


def test_voxels_give_one_field_in_any_order_and_on_any_threads(tmp_path):
    labels = np.zeros((20, 24, 16), np.uint8)
    labels[8:13, 3:20, 2:11], labels[13:15, 9:14] = 1, 2
    plain = nibabel.Nifti1Image(labels, grid_affine([0.45, 0.3, 0.6], [-4, -3, -4]))
    fields = []
    for order, threads in (([[0, 1], [1, 1], [2, 1]], "1"), ([[2, -1], [0, -1], [1, 1]], "3")):
        nibabel.save(plain.as_reoriented(np.array(order)), tmp_path / "a.nii")
        region = {"type": "labels", "file": "a.nii", "mapping": {0: "water", 1: BONE, 2: "air"}}
        fields.append(
            solve(
                tmp_path, [region], domain=SPACE | {"pml": 8}, source=[-0.005, 0, 0], flags=["-t", threads]
            )["p_amp_all"]
        )
    assert np.abs(fields[0] - fields[1]).max() < 1e-4 * fields[0].max()


def test_many_regions_give_the_field_of_few(tmp_path):
    slices = [
        {"type": "box", "from": [i * 1e-4, -0.003], "to": [(i + 1) * 1e-4, 0.003], "material": BONE}
        for i in range(40)
    ]
    found, expected = (
        solve(tmp_path, each)["p_amp_all"] for each in (slices, [slices[0] | {"to": [0.004, 0.003]}])
    )
    assert np.linalg.norm(found - expected) < 0.003 * np.linalg.norm(expected)


@pytest.mark.long
def test_a_solid_in_a_blurred_ct_has_its_surface_between_the_voxels(tmp_path):
    x = np.arange(48) * 0.5 - 13.9
    units = 2000 * ndtr((2.1 - np.abs(x - 2.2)) / 0.3)
    name = save(
        tmp_path / "ct.nii",
        np.tile(units[:, None, None], (1, 41, 1)),
        grid_affine(0.5, [x[0], -10, 0]),
    )
    scan = {"type": "hounsfield", "file": name, "mapping": {0: "water", 2000: BONE}}
    plate = {"type": "layer", "from": 0.0001, "to": 0.0043, "material": BONE}
    found, expected = (
        solve(tmp_path, [each], "stepping", shear=True)["p_amp_all"][:, -6:] for each in (scan, plate)
    )
    assert np.linalg.norm(found - expected) < 0.04 * np.linalg.norm(expected)


@pytest.mark.parametrize("method", ["steady", pytest.param("stepping", marks=pytest.mark.long)])
def test_a_rigid_wall_is_an_image_source_wherever_it_lies(tmp_path, method):
    errors = []
    for start in np.linspace(0, 0.0005, 12, endpoint=False):
        wall = {"type": "layer", "from": start, "material": "rigid"}
        out = solve(tmp_path, [wall], method, AROUND | {"x": [-0.013, 0.003], "y": [-0.004, 0.004]})
        x = out["x"][10:25]
        exact = np.abs(hankel1(0, K * (x - SOURCE)) + hankel1(0, K * (2 * start - SOURCE - x)))
        errors.append(np.linalg.norm(out["p_amp_all"][8, 10:25] / 1047 - exact) / np.linalg.norm(exact))
    assert max(errors) < 0.05, np.round(errors, 3)


@pytest.mark.parametrize(("material", "sign"), [("air", -1), ("rigid", 1)])
@pytest.mark.parametrize("face", [20, 20.125, 20.25, 20.375])
def test_a_short_burst_echoes_from_a_wall_wherever_it_lies(tmp_path, material, sign, face):
    out = datasets(
        "run",
        tmp_path,
        {"x": [0, 30 * MM]},
        {"regions": [{"type": "layer", "from": face * MM, "material": material}]},
        drive={"frequency": "500 kHz", "cycles": 3},
        transducers=[{"type": "point", "position": 2 * MM, "pressure": 1}],
        record={"sensors": [{"point": 10 * MM}]},
    )
    cycles = 5e5 * (np.arange(len(out["p"])) * out["dt"] - (2 * face - 12) * MM / 1500)
    exact = sign * np.sin(2 * np.pi * cycles) * np.sin(np.pi * np.clip(cycles, 0, 3) / 3) ** 2
    assert np.linalg.norm((out["p"] - exact)[cycles > -1]) < 0.07 * np.linalg.norm(exact)
