"""The root in a span: between its ends, at the bottom of a dip, or beside a discontinuity."""

import numpy as np

from ..._gradient.distance import distance_estimate, step_to_zero
from ..._search.cells import Lines
from ..._search.certify import largest_size, stays_clear
from ..._search.newton import project
from ..._search.probe import probe
from ..._search.roots import find_roots
from ..._util.arrays import along, gathered, length
from ..._util.types import Floats, Indices, Mask, Points
from ..surfaces.implicit import ImplicitSurface
from ..surfaces.octree import UNRESOLVED
from .spans import NO_ROOTS, Rays, Roots, Spans

_PRECISION, _ROUGH = 5e-4, 0.05  # of a root: in cells, and for a rough ray in px
_LAST_STEPS = 4e-3, 3e-2  # of a span, for the same; the step after it is far shorter
_SHORT = 5e-4  # cells, which is as close as a root is placed
_VANISHED = 1e-6  # of f's size at a span's ends
_GRAZE = 0.6  # px within which a ray sees a line or a point of zeros
_TURNS = 5  # a kink takes one, a parabola two, and what takes many is the probe's
_AROUND = np.indices((3, 3, 3)).reshape(3, -1, 1) - 1.0
_NEWTON_STEPS = 16  # toward a double zero, each halves the distance


def bracketed_roots(
    surface: ImplicitSurface, rays: Rays, spans: Spans, is_proved: bool = False
) -> Roots:
    """The roots of spans in which f changes sign. `is_proved` says that they are no poles."""
    (a, b), (lo, hi), width = spans.value, spans.slope, spans.t[1] - spans.t[0]
    t, is_wall = along(spans.t, a / (a - b)), np.zeros(len(a), bool)
    precision = _ROUGH * rays.pixel.take(spans.ray) if rays.is_rough else _PRECISION
    # Where the slope hardly changes, the chord's root is already near enough.
    is_curved = ~(width * (hi - lo) < 4 * precision * np.maximum(lo, -hi))
    is_curved &= ~((width < 2 * precision) & np.isfinite(hi - lo))
    is_continuous = (np.isfinite(hi - lo) | is_proved) & (
        surface.f.proves or surface.f.node.is_total
    )
    is_steady = rays.is_rough | (np.abs(lo + hi) > 1.5 * (hi - lo))
    for chosen, last_step in ((is_steady, _LAST_STEPS[rays.is_rough]), (~is_steady, 1e-6)):
        if len(index := np.flatnonzero(is_curved & np.isfinite(hi - lo) & is_continuous & chosen)):
            some = spans.select(index)
            (first, last), lines = some.value, some.lines(rays)
            t[index] = along(some.t, find_roots(surface.f.values, lines, first, last, last_step)[0])
    if len(index := np.flatnonzero(is_curved & ~(np.isfinite(hi - lo) & is_continuous))):
        some = spans.select(index)
        shares, jumps = surface.crossings(some.lines(rays), some.value)
        t[index] = along(some.t, shares)
        is_wall[index] = jumps & (surface.is_solid | ~is_continuous[index])
    return _allowed(surface, rays, Roots(spans.ray, t, is_wall).select(~is_wall | surface.is_solid))


def discontinuity_roots(surface: ImplicitSurface, rays: Rays, spans: Spans) -> Roots:
    """The roots of spans that may hold a pole, a jump or an edge of the domain."""
    if not len(spans.ray):
        return NO_ROOTS
    f = surface.f
    shares = np.array(probe(f, spans.lines(rays), largest_size(spans.value), surface.is_solid)[:2])
    met = np.flatnonzero(~np.isnan(shares[0]))
    if not len(met):
        return NO_ROOTS
    ray, t = spans.ray[met], along(spans.t[:, met], shares[:, met])
    values = f.values(rays.at(ray, t))
    narrowed = Spans(ray, t, values, np.full_like(t, np.nan), spans.regularity[met])
    crossed = np.sign(narrowed.value).prod(axis=0) < 0
    touches = touching(surface, rays, narrowed.select(~crossed))
    return gathered([touches, bracketed_roots(surface, rays, narrowed.select(crossed), True)])


def dip_roots(surface: ImplicitSurface, rays: Rays, spans: Spans) -> Roots:
    """The roots of short, continuous spans, in which f may dip to 0 and come back."""
    f = surface.f
    if f.proves:
        spans = spans.select(f.bounds(Lines(spans.lines(rays)), rounded=True).holds_zero()[0])
    if not len(spans.ray):
        return NO_ROOTS
    t, value, is_least = _bottoms(surface, rays, spans)
    touches = np.abs(value) <= _VANISHED * largest_size(spans.value)
    crosses = (np.sign(value) * np.sign(spans.value[0]) < 0) & ~touches
    near = np.flatnonzero(is_least & ~touches & ~crosses)
    touches[near] = _grazes(surface, rays.at(spans.ray[near], t[near]), rays.pixel[spans.ray[near]])
    halves = spans._replace(t=np.array([spans.t[0], t]), value=np.array([spans.value[0], value]))
    may_turn = np.isfinite(t) | (spans.regularity == UNRESOLVED) & f.proves
    # Under a known bound on its slope, f hides no more in a pixel than is under a pixel wide.
    rest = spans.select(may_turn & ~(touches | crosses | is_least) & (surface.lipschitz is None))
    if f.proves and len(rest.ray):
        change = f.gradient_bounds(Lines(rest.lines(rays)), rounded=True)[1]
        rest = rest.select(~stays_clear(rest.value, change))
    found = touching(surface, rays, halves.select(touches))
    crossing = bracketed_roots(surface, rays, halves.select(crosses))
    return gathered([found, crossing, discontinuity_roots(surface, rays, rest)])


def _bottoms(surface: ImplicitSurface, rays: Rays, spans: Spans) -> tuple[Floats, Floats, Mask]:
    """The t at which |f| turns, or NaN; f there; and whether tangents show that it gets no lower.

    The steps go in turn to where the tangents meet, and to where the slope is 0.
    """
    side, scale = np.where(spans.value[0] > 0, 1.0, -1.0), largest_size(spans.value)

    def sample(index: Indices, t: Floats) -> Floats:
        """t, and f and its slope there, in units of f at the ends."""
        ray = spans.ray[index]
        value, gradient = surface.f.value_and_gradient(rays.at(ray, t))
        slope = np.einsum("i...j,ij->...j", gradient, rays.direction.take(ray, 1))
        return np.array([t, *np.array([value, slope]) * (side[index] / scale[index])])

    (t, value), is_least = np.full((2, len(side)), np.nan), np.zeros(len(side), bool)
    first, last = sample(np.arange(len(side)), spans.t).swapaxes(0, 1)
    is_curved = (last[2] - first[2]) * (last[0] - first[0]) > 1e-3
    index = np.flatnonzero((first[2] < 0) & (last[2] > 0) & is_curved)
    first, last = first[:, index], last[:, index]
    for turn in range(_TURNS):
        if not len(index):
            break
        width, turning = last[0] - first[0], last[2] - first[2]
        meeting = (first[1] - last[1] + last[2] * width) / turning
        is_convex = (meeting > 0) & (meeting < width)
        floor = first[1] + first[2] * meeting
        step = -first[2] * width / turning if turn % 2 else np.where(is_convex, meeting, width / 2)
        middle = sample(index, first[0] + step)
        t[index], value[index] = middle[0], middle[1] * side[index] * scale[index]
        is_least[index] = is_convex & (floor <= middle[1] + 1e-9) & (floor > 0.8 * middle[1])
        first, last = np.where(middle[2] < 0, [middle, last], [first, middle])
        going = ~is_least[index] & (middle[1] > _VANISHED)
        index, first, last = index[going], first[:, going], last[:, going]
    return t, value, is_least


def _grazes(surface: ImplicitSurface, points: Points, pixel: Floats) -> Mask:
    """Whether a line or a point of zeros lies beside each point. A surface's rim doesn't count."""
    f, grazes = surface.f, np.zeros(len(pixel), bool)
    if not len(pixel):
        return grazes
    value, gradient = f.value_and_gradient(points)
    steps = step_to_zero(value, gradient)[:, None] * [[1.05], [1.3], [2], [3]]
    keeps_sign = (f.values(points[:, None] + steps) * np.sign(value) >= 0).all(axis=0)
    index = np.flatnonzero((distance_estimate(value, gradient) < _GRAZE * pixel) & keeps_sign)
    there, size, zeros = points[:, index], np.abs(value[index]), points.copy()
    for _ in range(_NEWTON_STEPS // 2):
        if not len(index):
            break
        there = project(f, project(f, there, pixel[index]).points, pixel[index]).points
        moved = there - points[:, index]
        at, beyond = f.values(np.stack([there, there + 0.05 * moved], axis=1))
        is_near = (length(moved) < _GRAZE * pixel[index]) & (beyond * np.sign(value[index]) >= 0)
        has_vanished = np.abs(at) < _VANISHED * np.abs(value[index])
        grazes[index], zeros[:, index] = is_near & has_vanished, there
        going = is_near & ~has_vanished & (np.abs(at) < size / 4)
        index, there, size = index[going], there[:, going], np.abs(at[going])
    # Past an acute edge, too, f comes back without a change of sign.
    index = np.flatnonzero(grazes)
    around = f.values(zeros[:, None, index] + 0.02 * _AROUND * pixel[index])
    grazes[index] = ~(around * np.sign(value[index]) < 0).any(axis=0)
    return grazes


def touching(surface: ImplicitSurface, rays: Rays, spans: Spans) -> Roots:
    """The roots of spans at whose far ends f vanishes."""
    # Just short of the end, the gradient is that of the side that the ray came from.
    return _allowed(surface, rays, Roots(spans.ray, spans.t[1] - _SHORT, spans.ray < 0))


def _allowed(surface: ImplicitSurface, rays: Rays, roots: Roots) -> Roots:
    if surface.guard is None or not len(roots.t):
        return roots
    return roots.select(surface.allows(rays.at(roots.ray, roots.t)))
