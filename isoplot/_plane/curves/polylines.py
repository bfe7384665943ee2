"""From segments to polylines: ordered, joined, directed, and no denser than they need be."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..._field.function import Function
from ..._field.view import View
from ..._search.bisection import find_flips
from ..._search.diagnostics import Diagnostics
from ..._search.segments import joined, left_normals, lengths, shortened
from ..._util.arrays import along, ranks, spread, unit
from ..._util.lazy import shapely, spatial
from ..._util.types import Floats, Indices, Mask, Points, Segments
from .branches import Branch

_SAME = 2e-3  # px between two findings of one point
_GAP = 0.6  # px that may be bridged, where a curve crosses a leaf that gave no piece
_STRAY = 0.04  # px that a dropped vertex may lie from the polyline
_MOST_SPECKS = 300_000  # which take about ten seconds to join and draw
_LONGEST_RUN = 4096  # vertices that are thinned together, as the time can grow with their square
_SQUARE = 32  # px, over which segments are counted
_ASIDE = 0.1  # px from a chord, which is beyond its sag


def polylines_of(
    branches: Sequence[Branch], sign: Function | None, diagnostics: Diagnostics
) -> list[Points]:
    """Polylines in pixels, shaped (n, 2), or (n, 3) with a level or t.

    A loop repeats its first point, and a dot has one. Each runs with `sign` positive on its left,
    and without one a path runs toward larger t.
    """
    if not branches:
        return []
    has_graph = sign and any(branch.path for branch in branches)  # whose t is no level
    rows = min([2 if has_graph else 3, *(branch.segments.shape[1] for branch in branches)])
    parts = [branch.segments[:, :rows] for branch in branches]
    if len(branches) > 1 and sign:  # a line turns round where it crosses another factor's
        parts = [shortened(part, 1.0) for part in parts]
    is_ordered = np.repeat([bool(b.path) for b in branches], [part.shape[-1] for part in parts])
    segments = joined(parts, rows)
    if np.count_nonzero(~is_ordered) > _MOST_SPECKS:
        kept = is_ordered | ~_spare_specks(segments)
        segments, is_ordered = segments[..., kept], is_ordered[kept]
        diagnostics.dropped_specks |= not kept.all()
    is_line = (lengths(segments) > _SAME) | is_ordered & (lengths(segments) > 0)
    ends = segments[..., is_line].transpose(2, 0, 1).reshape(-1, rows)
    has_levels = bool(sign) or not is_ordered.any()
    chains = [ends[chain] for chain in _chains(_partners(ends, is_ordered[is_line], has_levels))]
    is_speck = [np.ptp(chain[:, :2], axis=0).max() < _GAP for chain in chains]
    lines = [chain for chain, speck in zip(chains, is_speck, strict=True) if not speck]
    specks = [chain.mean(axis=0) for chain, speck in zip(chains, is_speck, strict=True) if speck]
    dots = np.array([*segments[0][:, ~is_line].T, *specks]).reshape(-1, rows)
    dots = dots[np.diff(dots[:, :2], axis=0, prepend=np.nan).any(axis=1)]  # a path may stand still
    directed = _directed(list(map(_from_the_left, lines)), sign) if sign and lines else lines
    return simplified(directed) + list(_lone(dots, lines)[:, None])


def _spare_specks(segments: Segments) -> Mask:
    """Which segments to drop, where they lie as thick as noise and are too many to join."""
    square = np.unique([1, 2**20] @ (segments[0, :2] // _SQUARE), return_inverse=True)[1]
    is_speck = (np.bincount(square) > _SQUARE**2 / 2)[square]
    return is_speck & (spread(len(is_speck), 1)[0] > _MOST_SPECKS / max(is_speck.sum(), 1))


def resampled(path: list[Function], segments: Segments, view: View, step: float) -> Segments:
    """A path's segments cut `step` px long. Speed may vary along a chord, so t is found anew."""
    own = np.vstack([*segments[:, 2:], segments[1, :2] - segments[0, :2]])
    parts = shortened(np.concatenate([segments, [own, own]], axis=1), step)

    def lag(rows: Points) -> Floats:
        place = np.array(view.to_pixels([f.values(rows[:1]) for f in path]))
        return ((rows[1:3] - place) * unit(rows[3:])).sum(axis=0)

    for end in parts if segments.size else ():
        is_off = np.abs(lag(end[[2, 0, 1, 5, 6]])) > step / 8
        spans = np.array([end[[k, 0, 1, 5, 6]][:, is_off] for k in (3, 4)])
        end[2, is_off] = along(spans[:, 0], find_flips(lambda rows: lag(rows) > 0, spans, True, 30))
    return parts[:, :3]


def runs_of(segments: Segments) -> list[Points]:
    """A path's segments as lines, which break wherever it or its t jumps."""
    gaps = np.abs(segments[0, :, 1:] - segments[1, :, :-1])
    stops = np.flatnonzero((gaps[:2].max(axis=0) > _GAP) | (gaps[2] > 1)) + 1
    runs = np.split(segments, stops, axis=-1)
    return [np.vstack([run[0].T, run[1, :, -1]]) for run in runs if run.size]


def simplified(lines: list[Points], stray: float = _STRAY, pins: Mask = False) -> list[Points]:
    """Lines with fewer vertices, by Douglas and Peucker's method.

    `pins` marks the vertices, of all the lines in turn, that must stay.
    """
    if not lines:
        return []
    points, stops = np.concatenate(lines), np.cumsum([len(line) for line in lines])
    kept = np.zeros(len(points), bool) | pins
    kept[[0, *stops[:-1], *(stops - 1)]] = kept[::_LONGEST_RUN] = True
    anchors = np.flatnonzero(kept)
    run, place = ranks(np.diff(anchors) + 1)
    vertex = anchors[run] + place  # it rides along as z, to tell which vertices are left
    runs = shapely.linestrings(np.c_[points[vertex, :2], vertex], indices=run)
    thinned = shapely.simplify(runs, stray, preserve_topology=False)
    kept[shapely.get_coordinates(thinned, include_z=True)[:, 2].astype(int)] = True
    return np.split(points[kept], np.cumsum(kept)[stops[:-1] - 1])


def _from_the_left(line: Points) -> Points:
    """A loop, started at one place at any resolution, so that its arrows and dashes stay put."""
    if (line[0] != line[-1]).any():
        return line
    first = (line[:, 0] + 0.1 * line[:, 1]).argmin()
    return np.vstack([line[first:-1], line[: first + 1]])


def _directed(lines: list[Points], sign: Function) -> list[Points]:
    """The lines, cut wherever the positive side changes, and turned to have it on their left."""
    points = np.concatenate(lines).T
    steps = np.array([points[:, :-1], points[:, 1:]])
    telling = np.flatnonzero(lengths(steps) > 10 * _SAME)
    middle, aside = steps[..., telling].mean(axis=0), np.zeros((len(points), len(telling)))
    handedness = np.prod(np.sign([axis.step for axis in sign.view.axes]))
    aside[:2] = _ASIDE * handedness * left_normals(steps[..., telling])
    left, right = np.sign(np.nan_to_num([sign.values(middle + s * aside) for s in (1, -1)], nan=1))
    ways = np.zeros(points.shape[1])
    ways[telling] = np.sign(left - right)
    found, stops = [], np.cumsum([len(line) for line in lines])
    for line, way in zip(lines, np.split(ways, stops[:-1]), strict=True):
        known = np.flatnonzero(way[:-1])
        cuts = known[1:][np.diff(way[known]) != 0]
        runs = [line[a : b + 1] for a, b in zip([0, *cuts], [*cuts, len(line)], strict=True)]
        if len(runs) % 2 and len(runs) > 1 and (line[0] == line[-1]).all():
            runs[0] = np.vstack([runs.pop(), runs[0][1:]])
        first = -1 if len(known) and way[known[0]] < 0 else 1
        found += [run[:: first * (-1) ** k] for k, run in enumerate(runs)]
    return found


def close_pairs(points: Floats, within: float) -> Indices:
    """The pairs of indices, the lesser first, of rows that lie `within` each other."""
    return spatial.KDTree(points, balanced_tree=False).query_pairs(within, output_type="ndarray")


def _partners(ends: Points, is_ordered: Mask, has_levels: bool) -> list[int]:
    """The end that each end joins, or -1. Ends 2k and 2k + 1 belong to one segment."""
    partners = np.full(len(ends), -1)
    gaps = np.hypot(*(ends[2::2] - ends[1:-1:2]).T[:2])
    runs_on = is_ordered[:-1] & is_ordered[1:] & (gaps < _GAP)
    last = 2 * np.flatnonzero(runs_on) + 1
    partners[last], partners[last + 1] = last + 1, last
    places, partner = ends[:, :2], partners.tolist()
    if has_levels and ends.shape[1] > 2:  # curves of different levels are never joined
        places = np.c_[places, np.unique(ends[:, 2], return_inverse=True)[1]]
    for within in (_SAME, _GAP):
        free = np.flatnonzero(np.array(partner) < 0)
        pairs = free[close_pairs(places[free], within)]
        gaps = np.linalg.norm(places[pairs[:, 0]] - places[pairs[:, 1]], axis=1)
        for a, b in pairs[np.argsort(gaps, kind="stable")].tolist():
            is_backward = not has_levels and ends.shape[1] > 2 and a % 2 == b % 2
            if partner[a] < 0 and partner[b] < 0 and a != b ^ 1 and not is_backward:
                partner[a], partner[b] = b, a
    return partner


def _chains(partner: list[int]) -> Iterator[list[int]]:
    """The ends that make up each polyline: first the open ones, then the loops."""
    visited = [False] * (len(partner) // 2)
    loose = [end for end, other in enumerate(partner) if other < 0]
    for first in [*sorted(loose, key=lambda end: end % 2), *range(0, len(partner), 2)]:
        chain, end = [], first
        while end >= 0 and not visited[end // 2]:
            visited[end // 2] = True
            chain += [end, end ^ 1]
            end = partner[end ^ 1]
        if chain:
            yield [*chain, first] if end == first else chain


def _lone(dots: Points, lines: list[Points]) -> Points:
    """The dots that no line, and no earlier dot, already stands for."""
    if lines and len(dots):
        dots = dots[spatial.KDTree(np.concatenate(lines)[:, :2]).query(dots[:, :2])[0] > _GAP / 2]
    kept = [True] * len(dots)
    for a, b in sorted(close_pairs(dots[:, :2], _GAP / 2).tolist()):
        kept[b] = kept[b] and not kept[a]
    return dots[kept]
