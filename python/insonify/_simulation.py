"""Settings by name, passed on to the library, which knows what they mean."""

import difflib
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from insonify._errors import InputError
from insonify._job import Job
from insonify._job import Progress as Progress
from insonify._library import lib, options, parameters
from insonify._results import Results

PathLike = str | os.PathLike[str]


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    close = difflib.get_close_matches(name, list(known), n=1)
    return InputError(f"there is no {kind} {name!r}" + (f"; did you mean {close[0]!r}?" if close else ""))


def option_text(name: str, value: Any) -> bytes:
    if isinstance(value, os.PathLike | str) and options()[name].value == "FILE":
        value = Path(value).absolute()  # the folder may change before the run
    if isinstance(value, bool | np.bool_):
        value = int(value)
    if "\0" in str(value):
        raise InputError(f"{name} has a null character in it")
    return os.fsencode(str(value))


def result_option(name: str) -> str:
    """The switch that records a result; a series needs no `_raw`."""
    results = [option.name for option in options().values() if option.topic.startswith("Results")]
    for option in (name, f"{name}_raw"):
        if option in results:
            return option
    raise unknown("result", name, results)


def plain(value: Any) -> Any:
    """What JSON lacks, in a scene."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise InputError(f"the scene has a {type(value).__name__}; expected numbers, text, lists and dicts")


class Simulation:
    """A model that can be run many times.

    Keywords are the names in `insonify.parameters()` and `insonify.options()`, and `record`, which lists the
    results. Fields are indexed [x, y, z], signals [element, step], and units are SI. Arrays are copied.
    """

    def __init__(self, **settings: Any) -> None:
        self._job: Job | None = Job()
        self._options: dict[str, bytes] = {}
        self._recorded: set[str] = set()
        self.update(**settings)

    @classmethod
    def from_file(cls, path: PathLike, **settings: Any) -> "Simulation":
        """From a k-Wave input file. Its grid, and so every index and result, includes the PML."""
        return cls(input=path, **settings)

    @classmethod
    def from_scene(cls, scene: PathLike | Mapping[str, Any], **settings: Any) -> "Simulation":
        """From a scene file, or a dict with the same keys."""
        if isinstance(scene, Mapping):
            return cls(scene_text=json.dumps(scene, default=plain, ensure_ascii=False), **settings)
        return cls(scene=scene, **settings)

    def update(self, **settings: Any) -> None:
        """Changes settings from the next run on. None takes a parameter away."""
        job = self._open_job()
        for name, value in settings.items():
            if name == "record":
                self._record([value] if isinstance(value, str) else value)
            elif name == "output":
                raise InputError("output is no setting, since run() writes no file; use run_to_file(path)")
            elif name in parameters():
                job.put(name, value)
            elif name in options():
                self._set(name, value)
            else:
                raise unknown("setting", name, ["record", *parameters(), *options()])

    def run(self, *, progress: Progress | None = None, **settings: Any) -> Results:
        """Updates the settings, and runs from rest. While only sources, sensors, `p0` and the length of the
        run change, the medium and the kernels stay on the device.

        `progress(steps_done, steps, seconds_left)` is called in this thread. An exception in it, like Ctrl-C,
        stops the run and leaves the simulation usable.
        """
        self.update(**settings)
        return self._open_job().run(lib.ins_job_run_in_memory, progress)

    def run_to_file(self, path: PathLike, *, progress: Progress | None = None, **settings: Any) -> None:
        """The same, but writes a k-Wave output file, and keeps nothing on the device."""
        self.update(**settings)
        self._set("output", path)
        self._open_job().run(lib.ins_job_run, progress)

    def close(self) -> None:
        """Frees the memory of the host and the device now, rather than with this object."""
        self._job = None

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _open_job(self) -> Job:
        if self._job is None:
            raise InputError("the simulation is closed")
        return self._job

    def _set(self, name: str, value: Any) -> None:
        if value is None and name not in self._options:
            return
        encoded = option_text(name, value)
        if self._options.get(name) != encoded:  # setting an option costs a new start
            self._open_job().set(name, encoded)
            self._options[name] = encoded

    def _record(self, names: Iterable[str] | None) -> None:
        wanted = {result_option(name) for name in names or ()}
        for name in wanted | self._recorded:
            self._set(name, name in wanted)
        self._recorded = wanted
