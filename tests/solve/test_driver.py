"""The driver tries each remedy once, and only it warns."""

import warnings

import pytest

from isoplot._field.view import View
from isoplot._graph.node import X, Y, apply
from isoplot._graph.relations import relation_of
from isoplot._search.diagnostics import Diagnostics
from isoplot._solve.attempt import Plan
from isoplot._solve.driver import solve
from isoplot._solve.report import CURVE, report
from isoplot._util.errors import IsoplotWarning

VIEW = View.of_picture((-1, 1), (-1, 1), (8, 8))


def plans_of(value, **found):
    """The plans under which a search runs, if it always ends with the same diagnostics."""
    plans = []

    def search(attempt):
        attempt.relation(relation_of(value), VIEW)
        attempt.diagnostics.add(Diagnostics(**found))
        plans.append(attempt.plan)

    solve(search)
    return plans


def test_a_search_that_settles_everything_runs_once():
    assert plans_of(apply("exp", X) - Y) == [Plan()]


def test_an_overflow_is_tried_once_on_logarithms_if_those_change_anything():
    large = apply("log", apply("gamma", X)) - Y
    assert plans_of(large, overflows=True) == [Plan(), Plan(on_logarithms=True)]
    assert plans_of(X * Y, overflows=True) == [Plan()]


@pytest.mark.parametrize("name", vars(Diagnostics()))
def test_each_diagnostic_gives_one_warning_once(name):
    reported = set()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(2):
            report(Diagnostics(**{name: 2}), CURVE, reported)
    assert [each.category for each in caught] == [IsoplotWarning]
    assert "{" not in str(caught[0].message)
