"""Random formulas, in several spellings and by several routes, beside independent roots."""

import numpy as np
import pytest
from formulas import SIZE, XLIM, YLIM, faults, missing, phantoms, random_formula

import isoplot

# Poles that cancel or oppose, and poles many to a pixel.
HARD_SEEDS = [222, 249, 594]


@pytest.mark.parametrize("seed", [*range(24), *HARD_SEEDS])
def test_every_spelling_gives_the_true_curve(seed):
    assert faults(random_formula(seed)) == {}


@np.errstate(all="ignore")
def test_the_judge_sees_a_missing_branch_and_a_line_at_a_pole():
    formula = "sub", ("truediv", 1.0, "x"), "y"

    def picture(text):
        return np.minimum(isoplot.distance(text, XLIM, YLIM, size=SIZE), 4)

    assert missing(formula, picture("xy = 1")) == phantoms(formula, picture("xy = 1")) == 0
    assert missing(formula, picture("xy = 1 and x > 0")) > 5
    assert phantoms(formula, picture("x (xy - 1) = 0")) > 5
