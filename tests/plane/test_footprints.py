"""The pixels near segments, against the distance from every pixel to every segment."""

import numpy as np
import pytest

from isoplot._plane.raster.footprints import nearby_pixels


def walk(rng, size):
    """A chain with steps and turns of every size, some of them nil, and with a few forks."""
    steps = rng.choice([0, 0.003, 0.03, 0.4, 3, 20], 40) * rng.uniform(0.5, 1, 40)
    turns = rng.choice([0, 0.02, 0.3, np.pi / 2, 3, np.pi], 40) * rng.choice([-1, 1], 40)
    points = complex(*rng.uniform(0, size)) + np.cumsum(steps * np.exp(1j * np.cumsum(turns)))
    starts, ends = np.r_[points[:-1], rng.choice(points, 3)], np.r_[points[1:], points[:3]]
    segments = np.array([[starts.real, starts.imag], [ends.real, ends.imag]])
    is_reversed = rng.random(len(starts)) < 0.5
    return rng.permutation(np.where(is_reversed, segments[::-1], segments), axis=-1)


def exact_distances(segments, size):
    start, end = (point[0] + 1j * point[1] for point in segments)
    rows, columns = np.indices(size[::-1]).reshape(2, -1, 1) + 0.5
    offset, change = columns + 1j * rows - start, end - start
    share = (offset * change.conj()).real / np.maximum(abs(change) ** 2, 1e-30)
    return abs(offset - share.clip(0, 1) * change).min(axis=1)


def assert_exact(segments, size, reach):
    found, exact = np.full(size[0] * size[1], np.inf), exact_distances(segments, size)
    for index, distance in nearby_pixels(segments, size, reach):
        np.minimum.at(found, index, distance)
    assert np.minimum(found, reach) == pytest.approx(np.minimum(exact, reach), abs=0.012)
    assert np.isinf(found[exact > reach + 0.001]).all()


@pytest.mark.parametrize("size", [(48, 36), (50, 1), (2, 40)])
@pytest.mark.parametrize("reach", [0.75, 2.25, 9, 70])
def test_joints_of_any_angle_leave_no_gap(size, reach):
    rng = np.random.default_rng(1)
    for _ in range(20):
        assert_exact(walk(rng, size), size, reach)


def test_a_segment_far_longer_than_the_picture():
    assert_exact(np.array([[[-1e6], [-3e4]], [[1e6], [3e4]]]), (3000, 100), 2.25)


def test_a_smooth_chain_visits_each_pixel_about_once():
    angles = np.linspace(0, 2 * np.pi, 1000)
    points = 200 + 150 * np.array([np.cos(angles), np.sin(angles)])
    batches = nearby_pixels(np.array([points[:, :-1], points[:, 1:]]), (400, 400), 3)
    index = np.concatenate([index for index, _ in batches])
    assert len(index) < 1.2 * len(np.unique(index))
