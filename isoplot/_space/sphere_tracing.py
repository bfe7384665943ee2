"""Finding a ray's first root where f has a known Lipschitz bound L: |f| / L is a safe step."""

from typing import NamedTuple

from .._graph.intervals.core import Array
from .probes import Probe
from .rays import Rays

_BLIND_STEP = 0.01  # where f is undefined
_HURRY = 6e-9  # times the turn squared is added to each step, so no ray takes over 1,000 turns


class _Walk(NamedTuple):
    t: Array
    value: Array
    side: Array  # the sign of f where the ray began, or 0 before that is known


def trace_spheres(probe: Probe, rays: Rays, margin: Array, slack: Array) -> Array:
    """How far each ray goes before the surface is within `margin` + `slack`; inf if it never is.

    No step brings the surface nearer than `margin`.
    """
    xp = probe.xp

    def room(walk: _Walk, margin: Array) -> Array:
        size = xp.where(walk.side == 0, xp.abs(walk.value), walk.value * walk.side)
        return xp.where(xp.isnan(size), _BLIND_STEP, size / probe.steepness - margin)

    def is_busy(walk: _Walk, fixed: tuple[Rays, Array, Array], turn: Array) -> Array:
        rays, margin, slack = fixed
        return (walk.t <= rays.length) & ((room(walk, margin) > slack) | (turn == 0))

    def advance(walk: _Walk, fixed: tuple[Rays, Array, Array], turn: Array) -> _Walk:
        rays, margin, _ = fixed
        step = xp.minimum(room(walk, margin) + _HURRY * turn * turn, 4)
        t = xp.where(is_busy(walk, fixed, turn) & (turn > 0), walk.t + step, walk.t)
        side = xp.where(walk.value > 0, 1, xp.where(walk.value < 0, -1, walk.side))
        return _Walk(t, probe.value(rays.at(t)), xp.where(walk.side == 0, side, walk.side))

    zero = xp.zeros_like(rays.length)
    end = probe.repeat(advance, is_busy, _Walk(zero, zero, zero), (rays, margin, slack))
    return xp.where(end.t <= rays.length, end.t, xp.inf)
