"""Steady fields of axisymmetric sources, by methods that share nothing with the solver.

A source is a transparent sheet of monopoles, whose apex or face is at x = 0. Units are SI, time goes as
exp(-i omega t), and fields are complex amplitudes indexed by [radius, x].
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import jv, roots_legendre

Reals = NDArray[np.float64]
Field = NDArray[np.complex128]


@dataclass(frozen=True)
class Fluid:
    speed: float
    density: float
    db_per_cm: float = 0

    def wavenumber(self, frequency: float) -> complex:
        return complex(2 * np.pi * frequency / self.speed, self.db_per_cm * 100 * np.log(10) / 20)


@dataclass(frozen=True)
class Source:
    frequency: float
    velocity: float  # of each face
    diameter: float
    radius_of_curvature: float | None = None  # None for a piston

    @property
    def depth(self) -> float:
        radius = self.radius_of_curvature
        return radius - float(np.sqrt(radius**2 - self.diameter**2 / 4)) if radius else 0

    def rings(self, count: int) -> tuple[Reals, Reals, Reals]:
        """The x, radius and area of each ring of a Gauss rule over the surface."""
        nodes, weights = roots_legendre(count)
        radius = self.radius_of_curvature
        arc = radius * np.arcsin(self.diameter / (2 * radius)) if radius else self.diameter / 2
        s = (nodes + 1) * arc / 2
        x, r = (radius * (1 - np.cos(s / radius)), radius * np.sin(s / radius)) if radius else (0 * s, s)
        return x, r, np.pi * r * weights * arc

    def strength(self, fluid: Fluid) -> complex:
        """What multiplies the surface integral of exp(i k R) / R."""
        return -1j * self.frequency * fluid.density * self.velocity


def oneil(source: Source, fluid: Fluid, x: Reals) -> Field:
    """The closed form on the axis, which for a piston is Rayleigh's."""
    k = fluid.wavenumber(source.frequency)
    to_rim = np.hypot(x - source.depth, source.diameter / 2)
    # The difference of the paths from the rim and the apex vanishes at the focus, as does 1 - x / R.
    stretch = (source.diameter**2 / 4 + source.depth**2) / (to_rim + x)
    difference = to_rim - x
    shape = np.exp(1j * k * (to_rim + x) / 2) * np.sinc(k * difference / (2 * np.pi))
    return source.strength(fluid) * 2 * np.pi * stretch * shape


def rayleigh(source: Source, fluid: Fluid, x: Reals, r: Reals) -> Field:
    """The Rayleigh integral, summed directly over the surface."""
    k = fluid.wavenumber(source.frequency)
    field = np.zeros((len(r), len(x)), complex)
    for column, position in enumerate(x):
        step = min(1.5 / k.real, 0.7 * (position - source.depth))
        count = int(np.pi * source.diameter / 2 / step) + 8
        ring_x, ring_r, area = (part[:, None] for part in source.rings(count // 2))
        cosine = np.cos((np.arange(count) + 0.5) * np.pi / count)
        for row, radius in enumerate(r):
            path = np.sqrt((position - ring_x) ** 2 + radius**2 + ring_r**2 - 2 * radius * ring_r * cosine)
            field[row, column] = np.sum(area * np.exp(1j * k * path) / path) / count
    return source.strength(fluid) * field


def _radial_wavenumbers(last: float) -> tuple[Field, Field]:
    """A Gauss rule on a path that passes below the branch points and the poles of guided waves."""
    corners = np.append(0, np.arange(100, last, 100) - 50j)
    nodes, weights = roots_legendre(10)
    halves = np.diff(corners)[:, None] / 2
    return (corners[:-1, None] + halves * (nodes + 1)).ravel(), (halves * weights).ravel()


def layered(source: Source, fluid: Fluid, layers: Sequence[tuple[float, Fluid]], x: Reals, r: Reals) -> Field:
    """The angular spectrum, in front of the source's rim. Each layer is the x where it starts, and its fluid.

    The transfer matrices are applied as a recursion of reflection coefficients, which evanescent waves cannot
    overflow.
    """
    fluids = [fluid, *(layer[1] for layer in layers)]
    starts = [source.depth, *(layer[0] for layer in layers)]
    q, weights = _radial_wavenumbers(2 * fluid.wavenumber(source.frequency).real + 8 / (x[0] - source.depth))
    kx = [np.sqrt(each.wavenumber(source.frequency) ** 2 - q**2) for each in fluids]
    admittance = [k / each.density for k, each in zip(kx, fluids, strict=True)]
    crossing = [np.exp(1j * k * width) for k, width in zip(kx, np.diff(starts), strict=False)]

    # The backward wave over the forward one, at the far end of each layer and at its near end.
    far, near = [0 * q] * len(fluids), [0 * q] * len(fluids)
    for i in reversed(range(len(layers))):
        load = admittance[i + 1] * (1 - near[i + 1]) / (1 + near[i + 1])
        far[i] = (admittance[i] - load) / (admittance[i] + load)
        near[i] = far[i] * crossing[i] ** 2

    ring_x, ring_r, area = source.rings(int(q[-1].real * source.diameter / 5) + 20)
    emitted = jv(0, np.outer(q, ring_r)) * np.exp(1j * np.outer(kx[0], source.depth - ring_x))
    forward = source.strength(fluid) * 1j * (emitted @ area) / kx[0]
    spectrum = np.zeros((len(q), len(x)), complex)
    for i, (start, end) in enumerate(zip(starts, [*starts[1:], np.inf], strict=True)):
        inside = (x >= start) & (x < end)
        spectrum[:, inside] = forward[:, None] * np.exp(1j * np.outer(kx[i], x[inside] - start))
        if i < len(layers):
            arriving = forward * crossing[i]
            spectrum[:, inside] += (arriving * far[i])[:, None] * np.exp(
                1j * np.outer(kx[i], end - x[inside])
            )
            forward = arriving * (1 + far[i]) / (1 + near[i + 1])
    return (jv(0, np.outer(r, q)) * q * weights) @ spectrum
