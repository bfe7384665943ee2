"""The canonical form keeps values and domains, and spellings of one equation share factors."""

import numpy as np
import pytest
from formulas import evaluate, expanded, random_formula

from isoplot._field.formula import read
from isoplot._graph.node import X, Y
from isoplot._graph.rewrite.canonical import canonical
from isoplot._graph.rewrite.factors import factors_of
from isoplot._program.program import program

POINTS = np.random.default_rng(0).uniform(-3, 3, (2, 500))


def node_of(f):
    return read(f).real_value("a test")


def values(node, points=POINTS):
    return np.broadcast_to(program(node).evaluate(dict(enumerate(points)))[0], points[0].shape)


@np.errstate(all="ignore")
def test_random_formulas_keep_their_values_and_domains():
    for tree in map(expanded, map(random_formula, range(120))):
        true = evaluate(tree, *POINTS)
        found = values(canonical(node_of(lambda x, y, tree=tree: evaluate(tree, x, y))))
        assert np.isclose(found, true, 1e-6, 1e-9, equal_nan=True).mean() > 0.97


def test_like_terms_collect_and_constants_fold():
    assert canonical(1 + Y + X * 2 - 1 - X - Y) is X


def test_a_choice_of_the_smaller_is_a_minimum_only_if_both_are_defined():
    assert node_of(lambda x, y: np.where(x > y, y, x)).name == "minimum"
    assert not np.isnan(values(node_of(lambda x, y: np.where(x**0.5 < y, x**0.5, y)))).any()


def test_a_term_that_cancels_leaves_its_domain():
    found = values(canonical(node_of("y + sqrt(x) - sqrt(x) = 0")))
    assert (np.isnan(found) == (POINTS[0] < 0)).all()


@pytest.mark.parametrize("spelling", ["{}", "2({})", "{} + 0y", "1.0000001({}) + 3 - 3"])
@pytest.mark.parametrize(
    ("value", "slopes"),
    [
        ("(y - x)^2 (y + 2x)", [-2, 1]),
        ("2e^(-90x^2) - 2e^(-90y^2)", [-1, 1]),
        ("2^(3y) - 8^(2x)", [2]),
        ("tanh(50y) - tanh(150x)", [3]),
        ("1 + (y - x)^7 - 1", [1]),
        ("x^2 e^x y - x^2 e^x x", [1]),
        ("|y| - 2|x|", [-2, 2]),
    ],
)
def test_an_equation_comes_apart_into_its_lines(value, slopes, spelling):
    graphs = [factor.graph for factor in factors_of(node_of(spelling.format(value) + " = 0"))]
    heights = [values(g[1], np.ones((2, 1)))[0] for g in graphs if g[0] == 1]
    assert sorted(heights) == pytest.approx(slopes)


@pytest.mark.parametrize("text", ["e^(x y) = 0", "e^x = -e^y", "x^2 y^2 = -1"])
def test_no_factor_has_zeros_that_the_equation_lacks(text):
    for factor in factors_of(node_of(text)):
        assert len(np.unique(np.sign(values(factor.value)))) == 1
