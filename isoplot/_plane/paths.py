"""From loose segments to polylines: ordered, joined, and no denser than they need be."""

from collections.abc import Iterator

import numpy as np

from .._types import Array
from .pieces import Segments, distances_to, lengths

_SAME = 2e-3  # px between two findings of one point
_GAP = 0.6  # px that may be bridged, where a curve crosses a leaf that gave no piece
_STRAY = 0.04  # px that a dropped vertex may lie from the polyline


def link(segments: Segments) -> list[Array]:
    """Polylines of shape (n, 2), in pixels. A loop repeats its first point; a dot has one."""
    is_line = lengths(segments) > _SAME
    ends = segments[..., is_line].transpose(2, 0, 1).reshape(-1, 2)
    chains = [ends[chain] for chain in _chains(_partners(ends))]
    is_speck = [np.ptp(chain, axis=0).max() < _GAP for chain in chains]
    lines = [chain for chain, speck in zip(chains, is_speck, strict=True) if not speck]
    specks = [chain.mean(axis=0) for chain, speck in zip(chains, is_speck, strict=True) if speck]
    dots = np.array([*segments[0][:, ~is_line].T, *specks]).reshape(-1, 2)
    return simplified(lines) + list(_lone(dots, lines)[:, None])


def polygons(image: Array) -> list[Array]:
    """Closed outlines, in pixels, of where coverage passes 1/2. Holes run the other way round."""
    from contourpy import contour_generator

    padded = np.pad(np.pad(image, 2, mode="edge"), 1)
    lines = contour_generator(z=padded, line_type="Separate").lines(0.5)
    return simplified([np.asarray(line) - 2.5 for line in lines])


def simplified(lines: list[Array]) -> list[Array]:
    """Douglas and Peucker's method, on all the lines at once."""
    if not lines:
        return []
    points, stops = np.concatenate(lines), np.cumsum([len(line) for line in lines])
    kept = np.zeros(len(points), bool)
    kept[[0, *stops[:-1], *(stops - 1)]] = True
    undecided = np.flatnonzero(~kept)
    while len(undecided):
        anchors = np.flatnonzero(kept)
        span = np.searchsorted(anchors, undecided)
        stray = distances_to(points[anchors[[span - 1, span]]].swapaxes(1, 2), points[undecided].T)
        worst = np.zeros(len(anchors))
        np.maximum.at(worst, span, stray)
        is_worst = (stray == worst[span]) & (stray > _STRAY)
        kept[undecided[is_worst][np.unique(span[is_worst], return_index=True)[1]]] = True
        undecided = undecided[(worst[span] > _STRAY) & ~kept[undecided]]
    return np.split(points[kept], np.cumsum(kept)[stops[:-1] - 1])


def _close_pairs(points: Array, within: float) -> Array:
    """Pairs of indices, nearest first."""
    from scipy.spatial import KDTree

    pairs = KDTree(points, balanced_tree=False).query_pairs(within, output_type="ndarray")
    return pairs[
        np.argsort(np.hypot(*(points[pairs[:, 0]] - points[pairs[:, 1]]).T), kind="stable")
    ]


def _partners(ends: Array) -> list[int]:
    """For each end, the end that it joins, or -1. Ends 2k and 2k + 1 belong to one segment."""
    partner = [-1] * len(ends)
    for within in (_SAME, _GAP):
        free = np.flatnonzero(np.array(partner) < 0)
        for a, b in free[_close_pairs(ends[free], within)].tolist():
            if partner[a] < 0 and partner[b] < 0 and a != b ^ 1:
                partner[a], partner[b] = b, a
    return partner


def _chains(partner: list[int]) -> Iterator[list[int]]:
    """The ends that make up each polyline: first the open ones, then the loops."""
    visited = [False] * (len(partner) // 2)
    loose = [end for end, other in enumerate(partner) if other < 0]
    for first in [*loose, *range(0, len(partner), 2)]:
        chain, end = [], first
        while end >= 0 and not visited[end // 2]:
            visited[end // 2] = True
            chain += [end, end ^ 1]
            end = partner[end ^ 1]
        if chain:
            yield [*chain, first] if end == first else chain


def _lone(dots: Array, lines: list[Array]) -> Array:
    """The dots that no line, and no earlier dot, already stands for."""
    from scipy.spatial import KDTree

    if len(dots) and lines:
        dots = dots[KDTree(np.concatenate(lines)).query(dots)[0] > _GAP / 2]
    kept = [True] * len(dots)
    for a, b in sorted(_close_pairs(dots, _GAP / 2).tolist()):
        kept[b] = kept[b] and not kept[a]
    return dots[kept]
