"""A smooth minimum becomes one step however it is spelled, and nothing else does."""

from functools import reduce

import jax.numpy as jnp
import numpy as np
import pytest

import isoplot
from isoplot import sdf
from isoplot._field.formula import read
from isoplot._graph.node import in_order
from isoplot._graph.rewrite.canonical import canonical
from isoplot._program.program import program


def overlap(a, b, k):
    return np.maximum(k - abs(a - b), 0) / k


def quadratic(a, b, k):
    return np.minimum(a, b) - overlap(a, b, k) ** 2 * k / 4


def by_mixing(a, b, k):
    h = np.clip(0.5 + 0.5 * (b - a) / k, 0, 1)
    return b * (1 - h) + a * h - k * h * (1 - h)


def by_cases(a, b, k):
    return np.where(abs(b - a) < k, (a + b) / 2 - (b - a) ** 2 / (4 * k) - k / 4, np.minimum(a, b))


def cubic(a, b, k):
    h = overlap(a, b, k)
    return np.minimum(a, b) - h * h * h * k * (1 / 6)


def quartic(a, b, k):
    h = overlap(a, b, k)
    return np.minimum(a, b) - h**3 * (4 - h) * k / 16


def circular(a, b, k):
    h = overlap(a, b, k)
    return np.minimum(a, b) - k * 0.5 * (1 + h - np.sqrt(1 - h * (h - 2)))


def greatest(a, b, k):
    return np.maximum(a, b) + overlap(a, b, k) ** 2 * k / 4


BLENDS = [quadratic, by_mixing, by_cases, cubic, quartic, circular, greatest]
NEAR_MISSES = [
    lambda a, b, k: np.minimum(a, b) - overlap(a, b, k) ** 2 * k / 4.0000001,
    lambda a, b, k: np.minimum(a, b) - overlap(a, b, k) ** 2 * k,
    lambda a, b, k: np.maximum(np.minimum(a, b), -1e6) - overlap(a, b, k) ** 2 * k / 4,
    lambda a, b, k: np.where(a < b, a, b + 0 * k) - overlap(a, b, k) ** 2 * k / 4 * (1 + 1e-3 * a),
]
POINTS = np.random.default_rng(0).uniform(-2, 2, (2, 2000))


def of_two_waves(blend, k):
    return lambda x, y: blend(np.sin(x) + y, np.log(x + 1.5) * y, k)


def node_of(f):
    return canonical(read(f).real_value("a test"))


def count_blends(f):
    return sum(node.name == "smooth_minimum" for node in in_order([node_of(f)]))


@pytest.mark.parametrize("k", [1e-6, 0.3, 1.0000001, 4e3])
@pytest.mark.parametrize("blend", BLENDS + NEAR_MISSES)
def test_a_blend_is_found_and_keeps_its_values_and_domain(blend, k):
    f = of_two_waves(blend, k)
    assert count_blends(f) == (blend in BLENDS)
    with np.errstate(invalid="ignore"):
        expected = f(*POINTS)
    (values,) = program(node_of(f)).evaluate(dict(enumerate(POINTS)))
    assert values == pytest.approx(expected, rel=1e-11, abs=1e-11, nan_ok=True)


def test_text_jax_and_shapes_are_read_alike():
    def with_jax(x, y):
        h = jnp.clip(0.5 + (y - x**2) / 0.6, 0, 1)
        return y + (x**2 - y) * h - 0.3 * h * (1 - h)

    text = "2 (min(x^2, y) - max(0.3 - |x^2 - y|, 0)^2 / 1.2) + 0y"
    shape = sdf.circle(1).subtract(sdf.circle(1).translate((1, 0)), smooth=0.2)
    assert [count_blends(f) for f in (with_jax, text, shape)] == [1, 1, 1]


@pytest.mark.parametrize("blend", BLENDS)
def test_the_gradient_is_that_of_differences(blend):
    f, (x, y), h = of_two_waves(blend, 0.7), abs(POINTS), 1e-6
    expected = np.array([f(x + h, y) - f(x - h, y), f(x, y + h) - f(x, y - h)]) / (2 * h)
    assert isoplot.Field(f).grad(x, y) == pytest.approx(expected.T, abs=1e-5)


@pytest.mark.parametrize("blend", [by_mixing, cubic])
def test_hundreds_of_balls_blended_in_a_loop_are_all_drawn(blend):
    centres = np.random.default_rng(1).uniform(-1, 1, (300, 3))

    def balls(x, y, z):
        return (np.sqrt((x - a) ** 2 + (y - b) ** 2 + (z - c) ** 2) - 0.1 for a, b, c in centres)

    def f(x, y, z):
        return reduce(lambda rest, ball: blend(rest, ball, 0.05), balls(x, y, z))

    frame = isoplot.raymarch(f, *[(-1.2, 1.2)] * 3, camera=isoplot.Camera((4, 0, 0)), size=(33, 33))
    sharp = isoplot.raymarch(
        lambda x, y, z: reduce(np.minimum, balls(x, y, z)),
        *frame.limits,
        camera=frame.camera,
        size=(33, 33),
    )
    assert np.isfinite(sharp.depth).mean() > 0.2 and (frame.depth <= sharp.depth + 1e-4).all()
    ray = np.linspace(1.2, -1.2, 24_001)
    assert frame.depth[16, 16] == pytest.approx(4 - ray[f(ray, 0, 0) < 0][0], abs=2e-4)
