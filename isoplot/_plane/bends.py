"""Find where an endless polynomial curve turns back, since that is the part worth framing."""

import numpy as np

from .._field.function import Function
from .._graph.derivative import derivative
from .._graph.node import COORDINATES, Node, in_order
from .._types import Array

_FARTHEST = 1e6
_NEWTON_STEPS = 60
_POLYNOMIAL = {"add", "subtract", "multiply", "negative", "whole_power"}


def is_polynomial(root: Node) -> bool:
    """Other curves may bend without end, or seem to where f underflows."""
    varying = set(COORDINATES)
    for node in in_order([root]):
        if varying.intersection(node.args):
            is_scaled = node.name == "divide" and node.args[1] not in varying
            if node.name not in _POLYNOMIAL and not is_scaled:
                return False
            varying.add(node)
    return True


def find_bends(f: Function, starts: Array) -> Array:
    """Points, shaped (2, n), where f = 0 is level or upright, from `starts` along the curve."""
    bends = []
    for axis, direction in zip(COORDINATES, np.eye(2)[..., None], strict=False):
        points = _common_zeros(f, f.of(derivative(f.node, axis)), starts)
        bends.append(points[:, _leaves_tangent(f, points, direction)])
    return np.hstack(bends)


def _leaves_tangent(f: Function, points: Array, direction: Array) -> Array:
    """A level or upright line is its own tangent, and has no bend."""
    stride = 0.618 * (1 + np.hypot(*points))
    value, gradient = f.values_and_gradient(list(points + stride * direction))
    return np.abs(value) > 1e-6 * stride * np.hypot(*gradient)


def _common_zeros(f: Function, g: Function, points: Array) -> Array:
    found = []
    for _ in range(_NEWTON_STEPS):
        (a, (ax, ay)), (b, (bx, by)) = (each.values_and_gradient(list(points)) for each in (f, g))
        step = np.array([a * by - b * ay, b * ax - a * bx]) / (ax * by - ay * bx)
        points = points - step
        is_near = (np.abs(points) < _FARTHEST).all(axis=0)
        has_settled = (np.abs(step) < 1e-7 * (1 + np.abs(points))).all(axis=0)
        found.append(points[:, is_near & has_settled])
        if not (points := points[:, is_near & ~has_settled]).size:
            break
    return np.hstack(found)
