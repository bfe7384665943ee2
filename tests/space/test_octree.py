"""The empty cubes that a ray may skip are really empty, and as large as they can be."""

from itertools import product

import numpy as np
import pytest

from isoplot._space.surfaces.octree import _grid


@pytest.mark.parametrize("heading", list(product((-1, 0, 1), repeat=3)))
def test_a_gap_is_the_distance_to_the_nearest_leaf_ahead(heading):
    cells = np.indices([20] * 3).reshape(3, -1)
    places = np.r_[0, 19, 7999, np.random.default_rng(0).choice(7900, 12, replace=False) + 20]
    moves = cells[:, places, None] - cells[:, None]
    is_ahead = (moves * np.reshape(heading, (3, 1, 1)) >= 0).all(axis=0)
    grid = _grid(places, 20, heading)
    longest = -grid.min()
    expected = -np.where(is_ahead, np.abs(moves).max(axis=0), np.inf).min(axis=0).clip(0, longest)
    expected[places] = np.arange(len(places))
    assert longest > 1 and np.array_equal(grid, expected)
