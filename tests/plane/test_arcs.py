"""Chords follow the arcs that they stand for, and hide no wobble."""

import numpy as np
import pytest

from isoplot._field.formula import read
from isoplot._field.function import Function
from isoplot._field.view import View
from isoplot._plane.curves.arcs import refined_chords


@pytest.mark.parametrize(
    "height",
    [
        lambda x: 0.6 * np.exp(-((x - 3.7) ** 2)),
        lambda x: -0.6 * np.exp(-((x - 13) ** 2)),
        lambda x: 0.3 * (1 - np.cos(np.pi * x / 2)),
        lambda x: 0.1 * (1 - np.cos(np.pi * x)),
    ],
)
def test_a_wobble_is_followed_though_the_chord_is_right_at_its_middle(height):
    view = View.of_picture((0, 16), (16, 0), (16, 16))
    f = Function(read(lambda x, y: y - 8 - height(x)).root, view)
    chords = refined_chords(f, np.array([[[0.0], [8]], [[16], [8]]]), np.array([1.5]), 0.25)
    x, y = np.linspace(*chords, 20).swapaxes(0, 1)
    assert np.abs(y - 8 - height(x)).max() < 0.05


def test_a_straight_chord_is_not_split_however_loose_its_turn():
    f = Function(read(lambda x, y: x - y).root, View.of_picture((0, 16), (16, 0), (16, 16)))
    assert (
        refined_chords(f, np.array([[[0.0], [0]], [[16], [16]]]), np.array([3.0]), 0.25).shape[-1]
        == 1
    )
