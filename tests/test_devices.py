"""The forms of kernel that large grids take, and checkpoints that move between the CPU and the GPU.

The GPU is the emulator's, unless INSONIFY_SOLVER names a real one.
"""

import subprocess

import pytest

from tests.agreement import assert_close, assert_matches_model
from tests.draws import draw_with
from tests.solver import SOLVER, solve
from tools import kwave_file

LOSSY = {"absorbing_flag": 1, "nonlinear_flag": 1, "p_source_mode": 2}
REAL_GPU = "gpu" in SOLVER


@pytest.fixture
def gpu(build, binary):
    return SOLVER if REAL_GPU else [build / "emulate", binary, "--device", "gpu"]


@pytest.mark.parametrize("plain", ["0", "1"] if REAL_GPU else ["0"])
def test_chained_kernels_match_the_model(gpu, plain):
    """Three planes make a group, so the ring is reused and the last group is short."""
    switches = {"INSONIFY_GPU_STREAMING": "1", "INSONIFY_GPU_PLAIN": plain, "EMULATOR_MULTIPROCESSORS": "1"}
    assert_matches_model(draw_with((66, 135, 14), 2, **LOSSY), solver=gpu, env=switches)


def test_a_run_moves_between_devices(gpu, binary, tmp_path):
    draw = draw_with((32, 18, 15), 21, **LOSSY)
    source, output = kwave_file.write(tmp_path / "input.h5", draw.datasets), tmp_path / "output.h5"
    legs = ["--checkpoint_file", tmp_path / "state.h5", "--checkpoint_timesteps", 7]
    cpu = [binary, "--device", "cpu"]
    for solver in (cpu, gpu, cpu):
        command = [*solver, "-i", source, "-o", output, *draw.flags, *legs, "--verbose", 1]
        log = subprocess.run([str(word) for word in command], check=True, capture_output=True).stdout
        assert (b"Kernels   from" in log) == (solver is gpu)
    resumed, unbroken = kwave_file.read(output), solve(source, *draw.flags, solver=cpu)
    assert resumed["t_index"] == 21
    for name in ("p", "p_rms", "p_max_all", "p_final", "ux_min", "uz_final"):
        assert_close(resumed[name], unbroken[name], name)
