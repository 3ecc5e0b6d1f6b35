"""Runs that an earlier release paused still finish, as if they had never stopped.

Each folder under stored/ is as the first release of its format left it. Never write one again: add another.
"""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests.agreement import assert_close
from tools import kwave_file

RUNS = sorted(Path(__file__).parent.glob("stored/*/*"))
LAST_LEG = ("--checkpoint_file", "state.h5", "--checkpoint_timesteps", "100000")


@pytest.mark.parametrize("stored", RUNS, ids=lambda run: f"{run.parent.name}/{run.name}")
def test_a_paused_run_of_an_earlier_release_finishes(binary, stored, tmp_path):
    folder = shutil.copytree(stored, tmp_path / "run")
    command = [binary, *(folder / "flags").read_text().split(), "--device", "cpu"]
    resumed = subprocess.run(
        [*command, "-o", "out.h5", *LAST_LEG], cwd=folder, capture_output=True, text=True
    )
    assert (resumed.returncode, "Resuming" in resumed.stdout) == (0, True), resumed.stderr
    subprocess.run([*command, "-o", "unbroken.h5"], cwd=folder, capture_output=True, check=True)
    got, want = (kwave_file.read(folder / name) for name in ("out.h5", "unbroken.h5"))
    assert got.keys() == want.keys()
    for name in (name for name in want if "phase" not in name and not np.array_equal(got[name], want[name])):
        assert_close(got[name], want[name], name, 1e-4)
