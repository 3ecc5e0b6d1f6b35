"""Labels, CT laws and built-in tissues."""

import h5py
import nibabel
import numpy as np
import pytest

from tests.media.harness import BONE, DECIBELS, MM, call, datasets, export, grid_affine, save
from tests.scene.harness import Scenes

STRIP = {"x": [0, 0.05], "y": [-0.002, 0.002], "spacing": 0.0005, "pml": 4}
STRIP_POINTS = 101
SIMNIBS = {"type": "labels", "file": "labels.nii", "mapping": "simnibs"}
TONE = {"drive": {"frequency": "250 kHz"}, "transducers": [{"type": "point", "pressure": 1000}]}


def save_layers(path, values, voxel=1.0):
    """Layers of 10 mm along x, from 0."""
    column = np.repeat(np.array(values, np.float32), round(10 / voxel))
    return save(
        path, np.tile(column[:, None, None], (1, 4, 1)), grid_affine([voxel, 2, 1], [voxel / 2, -3, 0])
    )


@pytest.fixture
def head(tmp_path):
    """Water, scalp, compact bone, spongy bone and grey matter."""
    save_layers(tmp_path / "labels.nii", [0, 5, 7, 8, 2])
    save_layers(tmp_path / "ct.nii", [-1000, 40, 1500, 200, 40])
    return tmp_path


def in_layers(model):
    """Density, speed and loss in dB/cm at 1 MHz, in the middle of each layer."""
    first = (model["rho0"].shape[1] - STRIP_POINTS) // 2
    rho, c0, alpha = (
        model[name][model["rho0"].shape[0] // 2, first + 10 : first + 100 : 20]
        for name in ("rho0", "c0", "alpha_coeff")
    )
    stokes = 1 - 2j * alpha * 100 / DECIBELS * c0 / (2e6 * np.pi)
    k = 2e6 * np.pi / (c0 * np.sqrt(stokes))
    return rho, 2e6 * np.pi / k.real, k.imag * DECIBELS / 100


def ct(mapping, **keys):
    return {"type": "hounsfield", "file": "ct.nii", "mapping": mapping} | keys


def peak_places(folder, *regions):
    out = datasets("run", folder, STRIP, {"regions": regions}, **TONE)
    with h5py.File(folder / "run.h5") as file:
        names = file.attrs["materials"].decode().split("\n")
    return {name: x / MM for name, x in zip(names, out["material_x"], strict=True) if np.isfinite(x)}


def test_simnibs_labels_have_their_tissues(head):
    rho, speed, loss = in_layers(export(head, STRIP, SIMNIBS))
    assert rho == pytest.approx([1000, 1090, 1850, 1700, 1045], rel=1e-3)
    assert speed == pytest.approx([1500, 1610, 2800, 2300, 1520], rel=1e-3)
    assert loss == pytest.approx([0, 0.4, 8, 16, 0.044 * DECIBELS], rel=5e-3, abs=1e-3)


def test_unlisted_labels_take_the_default(head):
    region = SIMNIBS | {"mapping": {0: "water", 7: BONE}, "default": "fat"}
    assert in_layers(export(head, STRIP, region))[0] == pytest.approx([1000, 911, 1850, 911, 911], rel=1e-3)


@pytest.mark.parametrize(
    ("law", "density", "speed", "loss"),
    [
        ("k-plan", [1856.3, 1130], [2635.9, 1669.9], [13.3, 13.3]),
        ("marsac", [1776.5, 1000], [2812.9, 1500], [13.3, 13.3]),
        ("aubry", [2200, 1160], [3100, 1713.3], [0.2, 7.461]),
        ("bric", [1675, 1135], [2700, 1740], [6.549, 8.7]),
    ],
)
def test_a_ct_law_applies_within_the_skull_and_labels_elsewhere(head, law, density, speed, loss):
    found = in_layers(export(head, STRIP, SIMNIBS, ct(law, within=[7, 8])))
    assert found[0] == pytest.approx([1000, 1090, *density, 1045], rel=1e-3)
    assert found[1] == pytest.approx([1500, 1610, *speed, 1520], rel=1e-3)
    assert found[2][2:4] == pytest.approx(loss, rel=0.01)


def test_a_ct_on_other_voxels_moves_with_its_labels(head):
    expected = export(head, STRIP, SIMNIBS, ct("k-plan", within=[7, 8]))["rho0"]
    save_layers(head / "ct.nii", [np.nan, 40, 1500, 200, 40], voxel=0.4)
    for name in ("ct.nii", "labels.nii"):
        image = nibabel.load(head / name, mmap=False)
        save(head / name, np.asarray(image.dataobj), grid_affine(1, [30, 7, 0]) @ image.affine)
    moved = export(
        head, STRIP, SIMNIBS | {"centre": [0.025, 0]}, ct("k-plan", within=[BONE, "trabecular bone"])
    )
    assert np.abs(moved["rho0"] - expected).max() < 2


def test_a_law_leaves_what_is_not_bone(head):
    assert in_layers(export(head, STRIP, ct("k-plan")))[0] == pytest.approx(
        [1000, 1040, 1856.3, 1040, 1040], rel=1e-3
    )
    assert in_layers(export(head, STRIP, SIMNIBS, ct("k-plan")))[0] == pytest.approx(
        [1000, 1090, 1856.3, 1700, 1045], rel=1e-3
    )


@pytest.mark.parametrize(
    "shape",
    [
        {"type": "sphere", "centre": [0.035, 0], "radius": 0.0152},
        {"type": "box", "from": [0.02, -1], "to": [1, 1]},
        {"type": "layer", "from": 0.02},
    ],
)
def test_a_shape_is_limited_to_labels(head, shape):
    found = export(head, STRIP, SIMNIBS, shape | {"material": "fat", "within": [0, 2, 7]})
    assert in_layers(found)[0] == pytest.approx([1000, 1090, 911, 1700, 911], rel=2e-3)


def test_only_labels_tell_brain_from_scalp(head):
    scan = ct({0: "water", 35: "brain", 70: "skin", 1500: BONE})
    assert set(peak_places(head, scan)) == {"water", "soft_tissue", BONE}
    places = peak_places(head, SIMNIBS, scan)
    assert "brain" not in places and "soft_tissue" not in places
    assert places["grey_matter"] >= 39.9 and 9.9 <= places["skin"] <= 20.1


@pytest.mark.parametrize(
    ("tissue", "at_500_khz", "exponent"), [("skin", 0.2, 1), ("brain", 0.3, 1.2), (BONE, 4, 1)]
)
def test_a_tissue_loses_by_its_own_exponent(tmp_path, tissue, at_500_khz, exponent):
    loss = in_layers(export(tmp_path, STRIP, {"type": "layer", "from": 0.01, "material": tissue}))[2]
    assert loss[3] == pytest.approx(at_500_khz * 2**exponent, rel=1e-3)


def test_a_material_of_ones_own_takes_no_loss_from_a_tissue_of_its_name(tmp_path):
    medium = {"background": "fat", "materials": {"fat": {"speed": 1450, "density": 950}}}
    assert datasets("export", tmp_path, STRIP, medium)["absorbing_flag"] == 0


@pytest.mark.parametrize("normal", [0, 1])
def test_a_slice_lies_in_the_plane_whichever_way_it_was_cut(head, normal):
    expected = export(head, STRIP, SIMNIBS)["rho0"]
    image = nibabel.load(head / "labels.nii", mmap=False)
    rows = [[2, 0, 1, 3], [0, 2, 1, 3]][normal]
    order = [2, 0, 1]
    save(head / "labels.nii", np.asarray(image.dataobj).transpose(order), image.affine[rows][:, [*order, 3]])
    assert np.abs(export(head, STRIP, SIMNIBS)["rho0"] - expected).max() < 0.1


@pytest.mark.parametrize(
    ("regions", "words"),
    [
        ([ct("k-plan", within=[7])], 'needs an earlier region of the type "labels"'),
        ([SIMNIBS, ct("k-plan", within=[11])], "expected a label or a material in the mapping"),
        ([ct("kplan")], 'did you mean "k-plan"'),
        ([ct("k-plan", file="labels.nii")], "holds only 0 to 8; expected Hounsfield units"),
        ([ct({0: "water", 1900: BONE}, file="labels.nii")], 'needs "type: labels"'),
        ([ct({0: "water", 1900: "rigid"})], "has no properties to interpolate"),
        ([SIMNIBS | {"file": "speck.nii"}], "Check the unit that its file states"),
        ([SIMNIBS | {"file": "giant.nii"}], "Check the unit that its file states"),
        ([SIMNIBS | {"file": "adrift.nii"}], "states no position or orientation"),
    ],
)
def test_a_mistake_is_refused(head, regions, words):
    image = nibabel.load(head / "labels.nii")
    labels = np.asarray(image.dataobj)
    save(head / "speck.nii", labels, np.diag([MM, MM, MM, 1]) @ image.affine, unit="unknown")
    save(head / "giant.nii", labels, image.affine, unit="meter")
    nibabel.save(nibabel.Nifti1Image(labels, None), head / "adrift.nii")
    done = call("export", head, STRIP, {"regions": regions})
    assert done.returncode > 0 and words in done.stderr


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"perfusion": 0.559}, "divide by 6e7"),
        ({"heat_share": 16}, "a share from 0 to 1"),
        ({"density": 1.04}, '"1.04 g/cm^3"'),
    ],
)
def test_a_value_in_the_wrong_unit_is_refused(tmp_path, keys, words):
    done = call("export", tmp_path, STRIP, {"materials": {"brain": keys}})
    assert done.returncode > 0 and words in done.stderr


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"shear_speed": 2700}, "bulk modulus would be negative"),
        ({"shear_speed": 1400, "shear_loss": "90 dB/cm"}, "would supply energy"),
        ({"shear_loss": "9 dB/cm"}, 'needs the key "shear_speed"'),
    ],
)
def test_a_solid_that_cannot_be_is_refused(tmp_path, keys, words):
    done = call("export", tmp_path, STRIP, {"materials": {BONE: keys}})
    assert done.returncode > 0 and words in done.stderr


def test_an_exponent_above_2_does_not_change_that_of_other_materials(tmp_path):
    scenes = Scenes(tmp_path)
    oil = {"speed": 1450, "density": 950, "loss": "1 dB/cm", "exponent": 2.1}
    medium = {
        "materials": {"oil": oil},
        "background": "oil",
        "regions": [{"type": "layer", "from": "5 mm", "material": "skull"}],
    }
    scene = {
        "domain": {"x": [0, "8 mm"]},
        "drive": {"frequency": "500 kHz", "cycles": 1},
        "transducers": [{"type": "point", "position": "1 mm", "pressure": 1e3}],
    }
    assert "has the exponent 2.1, and above 2 all must have the same" in scenes.refusal(
        scene | {"medium": medium}
    )
    scenes.run(scene | {"medium": medium | {"exponent": 2.1}})
    assert "(y = 2.1)" in scenes.log
