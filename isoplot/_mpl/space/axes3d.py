"""3D Axes as a box and a projection, so that a surface lines up with their artists."""

import math

import numpy as np
from matplotlib.axis import XAxis
from mpl_toolkits.mplot3d import Axes3D

from ..._field.formula import Formula
from ..._field.view import LINEAR, Scale
from ..._framing.survey import Given
from ..._space.camera import Camera, Projection
from ..._space.surfaces.models import Box, Model, lipschitz_of
from ..._util.types import Floats
from ..screen import limits_of, scale_of


def model_on(ax: Axes3D, formula: Formula, lipschitz: float | None) -> Model:
    box, half = limits_of_axes(ax), _half_sides(ax)
    corners = tuple((-half).tolist()), tuple(half.tolist())
    return Model(formula, box, corners, lipschitz_of(formula, box, lipschitz), tuple(_scales(ax)))


def matrix_of(ax: Axes3D) -> Floats:
    """The matrix with which 3D Axes project, for points of the world in place of data."""
    pairs = zip(_axes(ax), _scales(ax), strict=True)
    ends = np.array([scale[0](np.array(limits_of(axis))) for axis, scale in pairs])
    from_world = np.diag([*np.diff(ends).ravel() / (2 * _half_sides(ax)), 1.0])
    from_world[:3, 3] = ends.mean(axis=1)
    return ax.get_proj() @ from_world


def projection_of_axes(ax: Axes3D, size: tuple[int, int]) -> Projection:
    """The projection of 3D Axes, read off their matrix, for a picture of `size` over them."""
    x, y, _, w = matrix_of(ax)
    (left, bottom), (right, top) = ax.viewLim.get_points()
    u, v = (x - left * w) * size[0] / (right - left), (top * w - y) * size[1] / (top - bottom)
    if np.abs(w[:3]).max() < 1e-9 * abs(w[3]):
        u, v = u / w[3], v / w[3]
        across, up = (row[:3] / np.linalg.norm(row[:3]) for row in (u, -v))
        axes = np.array([np.cross(up, across), across, up])
        pixel = np.array([1 / np.linalg.norm(v[:3]), 0])
        return Projection(-4 * axes[0], axes, pixel, np.array([u[3], v[3]]))
    rows = np.array([u, v, w]) / np.linalg.norm(w[:3]) * np.sign(w[3])
    eye, forward = np.linalg.solve(rows[:, :3], -rows[:, 3]), rows[2, :3]
    middle = rows[:2, :3] @ forward
    across, down = rows[:2, :3] - np.outer(middle, forward)
    focus = np.linalg.norm(down)
    axes = np.array([forward, across / np.linalg.norm(across), -down / focus])
    return Projection(eye, axes, np.array([0, 1 / focus]), middle)


def camera_of(ax: Axes3D) -> Camera:
    eye, axes, (height, spread), _ = projection_of_axes(ax, (1, 1))
    fov = 2 * math.degrees(math.atan(spread / 2))
    return Camera(eye, up=axes[2], fov=fov or 30, height=height or None)


def limits_of_axes(ax: Axes3D) -> Box:
    return tuple(map(limits_of, _axes(ax)))


def fixed_limits(ax: Axes3D) -> Given:
    """The limits of each axis that is not autoscaled."""
    automatic = ax.get_autoscalex_on(), ax.get_autoscaley_on(), ax.get_autoscalez_on()
    return [None if on else ends for ends, on in zip(limits_of_axes(ax), automatic, strict=True)]


def data_limits(ax: Axes3D) -> Given:
    """The extent of mplot3d's own data. New Axes start with one that no data have touched."""
    is_untouched = ax.xy_dataLim.x1 > 0 and ax.xy_dataLim.minposx == np.inf
    spans = [*ax.xy_dataLim.get_points().T.tolist(), ax.zz_dataLim.intervalx.tolist()]
    return [None if is_untouched or low > high else (low, high) for low, high in spans]


def _axes(ax: Axes3D) -> list[XAxis]:
    return [ax.xaxis, ax.yaxis, ax.zaxis]


def _scales(ax: Axes3D) -> list[Scale]:
    """The scale of each axis. Before matplotlib 3.11, 3D Axes take every one as linear."""
    return [scale_of(axis) if hasattr(ax, "_get_scaled_limits") else LINEAR for axis in _axes(ax)]


def _half_sides(ax: Axes3D) -> Floats:
    """Half of each side of the Axes' box, with its half diagonal as 1."""
    sides = np.array(ax._roll_to_vertical(ax.get_box_aspect()), float)
    return sides / np.linalg.norm(sides)
