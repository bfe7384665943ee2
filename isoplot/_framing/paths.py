"""The extent of a parametric or polar curve, in the plane or in space."""

import math
from collections.abc import Sequence

import numpy as np

from .._field.drawing import Path
from .._graph.node import UNDEFINED, Node, apply
from .._search.parametric.following import period_of
from .._util.arguments import Limits
from .._util.arrays import off_round
from .features import USUAL_REACH, graph_of, range_of, span_of_features, usual_limits
from .survey import wide_view


def extent_of_path(
    path: Path, logarithmic: Sequence[bool], is_costly: bool
) -> tuple[list[Limits | None], bool]:
    """The range of each coordinate, or None where it is undefined; and whether they hold it all."""
    domain, is_all = _shown_domain(path)
    nodes = (apply("where", path.guard, node, UNDEFINED) for node in path.components)
    pairs = zip(nodes, logarithmic, strict=True)
    ranges = [range_over(node, domain, (False, log), is_costly) for node, log in pairs]
    is_bounded = is_all and all(found and found[1] for found in ranges)
    return [found and found[0] for found in ranges], is_bounded


def range_over(
    node: Node, limits: Limits, logarithmic: Sequence[bool], is_costly: bool
) -> tuple[Limits, bool] | None:
    """`range_of` a function of x or t. `logarithmic` tells the scales of that and of its value."""
    # Off the round numbers, where a sample could land on a pole and pass for a peak.
    shares = off_round(120 if is_costly else 4000)
    (t,) = wide_view([limits], logarithmic[:1], 1).to_data([shares])
    return range_of(graph_of(node), t, logarithmic[1], closely=not is_costly)


def _shown_domain(path: Path) -> tuple[Limits, bool]:
    """A range of t that shows a path, and whether it shows all of it."""
    low, high = path.domain
    if math.isfinite(high - low):
        return (low, high), True
    start = min(max(0.0, low), high)
    if period := period_of(path):
        return ((start, start + period) if start < high else (start - period, start)), True
    first, last = start - 3 * math.tau, start + 3 * math.tau
    if math.isinf(low) and math.isinf(high):
        spans = [span_of_features(node, 9, False) for node in path.components if node.has_bounds]
        ends = [span.limits for span in spans if span.features.any()] or [_nearest_stretch(path)]
        first, last = np.min(ends), np.max(ends)
    return (max(low, first), min(high, last)), False


def _nearest_stretch(path: Path) -> Limits:
    """Of a path with no features: the usual range of t, less the ends that run far away."""
    t = np.outer([-1, 1], np.geomspace(1e-6, USUAL_REACH, 200)).ravel()
    distances = np.abs([graph_of(node)(t) for node in path.components]).max(axis=0)
    near = t[distances <= max(USUAL_REACH, 5 * np.fmin.reduce(distances))]
    return (near.min(), near.max()) if len(near) > 1 else usual_limits(False)
