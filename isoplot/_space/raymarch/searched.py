"""A model, searched at the resolution that a picture needs. Later frames use that search again."""

import math
from collections import deque
from collections.abc import Hashable, Sequence
from functools import cached_property, partial
from weakref import WeakValueDictionary

import numpy as np

from ..._field.view import View
from ..._search.diagnostics import Diagnostics
from ..._search.segments import joined
from ..._solve.attempt import Attempt
from ..._solve.driver import solve
from ..._util.arrays import quietly
from ..._util.types import Points, Segments
from ..surfaces.bare import bare_segments
from ..surfaces.curves import find_space_curves
from ..surfaces.implicit import Decomposition, ImplicitSurface, take_apart
from ..surfaces.models import Colors, Model, colors_of
from .compiling import is_traced_tightly, is_worth_compiling, may_exceed_budget
from .normals import normals_at

_CELL = 9  # px, about: a smaller leaf costs more in bounds than it saves in samples
_CELLS = (31, 63, 127)  # along the box: the fewest, the most, and the most for a large picture
_LARGE = 3e6  # px; a smaller picture would spend more on the finest octree than on its rays
_FEW_RAYS = 2**17  # pictures with fewer differ too little in cost to need searches of their own
_FINEST_PATH, _FINEST_MEETING = 4096, 511  # units along the box, which bound the memory
_KEPT_PICTURES = 4  # enough for a figure with a few panels


class _KeptSearch:
    """What is kept of a model from frame to frame: its surfaces, space curves and colours."""

    def __init__(self, model: Model, cells: int, rays: float, pixels: int) -> None:
        self._model, self._curves = model, dict[int, tuple[Segments, Diagnostics]]()
        self.parts = solve(partial(self._search, model.view(cells), rays), pixels)

    def _search(self, view: View, rays: float, attempt: Attempt) -> Decomposition:
        """Take f apart. Leaves wait until a ray needs them, but a costly f's decide the plan."""
        if self._model.formula.is_parametric:
            return Decomposition(attempt, [], [])
        parts = take_apart(self._model.formula, view, attempt, self._model.lipschitz)
        if attempt.sampling.costly() and not all(map(is_traced_tightly, parts.surfaces)):
            attempt.work_ahead = rays * sum(surface.leaves.work for surface in parts.surfaces)
            attempt.diagnostics.undecided = any(map(_lacks_leaves, parts.surfaces))
        return parts

    @cached_property
    def colors(self) -> Colors | None:
        return colors_of(self._model)

    @cached_property
    @quietly()
    def bare(self) -> Segments:
        """The curves and points of the zero set that lie in no surface, in cells."""
        return joined(map(bare_segments, self.parts.surfaces), 4)

    def curves(self, units: int) -> tuple[Segments, Diagnostics]:
        """The space curves in world units, found to one part in `units` of the box."""
        if units not in self._curves:
            model, (low, high) = self._model, np.array(self._model.corners)
            search = partial(find_space_curves, model.formula, self.parts.equations)
            segments, diagnostics = solve(partial(search, model.view(units)))
            segments[:, :3] = segments[:, :3] * ((high - low).max() / units) + low[:, None]
            self._curves = {units: (segments, diagnostics)}
        return self._curves[units]


_kept: WeakValueDictionary[Hashable, _KeptSearch] = WeakValueDictionary()
_pictures: deque[list[_KeptSearch]] = deque(maxlen=_KEPT_PICTURES)  # which keep those alive


def search_models(models: Sequence[Model], pixel: float, pixels: int) -> list["SearchedModel"]:
    """Search the models of one picture, whose pixels are `pixel` world units wide."""
    searched = [SearchedModel(model, pixel, pixels) for model in models]
    _pictures.append([each.kept for each in searched if not each.model.formula.stores])
    return searched


def _kept_search(model: Model, cells: int, rays: float, pixels: int) -> _KeptSearch:
    if model.formula.stores:  # a black box may have changed
        return _KeptSearch(model, cells, rays, pixels)
    key = model, cells, math.ceil(math.log2(max(rays, _FEW_RAYS)))
    return _kept.get(key) or _kept.setdefault(key, _KeptSearch(model, cells, rays, pixels))


def _lacks_leaves(surface: ImplicitSurface) -> bool:
    return "leaves" in vars(surface) and surface.leaves.undecided.size > 0


class SearchedModel:
    """A model in one picture. A world unit is `zoom` of its cells."""

    def __init__(self, model: Model, pixel: float, pixels: int) -> None:
        side = float(np.diff(model.corners, axis=0).max())
        self.model, self._pixels, across = model, pixels, side / pixel
        most = _CELLS[1 if pixels < _LARGE else 2]
        wanted = 2 ** round(math.log2(max(across / _CELL, 1))) - 1
        cells = min(max(wanted, _CELLS[0]), most)
        self._rays = min(across**2, pixels)  # that meet the box
        self.kept = _kept_search(model, cells, self._rays, pixels)
        self.attempt, self.surfaces, _ = self.kept.parts
        self.extent, self.low = model.view(cells).extent, np.array(model.corners[0])
        self.zoom = float(self.extent.max()) / side
        finest = _FINEST_PATH if model.formula.is_parametric else _FINEST_MEETING
        units = round(min(max(across, _CELLS[1]), finest))
        self.curves, self._of_curves = self.kept.curves(units)
        self.begin_picture()

    def begin_picture(self) -> None:
        self.attempt.begin_picture(self._pixels)
        self.of_rays = Diagnostics()
        self._colors: Colors | None = None

    @cached_property
    @quietly()
    def compiled(self) -> list[ImplicitSurface]:
        """The surfaces that compiled code traces in this picture."""
        return [s for s in self.surfaces if is_worth_compiling(s, self._pixels, self._rays)]

    @quietly()
    def may_exceed_budget(self) -> bool:
        """Whether the budget may not cover a ray for each pixel."""
        return not self.compiled and any(may_exceed_budget(s, self._rays) for s in self.surfaces)

    def lines(self) -> Segments:
        """The space curves, and with them the bare curves and points of the surfaces."""
        bare = self.kept.bare / self.zoom + np.r_[self.low, 0][:, None]
        return joined([self.curves, bare], 4)

    def colors(self) -> Colors | None:
        """A shape's own colours, with the budget for one painting."""
        self._colors = self.kept.colors
        if self._colors:
            self._colors.attempt.begin_picture(self._pixels)
        return self._colors

    @property
    def diagnostics(self) -> Diagnostics:
        found = Diagnostics(undecided=any(map(_lacks_leaves, self.surfaces)))
        found.add(self.attempt.diagnostics, self.of_rays, self._of_curves)
        return found.add(self._colors.attempt.diagnostics) if self._colors else found

    def samples(self) -> Points:
        """Points all over the surfaces in world units, and below them their normals."""
        found = [np.vstack([s.samples.points, normals_at(s, s.samples)]) for s in self.surfaces]
        rows = np.hstack([np.empty((6, 0)), *found])
        return np.vstack([rows[:3] / self.zoom + self.low[:, None], rows[3:]])
