"""The kinds of simulation that the benchmark runs, each on a grid of any shape."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tools.kwave_file import Datasets, indices, simulation

SPACING = 5e-4
FREQUENCY = 5e5
TISSUE_DT = 0.3 * SPACING / 1600
BONE_DT = 0.3 * SPACING / 2800


class Grid:
    """Coordinates x, y and z that run from -1 to 1; a thin grid is a slice through the middle."""

    def __init__(self, shape: tuple[int, int, int], steps: int) -> None:
        self.shape, self.steps = shape, steps
        self.pml = [min(16, n // 4) for n in shape]
        self.random = np.random.default_rng(1)
        reach = [1, *(min(1, (n - 1) / 63) for n in shape[1:])]
        x, y, z = (np.linspace(-r, r, n, dtype="f4") for r, n in zip(reach, shape, strict=True))
        self.x, self.y, self.z = x[None, None, :], y[None, :, None], z[:, None, None]

    def distance(self, x: float = 0, y: float = 0) -> np.ndarray:
        return np.sqrt((self.x - x) ** 2 + (self.y - y) ** 2 + self.z**2)

    def speckle(self, mean: float, spread: float) -> np.ndarray:
        return mean * (1 + spread * (2 * self.random.random(self.shape[::-1], dtype="f4") - 1))

    def plane(self, half_width: float) -> np.ndarray:
        """A square of points just inside the first PML along x."""
        on_plane = np.arange(self.shape[0]) == min(self.pml[0] + 1, self.shape[0] - 1)
        return indices(on_plane & (abs(self.y) < half_width) & (abs(self.z) < half_width))

    def bowl(self) -> np.ndarray:
        return indices((abs(self.distance() - 0.7) < 1 / self.shape[0]) & (self.x < -0.55))

    def noise(self, points: int) -> np.ndarray:
        """An independent signal for each point."""
        return self.random.standard_normal((self.steps, points), dtype="f4")

    def tone(self, points: int) -> np.ndarray:
        """A ramped tone with a gain and a phase for each point: a signal of rank two."""
        cycles, point = np.arange(self.steps)[:, None] * BONE_DT * FREQUENCY, np.arange(points)
        wave = np.minimum(cycles / 4, 1) * np.exp(2j * np.pi * cycles)
        gain = (1 + 0.2 * np.cos(point)) * np.exp(1j * point / points)
        return (wave * gain).imag

    def small_cuboid(self) -> Datasets:
        """k-Wave's best case for `_all` outputs: a small index mask starves its GPU sampler."""
        first = [size + 1 for size in self.pml]
        last = [min(size + 8, n) for size, n in zip(self.pml, self.shape, strict=True)]
        return {"sensor_mask_corners": np.array([first + last])}


def tissue(grid: Grid) -> Datasets:
    return {"dt": TISSUE_DT, "c0": grid.speckle(1540, 0.02), "rho0": grid.speckle(1000, 0.02)}


def skull(grid: Grid) -> Datasets:
    """Water, a CT-like skull and brain, with power-law absorption."""
    r = grid.distance(0.2)
    bone = ((r > 0.55) & (r < 0.65)) * grid.speckle(0.75, 0.3)
    brain = (r <= 0.55).astype("f4")
    return {
        "dt": BONE_DT,
        "c0": 1500 + 60 * brain + 1300 * bone,
        "rho0": 1000 + 40 * brain + 850 * bone,
        "alpha_coeff": 0.6 * brain + 8 * bone,
        "alpha_power": 1.3,
    }


def absorbers(grid: Grid) -> Datasets:
    centres = [(-0.6, 0.0), (0.0, 0.3), (0.4, -0.5)]
    if grid.shape[0] < 16:  # or they would fall between the points, and leave a field of denormal numbers
        centres = [(grid.x.flat[abs(grid.x - x).argmin()], y) for x, y in centres]
    spots = (np.exp(-(grid.distance(x, y) ** 2) / 0.002) for x, y in centres)
    return {"p0_source_input": sum(spots)}


def pressure_bowl(grid: Grid, signal: Callable[[int], np.ndarray]) -> Datasets:
    index = grid.bowl()
    return {"p_source_index": index, "p_source_input": 1e-2 * signal(index.size)}


def photoacoustic(grid: Grid) -> Datasets:
    """Lossless tissue that differs at every voxel, three absorbers, a planar sensor."""
    return tissue(grid) | absorbers(grid) | {"sensor_mask_index": grid.plane(0.5)}


def water(grid: Grid) -> Datasets:
    """The same in a uniform medium."""
    return absorbers(grid) | {"sensor_mask_index": grid.plane(0.5)}


def movie(grid: Grid) -> Datasets:
    """Photoacoustics, with a raw series of every point of the grid."""
    return photoacoustic(grid) | {"sensor_mask_index": np.arange(np.prod(grid.shape)) + 1}


def reversal(grid: Grid) -> Datasets:
    """Time reversal in tissue: a plane of points held at recorded pressures."""
    index = grid.plane(0.5)
    source = {"p_source_index": index, "p_source_input": 1e-2 * grid.noise(index.size), "p_source_mode": 0}
    return tissue(grid) | source


def head(grid: Grid) -> Datasets:
    """An additive 500 kHz bowl that shines through an absorbing skull."""
    return skull(grid) | pressure_bowl(grid, grid.tone) | grid.small_cuboid()


def hifu(grid: Grid) -> Datasets:
    """The head, nonlinear."""
    data = head(grid)
    return data | {"BonA": 5 + data["alpha_coeff"] / 2}


def full_rank(grid: Grid) -> Datasets:
    """The head, with an independent signal at every point of the bowl."""
    return skull(grid) | pressure_bowl(grid, grid.noise) | grid.small_cuboid()


def velocity(grid: Grid) -> Datasets:
    """The head, with an additive source on two velocity components."""
    index = grid.bowl()
    tone = 0.03 * grid.tone(index.size)
    source = {"u_source_index": index, "ux_source_input": tone, "uy_source_input": tone / 4}
    return skull(grid) | source | grid.small_cuboid()


def small_mask(grid: Grid) -> Datasets:
    """The head, with whole-grid outputs beside an index mask of one point."""
    return skull(grid) | pressure_bowl(grid, grid.tone)


def voxels(grid: Grid) -> Datasets:
    """The bowl in a nonlinear, absorbing medium whose every property differs at every voxel."""
    medium = {"alpha_coeff": grid.speckle(0.75, 0.3), "alpha_power": 1.5, "BonA": grid.speckle(6, 0.2)}
    return tissue(grid) | medium | pressure_bowl(grid, grid.tone) | grid.small_cuboid()


def axisymmetric(grid: Grid) -> Datasets:
    """The head as a body of revolution, with Stokes absorption."""
    grid.y = (grid.y - grid.y.min()) / 2
    return head(grid) | {"axisymmetric_flag": 1, "absorbing_flag": 2, "alpha_power": 2.0}


def bmode(grid: Grid) -> Datasets:
    """A delayed tone burst from a linear array into nonlinear, absorbing speckle."""
    index = grid.plane(0.4)
    delays = 1 + (index - 1) // grid.shape[0] % grid.shape[1] // 4
    cycles = np.arange(300 + delays.max()) * TISSUE_DT * FREQUENCY
    return tissue(grid) | {
        "alpha_coeff": 0.75,
        "alpha_power": 1.5,
        "BonA": 6.0,
        "transducer_source_flag": 300,
        "transducer_source_input": 0.5 * np.sin(2 * np.pi * cycles) * np.exp(-((cycles - 4) ** 2) / 2),
        "u_source_index": index,
        "delay_mask": delays,
        "sensor_mask_index": index,
    }


class Kind(NamedTuple):
    describe: Callable[[Grid], Datasets]
    outputs: tuple[str, ...]

    def build(self, shape: tuple[int, int, int], steps: int) -> Datasets:
        grid = Grid(shape, steps)
        layers = {f"pml_{axis}_size": size for axis, size in zip("xyz", grid.pml, strict=True)}
        return simulation(shape, steps, spacing=SPACING, **layers, **self.describe(grid))


KINDS = {
    "photoacoustic": Kind(photoacoustic, ("--p_raw", "--p_final")),
    "water": Kind(water, ("--p_raw", "--p_final")),
    "movie": Kind(movie, ("--p_raw",)),
    "reversal": Kind(reversal, ("--p_final",)),
    "head": Kind(head, ("--p_max_all",)),
    "hifu": Kind(hifu, ("--p_max_all", "--p_min_all")),
    "full-rank": Kind(full_rank, ("--p_max_all",)),
    "velocity": Kind(velocity, ("--p_max_all",)),
    "small-mask": Kind(small_mask, ("--p_max_all", "--p_min_all", "--u_max_all")),
    "voxels": Kind(voxels, ("--p_max_all",)),
    "axisymmetric": Kind(axisymmetric, ("--p_max_all",)),
    "bmode": Kind(bmode, ("--p_raw",)),
}
