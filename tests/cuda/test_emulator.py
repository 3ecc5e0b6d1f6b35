"""The emulator runs a right kernel, and exposes each kind of wrong one."""

import pytest

from tests.cuda.harness import DRIVER, EMULATOR, fail, kernel, succeed

RIGHT = kernel("ins_shared[i].x = i; __syncthreads(); data[i] += ins_shared[31 - i].x;")


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    return DRIVER | {"INSONIFY_NVRTC": EMULATOR, "INSONIFY_CACHE_DIR": tmp_path_factory.mktemp("cache")}


def values(*arguments, **settings):
    return [line.lstrip("-") for line in succeed(*arguments, **settings).split()]


@pytest.mark.parametrize("reverse", [0, 1])
def test_barriers_and_fresh_memory(settings, reverse):
    expected = [str(31 - i) for i in range(32)] + 32 * ["nan"]
    assert values("run", 1, 32, 256, RIGHT, **settings, EMULATOR_REVERSE=reverse) == expected


def test_a_missing_barrier_shows_in_one_order(settings):
    source = kernel("ins_shared[i].x = 1; data[i] = ins_shared[0].x;")
    assert values("run", 1, 2, 16, source, **settings)[:2] == ["1", "1"]
    assert values("run", 1, 2, 16, source, **settings, EMULATOR_REVERSE=1)[:2] == ["1", "nan"]


def test_graphs(settings):
    assert values("graph", 1, 32, 256, RIGHT, **settings)[0] == str(6 * 31)


@pytest.mark.parametrize(
    ("threads", "shared", "source", "report"),
    [
        (65, 0, kernel("data[i] = 0;"), "byte 256 of an allocation of 256"),
        (32, 128, RIGHT, "byte 128 of 128 of shared memory"),
        (2, 0, kernel("if (i) __syncthreads();\n else __syncthreads();"), "divergent barrier"),
        (129, 256, RIGHT, "with a bound of 128"),
        (32, 49 << 10, RIGHT, "with a limit of 49152"),
    ],
    ids=["overrun", "shared overrun", "divergence", "launch bounds", "shared limit"],
)
def test_faults(settings, threads, shared, source, report):
    assert report in fail("run", 1, threads, shared, source, **settings)
