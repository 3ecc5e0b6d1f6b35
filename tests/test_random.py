"""Seeded random simulations against the float64 model.

INSONIFY_SEEDS=FIRST:END chooses the draws, and INSONIFY_SOLVER the command (see solver.py):

    export INSONIFY_SOLVER='build/insonify --device gpu' INSONIFY_SEEDS=0:500
    python3 -m pytest -n 16 tests/test_random.py

`python3 -m tests.test_random SEED FILE` writes one draw's input and prints its flags.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pytest

from tests import reference
from tests.agreement import assert_close, assert_matches_model
from tests.draws import OUTPUTS, Draw, draw_with
from tests.solver import solve
from tools import kwave_file

SEEDS = range(*map(int, os.environ.get("INSONIFY_SEEDS", "0:200").split(":")))
LONGEST, LONGEST_PRIME = 16384, 16381


@pytest.mark.parametrize("seed", SEEDS)
def test_draw_matches_the_model(seed):
    assert_matches_model(Draw(seed))


@pytest.mark.parametrize(
    "shape", [(32, 18, 5), (32, 17, 4), (30, 16, 3), (33, 32, 2), (64, 32), (31, 64)], ids=str
)
def test_every_output_matches_the_model(shape):
    assert_matches_model(draw_with(shape, 9, p0_source_flag=1))


@pytest.mark.parametrize("shape", [(16, 808, 2), (4, 512, 11), (6, 202, 5), (512, 256)], ids=str)
def test_long_lines_with_gaps_match_the_model(shape):
    """The CPU spreads such lines over its cache, also when x is thin or a length has a large prime factor."""
    assert_matches_model(draw_with(shape, 3, p0_source_flag=1))


@pytest.mark.parametrize("length", [LONGEST, LONGEST_PRIME])
@pytest.mark.parametrize("layout", ["Nx3", "3xN", "Nx2x2", "2xNx2", "2x2xN", "Nx3 radial", "3xN radial"])
def test_longest_axis_matches_the_model(layout, length):
    shape = [length if n == "N" else int(n) for n in layout.removesuffix(" radial").split("x")]
    seed = [length, *layout.encode()]
    assert_matches_model(Draw(seed, shape, axisymmetric="radial" in layout, steps=5))


@pytest.mark.parametrize(("shape", "axisymmetric"), [((112, 105, 96), False), ((1100, 1000), True)])
def test_grid_of_several_slabs_matches_the_model(shape, axisymmetric):
    """The solver moves fields a million points at a time."""
    assert_matches_model(draw_with(shape, 2, axisymmetric_flag=axisymmetric, p0_source_flag=1))


@pytest.mark.parametrize("start", [1, 700])
def test_long_series_of_the_whole_grid_matches_the_model(start):
    """The series fill the solver's buffers several times over; the source keeps the field loud."""
    steps, shape, noise = 1500, (44, 30), np.random.default_rng(0).standard_normal
    source = {"p_source_index": [600, 700], "p_source_input": noise((steps, 2)), "p_source_mode": 1}
    sensor = {"sensor_mask_index": np.arange(44 * 30, 0, -1)}
    datasets = kwave_file.simulation(
        shape, steps, pml=8, alpha_coeff=2.0, alpha_power=1.5, **source, **sensor
    )
    found, expected = solve(datasets, *OUTPUTS, "-s", start), reference.simulate(datasets, start)
    for name in expected:
        assert_close(found[name], expected[name], name)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("shape", "axisymmetric"), [((50, 47, 45), False), ((310, 331), False), ((331, 310), True)]
)
def test_bits_do_not_depend_on_the_thread_count(shape, axisymmetric, seed):
    """The grids are large enough for the solver to share them among threads."""
    datasets = Draw([seed, *shape], shape, axisymmetric, steps=6).datasets
    alone = solve(datasets, *OUTPUTS, "-t", 1)
    assert np.any(alone["p_final"])
    for threads in (2, 5):
        shared = solve(datasets, *OUTPUTS, "-t", threads)
        assert [name for name in alone if alone[name].tobytes() != shared[name].tobytes()] == []


if __name__ == "__main__":
    draw = Draw(int(sys.argv[1]))
    kwave_file.write(Path(sys.argv[2]), draw.datasets)
    print(*draw.flags)
