"""Pictures of the plane: curves and regions, or a height map."""

import matplotlib
import numpy as np
from matplotlib.colors import Colormap
from matplotlib.ticker import MaxNLocator

from ..._field.drawing import in_the_plane
from ..._field.estimates import function_of
from ..._field.formula import Formula
from ..._field.view import View
from ..._framing.survey import hull
from ..._framing.window import Framer, are_comparable, shared_window
from ..._graph.node import ZERO, Node, Y, Z, inputs_of, substitute
from ..._plane.points import checked_marks, marks_of
from ..._plane.raster.coverage import filled, stroke_into
from ..._plane.raster.plain import each_pixel
from ..._plane.raster.smoothstep import reach_of
from ..._plane.scene import Scene2D, SceneOptions, find_scene
from ..._solve.report import CURVE, report
from ..._util.arguments import LARGEST, Limits, describe
from ..._util.color import mixed_colors
from ..._util.types import Array
from .request import BACKGROUND, Picture, Request

Size = tuple[int, int]

_AXIS_COLOR = (0.2, 0.22, 0.26)
_GRID_COLOR = (0.13, 0.14, 0.17)
_DOT = 3  # a dot's width, in widths of the stroke
_MOST_LABELS = 20  # of marks, which a terminal lists under the picture
_AREA_ALPHA = 0.55  # so that outlines and overlaps show
_MARGIN = 1.1  # as matplotlib's own: 5% on each side
_USUAL_SPAN = (-6.0, 6.0)


class Flat:
    """A window on the plane."""

    def __init__(self, request: Request, xlim: Limits, ylim: Limits, *, may_be_equal: bool) -> None:
        self.request, self.box = request, (xlim, ylim)
        self._shape = min(max(abs((xlim[1] - xlim[0]) / (ylim[1] - ylim[0])), 1 / LARGEST), LARGEST)
        suits_equal = may_be_equal and are_comparable(xlim, ylim)
        self.equal = request.aspect == "equal" if request.aspect else suits_equal

    def fitted(self, room: Size) -> tuple[tuple[Limits, Limits], Size]:
        """The window and the picture's size. Equal aspect changes only what wasn't asked for."""
        (xlim, ylim), spare = self.box, room[0] / room[1] / self._shape
        if not self.equal:
            return self.box, room
        if self.request.limits[0] is None and spare > 1:
            return (_widened(xlim, spare), ylim), room
        if self.request.limits[1] is None and spare < 1:
            return (xlim, _widened(ylim, 1 / spare)), room
        height = 2 * max(round(room[1] * min(spare, 1) / 2), 1)
        return self.box, (max(min(round(height * self._shape), room[0]), 1), height)


class Curves(Flat):
    def __init__(self, request: Request) -> None:
        self.marks = checked_marks(request.marks, len(request.formulas))
        formulas = [formula for seconds in request.moments() for formula in request.at(seconds)]
        framers = [Framer(formula, request.limits[:2]) for formula in formulas]
        window = [ends for ends in request.limits[:2] if ends]
        if len(window) < 2:
            window = shared_window([framer.frame() for framer in framers])
        spans = hull([window, *[[(0, 0), (0, 0)]] * request.origin])
        xlim, ylim = (request.limits[k] or _widened(spans[k], _MARGIN) for k in (0, 1))
        has_shape = any(not f.is_graph and f.formula.points is None for f in framers)
        super().__init__(request, xlim, ylim, may_be_equal=has_shape)

    def picture(self, room: Size, seconds: float) -> Picture:
        box, size = self.fitted(room)
        request, view = self.request, View.of_picture(*box, size)
        rgb = _ruled(np.full((*size[::-1], 3), BACKGROUND), view, request.grid)
        ink = np.zeros(size[::-1])
        formulas = request.at(seconds)
        scenes = [find_scene(f, view, SceneOptions(reach_of(request.width))) for f in formulas]
        for formula, scene, color in zip(formulas, scenes, request.colors(), strict=True):
            alpha = filled(scene) * (_AREA_ALPHA if scene.area else 1)
            stroke_into(
                alpha, scene.segments, request.width * (1 if formula.points is None else _DOT)
            )
            if request.ends:
                _mark_ends(alpha, scene, request.width)
            report(scene.diagnosed(), CURVE)
            rgb, ink = mixed_colors(rgb, color, alpha[..., None]), mixed_colors(ink, 1, alpha)
        marks = marks_of(scenes, self.marks, [f.points for f in formulas]) if self.marks else []
        if marks:
            dots, alpha = view.to_pixels(np.transpose([x[0] for x in marks])), np.zeros_like(ink)
            stroke_into(alpha, np.array([dots, dots]), _DOT * request.width)
            rgb, ink = mixed_colors(rgb, 1, alpha[..., None]), mixed_colors(ink, 1, alpha)
        labels = sorted((*point, label) for point, label, _ in marks[:_MOST_LABELS])
        return Picture(rgb, ink, box, marks=[label for *_, label in labels])


class HeightMap(Flat):
    def __init__(self, request: Request) -> None:
        if len(request.formulas) > 1:
            raise ValueError(f"a height map shows one function, but got {len(request.formulas)}")
        xlim, ylim, self._zlim = request.limits
        xlim, ylim = xlim or ylim or _USUAL_SPAN, ylim or xlim or _USUAL_SPAN
        super().__init__(request, xlim, ylim, may_be_equal=True)
        self.cmap = _checked_cmap(request.cmap)
        self._ranges: dict[tuple[Limits, Limits], Limits] = {}

    def heights(self, box: tuple[Limits, Limits], size: Size, seconds: float) -> Array:
        (formula,) = self.request.at(seconds)
        f = function_of(_height(formula.within(box)), View.of_picture(*box, size))
        return each_pixel(f.values, size, np.float64)

    def range(self, box: tuple[Limits, Limits]) -> Limits:
        """The heights at the two ends of the colour map. They hold still, and ignore poles."""
        if not self._zlim and box not in self._ranges:
            coarse, fine = (
                np.array([self.heights(box, (side, side), t) for t in self.request.moments()])
                for side in (64, 256)
            )
            self._ranges[box] = _range_of(coarse[abs(coarse) < LARGEST], fine[abs(fine) < LARGEST])
        return self._zlim or self._ranges[box]

    def picture(self, room: Size, seconds: float) -> Picture:
        box, size = self.fitted(room)
        low, high = self.range(box)
        heights = self.heights(box, size, seconds)
        defined = ~np.isnan(heights)
        inside = np.clip(np.where(defined, heights, low), min(low, high), max(low, high))
        share = (inside - low) / (high - low)
        rgb = mixed_colors(BACKGROUND, self.cmap(share)[..., :3], defined[..., None])
        if self.request.grid or self.request.origin:
            rgb = _ruled(rgb, View.of_picture(*box, size), self.request.grid)
        return Picture(rgb, (0.1 + 0.9 * share) * defined, box, (low, high))


def _height(formula: Formula) -> Node:
    """The height to show: g, for `y = g(x)` or `z = g(x, y)`, and otherwise f's own value."""
    root = formula.root
    if formula.dimensions == 2:
        (value,) = in_the_plane(formula, [formula.real_value("a height map")])
        return -substitute([value], {Y: ZERO})[0] if formula.reading.explicit else value
    if root.name == "equal" and root.args[0] is Z and Z.key not in inputs_of(root.args[1]):
        return root.args[1]
    raise TypeError("a height map needs a function of x and y, but f has a third coordinate")


def _range_of(coarse: Array, fine: Array) -> Limits:
    """The range of some heights. Extremes that change with the grid are poles, and are left out."""
    if not fine.size:
        raise ValueError("f is undefined or overflows everywhere in view; choose another window")
    # The grids differ fourfold, and so would the ranges at a simple pole.
    is_bounded = not coarse.size or 0.6 * np.ptp(fine) <= np.ptp(coarse) <= 1.6 * np.ptp(fine)
    low, high = np.quantile(fine, [0, 1] if is_bounded else [0.05, 0.95], method="nearest").tolist()
    return (low, high) if low < high else (low - max(abs(low), 1), high + max(abs(high), 1))


def _checked_cmap(cmap: object) -> Colormap:
    if isinstance(cmap, Colormap):
        return cmap
    if isinstance(cmap, str) and cmap in matplotlib.colormaps:
        return matplotlib.colormaps[cmap]
    raise ValueError(f"cmap must be a matplotlib colour map such as 'magma', not {describe(cmap)}")


def _ruled(rgb: Array, view: View, has_grid: bool) -> Array:
    """A picture with faint lines at x = 0 and y = 0, and fainter ones at round numbers."""
    for is_grid in [True] * has_grid + [False]:
        for axis, side, lines in zip(view.axes, view.size, (rgb.swapaxes(0, 1), rgb), strict=True):
            locator = MaxNLocator(side // 10 + 2, steps=[1, 2, 5, 10])
            marks = np.array(locator.tick_values(*sorted(axis.limits)) if is_grid else [0.0])
            is_marked = np.isin(np.arange(side), np.floor(axis.to_pixels(marks)))
            lines[is_marked] = _GRID_COLOR if is_grid else _AXIS_COLOR
    return rgb


def _mark_ends(alpha: Array, scene: Scene2D, width: float) -> None:
    points, is_filled = scene.ends
    holes = np.zeros_like(alpha)
    stroke_into(alpha, np.array([points, points]), _DOT * width)
    stroke_into(holes, np.array([points, points])[..., ~is_filled], (_DOT - 1.3) * width)
    alpha *= 1 - holes


def _widened(span: Limits, factor: float) -> Limits:
    extra = (span[1] - span[0]) * (factor - 1) / 2
    return span[0] - extra, span[1] + extra
