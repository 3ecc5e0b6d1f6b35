"""The references against each other, and the shipped benchmarks against them."""

import numpy as np
import pytest

from tests.solver import SOLVER
from validation import itrusst
from validation.itrusst import BACKGROUND, CORTICAL, LAYERS, MOST_ERROR, SOURCES, WATER
from validation.references import Fluid, layered, oneil, rayleigh

X, R = np.arange(10, 120, 7) * 1e-3, np.arange(0, 36, 5) * 1e-3


@pytest.mark.parametrize("source", SOURCES.values())
@pytest.mark.parametrize("fluid", BACKGROUND.values())
def test_three_references_agree_in_a_uniform_fluid(source, fluid):
    direct = rayleigh(source, fluid, X, R)
    assert np.abs(layered(source, fluid, [], X, R) - direct).max() < 0.1
    assert np.abs(oneil(source, fluid, X) - direct[0]).max() < 0.1


def test_the_bowl_peaks_where_the_benchmark_says():
    x = np.arange(400, 800) * 1e-4
    amplitude = np.abs(oneil(SOURCES["bowl"], WATER, x))
    assert (amplitude.max(), x[amplitude.argmax()]) == pytest.approx((1094.4e3, 61.9e-3), rel=1e-4)


def test_a_dense_half_space_adds_an_image_source():
    """With equal speeds, the reflection coefficient is the same at every angle."""
    source, dense, start = SOURCES["bowl"], Fluid(1500, 3000), 0.05
    expected = rayleigh(source, WATER, X, R) + 0.5 * rayleigh(source, WATER, np.maximum(X, 2 * start - X), R)
    assert np.abs(layered(source, WATER, [(start, dense)], X, R) - expected).max() < 0.1


def test_a_layer_may_be_split_in_two():
    whole, split = LAYERS[3], [LAYERS[3][0], (33e-3, CORTICAL), LAYERS[3][1]]
    assert np.allclose(*(layered(SOURCES["piston"], WATER, layers, X, R) for layers in (whole, split)))


@pytest.mark.long
@pytest.mark.parametrize(("number", "source"), [(1, "bowl"), (2, "piston"), (3, "bowl"), (4, "piston")])
def test_a_benchmark_is_within_its_limit(number, source):
    plane = itrusst.simulate(SOLVER, itrusst.scene_text(number, source), source)
    expected = layered(
        SOURCES[source], BACKGROUND.get(number, WATER), LAYERS.get(number, []), plane.x, plane.r
    )
    assert plane.errors(np.abs(expected))[0] < MOST_ERROR[number]
