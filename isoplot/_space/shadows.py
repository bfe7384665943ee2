"""How much of the key light, and of the sky, reaches points on the surface."""

from typing import NamedTuple

import numpy as np

from .._field.gradients import differences, distance_estimate
from .._types import Array
from .probes import Probe
from .rays import Vectors, along, box_span, dot

_PENUMBRA = 0.11  # the growth of a shadow's soft edge with distance
_FIRST_STEP = 0.004  # in box units, like every length here
_GREATEST_STEP = 0.08
_SKY_REACH = 0.22


class Lighting(NamedTuple):
    toward_light: Array
    half_sides: Array
    wanted: Array  # 1 or 0 for shadows, and for occlusion


class _Surroundings(NamedTuple):
    value: Array
    estimate: Array
    leaves_root: Array  # |f| grows along the ray, as it does past a root but not past a pole


class _Rays(NamedTuple):
    origin: Vectors
    direction: Vectors
    length: Array
    slope: Array  # |∇f| at the origin


def light_reaching(probe: Probe, lighting: Lighting, rows: Array) -> list[Array]:
    """The shares of key light and of sky, for rows of points and normals that face the eye."""
    xp = probe.xp
    toward_light, half_sides, wanted = (part.astype(probe.float_type) for part in lighting)
    columns = [row.astype(probe.float_type) for row in rows]
    point, normal = columns[:3], columns[3:]
    origin = along(point, normal, _FIRST_STEP / 4)
    slope = _slope_along(probe, point, normal)
    direction = [xp.full_like(slope, part) for part in toward_light]
    faces_light = dot(normal, direction) > 0
    span = wanted[0] * xp.where(faces_light, box_span(origin, direction, half_sides, xp)[1], 0)
    key = _key_light(probe, _Rays(origin, direction, span, slope), half_sides)
    sky = _sky_light(probe, _Rays(point, normal, xp.full_like(slope, wanted[1]), slope), half_sides)
    return [key.astype(np.float32), sky.astype(np.float32)]


def _slope_along(probe: Probe, point: Vectors, normal: Vectors) -> Array:
    """|∇f| over the first step off the surface, which is not 0 even at a multiple root."""

    def value(t: Vectors) -> Array:
        return probe.value(along(point, normal, t[0]))

    (slope,) = differences(value, [0.0], probe.value(point), [_FIRST_STEP / 4], central=False)
    return probe.xp.where(abs(slope) > 0, abs(slope), np.inf)


class _Shadow(NamedTuple):
    t: Array
    step: Array
    last_value: Array
    here: _Surroundings
    light: Array


def _key_light(probe: Probe, rays: _Rays, half_sides: Array) -> Array:
    """The narrowest gap between each ray and the surface, as a share of the light's own cone."""
    xp = probe.xp

    def is_busy(shadow: _Shadow, rays: _Rays, _: Array) -> Array:
        return (shadow.t < rays.length) & (shadow.light > 0)

    def advance(shadow: _Shadow, rays: _Rays, turn: Array) -> _Shadow:
        here, cone = shadow.here, _PENUMBRA * shadow.t
        share = _clearance(probe, here, rays, shadow.t, half_sides) / cone
        crossed = xp.sign(here.value) * xp.sign(shadow.last_value) < 0
        blocked = crossed & here.leaves_root & (here.estimate < 2 * shadow.step)
        light = xp.where(blocked, 0, xp.fmin(shadow.light, (share - 0.1) / 0.9))
        # Short steps near the surface find the narrowest gap closely enough to show no bands.
        step = xp.fmax(here.estimate - cone * 0.75, cone / 5)
        step = xp.where(turn == 0, _FIRST_STEP, xp.clip(step, _FIRST_STEP / 4, _GREATEST_STEP))
        t = shadow.t + step
        light = xp.where(is_busy(shadow, rays, turn), light, shadow.light)
        return _Shadow(t, step, here.value, _surroundings(probe, rays, t), light)

    zero = xp.zeros_like(rays.length)
    unknown = _Surroundings(zero + xp.nan, zero + xp.nan, zero > 0)
    end = probe.repeat(advance, is_busy, _Shadow(zero, zero, zero, unknown, zero + 1), rays)
    return xp.sin(xp.maximum(end.light, 0) * (xp.pi / 2)) ** 2


def _sky_light(probe: Probe, rays: _Rays, half_sides: Array) -> Array:
    """In the open, a point some way along the normal is that far from the surface."""
    xp = probe.xp
    samples = 6 if probe.knows_steepness else 14  # an estimate is rougher than a distance

    def is_busy(_: tuple[Array], rays: _Rays, turn: Array) -> Array:
        return (rays.length > 0) & (turn < samples)

    def advance(state: tuple[Array], rays: _Rays, turn: Array) -> tuple[Array]:
        t = _SKY_REACH * ((turn + 1) / samples) ** 2
        share = _clearance(probe, _surroundings(probe, rays, t), rays, t, half_sides) / t
        return (state[0] - (1 - xp.fmin(share, 1)) / samples,)

    return probe.repeat(advance, is_busy, (xp.ones_like(rays.length),), rays)[0]


def _surroundings(probe: Probe, rays: _Rays, t: Array) -> _Surroundings:
    xp, point = probe.xp, along(rays.origin, rays.direction, t)
    if probe.knows_steepness:
        value = probe.value(point)
        return _Surroundings(value, xp.abs(value) / probe.steepness, xp.isfinite(value))
    value, gradient = probe.value_and_gradient(point, rough=True)
    leaves_root = (value > 0) == (dot(gradient, rays.direction) > 0)
    return _Surroundings(value, distance_estimate(value, gradient, xp), leaves_root)


def _clearance(
    probe: Probe, here: _Surroundings, rays: _Rays, t: Array, half_sides: Vectors
) -> Array:
    """About how far the surface is.

    The estimate alone falls short beside a pole or a multiple root, and would cast false shade.
    |f| over the slope at the ray's origin errs the other way there, so the greater is taken.
    """
    xp, point = probe.xp, along(rays.origin, rays.direction, t)
    result = xp.maximum(here.estimate, distance_estimate(here.value, [rays.slope], xp))
    for k in range(3):
        result = xp.maximum(result, 2 * (xp.abs(point[k]) - half_sides[k]))
    return result
