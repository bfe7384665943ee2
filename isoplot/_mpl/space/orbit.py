"""The mouse's hold on a surface's camera: a drag orbits, and the wheel zooms."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.backend_bases import MouseButton

from ..._space.camera import Camera
from ..watch import DragListener

_DRAG_TURN = 180  # degrees for a drag across the Axes
_SCROLL_ZOOM = 1.15


class Orbit(DragListener):
    """The first of the surfaces that share a camera moves it for all. 3D Axes move their own."""

    _last: tuple[float, float] | None = None

    def _handlers(self) -> dict[str, Any]:
        return {
            **super()._handlers(),
            "motion_notify_event": self._on_move,
            "scroll_event": self._on_scroll,
        }

    def _takes(self, event: Any) -> bool:
        return super()._takes(event) and self._artist._group()[0] is self._artist

    def _on_press(self, event: Any) -> None:
        if self._takes(event):
            is_flat = not self._artist._is_on_3d_axes
            turns = is_flat and event.button == MouseButton.LEFT
            self.is_held, self._last = turns or not is_flat, (event.x, event.y) if turns else None

    def _on_move(self, event: Any) -> None:
        artist = self._artist
        if self.is_held and self._last and artist.axes:
            azim, elev = (
                _DRAG_TURN * np.subtract(self._last, (event.x, event.y)) / artist.axes.bbox.size
            )
            self._last = event.x, event.y
            self._look(artist.get_camera().turned(elev=elev, azim=azim), event)

    def _on_scroll(self, event: Any) -> None:
        if self._takes(event) and not self._artist._is_on_3d_axes:
            self._look(_zoomed(self._artist.get_camera(), _SCROLL_ZOOM**event.step), event)

    def _look(self, camera: Camera, event: Any) -> None:
        for each in self._artist._group():
            each.set_camera(camera)
        event.canvas.draw_idle()


def _zoomed(camera: Camera, factor: float) -> Camera:
    if camera.height is not None:
        return replace(camera, height=camera.height / factor)
    fov = 2 * math.degrees(math.atan(math.tan(math.radians(camera.fov) / 2) / factor))
    return replace(camera, fov=min(max(fov, 1e-3), 150))
