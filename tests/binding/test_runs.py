"""Reuse, progress, interruption, threads, forks and memory."""

import ctypes
import gc
import logging
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import insonify
import numpy as np
import pytest

from tests.binding.cases import DEVICE, blob, small
from tools import kwave_file

ARRAY = {
    "p0": None,
    "shape": (12, 10),
    "source_points": [(1, 2), (1, 6)],
    "source_p": 1,
    "source_frequency": 2e6,
}


@pytest.mark.parametrize(
    ("change", "kept"),
    [
        ({"source_phases": [0, 2]}, True),
        ({"source_points": [(5, 5)], "steps": 30}, True),
        ({"source_frequency": None, "source_p": np.random.default_rng(0).normal(size=(2, 9))}, True),
        ({"p0": blob(), "record": "p_final"}, True),
        ({"density": 1000 + 200 * blob()}, False),
        ({"record": ["p_final", "u_max_all"], "verbose": 1, "threads": 1}, True),
        ({"threads": 2}, False),
    ],
)
def test_a_reused_simulation_equals_a_new_one(change, kept, caplog):
    sim = small(**ARRAY)
    before = sim.run()
    saved = before["p_final"].copy()
    with caplog.at_level(logging.INFO, "insonify"):
        found = sim.run(**change)
    assert ("Reusing" in caplog.text) == kept
    expected = small(**ARRAY | change).run()
    assert list(found) == list(expected)
    assert all(np.array_equal(found[name], expected[name]) for name in found)
    assert np.array_equal(before["p_final"], saved)


def test_progress_comes_in_the_callers_thread():
    calls = []
    small().run(progress=lambda done, steps, _: calls.append((done, steps, threading.current_thread())))
    assert calls[-1] == (12, 12, threading.current_thread())
    assert [call[0] for call in calls] == sorted(call[0] for call in calls)


def test_an_exception_in_the_callback_stops_the_run():
    sim = small()
    for steps in (10**8, 12):  # in the second, the run may end before the stop arrives
        with pytest.raises(ZeroDivisionError):
            sim.run(steps=steps, progress=lambda *_: 1 / 0)
        assert np.array_equal(sim.run(steps=12)["p_final"], small().run()["p_final"])


def test_ctrl_c_stops_the_run_while_other_threads_go_on():
    sim, started = small(steps=10**8), threading.Event()

    def interrupt():
        started.wait()
        time.sleep(0.05)
        os.kill(os.getpid(), signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        sim.run(progress=lambda *_: started.set())
    signal.signal(signal.SIGINT, previous)
    assert np.array_equal(sim.run(steps=12)["p_final"], small().run()["p_final"])


def test_simulations_with_files_run_side_by_side(tmp_path):
    def work(number):
        data = kwave_file.simulation((12, 10), 5 + number % 4, p0_source_input=blob().T)
        sim = insonify.Simulation.from_file(tmp_path / f"{number % 4}.h5", device=DEVICE, record="p_final")
        sim.run_to_file(tmp_path / f"out{number}.h5", threads=2)
        assert sim.run()["Nt"] == data["Nt"]
        return sim.run()["p_final"]

    for number in range(4):
        data = kwave_file.simulation((12, 10), 5 + number, p0_source_input=blob().T)
        kwave_file.write(tmp_path / f"{number}.h5", data)
    with ThreadPoolExecutor(4) as pool:
        fields = list(pool.map(work, range(24)))
    for number, field in enumerate(fields):
        assert np.array_equal(field, fields[number % 4])
        assert np.array_equal(field, kwave_file.read(tmp_path / f"out{number}.h5")["p_final"][0].T)


def threaded_run(steps):
    return small(p0=blob((30, 30, 30)), steps=steps, threads=2, device="cpu").run()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_workers_run_after_their_parent():
    expected = threaded_run(3)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        for found in pool.map_async(threaded_run, [3, 3]).get(60):
            assert np.array_equal(found["p_final"], expected["p_final"])


class HeapFacts(ctypes.Structure):
    """glibc's struct mallinfo."""

    _fields_ = [
        ("before", ctypes.c_int * 4),
        ("mapped", ctypes.c_int),
        ("between", ctypes.c_int * 2),
        ("in_use", ctypes.c_int),
        ("after", ctypes.c_int * 2),
    ]


def held():
    """Bytes in C and objects in Python. Resident memory would not do: it comes and goes by a megabyte."""
    gc.collect()
    survey = ctypes.CDLL(None).mallinfo
    survey.restype = HeapFacts
    heap = survey()
    return np.array([heap.in_use + heap.mapped, sys.getallocatedblocks()])


def test_a_thousand_runs_leak_nothing():
    def runs(count):
        for _ in range(count // 2):
            with small(**ARRAY | {"steps": 2, "sensor_points": [(1, 1)], "record": ["p", "p_final"]}) as sim:
                sim.run()
                sim.run(source_phases=[0, 1])

    runs(100)
    before = held()
    runs(1000)
    more_bytes, more_objects = held() - before
    assert more_bytes < 2e5
    assert more_objects < 500


def test_the_package_has_the_program():
    printed = subprocess.run(
        [insonify.binary_path(), "--version"], capture_output=True, text=True, check=True
    )
    assert insonify.__version__ in printed.stdout


def test_a_tone_that_never_settles_gives_no_amplitudes():
    tone = {"source_points": [5], "source_p": 1, "source_frequency": 5e5, "method": "stepping"}
    sim = insonify.Simulation(shape=[24], spacing=0.5e-3, sound_speed=1500, pml_size=0, threads=1, **tone)
    with pytest.raises(insonify.InputError, match="still rings"):
        sim.run(record="p_amp_all")
    both = sim.run(record=["p_amp_all", "p_max_all"])
    assert np.isnan(both["p_amp_all"]).all() and both["p_max_all"].max() > 1
    assert np.isfinite(sim.run(record="p_amp_all", duration=1e-4)["p_amp_all"]).all()
