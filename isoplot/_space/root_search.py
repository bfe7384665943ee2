"""Finding a ray's first root where nothing is known about how steep f is.

A ray steps by the distance estimate. When it lands on another sign or another piece of f, it
narrows that bracket, to a root or else to a pole, jump or domain edge, which it hops over. All
rays share one loop with one evaluation a turn, so each choice is a `where` and not an `if`.
"""

from types import ModuleType
from typing import NamedTuple

from .._field.gradients import distance_estimate, length, step_to_zero
from .._types import Array
from .probes import Probe
from .rays import Rays, along, dot

_TOLERANCE = 1e-6  # in box units, like every length here
_LEAST_STEP = 2e-5
_HURRY = 2e-8  # times the turn squared is added to the least step
_MOST_TURNS = 1500
_NARROWING = 256  # a bracket ends this many times narrower than the least step
_GRAZE = 0.6  # pixels within which a zero that never changes sign is seen
_DESCENT_TURNS = 20
_FARTHEST_TOUCH = 6  # pixels
_ROUNDING = 1e-9
_UNDEFINED, _NOT_STARTED = -0.123, -0.456  # kinds that no sign and piece add up to


class _Sample(NamedTuple):
    value: Array
    estimate: Array
    newton: Array  # the step along the ray to where the tangent line is 0
    kind: Array  # equal for samples of the same sign on the same piece of f


class _Search(NamedTuple):
    t: Array
    here: _Sample
    last_size: Array  # |f| at the previous sample
    last_estimate: Array
    far_size: Array  # |f| at the latest sample well away from any zero or pole, or the first
    clear: Array  # there is no root before this distance
    clear_value: Array
    clear_newton: Array
    clear_kind: Array
    changed: Array  # the nearest distance known to be of another kind, or inf
    changed_value: Array
    first_leap: Array  # the change in f across the bracket when it was made
    graze: Array  # the distance of the first close approach, or inf
    root: Array  # NaN until it is known; negative at a wall


class Roots(NamedTuple):
    t: Array  # inf for a miss
    is_wall: Array  # f leaps there, so its gradient is not the normal


def search_roots(probe: Probe, rays: Rays) -> Roots:
    xp = probe.xp

    def is_busy(search: _Search, _: Rays, turn: Array) -> Array:
        return xp.isnan(search.root) & (turn < _MOST_TURNS)

    def advance(search: _Search, rays: Rays, turn: Array) -> _Search:
        search = _decide(search, rays, turn, probe)
        return search._replace(here=_sample(probe, rays, search.t))

    end = probe.repeat(advance, is_busy, _start(rays, xp), rays)
    t = xp.where(xp.isnan(end.root), xp.inf, xp.abs(end.root))
    touches = _touches(probe, rays, xp.where(end.graze < t - 4 * rays.footprint, end.graze, xp.inf))
    return Roots(xp.where(touches, end.graze, t), (end.root < 0) & ~touches)


def _start(rays: Rays, xp: ModuleType) -> _Search:
    zero = xp.zeros_like(rays.length)
    never, unknown, kind = zero + xp.inf, zero + xp.nan, zero + _NOT_STARTED
    return _Search(
        t=zero,
        here=_Sample(unknown, unknown, unknown, kind),
        last_size=zero,
        last_estimate=zero,
        far_size=unknown,
        clear=zero,
        clear_value=unknown,
        clear_newton=unknown,
        clear_kind=kind,
        changed=never,
        changed_value=unknown,
        first_leap=zero,
        graze=never,
        root=xp.where(rays.length > 0, unknown, never),
    )


def _sample(probe: Probe, rays: Rays, t: Array) -> _Sample:
    xp, point = probe.xp, rays.at(t)
    value, gradient = probe.value_and_gradient(point, rough=True)
    kind = xp.nan_to_num(probe.piece(point)) + xp.where(value < 0, xp.pi, 0.0)
    kind = xp.where(xp.isnan(value), _UNDEFINED, kind)
    newton = -value / dot(gradient, rays.direction)
    return _Sample(value, distance_estimate(value, gradient, xp), newton, kind)


def _decide(search: _Search, rays: Rays, turn: Array, probe: Probe) -> _Search:
    """Take in the latest sample, and choose the next."""
    xp, t, here = probe.xp, search.t, search.here
    least = _LEAST_STEP + _HURRY * turn * turn
    size = xp.abs(here.value)
    # Toward a pole |f| grows, and away from one the estimate does: only a root shrinks both.
    converging = (size <= search.last_size / 2) & (here.estimate < search.last_estimate)
    overshot = _may_have_overshot(search, least, xp)
    search = _bracketed(search, overshot, xp)

    is_open = xp.isinf(search.changed)
    is_closed = search.changed - search.clear < least / _NARROWING
    found = _root(search, converging, is_closed, probe)
    found = xp.where(xp.isnan(found) & (search.clear >= rays.length), xp.inf, found)
    grazes = (size < search.last_size) & (size < search.far_size)
    grazes &= here.estimate < search.last_estimate
    grazes &= (here.estimate < _GRAZE * rays.footprint) & xp.isnan(search.root)
    grazes &= xp.isinf(search.graze) | (t - search.graze < 2 * rays.footprint)

    ahead = t + _stride(here, rays, xp.where(converging, 0.0, least), xp)
    ahead = xp.where(overshot, (search.clear + t) / 2, xp.minimum(ahead, rays.length))
    inner = xp.where(is_closed, search.changed, _inside_bracket(search, converging, xp))
    is_far = (here.estimate > rays.footprint / 8) | xp.isnan(search.far_size)
    return search._replace(
        t=xp.where(turn == 0, 0.0, xp.where(is_open, ahead, inner)),
        last_size=xp.where(is_closed, 0.0, size),
        last_estimate=here.estimate,
        far_size=xp.where(is_far, size, search.far_size),
        clear_kind=xp.where(is_closed, _NOT_STARTED, search.clear_kind),
        changed=xp.where(is_closed, xp.inf, search.changed),
        graze=xp.where(grazes, t, search.graze),
        root=xp.where(xp.isnan(search.root), found, search.root),
    )


def _may_have_overshot(search: _Search, least: Array, xp: ModuleType) -> Array:
    """Whether the last step may have passed two changes of sign, which hide each other."""
    step, before, after = search.t - search.clear, search.clear_newton, search.here.newton
    is_sharp_valley = (before > 0) & (after < 0) & (before - after < 3 * step)
    is_sharp_valley &= step > least / 16
    fell = xp.abs(search.here.value) < xp.abs(search.clear_value)
    defies_slopes = xp.where(fell, xp.maximum(before, after) < 0, xp.minimum(before, after) > 0)
    defies_slopes &= xp.isfinite(before + after) & (step > 2 * least)
    is_plain_step = (search.here.kind == search.clear_kind) & xp.isinf(search.changed)
    return (is_sharp_valley | defies_slopes) & is_plain_step


def _bracketed(search: _Search, overshot: Array, xp: ModuleType) -> _Search:
    """Make the latest sample the near end of the bracket, or its far end."""
    t, here = search.t, search.here
    differs = (here.kind != search.clear_kind) & (search.clear_kind != _NOT_STARTED)
    is_clear = ~differs & ~overshot
    # A bracket with an undefined end has no leap until that end moves onto a defined sample.
    is_new = differs & (xp.isinf(search.changed) | xp.isnan(search.first_leap))
    return search._replace(
        clear=xp.where(is_clear, t, search.clear),
        clear_value=xp.where(is_clear, here.value, search.clear_value),
        clear_newton=xp.where(is_clear, here.newton, search.clear_newton),
        clear_kind=xp.where(is_clear, here.kind, search.clear_kind),
        changed=xp.where(differs, t, search.changed),
        changed_value=xp.where(differs, here.value, search.changed_value),
        first_leap=xp.where(is_new, xp.abs(here.value - search.clear_value), search.first_leap),
    )


def _root(search: _Search, converging: Array, is_closed: Array, probe: Probe) -> Array:
    """The root, if the search has reached one, and NaN if not."""
    xp, here = probe.xp, search.here
    before, after = search.clear_value, search.changed_value
    crosses = is_closed & ((before < 0) != (after < 0))
    is_root = crosses & (xp.abs(after - before) < search.first_leap / 3)
    # A difference taken across a pole or a jump can make the estimate tiny, but not f itself.
    is_small = (here.estimate < _TOLERANCE) & (xp.abs(here.value) < search.far_size / 8)
    is_root |= converging & is_small & (search.t > 0)
    root = xp.where(is_root, search.t, xp.nan)
    return xp.where(crosses & ~is_root, -search.t, root) if probe.solid else root


def _stride(here: _Sample, rays: Rays, least: Array, xp: ModuleType) -> Array:
    """The estimate, or within a pixel of the surface Newton's step, which a grazing ray needs."""
    greatest = xp.minimum(xp.clip(4 * rays.footprint, 0.025, 0.08), rays.length / 8)
    step = xp.fmax(here.estimate, xp.minimum(xp.abs(here.newton), xp.minimum(rays.footprint, 0.02)))
    step = xp.where(xp.isfinite(step), step, greatest / 3)  # f is flat or undefined: no hint
    return xp.maximum(xp.fmin(step, greatest), least)


def _inside_bracket(search: _Search, converging: Array, xp: ModuleType) -> Array:
    """Newton's point while that gains ground, and the midpoint otherwise."""
    guess = search.t + search.here.newton
    is_good = converging & (search.clear < guess) & (guess < search.changed)
    return xp.where(is_good, guess, (search.clear + search.changed) / 2)


class _Descent(NamedTuple):
    point: list[Array]
    first_value: Array
    first_estimate: Array
    lowest: Array  # the least value since, as a share of the first


def _touches(probe: Probe, rays: Rays, graze: Array) -> Array:
    """Whether the zero that a ray passed is one with no inside, such as a curve or a fractal.

    Overstepping down the gradient, f must fall near 0 and never pass it. An ordinary surface,
    whose outline would be fattened by counting near misses, fails that.
    """
    xp = probe.xp

    def is_busy(descent: _Descent, graze: Array, turn: Array) -> Array:
        return xp.isfinite(graze) & (descent.lowest >= -_ROUNDING) & (turn < _DESCENT_TURNS)

    def advance(descent: _Descent, _: Array, turn: Array) -> _Descent:
        value, gradient = probe.value_and_gradient(descent.point, rough=True)
        # A first half step reaches the floor of a cusp, and a later long one passes a triple root.
        share = xp.where(turn == 0, 0.5, xp.where(turn == 3, 8, 1.5))
        estimate = distance_estimate(value, gradient, xp)
        point = along(descent.point, step_to_zero(value, gradient, xp), share)
        first_value = xp.where(turn == 0, value, descent.first_value)
        first_estimate = xp.where(turn == 0, estimate, descent.first_estimate)
        ratio = value / first_value
        counts = (ratio < 0) | (estimate < first_estimate / 2)  # f also falls away from a pole
        lowest = xp.where(counts, xp.minimum(descent.lowest, ratio), descent.lowest)
        return _Descent(point, first_value, first_estimate, lowest)

    one = xp.ones_like(graze)
    end = probe.repeat(advance, is_busy, _Descent(rays.at(graze), one, one, one), graze)
    moved = length([now - first for now, first in zip(end.point, rays.at(graze), strict=True)], xp)
    is_far = moved > _FARTHEST_TOUCH * rays.footprint  # down from a steep ridge, to another zero
    return xp.isfinite(graze) & (end.lowest >= -_ROUNDING) & (end.lowest < 0.02) & ~is_far
