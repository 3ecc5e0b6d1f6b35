import shutil

import pytest

from tests.mpi.launch import PROGRAM


@pytest.fixture(autouse=True)
def needs_mpi():
    if not shutil.which("mpirun"):
        pytest.skip("Open MPI is not installed")
    assert PROGRAM.is_file(), f"{PROGRAM} is missing; run `make test`"
