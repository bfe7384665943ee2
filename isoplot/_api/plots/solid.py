"""Pictures of surfaces, which may spin."""

import math
from dataclasses import replace

import numpy as np

from ..._framing.box import checked, frame_surface, shared_enclosure, suits_a_cube
from ..._solve.report import SURFACE, report
from ..._space.camera import Camera, axes_of
from ..._space.scene import Scene3D, Style
from ..._space.shading.image import shaded
from ..._space.shading.paint import Lighting
from ..._space.surfaces.formulas import dimensions_of, require_three_dimensions
from ..._space.surfaces.models import placed
from ..._util.arrays import rotation
from ..._util.color import mixed_colors
from ..._util.types import Array
from .request import BACKGROUND, PERIOD, Picture, Request

# About an upright axis, a donut or a vase would seem to stand still.
_LEAN = math.radians(20)


class Surfaces:
    def __init__(self, request: Request) -> None:
        formulas = [
            formula.but(role="extruded") if dimensions_of(formula) < 3 else formula
            for formula in request.formulas
        ]
        self.request = request = replace(request, formulas=formulas)
        for formula in formulas:
            require_three_dimensions(formula)
        moving = [formula for seconds in request.moments() for formula in request.at(seconds)]
        framings = [checked(frame_surface(formula, *request.limits)) for formula in moving]
        self.box = shared_enclosure(framings).box
        self.is_cube = suits_a_cube([request.aspect], framings)
        self._framing = shared_enclosure(framings, self.is_cube)

    def camera(self, size: tuple[int, int], seconds: float) -> Camera:
        camera = self.request.camera or self._framing.camera(size, **self.request.angles)
        return _spun(camera, 360 * seconds / PERIOD) if self.request.spin else camera

    def colors(self) -> list[object]:
        """What `Frame.shade` takes, for each formula."""
        request = self.request
        is_own = len(request.formulas) == 1 and (request.color is None or callable(request.color))
        return [request.color] if is_own else list(request.colors())

    def picture(self, room: tuple[int, int], seconds: float) -> Picture:
        request, box = self.request, self.box
        parts = [(formula, box, None) for formula in request.at(seconds)]
        models, projection = placed(parts, self.camera(room, seconds), room, self.is_cube)
        styles = [Style(color, width=request.width) for color in self.colors()]
        scene = Scene3D(models, styles, projection, room)
        # In motion the eye misses shade and smooth edges, and they would halve the frame rate.
        is_still = not request.moves
        lighting = Lighting(shadows=is_still, occlusion=is_still)
        image = shaded(scene, lighting, samples=16 if is_still else 1) / 255
        report(scene.diagnostics, SURFACE)
        rgb, alpha = image[..., :3], image[..., 3]
        return Picture(mixed_colors(BACKGROUND, rgb, alpha[..., None]), _relief(rgb, alpha), box)


def _spun(camera: Camera, angle: float) -> Camera:
    """The view of a surface that has turned by `angle` degrees about a leaning axis."""
    up, (_, right, upward) = np.divide(camera.up, math.hypot(*camera.up)), axes_of(camera)
    axis = math.cos(_LEAN) * up + math.sin(_LEAN) * right
    turn = rotation(-angle, axis)
    eye = camera.target + turn @ np.subtract(camera.eye, camera.target)
    return Camera(eye, camera.target, up=turn @ upward, fov=camera.fov, height=camera.height)


def _relief(rgb: Array, alpha: Array) -> Array:
    """Brightness, stretched so that a surface of any colour uses the whole ramp of characters."""
    brightness = rgb @ np.full(3, 1 / 3) * alpha
    return (alpha >= 0.5) * (0.1 + 0.9 * (brightness / max(brightness.max(), 1e-3)) ** 1.5)
