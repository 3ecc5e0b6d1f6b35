"""A solid on each device and in each kind of run, and what is refused."""

from dataclasses import replace

import nibabel
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.special import ndtr

from tests.solver import BINARY
from validation import shear
from validation.plate import BONE, FREQUENCY
from validation.shear import MM, Solver, error

RESULTS = ["p_final", "u_final", "I_avg_all", "Q_term_all"]


def ball(dimensions, beam=0):
    """A solid ball, and a plate that runs into the PML. The source lies along the axis `beam`."""

    def turned(*millimetres):
        return np.roll(millimetres[:dimensions], beam) * MM

    return {
        "domain": {axis: [-4 * MM, 4 * MM] for axis in "xyz"[:dimensions]} | {"spacing": 0.5 * MM, "pml": 8},
        "medium": {
            "background": "brain",
            "materials": {"bone": BONE.material()},
            "regions": [
                {"type": "sphere", "centre": turned(1, 0.3, -0.4), "radius": 2 * MM, "material": "bone"},
                {
                    "type": "layer",
                    "normal": turned(3, 1, 2),
                    "from": 3 * MM,
                    "to": 5 * MM,
                    "material": "bone",
                },
            ],
        },
        "drive": {"frequency": FREQUENCY, "cycles": 2},
        "time": {"duration": 6.2e-6},
        "transducers": [{"type": "point", "position": turned(-3, -1, 0), "pressure": 1e5}],
        "record": {"results": RESULTS},
    }


def assert_same(found, expected, tolerance):
    fields = [name for name in expected if name.endswith(("_all", "_final")) and "phase" not in name]
    assert len(fields) >= 7
    for name in fields:
        assert error(found[name], expected[name]) <= tolerance, name


@pytest.mark.parametrize("dimensions", [2, 3])
def test_every_axis_gives_the_same_field(solver, dimensions):
    """Tiles run along y, so each axis has stencils of its own."""
    first, second = (solver.run(ball(dimensions, beam)) for beam in (0, 1))
    after = dict(zip("xyz"[:dimensions], np.roll(list("xyz"[:dimensions]), -1), strict=True))
    names = {"p_final": "p_final", "Q_term_all": "Q_term_all"}
    for name in "u{}_final", "I{}_avg_all":
        names |= {name.format(axis): name.format(next_axis) for axis, next_axis in after.items()}
    for name, turned in names.items():
        assert error(np.moveaxis(second[turned], -1, 0), first[name]) < 1e-4, name


@pytest.mark.long
def test_the_emulated_gpu_matches_the_cpu(build, solver, tmp_path):
    scene = ball(2)
    expected = solver.run(scene)
    program = tmp_path / "emulated"
    program.write_text(f'#!/bin/sh\nexec "{build / "emulate"}" "{BINARY}" "$@"\n')
    program.chmod(0o755)
    assert_same(Solver([program, "--device", "gpu"], tmp_path).run(scene), expected, 1e-4)


@pytest.mark.parametrize("drive", [{"frequency": FREQUENCY}, {"frequency": FREQUENCY, "cycles": 2}])
def test_a_run_resumes_from_a_checkpoint(scenes, drive):
    scene = ball(2) | {"drive": drive, "time": {"duration": 21e-6}}
    flags = "--frequency", FREQUENCY
    expected = scenes.run(scene, *flags)
    for leg in range(10):
        found = scenes.output(
            "run", "scene.yaml", *flags, "--checkpoint_file", "state", "--checkpoint_timesteps", 240
        )
        if not (scenes.folder / "state").exists():
            assert leg > 0
            break
    assert_same(found, expected, 1e-5)


@pytest.mark.long
@pytest.mark.parametrize(
    "solid",
    [
        replace(BONE, loss=0, shear_loss=0),
        replace(BONE, exponent=2, loss=10, shear_loss=30),
        replace(BONE, density=7800, speed=5900, shear_speed=3200, loss=0, shear_loss=0),
        replace(BONE, density=1050, speed=1600, shear_speed=1350, loss=0, shear_loss=0),
    ],
    ids=["lossless bone", "viscous bone", "steel", "light and slow"],
)
def test_a_solid_in_the_pml_is_stable_for_20000_steps(solver, solid):
    assert shear.left_after(solver, 20000, 2, solid) < 1e-5


def test_a_fluid_far_from_the_solid_is_as_without_it(scenes):
    scene = ball(2) | {"time": {"duration": 1.5e-6, "step": 40e-9}, "record": {"results": ["p_final"]}}
    scene["drive"] = {"frequency": FREQUENCY, "cycles": 1}
    scene["medium"]["regions"].pop(0)
    with_solid = scenes.run(scene)["p_final"]
    scene["medium"]["regions"] = []
    assert error(with_solid, scenes.run(scene)["p_final"]) < 2e-3


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"time": {"cfl": 0.4}}, "which the solid needs to be stable"),
        (
            {"transducers": [{"type": "point", "position": [MM, 0], "pressure": 1}]},
            "of a source lies in a solid",
        ),
        (
            {"initial_pressure": [{"type": "sphere", "centre": [0, 0], "radius": MM, "pressure": 1}]},
            "not solved with an initial pressure",
        ),
        (
            {"domain": {"x": [-4 * MM, 4 * MM], "y": [-4 * MM, 4 * MM], "pml": 0}},
            "where the PML has 0 points; expected 8 or more",
        ),
    ],
)
def test_refusals(scenes, change, words):
    assert words in scenes.refusal(ball(2) | change)


def test_an_export_is_refused(scenes):
    scenes.write("scene.yaml", ball(2) | {"record": {}})
    done = scenes.call("export", "scene.yaml", "-o", "in.h5")
    assert done.returncode == 1 and "not solved in a k-Wave file" in done.stderr


@pytest.mark.long
@pytest.mark.parametrize("grey", [False, True])
def test_a_scan_full_of_specks_and_pores_is_stable(solver, grey):
    noise = gaussian_filter(np.random.default_rng(0).normal(size=(60, 60)), 1.5)
    share = ndtr(10 * noise / noise.std()) * (np.arange(60) > 14)[:, None]
    affine = np.diag([0.5, 0.5, 0.5, 1])
    affine[:2, 3] = -15.1
    values = 2000 * (share if grey else share > 0.5)
    nibabel.Nifti1Image(values[..., None].astype("i2"), affine).to_filename(solver.folder / "scan.nii")
    scan = {
        "type": "hounsfield" if grey else "labels",
        "file": "scan.nii",
        "mapping": {0: "water", 2000: "bone"},
    }
    scene = ball(2) | {
        "domain": {"x": [-14 * MM, 14 * MM], "y": [-14 * MM, 14 * MM], "pml": 10},
        "medium": {"materials": {"bone": replace(BONE, loss=0, shear_loss=0).material()}, "regions": [scan]},
        "drive": {"frequency": FREQUENCY, "cycles": 3},
        "time": {"duration": 1e-4},
        "transducers": [{"type": "point", "position": [-13 * MM, 0], "pressure": 1}],
        "record": {"results": ["p_final"]},
    }
    output = solver.run(scene)
    assert abs(output["p_final"]).max() < 0.1 * output["p_max_all"].max()
