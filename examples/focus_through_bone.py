"""Focuses a 500 kHz bowl through a curved plate of bone, and reports what the bone does to the focus."""

import argparse
import subprocess
from pathlib import Path

import numpy as np

from tools import kwave_file
from tools.kwave_file import Datasets

SHAPE, PML, SPACING = (112, 96, 96), 10, 0.5e-3
FREQUENCY, SURFACE_PRESSURE = 500e3, 60e3
BOWL_RADIUS, BOWL_DEPTH = 35e-3, 4.5e-3  # an aperture of 34 mm
BONE_START, BONE_THICKNESS, BONE_RADIUS = 10e-3, 5e-3, 60e-3
CYCLES, STEPS_PER_CYCLE = 18, 40
WATER = {"c0": 1500.0, "rho0": 1000.0, "alpha_coeff": 0.0}
BONE = {"c0": 2800.0, "rho0": 1850.0, "alpha_coeff": 16.0}  # 4 dB/cm at 500 kHz, with a power of 2

# The beam runs along x, from the back of the bowl at the origin.
X = (np.arange(SHAPE[0]) - PML - 2)[None, None, :] * SPACING
Y = (np.arange(SHAPE[1]) - SHAPE[1] // 2)[None, :, None] * SPACING
Z = (np.arange(SHAPE[2]) - SHAPE[2] // 2)[:, None, None] * SPACING
DT = 1 / (FREQUENCY * STEPS_PER_CYCLE)
WAVENUMBER = 2 * np.pi * FREQUENCY / WATER["c0"]


def bowl() -> Datasets:
    """An additive source, spread over the points within a cell of the bowl's surface."""
    r = np.sqrt((X - BOWL_RADIUS) ** 2 + Y**2 + Z**2)
    within_rim = (BOWL_RADIUS - BOWL_DEPTH) * r < (BOWL_RADIUS - X) * BOWL_RADIUS
    weight = np.maximum(1 - abs(r - BOWL_RADIUS) / SPACING, 0) * within_rim
    weight /= np.sinc(WAVENUMBER * SPACING / (2 * np.pi)) ** 2  # what the spreading takes from the wave
    cycles = np.arange(CYCLES * STEPS_PER_CYCLE) / STEPS_PER_CYCLE
    pressure = SURFACE_PRESSURE * np.minimum(cycles / 2, 1) * np.sin(2 * np.pi * cycles)
    density = pressure * 2 * DT / (3 * WATER["c0"] * SPACING)  # as k-Wave's files hold it
    return {
        "p_source_index": kwave_file.indices(weight > 0),
        "p_source_input": np.outer(density, weight[weight > 0]),
    }


def bone_in_water() -> Datasets:
    """The plate's centre of curvature lies off the axis, so the beam meets it at a slant."""
    depth = BONE_RADIUS - np.sqrt((X - BONE_START - BONE_RADIUS) ** 2 + (Y - 6e-3) ** 2 + Z**2)
    bone = (depth >= 0) & (depth < BONE_THICKNESS)
    return {name: np.where(bone, BONE[name], WATER[name]) for name in WATER} | {"alpha_power": 2.0}


def peak_pressure(solver: Path, stem: Path, medium: Datasets) -> np.ndarray:
    """Runs the solver; the result is the peak over the last cycle, in Pa, as (z, y, x)."""
    steps = CYCLES * STEPS_PER_CYCLE
    data = kwave_file.simulation(SHAPE, steps, spacing=SPACING, pml=PML, dt=DT, **medium, **bowl())
    source, output = kwave_file.write(Path(f"{stem}_input.h5"), data), Path(f"{stem}_output.h5")
    flags = ["--p_max_all", "-s", str(steps - STEPS_PER_CYCLE + 1), "-r", "25"]
    subprocess.run([solver.resolve(), "-i", source, "-o", output, *flags], check=True)
    return kwave_file.read(output)["p_max_all"]


def plot(solver: Path, stem: Path) -> None:
    """Draws and measures the focus, which lies beyond the bone. Here x = 0 is the middle of the grid."""
    files = [f"{stem}_output.h5", "-i", f"{stem}_input.h5", "-o", f"{stem}.png"]
    subprocess.run([solver.resolve(), "plot", *files, "--within", "x=0:25"], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solver", type=Path, default=Path("build/insonify"))
    parser.add_argument("--folder", type=Path, default=Path("build/demo"), help="receives the files")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)

    water, bone = options.folder / "water", options.folder / "bone"
    free = peak_pressure(options.solver, water, {})
    peak_pressure(options.solver, bone, bone_in_water())

    centre = free[SHAPE[2] // 2, SHAPE[1] // 2, abs(X - BOWL_RADIUS).argmin()]
    theory = SURFACE_PRESSURE * WAVENUMBER * BOWL_DEPTH  # O'Neil's focal gain, k h
    print(f"\nIn water, the bowl's centre gets {centre / 1e3:.0f} kPa; theory gives {theory / 1e3:.0f} kPa.")
    for title, stem in (("In water", water), ("Through bone", bone)):
        print(f"\n{title}:", flush=True)
        plot(options.solver, stem)


if __name__ == "__main__":
    main()
