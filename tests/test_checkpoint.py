"""A run in legs equals an unbroken one, and resumes from nothing but its own checkpoint."""

import fcntl
import shutil

import h5py
import numpy as np
import pytest

from tests.jobs import RESULTS, STEPS, Job, assert_same, cuboids, endless, tissue
from tools import kwave_file

LEG = ("--checkpoint_file", "state", "--checkpoint_timesteps", "7")


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path)


@pytest.fixture
def paused(job):
    job.write(tissue()).solve(*RESULTS, *LEG)
    return job


@pytest.mark.parametrize(
    ("data", "flags"),
    [
        (tissue(), ()),
        (cuboids(), ("-s", "10", "-c", "1", "--copy_sensor_mask")),
        (tissue((14, 10)), ("--u_rms", "--u_min_all")),
        (tissue((14, 10), axisymmetric_flag=1, absorbing_flag=2, alpha_power=2.0), ()),
    ],
    ids=["3d", "cuboids", "2d", "axisymmetric"],
)
def test_legs(job, data, flags):
    want = job.write(data).solve(*RESULTS, *flags)
    job.output.unlink()
    for done in range(7, STEPS, 7):
        assert job.solve(*RESULTS, *flags, *LEG)["t_index"] == done
        assert job.files().keys() == {"in.h5", "out.h5", "state"}
    assert_same(job.solve(*RESULTS, *flags, *LEG), want, 1e-5)
    assert job.files().keys() == {"in.h5", "out.h5"}


def test_a_paused_output_holds_the_results_so_far(paused):
    got = kwave_file.read(paused.output)
    want = paused.solve(*RESULTS, "--benchmark", "7")
    assert np.array_equal(got["p"][:, :7], want["p"])
    assert not got["p"][:, 7:].any()
    assert all(np.array_equal(got[name], want[name]) for name in ("p_rms", "p_max_all", "ux_final"))


def test_a_paused_output_has_no_number_for_what_is_not_known_yet(job):
    got = job.write(tissue()).solve("--p_max", "--p_amp_all", "--frequency", "1e7", "-s", "9", *LEG)
    assert all(np.isnan(got[name]).all() for name in ("p_max", "p_amp_all", "p_phase_all"))


@pytest.mark.parametrize("flags", [(), ("-c", "1")], ids=["plain", "compressed"])
def test_a_finished_output_stays_until_the_next_one_is_finished(job, flags):
    want = job.write(tissue()).solve(*RESULTS)
    job.solve("--p_final")
    earlier = job.output.read_bytes()
    for _ in range(7, STEPS, 7):
        done = job.run(*RESULTS, *flags, *LEG)
        assert (done.returncode, job.output.read_bytes()) == (0, earlier)
        assert "out.h5 is the finished result of an earlier run" in done.stdout
    assert_same(job.solve(*RESULTS, *flags, *LEG), want, 1e-5)
    assert job.files().keys() == {"in.h5", "out.h5"}


def test_resuming_writes_into_the_same_file(paused):
    before = paused.output.stat()
    with h5py.File(paused.output):  # as when the user is looking at it
        assert paused.run(*RESULTS, *LEG).returncode == 0
    after = paused.output.stat()
    assert (after.st_ino, after.st_size, paused.steps_done()) == (before.st_ino, before.st_size, 14)


def test_a_reader_of_the_paused_output_on_nfs_is_no_obstacle(paused):
    with paused.output.open("rb") as file:
        fcntl.lockf(file, fcntl.LOCK_SH)  # which is what NFS makes of h5py's flock
        assert paused.run(*RESULTS, *LEG).returncode == 0
    assert paused.steps_done() == 14


def test_a_leg_ends_on_time_and_times_add_up(job):
    job.write(endless())
    for leg in (1, 2):
        job.solve("--p_max", "--checkpoint_file", "state", "--checkpoint_interval", "1")
        assert 0 < job.steps_done() < 10**8
        assert float(kwave_file.attributes(job.output)["total_execution_time"][:-1]) >= leg


def test_the_same_values_stored_another_way_resume(paused):
    paused.write({name: values.astype("f8") for name, values in tissue().items()}, lambda _: {"chunks": True})
    assert paused.solve(*RESULTS, *LEG, "-t", "3", "-c", "1")["t_index"] == 14


def test_an_empty_file_is_a_fresh_start(job):
    (job.folder / "state").touch()
    assert job.write(tissue()).solve(*LEG)["t_index"] == 7


@pytest.mark.parametrize(
    "name",
    [name for name, values in tissue().items() if values.size > 1] + ["dt", "pml_y_size", "alpha_power"],
)
def test_any_changed_dataset_is_refused(paused, name):
    data = tissue()
    data[name].flat[-1] = (
        data[name].flat[-1] - 1 if data[name].dtype.kind == "u" else data[name].flat[-1] * 0.9 + 1e-9
    )
    assert f"another simulation: {name} " in paused.write(data).refusal(*RESULTS, *LEG)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ((*RESULTS, "--u_min"), "--u_min was absent and is now given"),
        (RESULTS[1:], "--p_raw was given and is now absent"),
        ((*RESULTS, "-s", "2"), "-s was 1 and is now 2"),
        ((*RESULTS, "--benchmark", "20"), f"Nt was {STEPS} and is now 20"),
    ],
)
def test_other_flags_are_refused(paused, flags, message):
    assert message in paused.refusal(*flags, *LEG)


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"file_type": "checkpoint"}, "k-Wave wrote it"),
        (
            {"file_type": "checkpoint", "insonify_checkpoint_version": "3"},
            "format 3; expected a format from 1 to 2",
        ),
        ({"file_type": "input"}, 'file_type is "input"'),
    ],
)
def test_other_files_are_neither_resumed_nor_replaced(job, attributes, message):
    with h5py.File(job.folder / "state", "w") as file:
        file.attrs.update(attributes)
    assert message in job.write(tissue()).refusal(*LEG)


@pytest.mark.parametrize("dataset", ["state/p", "history"])
def test_damage_is_found(paused, dataset):
    with h5py.File(paused.folder / "state", "r+") as file:
        file[dataset][1] += 1
    assert f"its {dataset} is damaged" in paused.refusal(*RESULTS, *LEG)


def test_the_output_must_be_the_one_that_was_paused(paused):
    shutil.copy(paused.output, paused.folder / "backup.h5")
    paused.solve(*RESULTS, *LEG)
    shutil.copy(paused.folder / "backup.h5", paused.output)
    assert "at step 14, but its output out.h5 only at step 7" in paused.refusal(*RESULTS, *LEG)
    paused.solve(*RESULTS)
    assert "out.h5 is not its output" in paused.refusal(*RESULTS, *LEG)
    paused.output.unlink()
    assert "its output out.h5 is gone" in paused.refusal(*RESULTS, *LEG)
