"""Beside the packages that its users also load."""

import os
import subprocess
import sys
from pathlib import Path

import insonify
import pytest

from tests.agreement import assert_close
from tests.test_kwave_python import PML, kspaceFirstOrder, numpy_solver, photoacoustic

BOTH_READ_AND_WRITE = """
import {}
simulation = insonify.Simulation(spacing=1e-3, sound_speed=1500, p0=[[1, 2], [3, 4]], steps=1, device="cpu")
with h5py.File("open.h5", "w") as other:
    simulation.run_to_file("out.h5", record="p_final")
    other["copy"] = h5py.File("out.h5")["p_final"][0].T
assert h5py.File("open.h5")["copy"][()].tolist() == [[1, 2], [3, 4]]
"""


@pytest.mark.parametrize("order", ["h5py, insonify", "insonify, h5py"])
def test_h5py_in_either_order(order, tmp_path):
    environment = os.environ | {"PYTHONPATH": str(Path(insonify.__file__).parents[1])}
    command = [sys.executable, "-c", BOTH_READ_AND_WRITE.format(order)]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")
def test_k_wave_python_takes_the_binary_path():
    found = kspaceFirstOrder(
        **photoacoustic((40, 30)),
        pml_size=PML,
        smooth_p0=False,
        backend="cpp",
        binary_path=insonify.binary_path(),
    )
    assert_close(found["p"].T, numpy_solver(photoacoustic((40, 30)))["p"])
