"""A scene's medium, as the solver gets it and as waves see it."""

import gzip
import subprocess

import nibabel
import numpy as np
import pytest
from scipy.special import hankel1

from tests.media.harness import BONE, DECIBELS, MM, PLANE, SPACE, call, datasets, export, grid_affine, save
from tests.solver import BINARY, ROOT
from tools import kwave_file


def assert_same_medium(found, expected, tolerance=1e-4):
    for name in ("c0", "rho0", "rho0_sgx", "rho0_sgy", "rho0_sgz", "alpha_coeff"):
        if name in expected:
            assert np.abs(found[name] - expected[name]).max() <= tolerance * expected[name].max(), name


def assert_same_shape(voxels, shape):
    """A shape is sampled and voxels are not, which shows a little at the shortest wavelengths."""
    for name in ("rho0", "rho0_sgx", "rho0_sgy"):
        assert np.abs(voxels[name] - shape[name]).max() < 0.015 * np.ptp(shape[name]), name
    assert voxels["alpha_coeff"].sum() == pytest.approx(shape["alpha_coeff"].sum(), rel=0.01)


def centroid(excess, axis):
    return np.average(np.indices(excess.shape)[-1 - axis], weights=excess)


@pytest.mark.parametrize(
    ("domain", "region", "size"),
    [
        (PLANE, {"type": "sphere", "centre": [0.00813, 0.0002], "radius": 0.0031}, np.pi * 3.1**2),
        (PLANE, {"type": "box", "from": [0.0091, -0.0022], "to": [0.00437, 0.001]}, 4.73 * 3.2),
        (
            SPACE,
            {"type": "shell", "centre": [0, 1e-4, 0], "radii": [0.0018, 0.002]},
            4 / 3 * np.pi * (8 - 1.8**3),
        ),
        (
            SPACE,
            {"type": "box", "from": [-0.0013, 0, -0.0011], "to": [0.0021, 0.0013, 0.0014]},
            3.4 * 1.3 * 2.5,
        ),
    ],
)
def test_a_shape_keeps_its_mass_and_the_staggered_points_lie_half_a_step_on(tmp_path, domain, region, size):
    model = export(tmp_path, domain, region | {"material": BONE})
    excess = model["rho0"].astype(float) - 1000
    assert excess.sum() * 0.5**excess.ndim == pytest.approx(850 * size, rel=0.01)
    for axis in range(excess.ndim):
        staggered = model["rho0_sg" + "xyz"[axis]].astype(float) - 1000
        assert centroid(excess, axis) - centroid(staggered, axis) == pytest.approx(0.5, abs=0.01)


def test_an_interface_moves_by_a_tenth_of_a_step(tmp_path):
    layers = [{"type": "layer", "from": 0.005 + d, "to": 0.0083 + d, "material": BONE} for d in (0, 5e-5)]
    before, after = (export(tmp_path, PLANE, layer)["rho0"].astype(float) - 1000 for layer in layers)
    assert centroid(after, 0) - centroid(before, 0) == pytest.approx(0.1, abs=0.005)


def test_layers_that_touch_leave_no_seam(tmp_path):
    def layer(start, end):
        return {"type": "layer", "from": start, "to": end, "normal": [3, 1], "material": BONE}

    halves = export(tmp_path, PLANE, layer(0.004, 0.00713), layer(0.00713, 0.011))
    assert_same_medium(halves, export(tmp_path, PLANE, layer(0.004, 0.011)))


def test_a_region_that_ends_with_the_domain_goes_on_through_the_pml(tmp_path):
    model = export(
        tmp_path, PLANE, {"type": "box", "from": [0, -0.006], "to": [0.016, 0.006], "material": BONE}
    )
    assert np.allclose(model["rho0"], 1850, rtol=1e-5)


BOX = {"type": "box", "from": [-0.0024, -0.0009, -0.0015], "to": [0.0012, 0.0021, 0.001], "material": BONE}


def box_labels():
    """BOX on voxels of 0.3 x 0.6 x 0.5 mm."""
    labels = np.zeros((30, 12, 12), np.uint8)
    labels[7:19, 4:9, 3:8] = 7
    return labels, grid_affine([0.3, 0.6, 0.5], [-4.35, -3, -2.75])


@pytest.mark.parametrize(
    "saved", ["plain", "gzip", "turned", "metres", "nifti2", "big_endian", "qform", "centred"]
)
def test_labels_give_the_medium_of_the_same_shape_however_they_are_saved(tmp_path, saved):
    labels, affine = box_labels()
    path, options, keys = tmp_path / "labels.nii", {}, {}
    if saved == "gzip":
        path = tmp_path / "labels.nii.gz"
    if saved in ("turned", "qform"):
        turned = nibabel.Nifti1Image(labels, affine).as_reoriented(np.array([[2, -1], [0, 1], [1, 1]]))
        labels, affine = np.asarray(turned.dataobj), turned.affine
    if saved == "metres":
        affine, options = np.diag([MM, MM, MM, 1]) @ affine, {"unit": "meter"}
    if saved == "nifti2":
        options = {"kind": nibabel.Nifti2Image}
    if saved == "big_endian":
        labels, options = labels.astype(">f8"), {"endianness": ">"}
    if saved == "centred":
        affine[:3, 3] += [100, -50, 20]
        keys = {"centre": [0, 0.0003, 0]}
    save(path, labels, affine, **options)
    if saved == "qform":
        image = nibabel.Nifti1Image(labels, None)
        image.set_qform(affine, 1)
        nibabel.save(image, path)
    volume = {"type": "labels", "file": path.name, "mapping": {0: "water", 7: BONE}} | keys
    found = export(tmp_path, SPACE, volume)
    assert_same_shape(found, export(tmp_path, SPACE, BOX))
    plain = volume | {"file": save(tmp_path / "plain.nii", *box_labels()), "centre": [0, 0.0003, 0]}
    assert_same_medium(found, export(tmp_path, SPACE, plain))


def test_an_oblique_volume_matches_an_oblique_layer(tmp_path):
    labels = np.zeros((100, 100, 1), np.int16)
    labels[60:70] = 1
    turn = np.array([[0.8, -0.6, 0], [0.6, 0.8, 0], [0, 0, 1]])
    affine = nibabel.affines.from_matvec(0.4 * turn, turn @ [-19.8, -19.8, 55])
    volume = {
        "type": "labels",
        "file": save(tmp_path / "a.nii", labels, affine),
        "mapping": {0: "water", 1: BONE},
    }
    layer = {"type": "layer", "from": 0.004, "to": 0.008, "normal": [0.8, 0.6], "material": BONE}
    assert_same_medium(export(tmp_path, PLANE, volume), export(tmp_path, PLANE, layer), 0.05)


def test_hounsfield_units_and_property_files_give_the_stated_properties(tmp_path):
    labels, affine = box_labels()
    inside = labels > 0
    image = nibabel.Nifti1Image(np.where(inside, 762, 12).astype(np.int16), affine)
    image.header.set_slope_inter(2, -1024)  # 500 in air
    nibabel.save(image, tmp_path / "ct.nii")
    scan = {"type": "hounsfield", "file": "ct.nii", "mapping": {2000: BONE, 0: "water"}}
    quarter = {"speed": 1825, "density": 1212.5, "loss": "2 dB/cm", "frequency": "1 MHz", "exponent": 1}
    medium = {"materials": {"quarter": quarter}, "exponent": 2, "regions": [BOX | {"material": "quarter"}]}
    expected = datasets("export", tmp_path, SPACE, medium)
    assert_same_shape(export(tmp_path, SPACE, scan), expected)

    files = {
        name: save(tmp_path / f"{name}.nii", np.where(inside, *values).astype(np.float32), affine)
        for name, values in {"speed": (1825, 1500), "density": (1212.5, 1000), "loss": (2, 0)}.items()
    }
    properties = {"type": "properties", "loss_unit": "1 dB/cm", "material": BONE} | files
    assert_same_medium(export(tmp_path, SPACE, properties), export(tmp_path, SPACE, scan))


def test_an_initial_pressure_from_a_volume_matches_that_from_a_shape(tmp_path):
    labels, affine = box_labels()
    volume = {"type": "volume", "file": save(tmp_path / "p.nii", labels, affine), "pressure": "-1 kPa"}
    shape = {"type": "box", "from": BOX["from"], "to": BOX["to"], "pressure": -7000}
    found, expected = (
        export(tmp_path, SPACE, initial_pressure=[r])["p0_source_input"] for r in (volume, shape)
    )
    assert np.abs(found - expected).max() < 10
    assert expected.sum(dtype=float) * 0.5**3 == pytest.approx(-7000 * 3.6 * 3 * 2.5, rel=0.003)


def test_b_on_a_makes_the_medium_nonlinear(tmp_path):
    medium = {
        "materials": {"water": {"b_on_a": 5}, "fat": {"like": "water", "speed": 1450, "b_on_a": 10}},
        "regions": [{"type": "layer", "from": 0.008, "material": "fat"}],
    }
    model = datasets("export", tmp_path, PLANE, medium)
    assert model["nonlinear_flag"] == 1
    assert model["BonA"][0, [0, -1]] == pytest.approx([5, 10])


def test_the_thread_count_changes_nothing(tmp_path):
    medium = {"regions": [{"type": "sphere", "centre": [0, 0, 0], "radius": 0.003, "material": BONE}]}
    assert_same_medium(*(datasets("export", tmp_path, SPACE, medium, ["-t", n]) for n in "13"), 0)


@pytest.mark.parametrize("linear", [True, False])
@pytest.mark.long
def test_a_wave_has_the_stated_speed_and_loss(tmp_path, linear):
    """With B/A the solver takes the power law, and without it the fitted Stokes loss."""
    tissue = {"speed": 1700, "density": 1100, "loss": "4 dB/cm", "frequency": "1 MHz", "exponent": 1.3}
    materials = {"tissue": tissue} if linear else {"tissue": tissue | {"b_on_a": 6}}
    points = [[x * MM, 0] for x in range(8, 24)]  # the source rings by 0.2 % at 6 mm, and as 1 / x
    out = datasets(
        "run",
        tmp_path,
        {"x": [0, 0.026], "y": [0, 0.002], "spacing": 0.0005},
        {"background": "tissue", "materials": materials},
        drive={"frequency": "500 kHz"},
        time={"step": "50 ns", "duration": "50 us"},
        transducers=[{"type": "point", "position": [0, 0], "pressure": 1000}],
        record={"results": ["p_raw"], "sensors": [{"points": points}]},
    )
    k = complex(2 * np.pi * 5e5 / 1700, 400 * 0.5**1.3 / DECIBELS)
    phasors = np.exp(2j * np.pi * np.arange(40) / 40) @ out["p"][-40:]
    ratios = phasors / hankel1(0, k * np.array(points)[:, 0])
    assert np.abs(ratios / ratios.mean() - 1).max() < 0.002


EXTREMES = {
    "air": {},
    "steel": {"speed": 5900, "density": 7800},
    "absorber": {"speed": 1100, "density": 1200, "loss": "40 dB/cm", "frequency": "500 kHz"},
}


@pytest.mark.parametrize("material", EXTREMES)
@pytest.mark.parametrize("domain", [PLANE, PLANE | {"y": [0, 0.006], "axisymmetric": True}, SPACE])
@pytest.mark.long
def test_any_contrast_stays_positive_and_stable(tmp_path, material, domain):
    rest = [0] * ("z" in domain)
    regions = [
        {"type": "layer", "from": 0.0041, "normal": [1, 0.3, *rest], "material": material},
        {"type": "shell", "centre": [0.003, 0.001, *rest], "radii": [0.0012, 0.0019], "material": BONE},
        {"type": "sphere", "centre": [0.0021, 0.0027, *rest], "radius": 0.0007, "material": material},
    ]
    medium = {"materials": {material: EXTREMES[material]}, "regions": regions}
    model = datasets("export", tmp_path, domain, medium)
    assert min(model[name].min() for name in model if name.startswith(("c0", "rho0"))) > 0
    assert model["alpha_coeff"].min() >= 0
    assert 1500 * model["dt"] / model["dx"] > 0.02
    time = {"duration": float(model["dt"]) * (600 if rest else 3000)}
    out = datasets("run", tmp_path, domain, medium, time=time, record={"results": ["p_final"]})
    assert np.abs(out["p_final"]).max() < 1


def test_the_skull_example_runs_on_a_coarse_grid(tmp_path):
    scene = ROOT / "examples" / "skull" / "tilted-bowl.yaml"
    text = scene.read_text().replace("skull.nii.gz", str(scene.with_name("skull.nii.gz")))
    text = text.replace("250 kHz", "80 kHz").replace("points_per_wavelength: 6", "spacing: 3 mm\n  pml: 4")
    (tmp_path / "scene.yaml").write_text(text + "time: {duration: 200 us}\n")
    command = [BINARY, "run", tmp_path / "scene.yaml", "-o", tmp_path / "out.h5"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert all(name in log for name in ("water", "soft_tissue", BONE))
    peak = kwave_file.read(tmp_path / "out.h5")["p_amp_all"].max()
    assert 0.5 * peak < nibabel.load(tmp_path / "amplitude.nii.gz").get_fdata().max() <= 1.1 * peak


def test_a_slice_needs_no_orientation_or_thickness(tmp_path):
    header = nibabel.Nifti1Header()
    header.set_data_shape((10, 6))
    header.set_data_dtype(np.uint8)
    header["pixdim"][1:4], header["vox_offset"] = [0.5, 0.4, 0], 352
    (tmp_path / "slice.nii").write_bytes(header.binaryblock + bytes(4) + bytes([1]) * 60)
    volume = {"type": "labels", "file": "slice.nii", "mapping": {1: BONE}, "centre": [0.008, 0]}
    box = {"type": "box", "from": [0.0055, -0.0012], "to": [0.0105, 0.0012], "material": BONE}
    assert_same_shape(export(tmp_path, PLANE, volume), export(tmp_path, PLANE, box))


@pytest.mark.parametrize(
    ("region", "stray"),
    [
        ({"type": "layer", "from": 5, "to": 8}, True),
        ({"type": "shell", "centre": [0, 0], "radii": [5, 8]}, True),
        ({"type": "sphere", "centre": [0.008, 0.0071], "radius": 0.001}, True),
        ({"type": "sphere", "centre": [0.008, 0.0069], "radius": 0.001}, False),
    ],
)
def test_a_region_outside_the_domain_gets_a_warning(tmp_path, region, stray):
    done = call("export", tmp_path, PLANE, {"regions": [region | {"material": BONE}]})
    assert done.returncode == 0
    assert ("medium.regions[1] lies outside the domain" in done.stdout) == stray


def labelled(name):
    return {"regions": [{"type": "labels", "file": name, "mapping": {0: "water"}}]}


@pytest.mark.parametrize(
    ("medium", "words"),
    [
        ({"background": "watr"}, 'did you mean "water"'),
        ({"materials": {"gel": {"speed": 1500}}}, 'gel lacks the key "density"'),
        ({"materials": {"gel": {"speed": 1.5, "density": 1000}}}, "expected a speed from 50"),
        ({"materials": {"water": {"loss": "1 dB/cm"}}}, 'lacks the key "frequency"'),
        ({"materials": {"water": {"b_on_a": 5}}, "regions": [BOX]}, "cortical_bone has no B/A"),
        ({"regions": [BOX | {"to": BOX["from"]}]}, "has no thickness"),
        ({"regions": [{"type": "layer", "material": BONE}]}, 'lacks the key "from" or "to"'),
        ({"regions": [{"type": "spere"}]}, 'did you mean "sphere"'),
        (labelled("absent.nii"), "cannot be opened"),
        (labelled("scene.yaml"), "has no valid NIfTI header"),
        (labelled("short.nii.gz"), "is cut short"),
        (labelled("series.nii"), "expected a single volume"),
        (labelled("nan.nii"), "holds nan at voxel (0, 0, 0)"),
        (labelled("complex.nii"), "expected integers"),
        (labelled("good.nii"), 'holds 7 at voxel (7, 4, 3); expected a label that "mapping" lists'),
        ({"regions": [{"type": "properties", "speed": "good.nii"}]}, "expected a speed from 50"),
    ],
)
def test_a_mistake_is_named_in_one_message(tmp_path, medium, words):
    labels, affine = box_labels()
    save(tmp_path / "good.nii", labels, affine)
    save(tmp_path / "series.nii", np.stack([labels] * 2, axis=-1), affine)
    save(tmp_path / "nan.nii", labels * np.float32(np.nan), affine)
    save(tmp_path / "complex.nii", labels.astype(np.complex64), affine)
    (tmp_path / "short.nii.gz").write_bytes(gzip.compress((tmp_path / "good.nii").read_bytes()[:1000]))
    done = call("export", tmp_path, SPACE, medium)
    assert done.returncode > 0
    assert "scene.yaml:1: medium" in done.stderr and words in done.stderr
    assert len(done.stderr.splitlines()) == 1
