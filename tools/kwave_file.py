"""Builds, writes and reads k-Wave's HDF5 files.

A file is a dict from dataset name to number or array. Arrays are in the on-disk order, (z, y, x), and
indices are 1-based. Integers are stored as `long`, everything else as `float`.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np

Datasets = dict[str, Any]

AXES = "xyz"
FLAGS = (
    *("p0_source_flag", "p_source_flag", "ux_source_flag", "uy_source_flag", "uz_source_flag"),
    *("transducer_source_flag", "nonuniform_grid_flag", "nonlinear_flag", "absorbing_flag"),
    "axisymmetric_flag",
)
HEADER = {
    "created_by": "insonify",
    "creation_date": "-",
    "file_description": "-",
    "file_type": "input",
    "major_version": "1",
    "minor_version": "2",
}


def simulation(
    shape: Sequence[int], steps: int, *, spacing: float = 1e-4, pml: int = 0, cfl: float = 0.3, **given: Any
) -> Datasets:
    """A complete input on a grid of (Nx, Ny) or (Nx, Ny, Nz) points.

    What is not `given` by dataset name is still water with one sensor, or follows from what is: `c_ref`,
    `dt`, the staggered densities, and the flags of the sources, sensors and physics that are present.
    """
    nx, ny, nz = (*shape, 1)[:3]
    data: Datasets = dict.fromkeys(FLAGS, 0)
    data |= {"Nx": nx, "Ny": ny, "Nz": nz, "Nt": steps, "c0": 1500.0, "rho0": 1000.0}
    data |= implied_flags(given) | given
    if "sensor_mask_corners" not in data:
        data.setdefault("sensor_mask_index", np.ones(1, "u8"))
    for a, axis in enumerate(axes(data)):
        data.setdefault(f"d{axis}", spacing)
        data.setdefault(f"pml_{axis}_size", pml)
        data.setdefault(f"pml_{axis}_alpha", 2.0)
        if f"rho0_sg{axis}" not in data:
            data[f"rho0_sg{axis}"] = staggered(data["rho0"], a)
    data.setdefault("c_ref", float(np.max(data["c0"])))
    data.setdefault("dt", cfl * min(data[f"d{axis}"] for axis in axes(data)) / data["c_ref"])
    return data


def implied_flags(given: Datasets) -> Datasets:
    """A signal is (T,) for all points or (T, S) for each; the mode defaults to additive."""
    flags = {
        "p0_source_flag": int("p0_source_input" in given),
        "nonlinear_flag": int("BonA" in given),
        "absorbing_flag": int("alpha_coeff" in given),
        "nonuniform_grid_flag": int("dxudxn" in given),
        "sensor_mask_type": int("sensor_mask_corners" in given),
    }
    for name in ("p", "ux", "uy", "uz"):
        if (signal := given.get(f"{name}_source_input")) is not None:
            flags[f"{name}_source_flag"] = len(signal)
            flags[f"{name[0]}_source_many"] = int(np.ndim(signal) == 2)
            flags[f"{name[0]}_source_mode"] = 2
    if (signal := given.get("transducer_source_input")) is not None:
        flags["transducer_source_flag"] = np.size(signal) + 1 - int(np.max(given["delay_mask"]))
    return flags


def axes(data: Datasets) -> str:
    return AXES if data["Nz"] > 1 else AXES[:2]


def staggered(density: Any, axis: int) -> Any:
    """The mean of neighbours along x, y or z (0, 1, 2); the last plane is copied."""
    if np.ndim(density) == 0:
        return density
    n = density.shape[-1 - axis]
    mean = density.take(np.minimum(np.arange(1, n + 1), n - 1), axis=-1 - axis)
    mean += density
    mean /= 2
    return mean


def indices(mask: np.ndarray) -> np.ndarray:
    """The file's indices of the true points in a mask of the whole grid."""
    return np.flatnonzero(mask) + 1


def on_disk(name: str, value: Any) -> np.ndarray:
    """A value with k-Wave's rank and number type."""
    array = np.asarray(value)
    if array.ndim == 1 and name in (
        "p_source_input",
        "ux_source_input",
        "uy_source_input",
        "uz_source_input",
    ):
        array = array[:, None]
    array = array.reshape((1,) * (3 - array.ndim) + array.shape)
    return array.astype("u8" if array.dtype.kind in "iub" else "f4", copy=False)


def write(path: Path, data: Datasets, **header: str) -> Path:
    with h5py.File(path, "w") as file:
        for key, text in (HEADER | header).items():
            file.attrs[key] = np.bytes_(text)
        for name, value in data.items():
            dataset = file.create_dataset(name, data=on_disk(name, value))
            dataset.attrs["data_type"] = np.bytes_("long" if dataset.dtype.kind == "u" else "float")
            dataset.attrs["domain_type"] = np.bytes_("real")
    return path


def read(path: Path) -> dict[str, np.ndarray]:
    """Every dataset of an input or output, as stored. A cuboid's name is like `p/1`."""
    with h5py.File(path) as file:
        names: list[str] = []
        file.visit(names.append)
        return {name: file[name][()] for name in names if isinstance(file[name], h5py.Dataset)}


def attributes(path: Path) -> dict[str, str]:
    with h5py.File(path) as file:
        return {
            key: text.decode() if isinstance(text, bytes) else str(text) for key, text in file.attrs.items()
        }
