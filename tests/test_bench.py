"""The benchmark runs, and its verdict can be trusted. Nothing here is timed."""

import json
import shlex
import subprocess
import sys

import pytest

from bench import measure
from bench.kinds import KINDS
from tests.solver import ROOT, SOLVER
from tools import kwave_file

COMMAND = shlex.join(map(str, SOLVER))


def compare(folder, peer, *workloads):
    options = [
        "--peer",
        peer,
        "--ours",
        COMMAND,
        "--repeats",
        "1",
        "--inputs",
        folder,
        "--json",
        folder / "rows",
    ]
    status = subprocess.run(
        [sys.executable, "-m", "bench.compare", *options, *workloads], cwd=ROOT
    ).returncode
    return status, json.loads((folder / "rows").read_text())


@pytest.mark.long
def test_every_kind_runs_and_agrees_with_itself(tmp_path):
    names = [f"{kind}:40x36{'' if kind == 'axisymmetric' else 'x6'}:12" for kind in KINDS]
    status, rows = compare(tmp_path, f"{COMMAND} -t 1", *names)
    assert status == 0
    assert [(row["workload"], row["error"]) for row in rows] == [(name, 0) for name in names]


@pytest.mark.parametrize("flags", ["--benchmark 11", "--no_such_flag"])
def test_a_peer_that_differs_or_fails_is_a_failure(tmp_path, flags):
    status, (row,) = compare(tmp_path, f"{COMMAND} {flags}", "head:40x36:12")
    assert status == 1
    assert "peer" not in row if flags == "--no_such_flag" else row["error"] > 0.01


def test_error_is_the_worst_relative_norm(tmp_path):
    expected = kwave_file.write(tmp_path / "a.h5", {"p_max_all": [3.0, 4.0], "p_min_all": [-3.0, -4.0]})
    found = kwave_file.write(tmp_path / "b.h5", {"p_max_all": [3.0, 4.5], "p_min_all": [-2.0, -4.0]})
    assert measure.worst_error(expected, found) == pytest.approx(0.2)
