"""Fits the weights in src/problem/medium/metal.c, and prints them with the errors that remain in other cases.

python -m validation.metal_fit
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy import optimize

from validation.metal_cases import Plate, Rod
from validation.plate import Complex, Real

MATERIALS = {"steel": (5900, 7850), "titanium": (6100, 4500), "aluminium": (6320, 2700), "bone": (2800, 1850)}
HEAVY = {"tungsten": (5200, 19300), "gold": (3240, 19300), "platinum": (3260, 21400), "lead": (2160, 11300)}
# The points a wavelength that are tried, for light and for heavy metal. The first is the default.
POINTS = (18, 6, 12, 9, 18, 6, 12, 30, 18), (30, 12, 18, 30, 24, 48, 18, 30, 40)
# For any other great contrast, they are shares of the default, which grows as the root of the contrast.
POINTS_FOR_CONTRAST, SHARES = 8, (1, 0.5, 1, 0.75, 1.5, 1, 2.5)
TENTS = 1, 0.5, 1.5, 2, 3  # half-widths
# A plate's normal, and the angle of incidence in degrees.
WAYS = 4 * [((1, 0), 0)] + [((1, 0), 20), ((1, 0), 40), ((2, 1), 0), ((2, 1), 27), ((1, 1), 0), ((1, 1), 45)]
WAYS += [((3, 1), 18), ((2, 1), 55)]


def draw_cases(count: int, seed: int, heavy: bool) -> list[Plate | Rod]:
    """For steel at 500 kHz, plates of 0.04 to 4.5 mm, and rods of 3 to 9 spacings."""
    random, cases = np.random.default_rng(seed), list[Plate | Rod]()
    names = [*HEAVY, "steel", "bone"] if heavy else ["steel", "steel", *MATERIALS]
    for i in range(count):
        way, points = i % (len(WAYS) + 1), POINTS[heavy][i % 9]
        speed, density = (MATERIALS | HEAVY)[random.choice(names)]
        body, size, offset = (speed / 1500, density / 1000, points), random.uniform(), random.uniform()
        if way == len(WAYS):
            cases.append(Rod(*body, 3 * 3**size, offset, random.uniform(0, np.pi)))
        else:
            thickness = points * 0.013 * 115**size * min(speed / 5900 if heavy else 1, 1)
            cases.append(Plate(*body, thickness, offset, np.radians(WAYS[way][1]), WAYS[way][0]))
    return cases


class Trial:
    """The points of many cases, end to end, so that a rule lays them all at once."""

    def __init__(self, cases: Sequence[Plate | Rod], fineness: Real, coarseness: Real) -> None:
        """A case's fineness is its points over the default. Its coarseness is that of metal.c."""
        self.cases, self.fineness = cases, fineness
        counts = [len(case.share(1, None)) for case in cases]
        self.starts = np.cumsum([0, *counts[:-1]])
        speed, density = np.repeat([(case.speed, case.density) for case in cases], counts, axis=0).T
        self.coarseness = np.repeat(coarseness, counts)

        def share(tent: float, axis: int | None = None) -> Real:
            return np.concatenate([case.share(tent, axis) for case in cases])

        shares = np.array([[share(tent, axis) for tent in TENTS] for axis in (None, 0, 1)])
        self.densities = 1 + (density - 1) * shares
        self.compressibilities = 1 + (1 / density / speed**2 - 1) * shares[0]
        self.band_limited = 1 + (1 / density / speed**2 - 1) * share(0)
        self.logs = np.log(density) * np.array([*shares[0], share(0)])

    def lay(self, weights: Real, steady: bool) -> Real:
        """As metal.c does."""
        fine, change = weights.reshape(2, 4, 4, 1)
        rows = fine + change * self.coarseness

        def sharpening(row: int, means: Real) -> Real:
            return np.asarray((rows[row] * (means[1:] - means[0])).sum(0))

        def density(means: Real) -> Real:
            sharpened = np.maximum(means[0] + sharpening(2, means), 0.3 * means[1])
            return np.asarray(sharpened * np.exp(sharpening(3, np.log(means))))

        means, retreat = self.compressibilities, sharpening(1, np.log(self.densities[0]))
        if steady:
            return np.array(
                [self.band_limited + sharpening(0, means) + means[4] * retreat, density(self.densities[0])]
            )
        stepped = np.maximum(means[0] + sharpening(0, means), 0.5 * means[1]) * np.exp(retreat)
        return np.array([stepped, *map(density, self.densities[1:])])

    def errors(self, fields: Real) -> tuple[Complex, Complex]:
        parts = zip(self.cases, np.split(fields, self.starts[1:], axis=1), strict=True)
        errors, slopes = zip(*(case.errors(part) for case, part in parts), strict=True)
        return np.array(errors).T, np.concatenate(slopes, axis=2)


def contrast_trial(count: int, seed: int) -> Trial:
    """Bodies that are 2 to 25 times as light or as heavy as the fluid around them, and slower or faster."""
    random, cases = np.random.default_rng(seed), list[Plate | Rod]()
    shares = np.resize(SHARES, count)
    for i, share in enumerate(shares):
        contrast, light, way = 2 * 12.5 ** random.uniform(), random.uniform() < 0.6, i % (len(WAYS) + 1)
        speed = 0.25 * 4 ** random.uniform() if light else 0.6 * 4 ** random.uniform()
        points = share * POINTS_FOR_CONTRAST * np.sqrt(contrast)  # in the shorter wavelength
        body = speed, 1 / contrast if light else contrast, points / min(speed, 1)
        size, offset = random.uniform(size=2)
        if way == len(WAYS):
            cases.append(Rod(*body, 3 * 3**size, offset, random.uniform(0, np.pi)))
        else:
            thickness = min(points * 0.02 * 50**size, 40)
            cases.append(Plate(*body, thickness, offset, np.radians(WAYS[way][1]), WAYS[way][0]))
    return Trial(cases, shares, 1 / shares - 1)


def metal_trial(count: int, seed: int, heavy: bool) -> Trial:
    cases, usual = draw_cases(count, seed, heavy), POINTS[heavy][0]
    points = np.array([case.points for case in cases])
    return Trial(cases, points / usual, 12 / points - 12 / usual)


def importance(case: Plate | Rod, fineness: float, steady: bool) -> Real:
    """Of the real and then the imaginary parts of its errors. A fine grid counts more than a coarse one. The
    steady solver cannot suit both plates and rods, and has another rule for round shapes."""
    of_plate = np.array([1, 0.4 if steady else 0.25, 0.3, 0.1]) * np.cos(case.angle)
    parts = np.full(4, 0 if steady else 0.3) if isinstance(case, Rod) else of_plate
    return np.asarray(parts * min(fineness, 1) ** 1.25 / 0.02)


def fit(trial: Trial, steady: bool, start: Real) -> Real:
    """The worst cases count most, and the weights are kept small."""
    scales = np.transpose(
        [importance(*each, steady) for each in zip(trial.cases, trial.fineness, strict=True)]
    )
    unit = np.eye(len(start))

    def weighed(errors: Complex) -> Real:
        return np.ravel(scales * np.concatenate([errors.real, errors.imag]))

    @cache
    def linearise(given: tuple[float, ...]) -> tuple[Real, Real]:
        weights = np.array(given)
        fields = trial.lay(weights, steady)
        errors, slopes = trial.errors(fields)
        changes = ((trial.lay(weights + 1e-6 * each, steady) - fields) / 1e-6 for each in unit)
        columns = [weighed(np.add.reduceat((slopes * c[:, None]).sum(0), trial.starts, 1)) for c in changes]
        x = weighed(errors)
        growth = np.sqrt(1 + x * x)
        return np.r_[x * growth, weights], np.r_[np.transpose(columns * (growth + x * x / growth)), unit]

    found = optimize.least_squares(
        lambda x: linearise(tuple(x))[0], start, lambda x: linearise(tuple(x))[1], ftol=3e-3, max_nfev=40
    )
    return np.asarray(found.x.round(3))


def report(trial: Trial, weights: Real, steady: bool) -> None:
    errors = trial.errors(trial.lay(weights, steady))[0]
    for fineness in np.unique(trial.fineness):
        own = [(trial.cases[i], errors[:, i]) for i in np.flatnonzero(trial.fineness == fineness)]
        plates = [
            abs(e[0].real) for case, e in own if isinstance(case, Plate) and case.angle < np.radians(31)
        ]
        rods = [abs(e).max() for case, e in own if isinstance(case, Rod)]
        print(
            f"  {fineness:.2f} of the default points, at most: plates up to 30 degrees {max(plates):.1%}"
            f" (nine in ten {np.quantile(plates, 0.9):.1%}), rods {max(rods):.1%}"
        )


def show(name: str, trial: Trial, unseen: Trial, steady: bool) -> None:
    weights = fit(trial, steady, np.zeros(32))
    print(f"{name}, {steady=}:", weights.reshape(2, -1, 4).tolist())
    report(unseen, weights, steady)


def main() -> None:
    for heavy in False, True:
        trial, unseen = (metal_trial(819, seed, heavy) for seed in (0, 1))
        for steady in False, True:
            show(f"{heavy=}", trial, unseen, steady)
    show("Other contrasts", contrast_trial(819, 0), contrast_trial(819, 1), False)


if __name__ == "__main__":
    main()
