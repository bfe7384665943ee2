"""The driver tries each remedy once, and only it warns."""

import math
import warnings

import pytest

from isoplot._field.view import View
from isoplot._graph.node import X, Y, apply
from isoplot._graph.relations import relation_of
from isoplot._program.program import program
from isoplot._search.diagnostics import Diagnostics
from isoplot._solve.driver import solve
from isoplot._solve.report import CURVE, report
from isoplot._util.errors import IsoplotWarning

VIEW = View.of_picture((-1, 1), (-1, 1), (8, 8))


def values_seen(value, **found):
    """f at (200, 0) in each attempt of a search that always ends with the same diagnostics."""
    seen = []

    def search(attempt):
        (equation,) = attempt.relation(relation_of(value), VIEW).equations
        attempt.diagnostics.add(Diagnostics(**found))
        seen.append(program(equation.value).at(200.0, 0.0).item())

    solve(search)
    return seen


def test_a_search_that_settles_everything_runs_once():
    assert values_seen(apply("exp", X) - Y) == pytest.approx([math.exp(200)])


def test_an_overflow_is_tried_once_on_logarithms_if_those_change_anything():
    large = apply("log", apply("gamma", X)) - Y
    assert values_seen(large, overflows=True) == pytest.approx([math.inf, math.lgamma(200)])
    assert values_seen(X * Y, overflows=True) == [0]


@pytest.mark.parametrize("name", vars(Diagnostics()))
def test_each_diagnostic_gives_one_warning_once(name):
    reported = set()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(2):
            report(Diagnostics(**{name: 2}), CURVE, reported)
    assert [each.category for each in caught] == [IsoplotWarning]
    assert "{" not in str(caught[0].message)
