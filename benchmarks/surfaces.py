"""The speed of depth and normals, beside a sphere tracer in C. It needs `cc` with OpenMP."""

import ctypes
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import jax
import numpy as np

import isoplot

from .timing import print_header, print_row, race, seconds

SIZE, FOV, BOX = (1280, 720), 35, [(-1.5, 1.5)] * 3


def links(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
    """Two linked rings, blended into a ball."""
    a, b = np.sqrt((x + 0.4) ** 2 + y**2) - 0.75, np.sqrt((x - 0.4) ** 2 + z**2) - 0.75
    rings = np.minimum(np.sqrt(a**2 + z**2), np.sqrt(b**2 + y**2)) - 0.22
    ball = np.sqrt(x**2 + (y - 0.7) ** 2 + z**2) - 0.45
    return np.minimum(rings, ball) - np.maximum(0.3 - abs(rings - ball), 0) ** 2 / 1.2


def report() -> None:
    field, peer = isoplot.Field(links), partial(_trace_in_c, _compiled_tracer())
    device = jax.devices()[0].device_kind
    print_header(f"Depth and normals, {SIZE[0]} × {SIZE[1]}, on {device}", "First frame", "Later")
    for name, lipschitz in (("`lipschitz=1`", 1), ("As a plain equation", None)):
        ours = partial(_march, field, lipschitz)
        first = seconds(ours, 0)
        if np.isclose(np.minimum(ours(0)[0], 1e9), peer(0), atol=0.01).mean() < 0.995:
            raise SystemExit("the two pictures differ, so their times can't be compared")
        print_row(name, f"{first:.1f} s", race(peer, ours))


def _eye(turn: int) -> np.ndarray:
    return np.array([1.9 + turn / 40, -3.1, 2.2])


def _march(field: isoplot.Field, lipschitz: float | None, turn: int) -> tuple[np.ndarray, ...]:
    camera = isoplot.Camera(_eye(turn), fov=FOV)
    frame = isoplot.raymarch(field, *BOX, size=SIZE, camera=camera, lipschitz=lipschitz)
    return frame.depth, frame.normals


def _compiled_tracer() -> Callable:
    options = "-O3 -march=native -ffinite-math-only -fno-math-errno -fopenmp -fPIC -shared"
    source = Path(__file__).with_name("tracer.c")
    with tempfile.TemporaryDirectory() as folder:
        command = ["cc", *options.split(), source, "-lm", "-o", "tracer.so"]
        subprocess.run(command, cwd=folder, check=True)
        return ctypes.CDLL(f"{folder}/tracer.so").trace


def _trace_in_c(trace: Callable, turn: int) -> np.ndarray:
    eye = _eye(turn)
    ahead = -eye / np.linalg.norm(eye)
    right = np.cross(ahead, [0, 0, 1])
    right *= 2 * np.tan(np.radians(FOV / 2)) / SIZE[1] / np.linalg.norm(right)
    down = np.cross(ahead, right)
    corner = ahead - right * (SIZE[0] - 1) / 2 - down * (SIZE[1] - 1) / 2
    view = np.array([eye, corner, right, down], np.float32)
    depths, normals = np.empty(SIZE[::-1], np.float32), np.empty((*SIZE[::-1], 3), np.float32)
    trace(view.ctypes, *SIZE, depths.ctypes, normals.ctypes)
    return depths
