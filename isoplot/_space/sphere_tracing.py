"""Finding a ray's first root where f has a known Lipschitz bound L: |f| / L is a safe step."""

from .._types import Array
from .probes import Probe
from .rays import Rays

_BLIND_STEP = 0.01  # where f is undefined
_HURRY = 6e-9  # times the turn squared is added to each step, so no ray takes over 1,000 turns
_STOPPED = 1e-30  # keeps a ray that stops at once apart from one that has yet to start


def trace_spheres(probe: Probe, rays: Rays, margin: Array, slack: Array) -> Array:
    """How far each ray goes before the surface is within `margin` + `slack`; inf if it never is.

    No step brings the surface nearer than `margin`. A ray's whole state is the distance it has
    gone, negated once it stops, since XLA pays at every turn for each array that a loop carries.
    """
    xp = probe.xp

    def advance(t: Array, fixed: tuple[Rays, Array, Array, Array], turn: Array) -> Array:
        rays, side, margin, slack = fixed
        value = probe.value(rays.at(xp.abs(t)))
        size = xp.where(side == 0, xp.abs(value), value * side)
        room = xp.where(xp.isnan(size), _BLIND_STEP, size * (1 / probe.steepness) - margin)
        overshoot = xp.where(margin > 0, 0, 0.9 * slack)  # it would still land within the slack
        step = xp.minimum(room + overshoot + _HURRY * turn * turn, 4)
        goes_on = (t >= 0) & (t <= rays.length) & (room > slack)
        return xp.where(goes_on, t + step, -xp.abs(t) - _STOPPED)

    side = xp.nan_to_num(xp.sign(probe.value(rays.origin)))
    start = xp.zeros_like(rays.length)
    t = -probe.repeat(advance, lambda t, *_: t >= 0, start, (rays, side, margin, slack))
    return xp.where(t <= rays.length, t, xp.inf)
