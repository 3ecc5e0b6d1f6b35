"""Several ranks give what one process gives."""

import os
import subprocess

import numpy as np
import pytest

from tests.agreement import assert_matches_model
from tests.draws import Draw, draw_with
from tests.jobs import RESULTS, STEPS, Job, assert_same, cuboids, tissue
from tests.mpi.launch import MPIRUN, on_cpu, on_ranks, only_on
from tests.solver import BUILD, solve
from tests.test_conformance import CASES, assert_conforms
from tools import kwave_file

ROUNDING = 1e-5
FIRST_SEED, END_SEED = map(int, os.environ.get("INSONIFY_MPI_SEEDS", "0:10").split(":"))
WINDOWED = (
    "--frequency",
    "1e7",
    "--harmonics",
    "2",
    "--p_amp",
    "--p_amp_all",
    "--I_avg",
    "--I_avg_all",
    "--Q_term",
)
LOSSY = {"absorbing_flag": 1, "nonlinear_flag": 1, "p_source_mode": 2}
EMULATED = (BUILD / "emulate",)
both_ways = pytest.mark.parametrize("messages", [True, False], ids=["messages", "common memory"])


@pytest.mark.parametrize("case", [c for c in CASES if "3d" in c.name], ids=lambda case: case.name)
@both_ways
@pytest.mark.long
def test_three_ranks_write_what_kwave_wrote(case, messages):
    assert_conforms(case, on_cpu(3, messages))


@pytest.mark.parametrize("seed", range(FIRST_SEED, END_SEED))
@pytest.mark.long
def test_random_simulations_match_the_model(seed):
    random = np.random.default_rng(seed)
    shape = [random.choice([1, 2, 7, 16, 32, 37, 64]), random.integers(1, 41), random.integers(2, 20)]
    assert_matches_model(
        Draw(seed, tuple(map(int, shape))), solver=on_cpu(2 + seed % 4, messages=seed % 3 > 0)
    )


@pytest.mark.parametrize("shape", [(128, 64, 9), (20, 160, 130)], ids=["whole columns", "cut columns"])
def test_several_rounds_on_several_threads(tmp_path, shape):
    """Planes of whole bands, so that any count of ranks pairs the same rows and rounds alike."""
    draw = draw_with(shape, 3, **LOSSY)
    source = kwave_file.write(tmp_path / "in.h5", draw.datasets)
    want = solve(source, *draw.flags)
    for messages in (True, False):
        assert_same(solve(source, *draw.flags, "-t", 2, solver=on_cpu(2, messages)), want, ROUNDING)


@pytest.mark.parametrize("shape", [(128, 40, 9), (20, 160, 130)], ids=["whole columns", "cut columns"])
@both_ways
def test_several_rounds_match_the_model(shape, messages):
    assert_matches_model(draw_with(shape, 3, **LOSSY), solver=(*on_cpu(2, messages), "-t", "2"))


@both_ways
def test_the_log_says_how_the_ranks_exchange(tmp_path, messages):
    log = Job(tmp_path, on_ranks(3, messages=messages)).write(tissue()).run().stdout
    assert "3, with up to 3 of the 8 planes each" in log
    assert ("by messages" if messages else "in the memory of one machine") in log


@pytest.mark.parametrize("data", [tissue(), cuboids()], ids=["points", "cuboids"])
def test_a_checkpoint_moves_between_counts_of_ranks(tmp_path, data):
    flags = (*RESULTS, *WINDOWED, "--copy_sensor_mask", "-c", 1)
    want = Job(tmp_path).write(data).solve(*flags)
    leg = ("--checkpoint_file", "state", "--checkpoint_timesteps", 7)
    for job in (
        Job(tmp_path, on_ranks(3)),
        Job(tmp_path),
        Job(tmp_path, on_ranks(5, messages=False)),
        Job(tmp_path, on_ranks(2)),
    ):
        got = job.solve(*flags, *leg)
    assert got["t_index"] == STEPS
    phases = [name for name in want if "phase" in name]
    for name in phases:
        assert np.median(abs(got.pop(name) - want.pop(name))) < 1e-4
    assert_same(got, want, 1e-4)
    assert job.files().keys() == {"in.h5", "out.h5"}


@pytest.mark.parametrize("kind", ["sensor_mask_index", "sensor_mask_corners"])
def test_more_sensors_than_travel_at_once(tmp_path, kind):
    shape = (32, 32, 33)
    points = np.tile(np.random.default_rng(2).permutation(np.prod(shape)) + 1, 32)
    mask = points if kind == "sensor_mask_index" else np.tile([1, 1, 1, *shape], (32, 1))
    flags = ("-p", "--p_max", "--copy_sensor_mask")
    want = Job(tmp_path).write(tissue(shape, 3, **{kind: mask})).solve(*flags)
    leg = ("--checkpoint_file", "state", "--checkpoint_timesteps", 1)
    for job in (Job(tmp_path, on_ranks(3)), Job(tmp_path), Job(tmp_path, on_ranks(2))):
        got = job.solve(*flags, *leg)
    assert_same(got, want, ROUNDING)


def test_chunks_that_span_all_planes(tmp_path):
    def tall(values):
        return {"chunks": (*values.shape[:2], 1), "compression": "gzip"} if values.size > 1 else {}

    want = Job(tmp_path).write(tissue(), tall).solve(*RESULTS)
    assert_same(Job(tmp_path, on_ranks(3)).solve(*RESULTS), want, ROUNDING)


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        ((14, 10, 3), "one rank for each plane, so 2 of the 5"),
        ((14, 10), "a 2D grid runs on one rank, so 4 of the 5"),
    ],
    ids=["3D", "2D"],
)
def test_ranks_without_a_plane_are_idle(tmp_path, shape, words):
    want = Job(tmp_path).write(tissue(shape) | {"pml_z_size": np.array(1)}).solve(*RESULTS)
    done = Job(tmp_path, on_ranks(5)).run(*RESULTS)
    assert (done.returncode, done.stdout.count(words), done.stdout.count("Finished")) == (0, 1, 1)
    assert_same(kwave_file.read(tmp_path / "out.h5"), want, ROUNDING)


def test_only_the_leaders_added_flags_count(tmp_path):
    job = Job(tmp_path, on_ranks(2, *only_on(0, "export INSONIFY_FLAGS=--u_rms"))).write(tissue())
    assert "uz_rms" in job.solve()


@pytest.mark.long
def test_the_gpus_of_one_machine_exchange_through_its_memory(tmp_path):
    """Unless one of them cannot pin that memory; then all send messages."""
    draw = draw_with((32, 18, 15), 21, **LOSSY)
    assert_matches_model(draw, solver=(*on_ranks(3, *EMULATED, messages=False), "--device", "gpu"))
    for pins, exchange in ((1, "in the memory of one machine"), (0, "by messages")):
        wrapper = (*only_on(1, f"export EMULATOR_PINS={pins}"), *EMULATED)
        job = Job(tmp_path, on_ranks(2, *wrapper, messages=False)).write(draw.datasets)
        done = job.run("--device", "gpu", "--verbose", 1)
        assert (done.returncode, f"Exchange  {exchange}" in done.stdout) == (0, True), done.stderr


@pytest.mark.long
def test_gpus_by_their_place_through_staging_or_directly(tmp_path):
    """The emulator's device memory is the host's, so any MPI can take it."""
    draw = draw_with((32, 18, 15), 21, **LOSSY)
    one_busy = {"EMULATOR_GPUS": "90,90,90:busy"}
    for flags in ((), ("--cuda_aware_mpi",)):
        solver = (*on_ranks(2, *EMULATED), "--device", "gpu", *flags)
        assert_matches_model(draw, solver=solver, env=one_busy)
    job = Job(tmp_path, on_ranks(3, *EMULATED)).write(tissue())
    assert "rank 2: GPU 2" in job.refusal("--device", "gpu", env=one_busy)
    done = job.run("--device", "auto", env=one_busy)
    assert (done.returncode, "Device    CPU" in done.stdout, "rank 2: GPU 2" in done.stdout) == (
        0,
        True,
        True,
    )


@pytest.mark.long
def test_a_message_above_2_gb():
    command = [*MPIRUN, "-n", "2", BUILD / "tests/mpi/long_message"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stdout) == (0, "2147533028 bytes, 0 words wrong\n")


def test_all_ranks_wait_for_a_late_source_of_one():
    turns = np.arange(1500)[:, None] / 20
    signals = np.sin(2 * np.pi * turns) * np.clip((turns - [0, 30]) / 3, 0, 1)
    sources = {"p_source_index": [4 * 20 + 1, 4 * 40 + 1], "p_source_input": signals, "p_source_many": 1}
    case = kwave_file.simulation((2, 2, 64), 1500, pml_z_size=12, sensor_mask_index=[4 * 30 + 1], **sources)
    flags = ("--frequency", 1 / (20 * float(np.ravel(case["dt"])[0])), "--p_amp", "--until_steady", 0.01)
    want = solve(case, *flags)
    assert 660 < want["Nt"].item() < 1500
    assert_same(solve(case, *flags, solver=on_cpu(3, True)), want, ROUNDING)
