import pytest

from tests.solver import BINARY, BUILD


@pytest.fixture(scope="session")
def build():
    """The build folder."""
    return BUILD


@pytest.fixture(scope="session")
def binary():
    """The path of the built program."""
    assert BINARY.is_file(), f"{BINARY} is missing; run `make test`, or set INSONIFY_BUILD"
    return BINARY
