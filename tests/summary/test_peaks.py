"""The peaks in each material, against finer grids and against the waveforms themselves."""

import re

import numpy as np
import pytest

from tests.scene.harness import MM, domain
from tests.solver import BINARY
from tools import kwave_file
from validation.peaks import DRIVES, Draw, bounds, errors

FIGURES = "p_peak", "MI", "I_SPPA"
TONE, BURST = {"frequency": "500 kHz"}, {"frequency": "500 kHz", "cycles": 3}
ARC = {
    "type": "arc",
    "radius_of_curvature": "9 mm",
    "diameter": "11 mm",
    "position": [MM, 0],
    "pressure": 1e5,
}
BOWL = ARC | {"type": "bowl"}


def peaks(scenes, scene):
    """By material: the peak, MI, and the root of I_SPPA, which all go with the pressure."""
    output = scenes.run(scene)
    names = kwave_file.attributes(scenes.folder / "out.h5")["materials"].split("\n")
    rows = np.array([np.atleast_1d(output[f"material_{figure}"]) for figure in FIGURES]).T ** [1, 1, 0.5]
    return dict(zip(names, rows, strict=True))


def layers(*starts):
    return {"regions": [{"type": "layer", "from": x * MM, "material": name} for x, name in starts]}


def pulse_average(p, impedance=1.5e6, most_left_out=0.07):
    """For each column, by trying all windows. With nothing left out, it is the letter of IEC 62127-1."""
    shares = np.linspace(0, most_left_out, 71)
    prices = 4 * shares + 20 * np.maximum(shares - 0.04, 0)
    means = []
    for integral in np.cumsum(p.astype(float) ** 2, axis=0).T:
        start, end = np.interp([0.1 + shares, 0.9 - shares], integral / integral[-1], np.arange(len(p)))
        means.append(integral[-1] * ((0.8 - prices - prices[:, None]) / (end - start[:, None])).max())
    return np.array(means) / impedance


@pytest.mark.parametrize(("drive", "default"), [(TONE, 3 / 6), (BURST, 3 / 9)], ids=["tone", "burst"])
@pytest.mark.parametrize("axisymmetric", [False, True], ids=["2D", "axisymmetric"])
def test_peaks_do_not_depend_on_where_the_grid_falls(scenes, drive, default, axisymmetric):
    medium = layers((9.3, "skin"), (11.1, "cortical_bone"), (13.2, "brain"))

    def on_grid(shift, spacing):
        across = (0, 7) if axisymmetric else (-7 - shift, 7)
        grid = domain((-shift, 17), across, spacing=spacing, axisymmetric=axisymmetric)
        transducer = BOWL if axisymmetric else ARC
        return peaks(scenes, {"domain": grid, "medium": medium, "drive": drive, "transducers": [transducer]})

    fine = on_grid(0, 0.2)
    for shift in (0, 0.13, 0.25):
        for name, got in on_grid(shift, default).items():
            assert got == pytest.approx(fine[name], rel=0.025 if name == "water" else 0.05), (shift, name)


ROD = {"type": "sphere", "centre": [13.1 * MM, 0.4 * MM], "radius": 3 * MM, "material": "rigid"}
MEDIA = {
    "skull": layers((10.1, "cortical_bone"), (13.2, "brain")),
    "wall": layers((10.1, "rigid")),
    "air": layers((10.1, "air")),
    "rod": {"regions": [ROD]},
}


@pytest.mark.long
@pytest.mark.parametrize(
    ("medium", "cycles"),
    [
        ("skull", 0),
        ("skull", 1),
        ("skull", 3),
        ("wall", 0),
        ("wall", 3),
        ("rod", 0),
        ("rod", 2),
        ("air", 1),
        ("air", 4),
    ],
)
def test_the_default_grid_gives_the_peaks_at_a_strong_reflector(scenes, medium, cycles):
    """The focus lies on the reflector, and every peak on a surface or inside the bone."""
    scene = {"medium": MEDIA[medium], "drive": TONE, "transducers": [ARC]}
    if cycles:
        scene |= {"drive": TONE | {"cycles": cycles}, "time": {"duration": "21 us"}}

    def on_grid(shift, **more):
        grid = {"x": [-shift * MM, 16 * MM], "y": [(-6.5 - 0.7 * shift) * MM, 6.5 * MM]} | more
        return {
            name: row
            for name, row in peaks(scenes, scene | {"domain": grid}).items()
            if name not in ("rigid", "air")
        }

    fine = on_grid(0, points_per_wavelength=20)
    for shift in (0, 0.1, 0.2, 0.3, 0.4):
        for name, got in on_grid(shift).items():
            assert got == pytest.approx(fine[name], rel=0.025 if medium in ("skull", "air") else 0.03), (
                shift,
                name,
            )


@pytest.mark.parametrize("drive", DRIVES)
@pytest.mark.parametrize("medium", ["soft", "scan", "contact"])
def test_a_random_scene_has_the_figures_of_a_fine_grid(tmp_path, medium, drive):
    assert np.all(errors([BINARY, "-t", "1"], tmp_path, Draw(medium, drive, seed=0)) <= bounds(medium))


@pytest.mark.parametrize(
    ("drive", "spacing"), [(TONE, 0.5), (TONE | {"cycles": 8}, 1 / 3)], ids=["tone", "burst"]
)
def test_a_rigid_wall_doubles_a_plane_wave(scenes, drive, spacing):
    """On the grids that a beam gets by default."""
    t = np.linspace(0, 8, 8001)
    wave = 2e5 * np.sin(2 * np.pi * t) * (np.sin(np.pi * t / 8) ** 2 if "cycles" in drive else 1)
    want = [wave.max(), -1e-6 * wave.min() / np.sqrt(0.5), np.sqrt(pulse_average(wave[:, None])[0])]
    scene = {"medium": MEDIA["wall"], "drive": drive, "target": {"position": 10.09 * MM, "in_water": True}}
    for shift in (0, 0.1, 0.2, 0.3):
        sheet = {"type": "point", "position": MM, "pressure": 1e5}
        found = peaks(
            scenes, scene | {"domain": domain((-shift, 16), spacing=spacing), "transducers": [sheet]}
        )
        assert found["water"] == pytest.approx(want, rel=0.03), shift
        assert 1e3 * float(re.search(r"Target +(\S+) kPa", scenes.log)[1]) == pytest.approx(
            want[0], rel=0.035
        )


def test_a_plane_wave_in_1d_has_the_figures_of_its_drive(scenes):
    t = np.linspace(0, 6, 6001)
    wave = 1e5 * np.sin(2 * np.pi * t) * np.sin(np.pi * t / 6) ** 2
    sheet = {"type": "point", "position": 1.1 * MM, "pressure": 1e5}
    output = scenes.run(
        {"domain": {"x": [0, 16 * MM]}, "drive": TONE | {"cycles": 6}, "transducers": [sheet]}
    )
    assert "material_x" in output and "material_y" not in output
    assert output["material_p_peak"] == pytest.approx(wave.max(), rel=0.015)
    assert output["material_MI"] == pytest.approx(-1e-6 * wave.min() / np.sqrt(0.5), rel=0.015)
    assert output["material_I_SPPA"] == pytest.approx(pulse_average(wave[:, None])[0], rel=0.03)


def test_a_focus_between_the_points_of_a_3d_grid(scenes):
    def on_grid(shift):
        grid = domain((-shift, 6), (-4 - shift, 4), (-4 - shift, 4), pml=6)
        bowl = BOWL | {"radius_of_curvature": "4 mm", "diameter": "7.6 mm", "position": [0, 0, 0]}
        scene = {"domain": grid, "drive": BURST, "transducers": [bowl], "time": {"duration": "9 us"}}
        return peaks(scenes, scene)["water"]

    assert on_grid(0.25) == pytest.approx(on_grid(0), rel=0.01)


@pytest.mark.parametrize("thickness", [0.3, 0.01])
def test_a_layer_between_two_grid_points_has_its_peak(scenes, thickness):
    film = {"type": "layer", "from": 6.1 * MM, "to": (6.1 + thickness) * MM, "material": "film"}
    medium = {"materials": {"film": {"like": "water"}}, "regions": [film]}
    points = [[x * MM, 0] for x in np.linspace(6.1, 6.1 + thickness, 5)]
    scene = {"domain": domain((0, 14), (-7.2, 7)), "medium": medium, "drive": TONE, "transducers": [ARC]}
    output = scenes.run(scene | {"record": {"sensors": [{"points": points}]}})
    assert output["material_p_peak"][1] == pytest.approx(output["p_amp"].max(), rel=0.01)
    assert 6.1 - 1e-3 < output["material_x"][1] / MM < 6.1 + thickness + 1e-3


def test_the_scale_of_a_sampled_waveform_counts(scenes):
    t = np.arange(81) / 10
    np.savetxt(scenes.folder / "wave.csv", 3 * np.sin(2 * np.pi * t) * np.sin(np.pi * t / 8) ** 2)
    scene = {"domain": domain((0, 14), (-7, 7)), "transducers": [ARC]}
    sampled = peaks(scenes, scene | {"drive": TONE | {"file": "wave.csv", "sample_rate": "5 MHz"}})
    assert "oscillate" not in scenes.log
    assert sampled["water"] == pytest.approx(
        3 * peaks(scenes, scene | {"drive": TONE | {"cycles": 8}})["water"], rel=0.005
    )
    slower = peaks(scenes, scene | {"drive": TONE | {"file": "wave.csv", "sample_rate": "2.5 MHz"}})
    assert "oscillate at 250 kHz" in scenes.log
    assert slower["water"] == pytest.approx(
        3 * peaks(scenes, scene | {"drive": {"frequency": "250 kHz", "cycles": 8}})["water"], rel=0.005
    )


def test_the_default_grid_follows_samples_that_are_faster_than_stated(scenes):
    t = np.arange(81) / 10
    np.savetxt(scenes.folder / "wave.csv", np.sin(2 * np.pi * t) * np.sin(np.pi * t / 8) ** 2)
    scene = {"domain": {"x": [0, 14 * MM], "y": [-7 * MM, 7 * MM]}, "transducers": [ARC]}
    got = peaks(scenes, scene | {"drive": TONE | {"file": "wave.csv", "sample_rate": "12 MHz"}})
    want = peaks(scenes, scene | {"drive": {"frequency": "1.2 MHz", "cycles": 8}})
    assert got["water"] == pytest.approx(want["water"], rel=0.015)


def test_peaks_cover_the_whole_run_whatever_the_start(scenes):
    scene = {"domain": domain((0, 14), (-7, 7)), "drive": BURST, "transducers": [ARC]}
    whole = peaks(scenes, scene)["water"]
    late = scene | {"record": {"start": "14 us"}}
    assert peaks(scenes, late)["water"] == pytest.approx(whole, rel=1e-4)
    assert scenes.run(late)["p_max_all"].max() < whole[0] / 2


@pytest.mark.parametrize("drive", [TONE, TONE | {"cycles": 8}], ids=["tone", "burst"])
def test_a_steepened_wave_has_its_own_rarefaction_and_intensity(scenes, drive):
    scene = {
        "domain": domain((0, 12), (0, 6.5), spacing=0.2, axisymmetric=True),
        "medium": {"materials": {"water": {"b_on_a": 20}}},
        "drive": drive,
        "time": {"duration": "26 us"},
        "transducers": [BOWL | {"pressure": "2 MPa"}],
        "record": {"sensors": [{"plane": {"y": 0}}], "results": ["p_raw"]},
    }
    output = scenes.run(scene)
    p = output["p/1"].astype(float)
    intensity = pulse_average(p) if "cycles" in drive else np.mean(p**2, axis=0) / 1.5e6
    assert p.max() > -1.3 * p.min()
    assert output["material_p_peak"] == pytest.approx(p.max(), rel=0.02)
    assert output["material_MI"] == pytest.approx(-p.min() / 1e6 / np.sqrt(0.5), rel=0.02)
    assert output["material_I_SPPA"] == pytest.approx(intensity.max(), rel=0.05)


def test_what_no_sound_enters_and_what_lies_outside_have_no_peak(scenes):
    medium = layers((10, "air"), (90, "brain"))
    found = peaks(
        scenes, {"domain": domain((0, 14), (-7, 7)), "medium": medium, "drive": TONE, "transducers": [ARC]}
    )
    assert np.isnan([found["air"], found["brain"]]).all() and np.isfinite(found["water"]).all()


@pytest.mark.parametrize(("cycles", "phase"), [(3, "90 deg"), (2.25, 0)])
def test_a_rectangular_burst_has_no_jump_for_a_focus_to_sharpen(scenes, cycles, phase):
    bowl = {
        "type": "bowl",
        "diameter": "14 mm",
        "radius_of_curvature": "12 mm",
        "pressure": 1e5,
        "phases": [phase],
    }
    scene = {
        "drive": {"frequency": "500 kHz", "cycles": cycles, "envelope": "rectangular"},
        "transducers": [bowl],
    }
    extent = {"x": [0, "15 mm"], "y": [0, "7.5 mm"], "axisymmetric": True}
    default, fine = (scenes.run(scene | {"domain": extent | grid}) for grid in ({}, {"spacing": "0.125 mm"}))
    for name in "material_p_peak", "material_MI":
        assert default[name] == pytest.approx(fine[name], rel=0.02)
