"""Pictures of the plane: curves and regions, or a height map."""

import matplotlib
import numpy as np
from matplotlib.colors import Colormap

from .._arguments import Limits, describe
from .._field.model import Model
from .._field.relations import relation_of
from .._graph.node import FALSE, ZERO, Node, Y, Z, inputs_of, substitute
from .._plane.estimate import each_pixel
from .._plane.framing import Framing, are_comparable, frame_curve, is_seen
from .._plane.pictures import render
from .._plane.subject import Subject, subject_of
from .._plane.view import View
from .._types import Array
from .picture import BACKGROUND, Picture, painted_over
from .request import Request

Size = tuple[int, int]

_AXIS_COLOR = (0.2, 0.22, 0.26)
_AREA_ALPHA = 0.55
_MARGIN = 1.12
_HUGE = 1e300  # leaves room for sums and small factors
_USUAL_SPAN = (-6.0, 6.0)


class Flat:
    """A window on the plane."""

    def __init__(self, request: Request, xlim: Limits, ylim: Limits, *, may_be_equal: bool) -> None:
        self.request, self.box = request, (xlim, ylim)
        self._shape = min(max(abs((xlim[1] - xlim[0]) / (ylim[1] - ylim[0])), 1 / _HUGE), _HUGE)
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
        models = [model for seconds in request.moments() for model in request.at(seconds)]
        subjects = [subject_of(model, request.where, None, None, "auto") for model in models]
        framings = _framings(subjects, *request.limits[:2])
        xlim, ylim = (
            given or _widened(span, _MARGIN)
            for given, span in zip(request.limits, _hull(framings), strict=False)
        )
        has_implicit = not all(model.formula.explicit for model in models)
        super().__init__(request, xlim, ylim, may_be_equal=has_implicit)

    def picture(self, room: Size, seconds: float) -> Picture:
        box, size = self.fitted(room)
        rgb, ink = _axes(box, size), np.zeros(size[::-1])
        request = self.request
        for model, color in zip(request.at(seconds), request.colors(), strict=True):
            alpha = render(model, *box, size=size, width=request.width, where=request.where)
            alpha *= _AREA_ALPHA if is_area(model) else 1
            rgb, ink = painted_over(rgb, color, alpha), ink + (1 - ink) * alpha
        return Picture(rgb, ink, box)


class HeightMap(Flat):
    def __init__(self, request: Request) -> None:
        if len(request.models) > 1:
            raise ValueError(f"a height map shows one function, but got {len(request.models)}")
        xlim, ylim, self._zlim = request.limits
        xlim, ylim = xlim or ylim or _USUAL_SPAN, ylim or xlim or _USUAL_SPAN
        super().__init__(request, xlim, ylim, may_be_equal=True)
        self.cmap = _checked_cmap(request.cmap)
        self._ranges: dict[tuple[Limits, Limits], Limits] = {}

    def heights(self, box: tuple[Limits, Limits], size: Size, seconds: float) -> Array:
        (model,) = self.request.at(seconds)
        f, view = model.function.of(_height(model)), View.linear(*box, size)
        return each_pixel(lambda u, v: f.values(view.data(u, v)), size, np.float64)

    def range(self, box: tuple[Limits, Limits]) -> Limits:
        """The heights at the two ends of the colour map. They hold still, and ignore poles."""
        if not self._zlim and box not in self._ranges:
            coarse, fine = (
                np.array([self.heights(box, (side, side), t) for t in self.request.moments()])
                for side in (64, 256)
            )
            self._ranges[box] = _range_of(coarse[abs(coarse) < _HUGE], fine[abs(fine) < _HUGE])
        return self._zlim or self._ranges[box]

    def picture(self, room: Size, seconds: float) -> Picture:
        box, size = self.fitted(room)
        low, high = self.range(box)
        heights = self.heights(box, size, seconds)
        defined = ~np.isnan(heights)
        inside = np.clip(np.where(defined, heights, low), min(low, high), max(low, high))
        share = (inside - low) / (high - low)
        rgb = painted_over(BACKGROUND, self.cmap(share)[..., :3], defined)
        return Picture(rgb, (0.1 + 0.9 * share) * defined, box, (low, high))


def is_area(model: Model) -> bool:
    return relation_of(model.formula.root).area is not FALSE


def _height(model: Model) -> Node:
    """g, for `y = g(x)` or `z = g(x, y)`; otherwise the field's own value."""
    formula, root = model.formula, model.formula.root
    if formula.explicit:
        return -substitute([model.function.node], {Y: ZERO})[0]
    if formula.dimensions == 2:
        return model.function.node
    if root.name == "equal" and root.args[0] is Z and Z.key not in inputs_of(root.args[1]):
        return root.args[1]
    raise TypeError("a height map needs a function of x and y, but f has a third coordinate")


def _range_of(coarse: Array, fine: Array) -> Limits:
    """Extremes that change with the sampling are poles, and give way to quantiles."""
    if not fine.size:
        raise ValueError("f is undefined or overflows everywhere in view; choose another window")
    is_tame = not coarse.size or 0.6 * np.ptp(fine) <= np.ptp(coarse) <= 1.6 * np.ptp(fine)
    low, high = np.quantile(fine, [0, 1] if is_tame else [0.05, 0.95], method="nearest").tolist()
    return (low, high) if low < high else (low - max(abs(low), 1), high + max(abs(high), 1))


def _checked_cmap(cmap: object) -> Colormap:
    if isinstance(cmap, Colormap):
        return cmap
    if isinstance(cmap, str) and cmap in matplotlib.colormaps:
        return matplotlib.colormaps[cmap]
    raise ValueError(f"cmap must be a matplotlib colour map such as 'magma', not {describe(cmap)}")


def _axes(box: tuple[Limits, Limits], size: Size) -> Array:
    """The background, with faint lines at x = 0 and y = 0."""
    rgb = np.full((size[1], size[0], 3), BACKGROUND)
    (left, right), (bottom, top) = box
    rgb[:, np.arange(size[0]) == left / (left - right) * size[0] // 1] = _AXIS_COLOR
    rgb[np.arange(size[1]) == top / (top - bottom) * size[1] // 1] = _AXIS_COLOR
    return rgb


def _framings(subjects: list[Subject], xlim: Limits | None, ylim: Limits | None) -> list[Framing]:
    """Those that the window must hold. An endless curve adds its own only if it would be missed."""
    framings = [frame_curve(subject, xlim, ylim) for subject in subjects]
    bounded = [framing for framing in framings if framing.bounded]
    if not bounded:
        return framings
    return bounded + [
        framing
        for subject, framing in zip(subjects, framings, strict=True)
        if not framing.bounded
        and not is_seen(subject, *_hull(bounded))
        and is_seen(subject, framing.xlim, framing.ylim)
    ]


def _hull(framings: list[Framing]) -> list[Limits]:
    spans = np.array([(framing.xlim, framing.ylim) for framing in framings])
    return [(float(spans[:, axis].min()), float(spans[:, axis].max())) for axis in (0, 1)]


def _widened(span: Limits, factor: float) -> Limits:
    extra = (span[1] - span[0]) * (factor - 1) / 2
    return span[0] - extra, span[1] + extra
