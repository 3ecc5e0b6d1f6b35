"""Kills, full disks, signals and lost streams never cost more than the present leg."""

import errno
import functools
import os
import re
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests.jobs import STEPS, Job, assert_same, endless, tissue, wait_for_line
from tests.solver import BINARY, BUILD
from tools import kwave_file

FLAGS = ("-p", "--p_rms", "--p_final")
LEG = ("--checkpoint_file", "state", "--checkpoint_timesteps", "10")
EARLIER = b"an earlier result"
PRELOAD = {
    "LD_PRELOAD": str(BUILD / "tests/run/libdisk_faults.so"),
    "ASAN_OPTIONS": "verify_asan_link_order=0",
}


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path).write(tissue((10, 8)))


def put_back(job, files):
    for name in job.files():
        (job.folder / name).unlink()
    for name, content in files.items():
        (job.folder / name).write_bytes(content)


def moments(job, flags, fault):
    """The numbers of the calls to strike at: all but writes, and a sample of those."""
    calls = job.run(*flags, env=PRELOAD | {"FAULT": fault, "FAULT_TRACE": "1"}).stderr.split()
    return [
        at for at, call in enumerate(calls) if call != "write" or at % 23 == 0 or "sync" in calls[at : at + 2]
    ]


@pytest.mark.parametrize("fault", ["kill", "full"])
@pytest.mark.parametrize(
    ("flags", "legs_before"),
    [((), 0), (("-c", "1"), 0), (LEG, 0), (LEG, 1), (LEG, 2), ((*LEG, "-c", "1"), 2)],
    ids=["plain", "compressed", "first leg", "second leg", "last leg", "last leg compressed"],
)
def test_a_fault_at_any_moment(job, fault, flags, legs_before):
    want = job.solve(*FLAGS)
    flags = (*FLAGS, *flags)
    job.output.write_bytes(EARLIER)
    for _ in range(legs_before):
        job.solve(*flags, env=PRELOAD)
    start = job.files()
    struck = 0
    for at in moments(job, flags, fault):
        put_back(job, start)
        done = job.run(*flags, env=PRELOAD | {"FAULT": fault, "FAULT_AT": str(at)})
        if done.returncode == 0:  # series are written in batches, whose number varies
            continue
        struck += 1
        if fault == "full":
            assert done.returncode == 1
            assert "No space left" in done.stderr
            assert "out.h5" in done.stderr or "state" in done.stderr
        if job.output.read_bytes() != EARLIER and job.steps_done() == STEPS:
            assert_same(kwave_file.read(job.output), want, 1e-5)
        for name in job.files().keys() & {"out-new.h5", "state-new"}:  # a rename failed
            (job.folder / name).unlink()
        saved = "state" in job.files()
        assert saved or job.output.read_bytes() == EARLIER or job.steps_done() == STEPS
        rest = ("--checkpoint_timesteps", STEPS) if "state" in flags else ()
        done = job.run(*flags, *rest, env=PRELOAD)
        assert (done.returncode, "Resuming" in done.stdout) == (0, saved), done.stderr
        assert_same(kwave_file.read(job.output), want, 1e-5)
        assert job.files().keys() == {"in.h5", "out.h5"}
    assert struck > 5


def test_a_result_that_cannot_take_its_name_is_kept_beside_it(job):
    """As when out.h5 is mounted into a container, or is another user's in /tmp."""
    want = job.solve(*FLAGS)
    job.output.write_bytes(EARLIER)
    done = job.run(*FLAGS, env=PRELOAD | {"FIXED_NAME": "out.h5"})
    assert done.returncode == 1
    assert "Device or resource busy. The new one is kept beside it, as out-new.h5" in done.stderr
    assert job.output.read_bytes() == EARLIER
    assert_same(kwave_file.read(job.folder / "out-new.h5"), want)


@pytest.mark.parametrize("words", [["check", "in.h5", "--json"], ["doctor", "--list"]], ids=" ".join)
def test_a_report_that_cannot_be_written_is_a_failure(job, words):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [BINARY, *words], cwd=job.folder, stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode == 1
    assert "cannot write to standard output: No space left" in done.stderr


def test_a_file_size_limit(job):
    job.output.write_bytes(EARLIER)
    stderr = job.refusal(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert "cannot write the output out.h5: File too large" in stderr


def test_a_compressed_copy_that_does_not_fit_leaves_the_plain_output(job):
    want = job.solve(*FLAGS)
    limit = job.output.stat().st_size + 1024  # a file this small grows when it is chunked
    job.output.write_bytes(EARLIER)
    done = job.run(
        *FLAGS, "-c", "1", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    )
    assert done.returncode == 1
    assert "File too large. The results are kept in out.h5, uncompressed" in done.stderr
    assert_same(kwave_file.read(job.output), want)
    assert job.files().keys() == {"in.h5", "out.h5"}


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, 524])
def test_a_file_system_without_locks(job, code):
    want = job.solve(*FLAGS)
    job.output.unlink()
    for _ in range(0, STEPS, 10):
        got = job.solve(*FLAGS, *LEG, env=PRELOAD | {"FLOCK_ERROR": str(code)})
    assert_same(got, want, 1e-5)


def test_an_hdf5_that_insists_on_locks_is_named(job):
    environment = PRELOAD | {"FLOCK_ERROR": str(errno.ENOLCK), "HDF5_USE_FILE_LOCKING": "TRUE"}
    assert "its file system has no locks" in job.refusal(env=environment)


def test_a_blow_up_leaves_the_earlier_output(job):
    job.output.write_bytes(EARLIER)
    stderr = job.write(tissue(steps=2000, dt=1e-6)).refusal()
    assert "dt" in stderr
    assert "earlier run" in stderr


def next_to_air(steps, dt):
    """A steady tone in water beside a pocket of air, which is stable up to a dt of about 2.05e-8."""
    c0, rho0 = np.full((32, 48), 1500.0), np.full((32, 48), 1000.0)
    c0[14:22, 26:34], rho0[14:22, 26:34] = 343, 1.2
    signal = 1e-6 * np.sin(2 * np.pi * 2e6 * dt * np.arange(steps))
    given = {"p_source_index": 48 * np.arange(8, 24) + 12, "p_source_input": signal}
    return kwave_file.simulation(
        (48, 32), steps, pml=6, c0=c0, rho0=rho0, dt=dt, sensor_mask_index=np.array([500]), **given
    )


def test_the_step_that_is_advised_is_stable(job):
    viscous = {"absorbing_flag": 2, "alpha_coeff": 500.0, "alpha_power": 2.0}  # halving dt is not enough
    advised = re.search(r"Try dt = (\S+) s", job.write(next_to_air(300, 2e-8) | viscous).refusal())[1]
    assert float(advised) < 5e-9
    done = job.write(next_to_air(600, float(advised)) | viscous).run()
    assert done.returncode == 0
    assert "unstable" not in done.stdout


@pytest.mark.parametrize("steps", [20, 80, 86])
def test_a_run_that_ends_while_blowing_up_gives_no_result(job, steps):
    assert "the run is unstable" in job.write(next_to_air(steps, 2.1e-8)).refusal("--p_final")


@pytest.mark.parametrize(("loss", "steps"), [(29, 300), (31, 250), (31, 300), (32, 150), (32, 175)])
def test_a_mode_that_is_still_hidden_by_the_sound_gives_no_result(job, loss, steps):
    """Bone is stable up to a loss of about 29.5. The grid is too large for the full estimate of the step."""
    x, y = np.meshgrid(np.arange(96), np.arange(96))
    bone = (x > 60) & (x < 70) & (abs(y - 48) < 25)
    n = np.arange(steps)
    data = kwave_file.simulation(
        (96, 96),
        steps,
        spacing=0.5e-3,
        pml=10,
        c0=np.where(bone, 2800.0, 1500.0),
        rho0=np.where(bone, 1850.0, 1000.0),
        alpha_coeff=loss * bone * 1.0,
        alpha_power=2.0,
        p_source_index=31 + 96 * np.arange(40, 56),
        p_source_input=1e-3 * np.sin(2 * np.pi * n / 40) * np.minimum(1, n / 80),
    )
    if loss == 29:
        assert np.abs(job.write(data).solve("--p_final")["p_final"]).max() < 2.5e4
    else:
        assert "the run is unstable" in job.write(data).refusal("--p_final")


def test_an_rms_that_overflows_is_refused(job):
    loud = kwave_file.simulation(
        (16, 12), 4, pml=2, p0_source_input=np.full((12, 16), 1e20), sensor_mask_index=np.array([70])
    )
    assert "p_rms overflows" in job.write(loud).refusal("--p_rms")


def signalled(job, number, *flags):
    """Signals a run that is in its time loop, as its first line of progress shows."""
    as_in_a_terminal = functools.partial(signal.signal, number, signal.SIG_DFL)  # even under nohup
    with job.start("--p_max", "-r", "1", *flags, preexec_fn=as_in_a_terminal) as process:
        try:
            wait_for_line(process, tuple("123456789"))
            process.send_signal(number)
            process.send_signal(number)  # as timeout(1) does
            return process.wait(60), process.stderr.read()
        finally:
            process.kill()


@pytest.mark.parametrize(
    "number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2, signal.SIGXCPU]
)
def test_a_signal_saves(job, number):
    flags = ("--benchmark", 10**6, "--checkpoint_file", "state", "--checkpoint_interval", "600")
    status, stderr = signalled(job, number, *flags)
    steps = job.steps_done()
    assert status == 128 + number
    assert stderr == f"insonify: stopped after step {steps} of 1000000; the same command resumes from state\n"
    assert job.solve("--p_max", *flags, "--checkpoint_timesteps", "1")["t_index"] == steps + 1


def test_a_signal_without_checkpoints_leaves_nothing(job):
    job.output.write_bytes(EARLIER)
    before = job.files()
    status, stderr = signalled(job, signal.SIGTERM, "--benchmark", 10**6)
    assert (status, job.files()) == (128 + signal.SIGTERM, before)
    assert "earlier run" in stderr


def test_killed_runs_do_not_pile_up(job):
    job.write(endless())
    for _ in range(3):
        with job.start("--p_max") as process:
            wait_for_line(process, "Device")
            process.kill()
    assert len(job.files()) == 2


def test_closed_streams(job):
    want = job.solve()
    job.output.unlink()
    assert job.run(preexec_fn=lambda: os.closerange(0, 3)).returncode == 0
    assert_same(kwave_file.read(job.output), want)


def test_a_pipe_that_nobody_reads(job):
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    while os.write(writer, bytes(1 << 20)) == 1 << 20:
        pass
    os.set_blocking(writer, True)
    assert job.solve(stdout=writer)["t_index"] == STEPS
    os.close(reader)
    assert job.solve("--benchmark", "5", stdout=writer)["t_index"] == 5
    os.close(writer)


def test_a_caller_stops_and_resumes_through_the_library(job):
    want = job.write(tissue() | {"Nt": 3000}).solve("--p_rms")
    job.output.unlink()
    command = [BUILD / "tests/run/job_client", job.input, job.output, job.folder / "state"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert_same(kwave_file.read(job.output), want, 1e-4)


def test_a_signal_stops_the_reading_of_a_waveform(tmp_path):
    """The signal comes while the file is open, so the bad row at its end is never reached."""
    os.mkfifo(tmp_path / "wave.csv")
    (tmp_path / "scene.yaml").write_text("version: 1\ndrive: {file: wave.csv, sample_rate: 10 MHz}")
    command = [BINARY, "run", "scene.yaml", "-o", "out.h5", "--device", "cpu"]
    process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
    with (tmp_path / "wave.csv").open("w") as wave:
        process.send_signal(signal.SIGTERM)
        wave.write("0.5\n" * 100_000 + "bad\n")
    assert "stopped before the time loop" in process.communicate()[1]
