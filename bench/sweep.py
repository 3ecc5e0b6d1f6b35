"""Times a sweep of foci in one Simulation, beside writing a file and starting k-Wave's binary for each.

    python -m bench.sweep --peer kspaceFirstOrder-CUDA --device gpu

The grid is 81 x 81 x 125 with its PML, with a skull, 128 elements and 230 steps. Our time covers all foci,
from the arrays to the peak pressures, with the start of the device. The peer's is the median of a few foci,
each from the arrays to the peak pressure, times the number of foci.
"""

import argparse
import shlex
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import insonify
import numpy as np

from tools import kwave_file

SHAPE, PML, SPACING, STEPS, DT, FREQUENCY = (61, 61, 105), 10, 1e-3, 230, 1.5e-7, 250e3
INNER = (slice(PML, -PML),) * 3


def medium() -> dict[str, Any]:
    x, y, z = np.indices(SHAPE)
    bone = abs(z - 12 - ((x - 30) ** 2 + (y - 30) ** 2) / 160) < 3
    return {
        "sound_speed": np.where(bone, 2800, 1500).astype("f4"),
        "density": np.where(bone, 1850, 1000).astype("f4"),
        "alpha_coeff": np.where(bone, 4, 0.002).astype("f4"),
    }


# 16 x 8 elements of 3 x 3 points.
POINTS = np.array([(6 + i, 18 + j, 2) for i in range(48) for j in range(24)])
ELEMENTS = (POINTS[:, 0] - 6) // 3 * 8 + (POINTS[:, 1] - 18) // 3
CENTRES = np.array([POINTS[element == ELEMENTS].mean(axis=0) for element in range(128)])


def signals(focus: int) -> np.ndarray:
    """A burst from each element, in Pa, timed to meet at one of a raster of points."""
    distance = SPACING * np.linalg.norm(
        CENTRES - (21 + 2 * (focus % 10), 21 + 2 * (focus // 10 % 10), 38), axis=1
    )
    periods = FREQUENCY * (np.arange(STEPS) * DT - (distance.max() - distance[:, None]) / 1500)
    return 1e5 * np.sin(2 * np.pi * periods) * np.sin(np.pi * np.clip(periods / 4, 0, 1)) ** 2


def ours(foci: int, kept: int, device: str) -> tuple[list[float], list[np.ndarray]]:
    """The seconds that each focus took, and the first few fields."""
    fields, clock = medium(), [time.perf_counter()]
    simulation = insonify.Simulation(
        **fields, alpha_power=1.2, spacing=SPACING, pml_size=PML, dt=DT, steps=STEPS, device=device
    )
    simulation.update(source_points=POINTS, source_elements=ELEMENTS, record="p_max_all")
    peaks = []
    for focus in range(foci):
        peak = simulation.run(source_p=signals(focus))["p_max_all"]
        peaks += [peak] * (focus < kept)
        clock.append(time.perf_counter())
    return list(np.diff(clock)), peaks


def peer(command: list[str], foci: int, folder: Path) -> tuple[list[float], list[np.ndarray]]:
    """Uses a mask of the inner grid, since k-Wave is slow at whole-grid results beside a small mask."""
    padded = {name: np.ascontiguousarray(np.pad(field, PML, "edge").T) for name, field in medium().items()}
    shape = padded["density"].shape[::-1]
    mask = np.zeros(shape[::-1], bool)
    mask[INNER] = True
    data = kwave_file.simulation(
        shape,
        STEPS,
        spacing=SPACING,
        pml=PML,
        dt=DT,
        c0=padded["sound_speed"],
        rho0=padded["density"],
        alpha_coeff=padded["alpha_coeff"],
        alpha_power=1.2,
        p_source_index=1 + np.ravel_multi_index(tuple(POINTS.T + PML), shape, order="F"),
        p_source_input=np.zeros((STEPS, len(POINTS))),
        sensor_mask_index=kwave_file.indices(mask),
    )
    source, output = folder / "input.h5", folder / "output.h5"
    peaks, clock = [], [time.perf_counter()]
    for focus in range(foci):
        data["p_source_input"] = signals(focus)[ELEMENTS].T * (2 * DT / (3 * 1500 * SPACING))
        kwave_file.write(source, data)
        subprocess.run([*command, "-i", source, "-o", output, "--p_max"], check=True, capture_output=True)
        peaks.append(kwave_file.read(output)["p_max"].reshape(SHAPE, order="F"))
        clock.append(time.perf_counter())
    return list(np.diff(clock)), peaks


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--peer", required=True, type=shlex.split, help="the command of k-Wave's binary")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--foci", type=int, default=100)
    parser.add_argument("--peer-foci", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        their_seconds, expected = peer(arguments.peer, arguments.peer_foci, Path(folder))
    seconds, found = ours(arguments.foci, arguments.peer_foci, arguments.device)
    each = statistics.median(their_seconds)
    error = max(
        float(np.linalg.norm(a - b) / np.linalg.norm(b)) for a, b in zip(found, expected, strict=False)
    )
    print(
        f"insonify: {sum(seconds):.2f} s for {len(seconds)} foci; the first took {seconds[0]:.2f} s,", end=" "
    )
    print(f"and the median {1e3 * statistics.median(seconds):.1f} ms")
    print(
        f"k-Wave: {each:.2f} s each (median of {len(their_seconds)}), scaled to {each * len(seconds):.0f} s"
    )
    print(f"Ratio {each * len(seconds) / sum(seconds):.1f}; relative L2 difference {error:.1e}")


if __name__ == "__main__":
    main()
