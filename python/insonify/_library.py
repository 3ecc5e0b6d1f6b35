"""insonify.h through ctypes, which releases the GIL during each call."""

import ctypes
import itertools
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from ctypes import CFUNCTYPE, POINTER, c_char, c_char_p, c_double, c_int, c_int64, c_void_p
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from insonify._errors import BY_STATUS, Error

FOLDER = Path(__file__).resolve().parent
FLOAT32, FLOAT64 = 1, 2


class CError(ctypes.Structure):
    _fields_ = (("message", c_char * 1024),)


class CValues(ctypes.Structure):
    _fields_ = (("type", c_int), ("rank", c_int), ("shape", POINTER(c_int64)), ("data", c_void_p))


class CResult(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("axes", c_char_p), ("values", CValues), ("labels", POINTER(c_char_p)))


class CNamedValues(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("values", CValues))


class CGradientRequest(ctypes.Structure):
    _fields_ = (
        ("derivatives", POINTER(CNamedValues)),
        ("derivative_count", c_int),
        ("parameters", POINTER(c_char_p)),
        ("parameter_count", c_int),
        ("memory", c_double),
    )


class Parameter(NamedTuple):
    """A number or array that describes the model."""

    name: str
    unit: str
    shape: str
    help: str


class Option(NamedTuple):
    """A setting that the command line has too. `value` is empty for a switch."""

    name: str
    value: str
    help: str
    topic: str


LogHandler = CFUNCTYPE(None, c_void_p, c_int, c_char_p)
ProgressHandler = CFUNCTYPE(None, c_void_p, c_int64, c_int64, c_double)

# The result, and then the arguments. The rows of both tables begin with four strings.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "ins_version": (c_char_p,),
    "ins_option_at": (POINTER(c_char_p * 4), c_int),
    "ins_parameter_at": (POINTER(c_char_p * 4), c_int),
    "ins_job_create": (c_int, POINTER(c_void_p), POINTER(CError)),
    "ins_job_destroy": (None, c_void_p),
    "ins_job_set": (c_int, c_void_p, c_char_p, c_char_p, POINTER(CError)),
    "ins_job_unset": (c_int, c_void_p, c_char_p, POINTER(CError)),
    "ins_job_put": (c_int, c_void_p, c_char_p, POINTER(CValues), POINTER(CError)),
    "ins_job_on_log": (None, c_void_p, LogHandler, c_void_p),
    "ins_job_on_progress": (None, c_void_p, ProgressHandler, c_void_p),
    "ins_job_run": (c_int, c_void_p, POINTER(CError)),
    "ins_job_run_in_memory": (c_int, c_void_p, POINTER(CError)),
    "ins_job_reserve_grid": (c_int, c_void_p, POINTER(CError)),
    "ins_job_release_grid": (None, c_void_p),
    "ins_job_result_at": (POINTER(CResult), c_void_p, c_int),
    "ins_job_finished": (ctypes.c_bool, c_void_p),
    "ins_job_report": (c_char_p, c_void_p),
    "ins_job_gradient": (c_int, c_void_p, POINTER(CGradientRequest), POINTER(CError)),
    "ins_job_gradient_at": (POINTER(CResult), c_void_p, c_int),
    "ins_job_heat": (c_int, c_void_p, POINTER(CNamedValues), c_int, POINTER(CError)),
    "ins_job_stop": (None, c_void_p),
    "ins_job_clear_stop": (None, c_void_p),
    "ins_result_retain": (None, POINTER(CResult)),
    "ins_result_release": (None, POINTER(CResult)),
}


def load() -> ctypes.CDLL:
    suffix = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")
    library = ctypes.CDLL(str(FOLDER / f"libinsonify{suffix}"))
    for name, (result, *arguments) in SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


lib = load()


def text(raw: bytes | None) -> str:
    return (raw or b"").decode(errors="replace")


def checked(function: Callable[..., int], *arguments: Any) -> None:
    """Calls a function whose last argument is an ins_error, and raises its failure."""
    error = CError()
    if status := function(*arguments, error):
        raise BY_STATUS.get(status, Error)(text(error.message))


def rows(row_at: Callable[[int], Any]) -> Iterator[Any]:
    return (row.contents for row in itertools.takewhile(bool, map(row_at, itertools.count())))


@cache
def parameters() -> Mapping[str, Parameter]:
    """The library's table of model parameters, by name."""
    return MappingProxyType({text(row[0]): Parameter(*map(text, row)) for row in rows(lib.ins_parameter_at)})


@cache
def options() -> Mapping[str, Option]:
    """The library's table of options, by name."""
    return MappingProxyType({text(row[0]): Option(*map(text, row)) for row in rows(lib.ins_option_at)})


def version() -> str:
    return text(lib.ins_version())


def binary_path() -> Path:
    """The command-line program, which k-wave-python takes as its `binary_path`."""
    return FOLDER / "bin" / ("insonify.exe" if os.name == "nt" else "insonify")
