"""What a run gives back."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from insonify._errors import InputError

POSITIONS = {f"{kind}_{axis}" for kind in ("sensor", "element") for axis in "xyz"}
TIMES = {"t", "t_snapshot"}  # as a last axis, these may be shorter in some transmissions


class Results(Mapping[str, NDArray[Any]]):
    """Arrays by name: what was recorded, its coordinates (`x`, `y`, `z`, `t`), and numbers such as `dt`.

    They are the caller's own, and outlive the simulation. `numpy.savez(path, **results)` saves them.
    """

    def __init__(
        self, arrays: dict[str, NDArray[Any]], axes: dict[str, tuple[str, ...]], report: str = ""
    ) -> None:
        self._arrays, self._axes, self._report = arrays, axes, report

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._arrays:
            raise KeyError(f"{name} is not among the results, which are {', '.join(self)}")
        return self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __repr__(self) -> str:
        shapes = (f"{name}{list(array.shape)}" for name, array in self.items() if array.ndim)
        return f"<Results {' '.join(shapes)}>"

    def coords(self, name: str) -> dict[str, NDArray[Any]]:
        """The coordinates along each axis of a result, in order: metres, seconds, or the materials' names."""
        return {axis: self[axis] for axis in self._axes[name]}

    @property
    def materials(self) -> dict[str, dict[str, float]]:
        """A scene's figures for each material, as in `results.materials["brain"]["MI"]`."""
        prefix = "material_"
        figures = {name.removeprefix(prefix): self[name] for name in self if name.startswith(prefix)}
        return {
            str(material): {name: float(values[index]) for name, values in figures.items()}
            for index, material in enumerate(self.get("material", ()))
        }

    @property
    def report(self) -> Any:
        """What a scene's report says, as in its JSON file; None if there is none."""
        return json.loads(self._report) if self._report else None

    def to_xarray(self) -> Any:
        """An `xarray.Dataset` that shares these arrays. Single numbers become its attributes.

        A name such as `p/1` becomes `p_1`, since netCDF allows no slash.
        """
        try:
            import xarray
        except ImportError as error:
            raise ImportError('to_xarray() needs xarray: pip install "insonify[xarray]"') from error
        variables = {
            name.replace("/", "_"): ([axis.replace("/", "_") for axis in self._axes[name]], array)
            for name, array in self.items()
            if array.ndim
        }
        numbers = {name: array.item() for name, array in self.items() if not array.ndim}
        return xarray.Dataset(variables, attrs=numbers).set_coords(sorted(POSITIONS & variables.keys()))


def stack(runs: Sequence[Results]) -> Results:
    """Joins runs along a new first axis. They share their coordinates, and positions that are equal."""
    if "transmission" in runs[0]:
        raise InputError("the scene has transmissions of its own; pick one with transmission=, or use run()")
    longest = max(runs, key=lambda run: len(run["t"]))
    arrays: dict[str, NDArray[Any]] = {"transmission": np.arange(len(runs))}
    axes: dict[str, tuple[str, ...]] = {"transmission": ("transmission",)}
    for name, whole in longest.items():
        if name in ("transmissions", "refined_points"):  # which only some of them have
            continue
        along = tuple(longest.coords(name))
        parts = [run[name] for run in runs if name in run]
        is_coordinate = along == (name,) or name == "dt"
        same = (is_coordinate or name in POSITIONS) and all(
            np.array_equal(part, whole[: len(part)] if name in TIMES else whole) for part in parts
        )
        fixed = len(along) - len(TIMES.intersection(along))  # the axes whose lengths must agree
        fit = len(parts) == len(runs) and all(part.shape[:fixed] == whole.shape[:fixed] for part in parts)
        if not fit or (is_coordinate and not same):
            raise InputError(f"{name} is not the same in all transmissions; use run() for each")
        arrays[name], axes[name] = whole, along
        if not same:
            arrays[name] = np.zeros((len(runs), *whole.shape), whole.dtype)
            axes[name] = ("transmission", *along)
            for number, part in enumerate(parts):
                arrays[name][number, ...][tuple(slice(length) for length in part.shape)] = part
    return Results(arrays, axes)
