"""An ins_job: its life, the way arrays reach it, and a run that Ctrl-C can stop."""

import ctypes
import logging
import math
import queue
import threading
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from insonify._errors import InputError
from insonify._library import FLOAT32, FLOAT64, CValues, LogHandler, ProgressHandler, checked, lib, rows, text
from insonify._results import Results

Progress = Callable[[int, int, float], object]

LOG = logging.getLogger("insonify")
LOG_LEVELS = {0: logging.WARNING, 1: logging.INFO}


def as_floats(name: str, value: ArrayLike) -> NDArray[Any]:
    """The same numbers, first index fastest, in a type that the library takes."""
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise InputError(f"{name} is not an array: {error}") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} has the type {array.dtype}; expected real numbers")
    if np.ma.is_masked(value):
        raise InputError(f"{name} has masked values; expected numbers, as from its filled()")
    return np.require(array, np.float32 if array.dtype == np.float32 else np.float64, ["F", "A"])


def copy_of(values: CValues) -> NDArray[Any]:
    shape = values.shape[: values.rank]
    array = np.empty(math.prod(shape), np.float32 if values.type == FLOAT32 else np.float64)
    ctypes.memmove(array.ctypes.data, values.data, array.nbytes)
    return array.reshape(shape, order="F")


class Job:
    def __init__(self) -> None:
        self._handle = ctypes.c_void_p()
        checked(lib.ins_job_create, self._handle)
        # At exit a daemon thread may still be running it.
        weakref.finalize(self, lib.ins_job_destroy, self._handle).atexit = False
        self._busy = threading.Lock()

    def set(self, name: str, value: bytes) -> None:
        with self._busy:
            checked(lib.ins_job_set, self._handle, name.encode(), value)

    def put(self, name: str, value: ArrayLike | None) -> None:
        values = None
        if value is not None:
            array = as_floats(name, value)
            shape = (ctypes.c_int64 * array.ndim)(*array.shape)
            values = CValues(
                FLOAT32 if array.itemsize == 4 else FLOAT64, array.ndim, shape, array.ctypes.data
            )
        with self._busy:
            checked(lib.ins_job_put, self._handle, name.encode(), values)

    def run(self, function: Callable[..., int], progress: Progress | None) -> Results:
        """Python handles signals only between its own instructions, and loses an exception in a callback from
        C. So another thread calls the library, while this one waits for its events and can be interrupted."""
        events: queue.SimpleQueue[Callable[[], object] | Results | Exception] = queue.SimpleQueue()
        cancelled = threading.Event()

        def post(event: Callable[[], object]) -> None:
            if cancelled.is_set():  # asked from inside the run, a stop cannot hit the next one
                lib.ins_job_stop(self._handle)
            events.put(event)

        def on_log(_: int, level: int, line: bytes) -> None:
            post(partial(LOG.log, LOG_LEVELS.get(level, logging.DEBUG), "%s", text(line)))

        def on_progress(_: int, *state: Any) -> None:
            post(partial(progress or (lambda *_: None), *state))

        def work() -> None:
            try:
                events.put(self._run(function, LogHandler(on_log), ProgressHandler(on_progress)))
            except Exception as error:
                events.put(error)

        worker = threading.Thread(target=work, name="insonify")
        try:
            worker.start()
            while callable(event := events.get()):
                event()
        finally:
            cancelled.set()
            if worker.is_alive():
                worker.join()
        if isinstance(event, Exception):
            raise event
        return event

    def _run(self, function: Callable[..., int], on_log: Any, on_progress: Any) -> Results:
        with self._busy:
            lib.ins_job_on_log(self._handle, on_log, None)
            lib.ins_job_on_progress(self._handle, on_progress, None)
            checked(function, self._handle)
            found = {text(row.name): row for row in rows(partial(lib.ins_job_result_at, self._handle))}
            return Results(
                {name: copy_of(row.values) for name, row in found.items()},
                {name: tuple(text(row.axes).split()) for name, row in found.items()},
            )
