"""Plates and foils of metal against the exact field, wherever the grid falls."""

import insonify
import numpy as np
import pytest

from tests.media.harness import MM, PLANE, call, datasets, grid_affine, save
from validation import plate
from validation.metal_fit import HEAVY, MATERIALS
from validation.shear import Plate, positions

long = pytest.mark.long
METALS = {name: {"speed": c, "density": rho} for name, (c, rho) in (MATERIALS | HEAVY).items()}
STRIP = plate.strip(8 * MM)
SECTIONS = {
    "drive": {"frequency": "500 kHz"},
    "transducers": [{"type": "line", "length": 8 * MM, "pressure": 1}],
}


def sheet(metal, thickness, tilt=0, distance=6):
    its = METALS[metal]
    return Plate(tilt, [plate.Layer(thickness * MM, its["density"], its["speed"], 0.01, 0, 1)], distance * MM)


def error_behind(wall, amplitudes, points):
    """In the L2 norm, from 2 mm behind the plate on."""
    targets = wall.place(points)
    behind = (targets[..., 0] > wall.thickness + 2 * MM) & (abs(targets[..., 1]) < 8 * MM)
    exact = abs(plate.field(targets[behind][::7], wall.place(STRIP[0]), STRIP[1], wall.layers))
    return np.linalg.norm(amplitudes[behind][::7] - exact) / np.linalg.norm(exact)


def scene_error(folder, method, metal, thickness, tilt, distance, **domain):
    wall = sheet(metal, thickness, tilt, distance)
    layer = wall.medium()["regions"][0] | {"material": metal, "normal": wall.axes[0].tolist()}
    out = datasets(
        "run",
        folder,
        {"x": [0, 16 * MM], "y": [-10 * MM, 10 * MM]} | domain,
        {"materials": METALS, "regions": [layer]},
        time={"duration": "36 us"} if method == "stepping" else {},
        **SECTIONS,
    )
    return error_behind(wall, out["p_amp_all"], positions(out))


@pytest.mark.parametrize("method", ["steady", pytest.param("stepping", marks=long)])
@pytest.mark.parametrize(
    ("metal", "thickness", "tilt", "distance"),
    [
        ("steel", 3, 0, 6),
        ("steel", 3, 0, 6.125),
        ("steel", 0.2, 0, 6.06),
        ("steel", 0.1, 20, 6),
        ("titanium", 0.5, 0, 6.19),
        ("titanium", 1, 10, 6),
        ("aluminium", 0.3, 30, 6),
    ],
)
def test_the_default_grid_passes_what_it_should(tmp_path, method, metal, thickness, tilt, distance):
    assert scene_error(tmp_path, method, metal, thickness, tilt, distance) < 0.05


@pytest.mark.parametrize("domain", [{}, {"points_per_wavelength": 40}], ids=["default", "finer"])
def test_a_heavy_foil(tmp_path, domain):
    assert scene_error(tmp_path, "steady", "tungsten", 0.1, 0, 6.05, **domain) < 0.04


@pytest.mark.parametrize("method", ["steady", "stepping"])
@pytest.mark.parametrize(("thickness", "distance"), [(3, 6), (3, 6.25), (0.2, 6.1)])
def test_a_coarse_grid_is_within_its_warning(tmp_path, method, thickness, distance):
    assert scene_error(tmp_path, method, "steel", thickness, 0, distance, spacing=0.5 * MM) < 0.2


def test_a_grid_that_is_too_coarse_for_metal(tmp_path):
    def check(points, label):
        file = save(tmp_path / "a.nii", np.full((4, 4, 1), label, np.uint8), grid_affine(1, [5, 0, 0]))
        region = {"type": "labels", "file": file, "mapping": {0: "water", 1: "steel"}}
        domain = {"x": [0, 10 * MM], "y": [-5 * MM, 5 * MM], "points_per_wavelength": points}
        done = call("run", tmp_path, domain, {"materials": METALS, "regions": [region]}, **SECTIONS)
        return done.returncode, done.stdout + done.stderr

    status, message = check(5, 1)
    assert status != 0 and "metal of 7850 kg/m^3" in message and "rigid" in message
    status, message = check(6, 1)
    assert status == 0 and "metal passes" in message
    status, message = check(5, 0)  # the volume lacks that label
    assert status == 0 and "metal" not in message
    wire = {"type": "sphere", "centre": [5 * MM, 0], "radius": 0.1 * MM, "material": "tungsten"}
    done = call("run", tmp_path, PLANE, {"materials": METALS, "regions": [wire]}, **SECTIONS)
    assert done.returncode == 0 and "metal passes" in done.stdout


@pytest.mark.parametrize("drive", [{}, {"cycles": 2}], ids=["tone", "pulse"])
@pytest.mark.parametrize("domain", [{"x": [0, 10 * MM], "y": [-5 * MM, 5 * MM]}, {"dimensions": 2}])
@pytest.mark.parametrize("kind", ["layer", "labels"])
def test_metal_beyond_the_domain_changes_nothing(tmp_path, kind, domain, drive):
    labels = np.zeros((4, 80, 1), np.uint8)
    labels[:, 70:] = 1
    file = save(tmp_path / "a.nii", labels, grid_affine(1, [0, 0, 0]))
    region = (
        {"type": "layer", "from": 70 * MM, "material": "steel"}
        if kind == "layer"
        else {"type": "labels", "file": file, "mapping": {0: "water", 1: "steel"}}
    )
    bone = {"type": "sphere", "centre": [6 * MM, 0], "radius": 2 * MM, "material": "cortical_bone"}
    sections = SECTIONS | {"drive": SECTIONS["drive"] | drive}
    got, want = (
        datasets("run", tmp_path, domain, {"materials": METALS, "regions": regions}, **sections)
        for regions in ([region, bone], [bone])
    )
    assert got["dx"] == want["dx"] and got["dt"] == want["dt"]
    name = "p_max_all" if drive else "p_amp_all"
    assert got[name] == pytest.approx(want[name], abs=1e-3)


def pulse_through_steel(thickness, count=1):
    """The exact peaks of so many cycles: before the plate, in it, and behind it."""
    speed, density = MATERIALS["steel"]
    t, fading = np.arange(1 << 13) * 2e-8, 1e5  # the fading keeps late echoes from wrapping round
    cycles = np.minimum(5e5 * t, count)
    pulse = np.fft.rfft(
        np.sin(2 * np.pi * cycles) * np.sin(np.pi * cycles / count) ** 2 * np.exp(-fading * t)
    )
    s = 2j * np.pi * np.fft.rfftfreq(len(t), t[1]) + fading
    r, across = (speed * density - 1.5e6) / (speed * density + 1.5e6), np.exp(-s * thickness / speed)
    echoes, part = 1 / (1 - (r * across) ** 2), np.linspace(0, 1, 41)[:, None]
    before = 1 + r * (1 - across**2) * echoes * np.exp(-2 * s * part * MM / 1500)
    into = np.exp(-s * part * thickness / speed)
    inside = (1 + r) * echoes * (into - r * across**2 / into)
    return [
        abs(np.fft.irfft(pulse * gain) * np.exp(fading * t))[..., :1000].max()
        for gain in (before, inside, (1 - r * r) * across * echoes)
    ]


@pytest.mark.parametrize("start", [7, 7.04])
def test_one_cycle_on_a_plate(tmp_path, start):
    layer = {"type": "layer", "from": start * MM, "to": (start + 3) * MM, "material": "steel"}
    out = datasets(
        "run",
        tmp_path,
        {"x": [0, 14 * MM]},
        {"materials": METALS, "regions": [layer]},
        drive={"frequency": "500 kHz", "cycles": 1},
        transducers=[{"type": "point", "position": 2 * MM, "pressure": 1}],
        record={"sensors": [{"point": 13 * MM}]},
    )
    assert [*out["material_p_peak"], abs(out["p"]).max()] == pytest.approx(
        pulse_through_steel(3 * MM), rel=0.02
    )


def test_a_short_pulse_on_metal_gets_a_finer_grid(tmp_path):
    wire = {"type": "sphere", "centre": [2 * MM, 0], "radius": MM, "material": "steel"}
    for cycles, points in (1, 32), (4, 18):
        sections = SECTIONS | {
            "drive": SECTIONS["drive"] | {"cycles": cycles},
            "time": {"duration": "0.1 us"},
        }
        domain = {"x": [0, 4 * MM], "y": [-4 * MM, 4 * MM]}
        out = datasets("run", tmp_path, domain, {"materials": METALS, "regions": [wire]}, **sections)
        assert out["dx"] == pytest.approx(3 * MM / points)


@pytest.mark.parametrize("method", ["steady", pytest.param("stepping", marks=long)])
@pytest.mark.parametrize("cells", [1, 12])
def test_arrays(method, cells):
    spacing, shape = 0.25 * MM, (72, 81)
    points = np.moveaxis(np.indices(shape), 0, -1) * spacing - [2 * MM, 9.875 * MM]
    speed, density = np.full(shape, 1500.0), np.full(shape, 1000.0)
    speed[32 : 32 + cells], density[32 : 32 + cells] = MATERIALS["steel"]
    source = {"source_points": [(8, y) for y in range(24, 56)], "source_p": 1, "source_frequency": 5e5}
    with insonify.Simulation(spacing=spacing, sound_speed=speed, density=density, threads=1, **source) as sim:
        out = sim.run(record="p_amp_all", **({"duration": 36e-6} if method == "stepping" else {}))
    assert error_behind(sheet("steel", cells / 4, 0, 5.875), out["p_amp_all"], points) < 0.05


@pytest.mark.parametrize("time", [{}, {"duration": 20e-6}], ids=["steady", "stepping"])
def test_a_medium_with_metal_has_no_gradient(time):
    density = np.full((24, 24), 1000.0)
    density[12:16] = 9000
    source = {"source_points": [(4, 12)], "source_p": 1, "source_frequency": 5e5}
    with insonify.Simulation(spacing=MM / 4, sound_speed=1500, density=density, **source) as sim:
        amplitude = sim.run(record="p_amp_all", **time)["p_amp_all"]
        with pytest.raises(insonify.InputError, match="metal"):
            sim.gradient({"p_amp_all": amplitude}, ["density"])


def peaks_at_a_plate(folder, start, thickness, **sections):
    """On the grid that a beam gets by default: before the plate, in it, and behind it."""
    regions = [
        {"type": "layer", "from": start * MM, "material": "steel"},
        {"type": "layer", "from": (start + thickness) * MM, "material": "behind"},
    ]
    medium = {"materials": METALS | {"behind": {"like": "water"}}, "regions": regions}
    sheet = {"type": "point", "position": MM, "pressure": 1}
    line = {"x": [0, 12 * MM], "points_per_wavelength": 18}
    return datasets("run", folder, line, medium, transducers=[sheet], **sections)["material_p_peak"]


@pytest.mark.parametrize("method", ["steady", "stepping"])
@pytest.mark.parametrize("start", [6, 6.125])
@pytest.mark.parametrize("thickness", [0.1, 0.8])
def test_the_peaks_in_and_behind_a_foil(tmp_path, method, start, thickness):
    speed, density = MATERIALS["steel"]
    phase, ratio = 2 * np.pi * 500e3 * thickness * MM / speed, speed * density / 1.5e6
    passed = 1 / (np.cos(phase) + 0.5j * (ratio + 1 / ratio) * np.sin(phase))
    at_face = abs(passed * (np.cos(phase) + 1j * ratio * np.sin(phase)))
    got = peaks_at_a_plate(tmp_path, start, thickness, time={"method": method}, drive=SECTIONS["drive"])
    assert got[1:] == pytest.approx([at_face, abs(passed)], rel=0.035)


@pytest.mark.parametrize("start", [7, 7.06, 7.125])
@pytest.mark.parametrize("thickness", [0.05, 0.1, 0.3, 0.8])
def test_the_peaks_of_a_pulse_around_a_foil(tmp_path, start, thickness):
    got = peaks_at_a_plate(tmp_path, start, thickness, drive=SECTIONS["drive"] | {"cycles": 4})
    assert got == pytest.approx(pulse_through_steel(thickness * MM, 4), rel=0.05)
