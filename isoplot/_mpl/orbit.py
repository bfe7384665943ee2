"""The mouse's hold on a surface's camera: a drag orbits, and the wheel zooms."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.backend_bases import MouseButton

from .._space.camera import Camera

_DRAG_TURN = 180  # degrees for a drag across the Axes
_SCROLL_ZOOM = 1.15


class Orbit:
    """`artist` has `get_camera` and `set_camera`."""

    def __init__(self, artist: Any) -> None:
        self._artist = artist
        self._grip: tuple[float, float] | None = None
        self._connections: list[int] = []

    @property
    def is_held(self) -> bool:
        return self._grip is not None

    def listen(self) -> None:
        if not self._connections:
            connect = self._artist.figure.canvas.mpl_connect
            self._connections = [
                connect("button_press_event", self._on_press),
                connect("motion_notify_event", self._on_move),
                connect("button_release_event", self._on_release),
                connect("scroll_event", self._on_scroll),
            ]

    def stop(self) -> None:
        while self._connections:
            self._artist.figure.canvas.mpl_disconnect(self._connections.pop())

    def _takes(self, event: Any) -> bool:
        artist = self._artist
        return artist.axes is not None and event.inaxes is artist.axes and artist.get_visible()

    def _on_press(self, event: Any) -> None:
        if self._takes(event) and event.button == MouseButton.LEFT:
            self._grip = event.x, event.y

    def _on_move(self, event: Any) -> None:
        artist = self._artist
        if self._grip and artist.axes:
            drag = np.subtract(self._grip, (event.x, event.y)) / artist.axes.bbox.size
            azim, elev = _DRAG_TURN * drag
            self._grip = event.x, event.y
            artist.set_camera(artist.get_camera().turned(elev=elev, azim=azim))
            event.canvas.draw_idle()

    def _on_release(self, event: Any) -> None:
        if self._grip:
            self._grip, self._artist.stale = None, True
            event.canvas.draw_idle()

    def _on_scroll(self, event: Any) -> None:
        if self._takes(event):
            self._artist.set_camera(_zoomed(self._artist.get_camera(), _SCROLL_ZOOM**event.step))
            event.canvas.draw_idle()


def _zoomed(camera: Camera, factor: float) -> Camera:
    if camera.height is not None:
        return replace(camera, height=camera.height / factor)
    fov = 2 * math.degrees(math.atan(math.tan(math.radians(camera.fov) / 2) / factor))
    return replace(camera, fov=min(max(fov, 1e-3), 150))
