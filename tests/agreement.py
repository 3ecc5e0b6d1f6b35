"""Compares the solver with the float64 model."""

import numpy as np

from tests import reference
from tests.solver import solve

TOLERANCE = 2e-5  # float32 rounding over some tens of steps stays several times below this
IMPEDANCE = 1.5e6  # Pa for each m/s, in water


def rms(values):
    return np.sqrt(np.mean(np.square(values, dtype="f8")))


def assert_close(found, expected, name="the result", tolerance=TOLERANCE):
    assert found.shape == expected.shape, f"{name} has the shape {found.shape}, not {expected.shape}"
    error = rms(found - expected) / rms(expected)
    assert error <= tolerance, f"{name} has a relative L2 error of {error:.1e}"


def flag_for(name):
    """The output flag that asks for a dataset such as `ux_max/2`."""
    field, _, kind = name.partition("/")[0].partition("_")
    return f"--{field[0]}_{kind}_raw" if kind == "non_staggered" else f"--{field[0]}_{kind or 'raw'}"


def errors(found, expected, outputs):
    """Relative L2 errors, by dataset.

    Transforms spread rounding over the whole grid and over all fields, so a dataset that is much quieter
    than the loudest field is measured against a fifth of that field's level.
    """
    pascals = {name: 1 if name[0] == "p" else IMPEDANCE for name in expected}
    loudest = max(rms(expected[name]) * pascals[name] for name in expected if name.endswith("_all"))
    figures = {}
    for name in (name for name in expected if flag_for(name) in outputs):
        assert name in found, f"{name} is missing"
        assert found[name].shape == expected[name].shape, f"{name} has the shape {found[name].shape}"
        scale = max(rms(expected[name]), loudest / 5 / pascals[name], np.finfo("f4").tiny)
        figures[name] = rms(found[name] - expected[name]) / scale
    assert figures, "nothing was compared"
    return figures


def assert_matches_model(draw, **how):
    """`how` goes to `solve`. Returns the worst error."""
    print(draw)
    found = solve(draw.datasets, *draw.flags, **how)
    figures = errors(found, reference.simulate(draw.datasets, draw.start), draw.outputs)
    wrong = [f"{name} {error:.1e}" for name, error in figures.items() if not error <= TOLERANCE]
    assert not wrong, f"differs from the model in {', '.join(wrong)}"
    return max(figures.values())
