"""The forms of kernel that large grids take, and checkpoints that move between the CPU and the GPU.

The GPU is the emulator's, unless INSONIFY_SOLVER names a real one.
"""

import subprocess

import numpy as np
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


def compact_source_and_loss(shape, corner):
    """Most of the grid lies outside the source's reach, and outside the rows that absorb."""
    draw = draw_with(shape, 3, **LOSSY)
    block, source = np.zeros(shape[::-1]), np.zeros(shape[::-1], bool)
    block[4:9, 21:40, 5:30] = 1
    source[tuple(slice(first, first + 4) for first in corner[::-1])] = True
    signals = draw.random.standard_normal((3, source.sum()))
    for name in [name for name in draw.datasets if "source" in name]:
        draw.datasets[name] = 0 * draw.datasets[name] if name.endswith("_flag") else draw.datasets[name]
    draw.datasets |= {
        "alpha_coeff": 10 / 7 ** draw.datasets["alpha_power"] * block,
        "p_source_flag": 3,
        "p_source_many": 1,
        "p_source_index": kwave_file.indices(source),
        "p_source_input": 0.4 * signals,
    }
    return draw


@pytest.mark.parametrize("corner", [(22, 30, 20), (1, 0, 43)])
def test_a_compact_source_and_loss_lose_nothing(corner):
    """The second source reaches around the ends of the grid."""
    assert_matches_model(compact_source_and_loss((50, 64, 48), corner))


@pytest.mark.parametrize("plain", ["0", "1"] if REAL_GPU else ["0"])
def test_chained_kernels_match_the_model(gpu, plain):
    """Three planes make a group, so the ring is reused and the last group is short."""
    switches = {"INSONIFY_GPU_STREAMING": "1", "INSONIFY_GPU_PLAIN": plain, "EMULATOR_MULTIPROCESSORS": "1"}
    assert_matches_model(compact_source_and_loss((66, 135, 14), (30, 25, 5)), solver=gpu, env=switches)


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
