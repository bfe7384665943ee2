"""Depth and normals beside a sphere tracer in C, which needs `cc` with OpenMP; and large models."""

import ctypes
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import jax
import numpy as np

import isoplot
from isoplot import sdf

from .memory import run_apart
from .timing import print_header, print_row, race

SIZE, FOV, BOX = (1280, 720), 35, [(-1.5, 1.5)] * 3
BALLS = 300, 3000
WARM_UP = 5  # frames, by which XLA has taken over


def links(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
    """Two linked rings, blended into a ball."""
    a, b = np.sqrt((x + 0.4) ** 2 + y**2) - 0.75, np.sqrt((x - 0.4) ** 2 + z**2) - 0.75
    rings = np.minimum(np.sqrt(a**2 + z**2), np.sqrt(b**2 + y**2)) - 0.22
    ball = np.sqrt(x**2 + (y - 0.7) ** 2 + z**2) - 0.45
    return np.minimum(rings, ball) - np.maximum(0.3 - abs(rings - ball), 0) ** 2 / 1.2


def report() -> None:
    _report_frames()
    print()
    _report_large_models()


def _report_frames() -> None:
    field, peer = isoplot.Field(links), partial(_trace_in_c, _compiled_tracer())
    device = jax.devices()[0].device_kind
    print_header(f"Depth and normals, {SIZE[0]} × {SIZE[1]}, on {device}", "First frame", "Later")
    for name, lipschitz in (("`lipschitz=1`", 1), ("As a plain equation", None)):
        first = run_apart(_first_frame, lipschitz)[1]
        ours = partial(_march, field, lipschitz)
        for turn in range(WARM_UP):
            ours(turn)
        if np.isclose(np.minimum(ours(0)[0], 1e9), peer(0), atol=0.01).mean() < 0.995:
            raise SystemExit("the two pictures differ, so their times can't be compared")
        print_row(name, first, race(peer, ours))


def _report_large_models() -> None:
    print_header("A first shaded picture, 1280 × 720", "Time", "Peak memory", "Wrong depths")
    for count in BALLS:
        depth, seconds, peak = run_apart(_draw_cluster, count)
        expected = _cluster_depth(count)
        wrong = np.count_nonzero(~np.isclose(depth[::4, ::4], expected, rtol=0, atol=1e-3))
        print_row(f"{count:,} coloured balls", seconds, peak, f"{wrong} of {expected.size:,}")


def _cluster(count: int) -> tuple[np.ndarray, float]:
    """The centres and the radius of balls that fill the same share of the box, however many."""
    return np.random.default_rng(0).uniform(-0.8, 0.8, (count, 3)), 0.5 / count ** (1 / 3)


def _draw_cluster(count: int) -> np.ndarray:
    centres, radius = _cluster(count)
    first, *others = (sdf.sphere(radius).translate(c).color(tuple(abs(c))) for c in centres)
    camera = isoplot.Camera(_eye(0), fov=FOV)
    frame = isoplot.raymarch(first.union(*others), size=SIZE, camera=camera)
    frame.shade()
    return frame.depth


def _cluster_depth(count: int) -> np.ndarray:
    """Exactly, for every fourth row and column."""
    (eye, corner, right, down), (centres, radius) = _view(0), _cluster(count)
    row, column = np.mgrid[: SIZE[1] : 4, : SIZE[0] : 4][..., None]
    rays = corner + column * right + row * down
    rays /= np.linalg.norm(rays, axis=-1, keepdims=True)
    depth = np.full(rays.shape[:2], np.inf)
    for offset in centres - eye:
        ahead = rays @ offset
        with np.errstate(invalid="ignore"):
            depth = np.fmin(depth, ahead - np.sqrt(radius**2 + ahead**2 - offset @ offset))
    return depth


def _first_frame(lipschitz: float | None) -> None:
    _march(isoplot.Field(links), lipschitz, 0)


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


def _view(turn: int) -> np.ndarray:
    """The eye, the ray through the top left pixel, and the steps right and down."""
    eye = _eye(turn)
    ahead = -eye / np.linalg.norm(eye)
    right = np.cross(ahead, [0, 0, 1])
    right *= 2 * np.tan(np.radians(FOV / 2)) / SIZE[1] / np.linalg.norm(right)
    down = np.cross(ahead, right)
    corner = ahead - right * (SIZE[0] - 1) / 2 - down * (SIZE[1] - 1) / 2
    return np.array([eye, corner, right, down])


def _trace_in_c(trace: Callable, turn: int) -> np.ndarray:
    view = _view(turn).astype(np.float32)
    depths, normals = np.empty(SIZE[::-1], np.float32), np.empty((*SIZE[::-1], 3), np.float32)
    trace(view.ctypes, *SIZE, depths.ctypes, normals.ctypes)
    return depths
