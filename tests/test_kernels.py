"""The GPU kernels without a GPU: run under the emulator, and compiled by the real NVRTC."""

import os
import subprocess
from importlib import metadata

import pytest

from tests.agreement import assert_matches_model
from tests.draws import OUTPUTS, draw_with
from tools import kwave_file

CASES = {
    "3d-power-law": ((32, 18, 15), {"absorbing_flag": 1, "nonlinear_flag": 1, "p_source_mode": 2}),
    # Bluestein's transform along x, and Rader's along y, with three rows.
    "3d-prime": ((83, 111, 4), {"p0_source_flag": 1, "transducer_source_flag": True, "u_source_mode": 1}),
    "2d-stretched": ((67, 24), {"nonuniform_grid_flag": 1, "u_source_mode": 2, "sensor_mask_type": 1}),
    "axisymmetric": ((20, 37), {"axisymmetric_flag": 1, "absorbing_flag": 2, "uy_source_flag": True}),
    # These lines overflow the shared memory of an sm_60 block.
    "long-rows": ((8191, 2), {"p_source_mode": 0}),
    "long-columns": ((3, 8192), {"p0_source_flag": 1}),
}


def case(name):
    shape, wanted = CASES[name]
    return draw_with(shape, 6, **wanted)


@pytest.mark.parametrize(
    ("name", "sm"),
    [
        *((name, 90) for name in ("3d-power-law", "2d-stretched", "axisymmetric")),
        *((name, 60) for name in ("3d-prime", "long-rows", "long-columns")),
    ],
)
def test_emulated_kernels_match_the_model(build, binary, name, sm):
    """Threads run in both orders, to expose a missing barrier."""
    solver = [build / "emulate", binary, "--device", "gpu"]
    for order in ({}, {"EMULATOR_REVERSE": "1"}):
        assert_matches_model(case(name), solver=solver, env={"EMULATOR_GPUS": str(sm), **order})


def test_emulated_stages_match_direct_transforms(build):
    """On shapes with odd rows, a prime along z, and two dimensions."""
    command = [build / "emulate", build / "tests/sim/test_stages", "gpu", "11", "16", "14"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_emulated_steady_solver_matches_exact_fields(build):
    done = subprocess.run(
        [build / "emulate", build / "tests/sim/test_steady", "gpu"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.nvrtc
@pytest.mark.parametrize(
    ("name", "sm"),
    [
        ("2d-stretched", 50),
        ("long-rows", 60),
        ("2d-stretched", 70),
        ("long-columns", 75),
        ("axisymmetric", 80),
        ("3d-prime", 89),
        ("3d-power-law", 90),
        ("2d-stretched", 100),
        ("axisymmetric", 120),
    ],
)
def test_nvrtc_compiles_the_kernels(binary, tmp_path, name, sm):
    nvrtc = metadata.distribution("nvidia-cuda-nvrtc-cu12").locate_file("nvidia/cuda_nvrtc/lib")
    cache = tmp_path / "cache"
    source = kwave_file.write(tmp_path / "input.h5", case(name).datasets)
    done = subprocess.run(
        [binary, "-i", source, *OUTPUTS, "--kernels_for", f"sm_{sm}"],
        env=os.environ | {"INSONIFY_NVRTC": str(nvrtc), "INSONIFY_CACHE_DIR": str(cache)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    compiled = [entry.read_bytes() for entry in cache.rglob("*") if entry.is_file()]
    assert sum(b"\x7fELF" in entry for entry in compiled) >= 3
