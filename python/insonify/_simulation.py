"""A model and its settings, which the library runs."""

import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from insonify._errors import InputError
from insonify._job import LOG, Job, as_floats
from insonify._job import Progress as Progress
from insonify._library import lib
from insonify._library import parameters as known_parameters
from insonify._operator import linear_operator
from insonify._results import Results, stack
from insonify._settings import Changes, option_text

PathLike = str | os.PathLike[str]


class Simulation:
    """A model that can be run many times. A run depends only on the settings in force.

    Keywords are the names in `insonify.parameters()` and `insonify.options()`; `record`, which lists the
    results; and `transducers`, which changes those of a scene. Fields are indexed [x, y, z], signals
    [element, step], and units are SI. Arrays are copied. Threads that share a simulation take turns.
    """

    def __init__(self, **settings: Any) -> None:
        self._job: Job | None = Job()
        self._turn = threading.RLock()
        Changes(settings).apply(self._job)

    @classmethod
    def from_file(cls, path: PathLike, **settings: Any) -> "Simulation":
        """From a k-Wave input file. Its grid, and so every index and result, includes the PML."""
        return cls(input=path, **settings)

    @classmethod
    def from_scene(cls, scene: PathLike | Mapping[str, Any], **settings: Any) -> "Simulation":
        """From a scene file, or a dict with the same keys. Later edits of either change nothing."""
        return cls(scene=scene, **settings)

    def update(self, **settings: Any) -> None:
        """Changes settings from the next run on. None takes one away. If one is refused, none changes."""
        with self._turn:
            job, changes = self._open_job(), Changes(settings)
            if len(settings) > 1:
                changes.apply(Job())  # a trial
            changes.apply(job)

    def run(self, *, progress: Progress | None = None, **settings: Any) -> Results:
        """Updates the settings, and runs from rest. While the grid and the medium stay the same, they stay on
        the device with the kernels. A scene's `transmissions` come back as from `run_transmissions`.

        `progress(steps_done, steps, seconds_left)` is called in this thread. An exception in it, like Ctrl-C,
        stops the run and leaves the simulation usable.
        """
        with self._turn:
            self.update(**settings)
            job = self._open_job()
            first = job.run(lib.ins_job_run_in_memory, progress)
            if "transmissions" not in first:
                return first
            picks = [{"transmission": number + 1} for number in range(int(first["transmissions"]))]
            try:  # the library has run the first of a scene's transmissions
                return self._run_all(picks, [first], progress)
            finally:
                job.set("transmission", None)

    def run_transmissions(self, *, progress: Progress | None = None, **settings: Sequence[Any]) -> Results:
        """Runs once for each transmission. Each setting is a sequence, with a value for each of them.

        What is recorded gains a first axis, `transmission`. Series that end sooner are filled up with zeros.
        """
        counts = {len(values) if np.iterable(values) else 0 for values in settings.values()}
        if len(counts) != 1 or 0 in counts:
            raise InputError("run_transmissions needs settings that have one value for each transmission")
        picks = [dict(zip(settings, values, strict=True)) for values in zip(*settings.values(), strict=True)]
        with self._turn:
            job = self._open_job()
            try:
                self._reserve_grid(picks)
                return self._run_all(picks, [], progress)
            finally:
                job.release_grid()

    def _reserve_grid(self, picks: list[dict[str, Any]]) -> None:
        """A scene takes the finest default grid that any pick needs. Parameters have no say in that."""
        if picks[0].keys() <= known_parameters().keys():
            return
        for pick in picks:
            self.update(**pick)
            self._open_job().run(lib.ins_job_reserve_grid, None)

    def _run_all(
        self, picks: list[dict[str, Any]], done: list[Results], progress: Progress | None
    ) -> Results:
        """If a steep wave has refined the grid of some transmissions, all take the finest."""
        runs = done + [self.run(progress=progress, **pick) for pick in picks[len(done) :]]
        points = [int(run.get("refined_points", 0)) for run in runs]
        if finest := points[int(np.argmax([len(run["x"]) for run in runs]))]:
            try:
                runs = [
                    run
                    if own == finest
                    else self.run(progress=progress, **pick | {"points_per_wavelength": finest})
                    for run, own, pick in zip(runs, points, picks, strict=True)
                ]
            finally:
                self.update(**{"points_per_wavelength": None} | picks[-1])
        return stack(runs)

    def gradient(
        self, derivatives: Mapping[str, ArrayLike], parameters: str | Iterable[str], *, memory: float = 0
    ) -> dict[str, NDArray[Any]]:
        """The gradient of an objective by parameters, each in its parameter's shape.

        `derivatives` holds the objective's derivative by results of the last run. `memory` limits the bytes
        that the field's history takes on the device, by default to half of what is free.
        """
        arrays = {name: as_floats(name, values) for name, values in derivatives.items()}
        names = [parameters] if isinstance(parameters, str) else list(parameters)
        with self._turn:
            return dict(self._open_job().gradient(arrays, names, memory))

    def linear_operator(self, parameter: str, shape: tuple[int, ...]) -> Any:
        """The map from `p0` or a signal, of this shape, to the series `p`, as a SciPy LinearOperator.

        Both are flattened as by `ravel()`. Each product is a run, and each transposed product a gradient.
        """
        return linear_operator(self, parameter, shape)

    def run_to_file(self, path: PathLike, *, progress: Progress | None = None, **settings: Any) -> bool:
        """The same, but writes a k-Wave output file, and keeps nothing on the device.

        Gives False, with a warning, if the run has only paused at a checkpoint.
        """
        with self._turn:
            self.update(**settings)
            job = self._open_job()
            job.set("output", option_text("output", path))
            job.run(lib.ins_job_run, progress)
            if not job.finished:
                LOG.warning("%s is not finished; call run_to_file again to resume from the checkpoint", path)
            return job.finished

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
