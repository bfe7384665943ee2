"""The gradient, the distance estimate and the smoothstep, against their mathematics."""

import jax
import numpy as np
import pytest

from isoplot._field.function import Function
from isoplot._gradient.distance import distance_along, distance_estimate, step_to_zero
from isoplot._graph.blends import SMOOTH_MINIMA
from isoplot._graph.node import X, Y, Z, apply
from isoplot._graph.operations import OPERATIONS, whole_power
from isoplot._plane.raster.smoothstep import coverage
from isoplot._program.arithmetic import Jax
from isoplot._program.program import program

POINTS = np.random.default_rng(0).uniform(0.1, 0.9, (3, 40))
DIFFERENTIABLE = [
    *(op for op in OPERATIONS.values() if op.jax and not op.logical and op.name != "signed"),
    *map(whole_power, (2, 3, 7)),
    *SMOOTH_MINIMA,
]


@pytest.mark.parametrize("operation", DIFFERENTIABLE, ids=lambda operation: operation.name)
def test_every_operation_has_the_gradient_that_jax_gives(operation):
    """Those that JAX lacks are held against differences, in test_special.py and test_field.py."""
    first = {"where": apply("less", X, 0.5), "smooth_minimum": 0.7, "arccosh": X + 1}
    node = apply(operation, *[first.get(operation.name, X), Y, Z][: operation.arity])

    def in_jax(point):
        return program(node).run(Jax(), dict(enumerate(point)))[0] * 1.0

    with jax.enable_x64(True):
        expected = np.array(jax.vmap(jax.grad(in_jax))(POINTS.T)).T
    gradient = Function(node, None, method="autodiff").value_and_gradient(POINTS)[1]
    assert gradient == pytest.approx(expected, rel=1e-9, abs=1e-12)


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_the_estimate_is_exact_for_a_plane_of_any_steepness(scale):
    normal = np.array([[2.0], [-1], [2]]) / 3
    height = (normal * POINTS).sum(axis=0) - 0.5
    value, gradient = scale * height, scale * normal
    assert distance_estimate(value, gradient) == pytest.approx(abs(height))
    assert step_to_zero(value, gradient) == pytest.approx(-height * normal)
    assert distance_along([0, 0, 1], value, gradient) == pytest.approx(-1.5 * height)


@pytest.mark.parametrize("width", [0.3, 1.5, 4])
def test_the_ink_across_a_stroke_adds_up_to_its_width(width):
    across = np.linspace(-5, 5, 10_001)
    assert coverage(abs(across), width).mean() * 10 == pytest.approx(width, rel=1e-3)
