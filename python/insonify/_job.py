"""An ins_job: its life, the way arrays reach it and leave it, and a run that Ctrl-C can stop."""

import ctypes
import logging
import math
import queue
import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from insonify._errors import InputError
from insonify._library import (
    FLOAT32,
    FLOAT64,
    CGradientRequest,
    CNamedValues,
    CResult,
    CValues,
    LogHandler,
    ProgressHandler,
    checked,
    lib,
    rows,
    text,
)
from insonify._results import Results

Progress = Callable[[int, int, float], object]

LOG = logging.getLogger("insonify")
LOG_LEVELS = {0: logging.WARNING, 1: logging.INFO}
SECONDS_TO_STOP = 0.5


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
    kind = np.float32 if array.dtype == np.float32 else np.float64
    if array.ndim != 3 or array.flags.f_contiguous:
        return np.require(array, kind, ["F", "A"])
    # A plane at a time stays in the cache, and lets Ctrl-C through.
    reordered = np.empty(array.shape, kind, order="F")
    for y in range(array.shape[1]):
        reordered[:, y] = array[:, y]
    return reordered


def as_values(array: NDArray[Any]) -> CValues:
    """Points into an array from `as_floats`."""
    shape = (ctypes.c_int64 * array.ndim)(*array.shape)
    return CValues(FLOAT32 if array.itemsize == 4 else FLOAT64, array.ndim, shape, array.ctypes.data)


def as_named_values(arrays: Mapping[str, NDArray[Any]]) -> ctypes.Array[CNamedValues]:
    named = [CNamedValues(name.encode(), as_values(array)) for name, array in arrays.items()]
    return (CNamedValues * len(named))(*named)


class RetainedResult:
    """Lends NumPy the library's memory, and releases it with the last array that uses it."""

    def __init__(self, result: CResult) -> None:
        lib.ins_result_retain(result)
        weakref.finalize(self, lib.ins_result_release, result).atexit = False
        values = result.values
        kind = np.dtype(np.float32 if values.type == FLOAT32 else np.float64)
        shape = tuple(values.shape[: values.rank])
        self.__array_interface__ = {
            "version": 3,
            "typestr": kind.str,
            "shape": shape,
            "strides": tuple(kind.itemsize * math.prod(shape[:axis]) for axis in range(len(shape))),
            "data": (values.data, False),
        }


def as_array(result: CResult) -> NDArray[Any]:
    if result.labels:
        return np.array([text(label) for label in result.labels[: result.values.shape[0]]])
    return np.asarray(RetainedResult(result))


class Job:
    def __init__(self) -> None:
        self._handle = ctypes.c_void_p()
        checked(lib.ins_job_create, self._handle)
        # At exit a daemon thread may still be running it.
        weakref.finalize(self, lib.ins_job_destroy, self._handle).atexit = False
        self._busy = threading.Lock()

    def set(self, name: str, value: bytes | None) -> None:
        with self._busy:
            if value is None:
                checked(lib.ins_job_unset, self._handle, name.encode())
            else:
                checked(lib.ins_job_set, self._handle, name.encode(), value)

    def put(self, name: str, array: NDArray[Any] | None) -> None:
        """Takes an array from `as_floats`."""
        values = None if array is None else as_values(array)
        with self._busy:
            checked(lib.ins_job_put, self._handle, name.encode(), values)

    def release_grid(self) -> None:
        with self._busy:
            lib.ins_job_release_grid(self._handle)

    @property
    def finished(self) -> bool:
        return bool(lib.ins_job_finished(self._handle))

    def run(self, function: Callable[..., int], progress: Progress | None) -> Results:
        def call() -> Results:
            checked(function, self._handle)
            return self._collect(lib.ins_job_result_at, text(lib.ins_job_report(self._handle)))

        return self._interruptibly(call, progress)

    def gradient(
        self, derivatives: Mapping[str, NDArray[Any]], names: Sequence[str], memory: float
    ) -> Results:
        def call() -> Results:
            given = as_named_values(derivatives)
            wanted = (ctypes.c_char_p * len(names))(*(name.encode() for name in names))
            request = CGradientRequest(given, len(given), wanted, len(names), memory)
            checked(lib.ins_job_gradient, self._handle, request)
            return self._collect(lib.ins_job_gradient_at)

        return self._interruptibly(call, None)

    def heat(self, inputs: Mapping[str, NDArray[Any]]) -> Results:
        given = as_named_values(inputs)
        return self.run(lambda handle, error: lib.ins_job_heat(handle, given, len(inputs), error), None)

    def _interruptibly(self, call: Callable[[], Results], progress: Progress | None) -> Results:
        """Python handles signals only between its own instructions, and loses an exception in a callback from
        C. So another thread calls the library, while this one waits for its events and can be interrupted."""
        events: queue.SimpleQueue[Callable[[], object] | Results | Exception] = queue.SimpleQueue()
        cancelled = threading.Event()

        def on_log(_: int, level: int, line: bytes) -> None:
            events.put(partial(LOG.log, LOG_LEVELS.get(level, logging.DEBUG), "%s", text(line)))

        def on_progress(_: int, *state: Any) -> None:
            if progress:
                events.put(partial(progress, *state))

        def work() -> None:
            handlers = LogHandler(on_log), ProgressHandler(on_progress)
            try:
                with self._busy:
                    lib.ins_job_on_log(self._handle, handlers[0], None)
                    lib.ins_job_on_progress(self._handle, handlers[1], None)
                    lib.ins_job_clear_stop(self._handle)
                    if not cancelled.is_set():
                        events.put(call())
            except Exception as error:
                events.put(error)

        worker = threading.Thread(target=work, name="insonify")
        try:
            worker.start()
            while callable(event := events.get()):
                event()
        except BaseException:
            cancelled.set()
            lib.ins_job_stop(self._handle)
            # A GPU's compiler cannot be stopped. It ends on its own, and the next call waits for it.
            if worker.is_alive():
                worker.join(SECONDS_TO_STOP)
            raise
        worker.join()
        if isinstance(event, Exception):
            raise event
        return event

    def _collect(self, result_at: Callable[..., Any], report: str = "") -> Results:
        found = {text(row.name): row for row in rows(partial(result_at, self._handle))}
        return Results(
            {name: as_array(row) for name, row in found.items()},
            {name: tuple(text(row.axes).split()) for name, row in found.items()},
            report,
        )
