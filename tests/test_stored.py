"""Runs that an earlier release paused still finish, with the results that it would have given.

Each folder under stored/ is as an earlier build left it: a paused run, and as finished.h5 the
same run unbroken. Never write one again: add another.
"""

import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

from tests.agreement import assert_close
from tools import kwave_file

STORED = Path(__file__).parent / "stored"
RUNS = sorted(str(path.parent.relative_to(STORED)) for path in STORED.glob("*/*/finished.h5"))
TOLERANCE = 1e-3


def leg(binary, folder, steps):
    command = [binary, *(folder / "flags").read_text().split(), "--device", "cpu", "-t", "1", "-o", "out.h5"]
    command += ["--checkpoint_file", "state.h5", "--checkpoint_timesteps", str(steps)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def fields(path):
    """Without the peaks by material, whose definitions have changed. A phase joins its amplitude."""
    data = {name: values for name, values in kwave_file.read(path).items() if "material_" not in name}
    for name in (name for name in list(data) if name.startswith("p_phase")):
        amplitude, phase = data[name.replace("phase", "amp")], data.pop(name)
        data[name] = np.stack([amplitude * np.cos(phase), amplitude * np.sin(phase)])
    return data


def assert_finishes(binary, folder):
    until_steady = "--until_steady" in kwave_file.attributes(folder / "state.h5")["fingerprint"]
    done = leg(binary, folder, 100000)
    assert (done.returncode, "Resuming" in done.stdout) == (0, True), done.stderr
    assert not (folder / "state.h5").exists()
    got, want = fields(folder / "out.h5"), fields(folder / "finished.h5")
    tolerance = TOLERANCE
    if got["Nt"] > want["Nt"] and until_steady:
        # The test of steadiness has become stricter. The old result was only as good as its own test.
        tolerance = 5 * TOLERANCE
        want = {name: data for name, data in want.items() if name not in ("Nt", "t_index", "p_rms")}
    assert got["t_index"] == got["Nt"]
    for name in (name for name in want if not np.array_equal(got[name], want[name])):
        assert_close(got[name], want[name], name, tolerance)


@pytest.mark.parametrize("pauses", [0, 1], ids=["in one leg", "in two legs"])
@pytest.mark.parametrize("run", RUNS)
def test_a_paused_run_of_an_earlier_release_finishes(binary, run, pauses, tmp_path):
    folder = shutil.copytree(STORED / run, tmp_path / "run")
    for _ in range(pauses):
        done = leg(binary, folder, 3)
        assert (done.returncode, "Paused" in done.stdout) == (0, True), done.stderr
    assert_finishes(binary, folder)


def test_a_paused_steady_solve_keeps_its_own_sponge_width(binary, tmp_path):
    folder, shapes = shutil.copytree(STORED / "format-2/narrow", tmp_path / "run"), []
    for _ in range(2):
        with h5py.File(folder / "state.h5") as file:
            shapes.append(file["state/z_real"].shape)
        assert "Paused" in leg(binary, folder, 3).stdout
    assert shapes[0] == shapes[1] and leg(binary, folder, 100000).returncode == 0
    assert np.isfinite(kwave_file.read(folder / "out.h5")["p_amp_all"]).all()


def test_an_output_gains_the_datasets_that_its_release_did_not_write(binary, tmp_path):
    folder = shutil.copytree(STORED / "format-1/pulse", tmp_path / "run")
    with h5py.File(folder / "out.h5", "r+") as file:
        del file["sensor_x"], file["dt"]
    assert_finishes(binary, folder)


def test_a_checkpoint_written_with_a_decimal_comma_resumes(binary, tmp_path):
    folder = shutil.copytree(STORED / "format-1/input", tmp_path / "run")
    with h5py.File(folder / "state.h5", "r+") as file:
        file.attrs["fingerprint"] = np.bytes_(file.attrs["fingerprint"].replace(b".", b","))
    assert_finishes(binary, folder)


@pytest.mark.parametrize("run", RUNS)
def test_an_output_of_an_earlier_release_is_plotted(binary, run, tmp_path):
    command = [binary, "plot", STORED / run / "finished.h5", "-o", tmp_path / "picture.png"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "picture.png").read_bytes().startswith(b"\x89PNG")
