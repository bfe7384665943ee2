"""A model, searched at the resolution that a picture needs. Later frames use that search again."""

import math
from collections import deque
from collections.abc import Hashable, Sequence
from functools import cached_property, partial
from weakref import WeakValueDictionary

import numpy as np

from ..._field.view import View
from ..._search.diagnostics import Diagnostics
from ..._solve.attempt import Attempt
from ..._solve.driver import solve
from ..._util.arrays import quietly
from ..._util.types import Points
from ..surfaces.colors import Colors
from ..surfaces.curves import Wires, find_wires
from ..surfaces.implicit import Sheet
from ..surfaces.models import Body, colors_of
from ..surfaces.parts import Parts, take_apart
from .compiling import is_dear, is_traced_tightly, is_worth_compiling
from .normals import normals_at

_CELL = 9  # px, about: a smaller leaf costs more in bounds than it saves in samples
_CELLS = (31, 63, 127)  # along the box: the fewest, the most, and the most for a large picture
_LARGE = 3e6  # px; a smaller picture would spend more on the finest octree than on its rays
_FEW_RAYS = 2**17  # pictures with fewer differ too little in cost to need searches of their own
_FINEST_PATH, _FINEST_MEETING = 4096, 511  # units along the box, which bound the memory
_KEPT_PICTURES = 4  # enough for a figure with a few panels


class _Findings:
    """What is kept of a model from frame to frame: its surfaces, space curves and colours."""

    def __init__(self, body: Body, cells: int, rays: float, pixels: int) -> None:
        self._body, self._wires = body, dict[int, Wires]()
        self.parts = solve(partial(self._search, body.view(cells), rays), pixels)

    def _search(self, view: View, rays: float, attempt: Attempt) -> Parts:
        """Leaves are otherwise found when a ray needs them, but a costly f's decide the plan."""
        if self._body.formula.is_parametric:
            return Parts(attempt, [], [])
        parts = take_apart(self._body.formula, view, attempt, self._body.lipschitz)
        if attempt.sampling.costly() and not all(map(is_traced_tightly, parts.sheets)):
            attempt.work_ahead = rays * sum(sheet.leaves.work for sheet in parts.sheets)
            attempt.diagnostics.undecided = any(map(_lacks_leaves, parts.sheets))
        return parts

    @cached_property
    def colors(self) -> Colors | None:
        return colors_of(self._body)

    def wires(self, units: int) -> Wires:
        """The space curves in world units, found to one part in `units` of the box."""
        if (wires := self._wires.get(units)) is None:
            body, (low, high) = self._body, np.array(self._body.corners)
            wires = solve(partial(find_wires, body.formula, self.parts.equations, body.view(units)))
            wires.segments[:, :3] *= (high - low).max() / units
            wires.segments[:, :3] += low[:, None]
            self._wires = {units: wires}
        return wires


_findings: WeakValueDictionary[Hashable, _Findings] = WeakValueDictionary()
_pictures: deque[list[_Findings]] = deque(maxlen=_KEPT_PICTURES)  # which keep those alive


def search_bodies(bodies: Sequence[Body], pixel: float, pixels: int) -> list["Searched"]:
    """Search the models of one picture, whose pixels are `pixel` world units wide."""
    searched = [Searched(body, pixel, pixels) for body in bodies]
    _pictures.append([each.findings for each in searched if not each.body.formula.stores])
    return searched


def _findings_of(body: Body, cells: int, rays: float, pixels: int) -> _Findings:
    if body.formula.stores:  # a black box may have changed
        return _Findings(body, cells, rays, pixels)
    key = body, cells, math.ceil(math.log2(max(rays, _FEW_RAYS)))
    return _findings.get(key) or _findings.setdefault(key, _Findings(body, cells, rays, pixels))


def _lacks_leaves(sheet: Sheet) -> bool:
    return "leaves" in vars(sheet) and sheet.leaves.undecided.size > 0


class Searched:
    """A model in one picture. A world unit is `zoom` of its cells."""

    def __init__(self, body: Body, pixel: float, pixels: int) -> None:
        side = float(np.diff(body.corners, axis=0).max())
        self.body, self._across, self._pixels = body, side / pixel, pixels
        most = _CELLS[1 if pixels < _LARGE else 2]
        wanted = 2 ** round(math.log2(max(self._across / _CELL, 1))) - 1
        cells = min(max(wanted, _CELLS[0]), most)
        self._rays = min(self._across**2, pixels)  # that meet the box
        self.findings = _findings_of(body, cells, self._rays, pixels)
        self.attempt, self.sheets, _ = self.findings.parts
        self.extent, self.low = body.view(cells).extent, np.array(body.corners[0])
        self.zoom = float(self.extent.max()) / side
        self.begin_picture()

    def begin_picture(self) -> None:
        self.attempt.begin_picture(self._pixels)
        self.of_rays = Diagnostics()
        self._colors: Colors | None = None

    @cached_property
    @quietly()
    def compiled(self) -> list[Sheet]:
        """The surfaces that compiled code traces in this picture."""
        return [each for each in self.sheets if is_worth_compiling(each, self._pixels, self._rays)]

    @quietly()
    def may_exceed_budget(self) -> bool:
        """Whether the budget may not cover a ray for each pixel."""
        return not self.compiled and any(is_dear(sheet, self._rays) for sheet in self.sheets)

    def colors(self) -> Colors | None:
        """A shape's own colours, with the budget for one painting."""
        self._colors = self.findings.colors
        if self._colors:
            self._colors.attempt.begin_picture(self._pixels)
        return self._colors

    @property
    def diagnostics(self) -> Diagnostics:
        found = Diagnostics(undecided=any(map(_lacks_leaves, self.sheets)))
        found.add(self.attempt.diagnostics, self.of_rays, self.wires.diagnostics)
        return found.add(self._colors.attempt.diagnostics) if self._colors else found

    @property
    def wires(self) -> Wires:
        finest = _FINEST_PATH if self.body.formula.is_parametric else _FINEST_MEETING
        return self.findings.wires(round(min(max(self._across, _CELLS[1]), finest)))

    def samples(self) -> Points:
        """Points all over the surfaces in world units, and below them their normals."""
        found = [np.vstack([s.samples.points, normals_at(s, s.samples)]) for s in self.sheets]
        rows = np.hstack([np.empty((6, 0)), *found])
        return np.vstack([rows[:3] / self.zoom + self.low[:, None], rows[3:]])
