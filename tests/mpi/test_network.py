"""Ranks that are kept apart by namespaces which the test makes."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.jobs import RESULTS, Job, assert_same, tissue
from tests.mpi.launch import MPIRUN, PROGRAM, on_ranks, only_on
from tools import kwave_file

ISOLATED = ("unshare", "--net", "--mount", *(("--map-root-user",) if os.getuid() else ()))
OVER_TCP = ("--mca", "btl", "self,tcp", "--host", "10.0.0.1,10.0.0.2", "-n", "2")


@pytest.mark.long
def test_a_run_over_tcp_sends_thirteen_spectra_a_step(tmp_path):
    if subprocess.run([*ISOLATED, "true"], capture_output=True).returncode:
        pytest.skip("this user may not make namespaces")
    shape, steps = (64, 64, 64), 12
    data = tissue(shape, steps, p_source_mode=1, u_source_mode=1)
    flags = [flag for flag in RESULTS if "staggered" not in flag]
    want = Job(tmp_path).write(data).solve(*flags)
    done = Job(
        tmp_path, (*ISOLATED, Path(__file__).with_name("two_hosts.sh"), *MPIRUN, *OVER_TCP, PROGRAM)
    ).run(*flags)
    assert done.returncode == 0, done.stderr
    assert_same(kwave_file.read(tmp_path / "out.h5"), want, 1e-5)
    quarter_field = 64**3  # bytes; a rank has half of the planes, and sends half of each
    spectra = int(re.search(r"^sent (\d+)$", done.stdout, re.M)[1]) / quarter_field / (steps - 1)
    assert 13 < spectra < 13 * 1.15  # with padding, TCP's headers and the step that loads p0


def test_ranks_that_cannot_reach_common_memory_send_messages(tmp_path):
    """As in containers: rank 1 sees no process but its own."""
    apart = (*ISOLATED[:1], *ISOLATED[2:], "--pid", "--fork", "--mount-proc")
    if subprocess.run([*apart, "true"], capture_output=True).returncode:
        pytest.skip("this user may not make namespaces")
    want = Job(tmp_path).write(tissue()).solve(*RESULTS)
    wrapper = only_on(1, f'set -- {" ".join(apart)} "$@"')
    launcher = on_ranks(2, "--mca", "btl_vader_single_copy_mechanism", "none", *wrapper, messages=False)
    done = Job(tmp_path, launcher).run(*RESULTS)
    assert (done.returncode, "by messages" in done.stdout) == (0, True), done.stderr
    assert_same(kwave_file.read(tmp_path / "out.h5"), want, 1e-5)
