"""Pictures of surfaces, which may spin."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from .._field.gradients import distance_estimate
from .._field.model import Model
from .._graph.functions import call
from .._graph.node import Node, substitute, variable
from .._read.formula import Formula
from .._space.camera import Camera, axes_of
from .._space.frame import raymarch
from .._space.framing import Framing, frame_surface
from .._space.scene import require_three_dimensions
from .._space.zero_set import surface_value
from .._types import Array
from ..sdf._warps import rotation
from .picture import BACKGROUND, Picture, painted_over
from .request import PERIOD, RGB, Request

# About an upright axis, a donut or a vase would seem to stand still.
_LEAN = math.radians(20)

# In motion the eye misses these, and they would halve the frame rate.
_HASTE: dict[str, Any] = {"samples": 1, "shadows": False, "occlusion": False}


class Surfaces:
    def __init__(self, request: Request) -> None:
        self.request = request
        if len(request.models) == 1:
            require_three_dimensions(request.models[0])
        self._framing = _around(
            [frame_surface(self.model(seconds), *request.limits) for seconds in request.moments()]
        )
        self.box = self._framing.box

    def model(self, seconds: float) -> Model:
        """All the surfaces as one, so that they hide and shadow each other."""
        models = self.request.at(seconds)
        if len(models) == 1:
            return models[0]
        union = reduce(
            partial(call, "logical_or"), (self._condition(m) for m in self.request.models)
        )
        return Model(Formula(union, 3), {"t": seconds}, None, "auto")

    def camera(self, size: tuple[int, int], seconds: float) -> Camera:
        camera = self.request.camera or self._framing.camera(size, **self.request.angles)
        return _spun(camera, 360 * seconds / PERIOD) if self.request.spin else camera

    def color(self, seconds: float) -> Any:
        """What `Frame.shade` takes."""
        request = self.request
        if len(request.models) > 1:
            return _color_of_nearest(request.at(seconds), request.colors())
        is_own = request.color is None or callable(request.color)
        return request.color if is_own else request.colors()[0]

    def picture(self, room: tuple[int, int], seconds: float) -> Picture:
        frame = raymarch(
            self.model(seconds), *self.box, size=room, camera=self.camera(room, seconds)
        )
        image = (
            frame.shade(color=self.color(seconds), **(_HASTE if self.request.moves else {})) / 255
        )
        rgb, alpha = image[..., :3], image[..., 3]
        return Picture(painted_over(BACKGROUND, rgb, alpha), _relief(rgb, alpha), self.box)

    def _condition(self, model: Model) -> Node:
        """The model with its parameters built in, but for a t that counts the seconds."""
        values = model.whole.constants
        if self.request.runs_t and variable("t") in values:
            values[variable("t")] += variable("t")
        (root,) = substitute([model.formula.root], values)
        return root if root.is_condition else call("equal", root, 0.0)


def _around(framings: list[Framing]) -> Framing:
    boxes = np.array([framing.box for framing in framings])
    x, y, z = zip(boxes.min(axis=(0, 2)).tolist(), boxes.max(axis=(0, 2)).tolist(), strict=True)
    centre = np.mean([x, y, z], axis=1)
    radius = max(math.dist(framing.centre, centre) + framing.radius for framing in framings)
    return Framing((x, y, z), centre, radius)


def _spun(camera: Camera, angle: float) -> Camera:
    """The view of a surface that has turned by `angle` degrees about a leaning axis."""
    up, (_, right, upward) = np.divide(camera.up, math.hypot(*camera.up)), axes_of(camera)
    axis = math.cos(_LEAN) * up + math.sin(_LEAN) * right
    turn = rotation(-angle, axis)
    eye = camera.target + turn @ np.subtract(camera.eye, camera.target)
    return Camera(eye, camera.target, up=turn @ upward, fov=camera.fov, height=camera.height)


def _color_of_nearest(models: list[Model], colors: list[RGB]) -> Callable[..., Array]:
    functions = [model.whole.of(surface_value(model.formula.root)) for model in models]

    def distance(f: Any, point: tuple[Array, ...]) -> Array:
        value, gradient = f.values_and_gradient(list(point))
        return np.nan_to_num(distance_estimate(value, gradient), nan=np.inf)

    return lambda *point: np.array(colors)[np.argmin([distance(f, point) for f in functions], 0)]


def _relief(rgb: Array, alpha: Array) -> Array:
    """Brightness, stretched so that a surface of any colour uses the whole ramp of characters."""
    brightness = rgb @ np.full(3, 1 / 3) * alpha
    return (alpha >= 0.5) * (0.1 + 0.9 * (brightness / max(brightness.max(), 1e-3)) ** 1.5)
