"""Put strokes and fills on a renderer: as smoothstep pixels on Agg, and as paths elsewhere."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform, TransformedPath
from matplotlib.typing import ColorType

from .._plane.raster.coverage import filled, half_covered, rings_of, stroke
from .._plane.regions.area import INSIDE
from .._plane.scene import Scene2D
from .._util.types import Array, Segments
from .screen import Screen

Pen = Line2D | PathPatch  # an artist whose style is to be followed
Keywords = dict[str, Any]  # that are handed on to matplotlib

_PATCH = 16  # px; only patches this large that hold ink are handed to the renderer


def _takes_pixels(renderer: RendererBase, artist: Pen) -> bool:
    plain = not artist.get_path_effects() and artist.get_sketch_params() is None
    return isinstance(renderer, RendererAgg) and plain and artist.get_antialiased()


def is_smoothstep(renderer: RendererBase, pen: Line2D) -> bool:
    """Whether a line can be drawn from loose segments, by our own stroke."""
    is_plain = pen.get_linestyle() == "-" and pen.get_solid_capstyle() == "round"
    return is_plain and _takes_pixels(renderer, pen)


def stroke_segments(
    renderer: RendererBase, screen: Screen, segments: Segments, pen: Line2D
) -> None:
    """Draw segments of the view with the smoothstep stroke."""
    if (thickness := screen.pixels(renderer, pen.get_linewidth())) <= 0:
        return
    (width, height), color = screen.size, to_rgba(pen.get_color(), pen.get_alpha())
    pixels = np.zeros((height, width), "<u4")
    inked = np.zeros((height // _PATCH + 1, width // _PATCH + 3), np.int8)
    for index, amount in stroke(screen.to_raster(segments), screen.size, thickness):
        np.maximum.at(pixels.reshape(-1), index, _packed(amount, color))
        inked[index // (width * _PATCH), index % width // _PATCH + 1] = 1
    rows, turns = np.nonzero(np.diff(inked))
    context = _context(renderer, pen)
    for top, left, right in (np.c_[rows[::2], turns[::2], turns[1::2]] * _PATCH).tolist():
        run = pixels[top : top + _PATCH, left:right]
        corner = screen.left + left, screen.top - top - len(run)
        renderer.draw_image(context, *corner, _as_rgba(run[::-1]))
    context.restore()


def stroke_lines(renderer: RendererBase, lines: list[Array], pen: Line2D) -> None:
    """Draw polylines, in display units, through matplotlib's path renderer."""
    for is_dot in (False, True):
        if parts := [_distinct(drawable(line)) for line in lines if (len(line) == 1) == is_dot]:
            solid = {"linestyle": "-"} if is_dot else {}
            line_like(pen, with_gaps(parts), marker="None", **solid).draw(renderer)


def line_like(pen: Line2D, points: Array, **style: object) -> Line2D:
    line = Line2D(*points.T)
    copy_style(pen, line)
    line.set(antialiased=pen.get_antialiased(), drawstyle="default", **style)
    return line


def with_gaps(lines: list[Array]) -> Array:
    """One array of points, with a row of NaN between the lines."""
    gap = np.full((1, 2), np.nan)
    return np.concatenate([gap, *(part for line in lines for part in (gap, line))])[2:]


def _distinct(line: Array) -> Array:
    """A line with no point repeated, on which a path effect would choke."""
    return line[np.r_[1, np.hypot(*np.diff(line, axis=0).T)] > 1e-6]


def paint(
    renderer: RendererBase, screen: Screen, image: Array, ink: ColorType, like: Artist
) -> None:
    """Draw an image of coverage over the raster."""
    rgba = _as_rgba(_packed(image, to_rgba(ink)))
    draw_image(renderer, rgba, (screen.left, screen.bottom), screen.zoom, like)


def draw_image(renderer: RendererBase, rgba: Array, at: Array, zoom: float, like: Artist) -> None:
    """Draw pixels, `zoom` to a display unit, with their bottom left corner `at` some pixel."""
    pen, upward = _context(renderer, like), np.array(rgba[::-1])
    if like.figure.canvas.get_default_filetype() == "ps":  # PostScript has no transparency
        lines = [(at + line) / zoom for line in half_covered(upward[..., 3] / 255)]
        pen.set_clip_path(TransformedPath(compound_path(lines, closed=True), IdentityTransform()))
    renderer.draw_image(pen, at[0] / zoom, at[1] / zoom, upward)
    pen.restore()


def outlines(screen: Screen, scene: Scene2D) -> Path:
    """The outlines of a scene's areas, as one path in display units."""
    if screen.may_tear and scene.area and not scene.solids:
        rings = screen.projected(scene.area.partition).rings.get(INSIDE, [])
        return compound_path(list(map(screen.to_display, rings)), closed=True)
    return compound_path([screen.line_to_display(ring) for ring in rings_of(scene)], closed=True)


def fill_scene(
    renderer: RendererBase, screen: Screen, scene: Scene2D, face: ColorType, like: Pen, **style: Any
) -> None:
    """Fill a scene's areas, as pixels if possible. `style` is for a path, which a hatch needs."""
    if as_pixels := screen.is_rectangular and _takes_pixels(renderer, like):
        paint(renderer, screen, filled(scene), face, like)
    if not as_pixels or isinstance(like, PathPatch) and like.get_hatch():
        patch = PathPatch(outlines(screen, scene))
        copy_style(like, patch)
        # Patch.update_from copies a dash pattern, which a line of no width would scale to nothing.
        patch.set(linestyle="-", linewidth=0, facecolor="none" if as_pixels else face, **style)
        patch.draw(renderer)


def compound_path(lines: list[Array], *, closed: bool = False) -> Path:
    """One path of many lines. Unless all are `closed`, those that end where they start are."""
    paths = []
    for line in lines:
        is_loop = len(line) > 2 and (closed or (line[0] == line[-1]).all())
        paths.append(Path(line, closed=is_loop))
    return Path.make_compound_path(*paths)


def drawable(line: Array) -> Array:
    """A line that shows. A dot gets a little length, or it draws nothing, even with round caps."""
    return line if len(line) > 1 else line + np.eye(2, line.shape[1], -1) * 0.01


def copy_style(source: Artist, target: Artist) -> None:
    """Make a proxy artist, which is in display units, look like `source`."""
    if any(isinstance(source, kind) and isinstance(target, kind) for kind in (Line2D, PathPatch)):
        target.update_from(source)
    else:
        Artist.update_from(target, source)
    for name in ("hatch_linewidth", "hatchcolor"):  # which `update_from` leaves out
        if hasattr(source, f"get_{name}") and hasattr(target, f"set_{name}"):
            target.set(**{name: getattr(source, f"get_{name}")()})
    target.set(transform=IdentityTransform(), snap=False, url=source.get_url())
    target.set_figure(source.figure)


def _packed(amount: Array, color: tuple[float, ...]) -> Array:
    """Colours as 32-bit words with alpha on top, so that the larger word has more ink."""
    red, green, blue = (round(255 * channel) for channel in color[:3])
    alpha = (amount * (255 * color[3]) + 0.5).astype("<u4")
    return alpha << 24 | red | green << 8 | blue << 16


def _as_rgba(pixels: Array) -> Array:
    return np.ascontiguousarray(pixels, "<u4").view(np.uint8).reshape(*pixels.shape, 4)


def _context(renderer: RendererBase, like: Artist) -> GraphicsContextBase:
    pen = renderer.new_gc()
    if like.get_clip_on():
        pen.set_clip_rectangle(like.get_clip_box())
        pen.set_clip_path(like.get_clip_path())  # type: ignore[arg-type]
    pen.set_url(like.get_url())
    return pen
