"""What a run gives back."""

from collections.abc import Iterator, Mapping
from typing import Any

from numpy.typing import NDArray


class Results(Mapping[str, NDArray[Any]]):
    """Arrays by name: what was recorded, its coordinates (`x`, `y`, `z`, `t`), and numbers such as `dt`.

    They are the caller's own, and outlive the simulation. `numpy.savez(path, **results)` saves them.
    """

    def __init__(self, arrays: dict[str, NDArray[Any]], axes: dict[str, tuple[str, ...]]) -> None:
        self._arrays, self._axes = arrays, axes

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
        """The coordinates along each axis of a result, in order, in metres and seconds."""
        return {axis: self[axis] for axis in self._axes[name]}
