"""3D Axes as a box and a projection, so that a surface lines up with their artists."""

import math
from typing import Any

import numpy as np

from ..._field.formula import Formula
from ..._field.view import LINEAR, Scale
from ..._space.camera import Camera
from ..._space.raymarch.projection import Projection
from ..._space.surfaces.models import Model, lipschitz_of
from ..._util.types import Floats
from ..screen import limits_of, scale_of


def model_on(ax: Any, formula: Formula, lipschitz: float | None) -> Model:
    box, half = tuple(map(limits_of, _axes(ax))), _half_sides(ax)
    corners = tuple((-half).tolist()), tuple(half.tolist())
    scales = () if all(scale is LINEAR for scale in _scales(ax)) else tuple(_scales(ax))
    return Model(formula, box, corners, lipschitz_of(formula, box, lipschitz), scales)


def projection_of_axes(ax: Any, size: tuple[int, int]) -> Projection:
    """For a picture of `size` that covers the Axes. It is read off their projection matrix."""
    pairs = zip(_axes(ax), _scales(ax), strict=True)
    ends = np.array([scale[0](np.array(limits_of(axis))) for axis, scale in pairs])
    from_world = np.diag([*np.diff(ends).ravel() / (2 * _half_sides(ax)), 1.0])
    from_world[:3, 3] = ends.mean(axis=1)
    x, y, _, w = ax.get_proj() @ from_world
    (left, bottom), (right, top) = ax.viewLim.get_points()
    u, v = (x - left * w) * size[0] / (right - left), (top * w - y) * size[1] / (top - bottom)
    if np.abs(w[:3]).max() < 1e-9 * abs(w[3]):
        u, v = u / w[3], v / w[3]
        across, up = (row[:3] / np.linalg.norm(row[:3]) for row in (u, -v))
        forward = np.cross(up, across)
        pixel = np.array([1 / np.linalg.norm(v[:3]), 0])
        return Projection(
            -4 * forward, np.array([forward, across, up]), pixel, np.array([u[3], v[3]])
        )
    rows = np.array([u, v, w]) / np.linalg.norm(w[:3]) * np.sign(w[3])
    eye, forward = np.linalg.solve(rows[:, :3], -rows[:, 3]), rows[2, :3]
    middle = rows[:2, :3] @ forward
    across, down = rows[:2, :3] - np.outer(middle, forward)
    focus = np.linalg.norm(down)
    axes = np.array([forward, across / np.linalg.norm(across), -down / focus])
    return Projection(eye, axes, np.array([0, 1 / focus]), middle)


def camera_of(ax: Any) -> Camera:
    projection = projection_of_axes(ax, (1, 1))
    fov = 2 * math.degrees(math.atan(projection.pixel[1] / 2))
    return Camera(
        projection.eye, up=projection.axes[2], fov=fov or 30, height=projection.pixel[0] or None
    )


def _axes(ax: Any) -> list[Any]:
    return [ax.xaxis, ax.yaxis, ax.zaxis]


def _scales(ax: Any) -> list[Scale]:
    """Before matplotlib 3.11, 3D Axes project their data as if every scale were linear."""
    return [scale_of(axis) if hasattr(ax, "_get_scaled_limits") else LINEAR for axis in _axes(ax)]


def _half_sides(ax: Any) -> Floats:
    """With the box's half diagonal as 1."""
    sides = np.array(ax._roll_to_vertical(ax.get_box_aspect()), float)
    return sides / np.linalg.norm(sides)
