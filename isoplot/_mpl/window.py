"""How the artists in the plane take part in autoscaling, whatever the order of the calls."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.projections import PolarAxes
from matplotlib.transforms import Bbox, Transform
from mpl_toolkits.mplot3d import Axes3D

from .._api.inputs import scale_named
from .._field.formula import Formula
from .._framing.survey import Given, as_limits, extent_of, keeping, span_of
from .._framing.window import Framer, Framing, are_comparable, on_scale, shared_window
from .._util.arguments import Limits, describe
from .._util.types import Floats
from .screen import Screen, chart_of, limits_of

_FRAMED_SCALES = ("linear", "log", "symlog", "asinh")  # others may have no room for a frame


def axes_for(ax: Axes | None, is_flat: bool = True) -> Axes:
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.gca()
    if not isinstance(ax, Axes):
        raise TypeError(f"ax must be a matplotlib Axes, but got {describe(ax)}")
    if isinstance(ax, Axes3D) and is_flat:
        raise TypeError(
            "ax is a 3D Axes, but a plane curve is drawn on ordinary Axes; "
            "leave out projection='3d', or use isoplot.plot3d for a surface"
        )
    return ax


@dataclass(eq=False)
class Subject:
    """What an artist is to show: a formula, with the limits and the transform given for it."""

    formula: Formula
    given: Given
    transform: Transform | None  # from f's coordinates, unless those are the Axes' own
    levels: Sequence[float | None] = (None,)  # the curves to frame, where None is f's own
    fills_view: bool = False  # its levels follow the view, so it has no ends
    _framers: dict[Hashable, list[Framer]] = field(default_factory=dict, init=False)

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_framers": {}}

    @contextmanager
    def shown_on(self, ax: Axes, *others: "Subject") -> Iterator[Screen]:
        """Set the view for the artist, and for any `others`, to be made within this scope."""
        for name, ends, is_log in zip("xy", self.given, _logarithmic(ax), strict=True):
            scale_named(name, "log" if is_log else "linear", ends)
        ax.set(**{f"{name}lim": ends for name, ends in zip("xy", self.given, strict=True) if ends})
        if not isinstance(limits := ax.dataLim, DataLimits):
            limits = ax.dataLim = DataLimits(ax)
        limits.newcomers = [self, *others]
        try:
            for event in ("xlim_changed", "ylim_changed"):
                ax.callbacks.connect(event, limits.reconsider)
            ax.autoscale_view()
            if np.logical_xor(_is_automatic(ax), list(map(bool, self.given))).all():
                limits.choose_aspect()
            yield self.screen(ax)
        finally:
            limits.newcomers = []

    def screen(self, ax: Axes, zoom: float = 1.0) -> Screen:
        return Screen(ax, zoom, self.transform, lambda: self._framed(only_bounded=True))

    def framings(self, ax: Axes, data: Given) -> list[Framing]:
        """Its frames in the Axes' coordinates, beside other `data`."""
        logarithmic = _logarithmic(ax)
        given = [kept or ends for kept, ends in zip(_kept(ax), self.given, strict=True)]
        if all(given := list(map(on_scale, given, logarithmic))):
            return [Framing(None, list(filter(None, given)), True)]
        if self.transform is None:
            is_closed = all(ends or span for ends, span in zip(given, data, strict=True))
            return self._framed(is_closed, data, (*given,), (*logarithmic,), chart_of(ax))
        to_data, moved = self.transform - ax.transData, []
        if self.transform.contains_branch(ax.transData):  # on a map, an endless curve asks for none
            for each in self._framed(only_bounded=not to_data.is_affine):
                assert each.framer
                points = to_data.transform(each.framer.outline(each).T).T
                if (points := points[:, np.isfinite(points).all(axis=0)]).size:
                    moved.append(Framing(None, as_limits(extent_of(points)), each.is_bounded))
        return moved

    def _framed(
        self, only_bounded: bool, near: Given = (None, None), *setting: Any
    ) -> list[Framing]:
        """Its frames in f's coordinates, in a `setting` of limits, scales and chart."""
        if setting not in self._framers:
            framer: Any = partial(Framer, self.formula, *setting)
            self._framers = {setting: [framer(level=level, near=near) for level in self.levels]}
        framers = self._framers[setting]
        if self.fills_view and not any(framers[0].knots):
            return [Framing(each, each.frame().window) for each in framers if not only_bounded]
        if only_bounded:  # which is not worth a search of a costly f
            framers = [each for each in framers if any(each.knots) or not each.is_costly]
        return [each.frame() for each in framers if not only_bounded or each.frame().is_bounded]


class DataLimits(Bbox):
    """An Axes' `dataLim`. It records other data as usual, and adds our frame whenever it is read.

    An endless curve's frame depends on that data, on the scales, and on any limits that are fixed.
    """

    _last: tuple[Hashable, Floats] | None = None  # a state of the Axes, and the points for it
    _considered: Hashable = None
    _aspect: float | None = None  # the very object that the Axes were given, if we chose it

    def __init__(self, ax: Axes) -> None:
        vars(self).update(vars(ax.dataLim.frozen()))
        self._ax, self.newcomers = ax, list[Subject]()

    def __getstate__(self) -> dict[str, Any]:
        return {**Bbox.__getstate__(self), "_last": None, "_considered": None}  # type: ignore[dict-item]

    def get_points(self) -> Floats:
        if not any(_is_automatic(self._ax)):
            return super().get_points()
        if not self._last or self._last[0] != self._state():
            self._last = self._state(), self._framed()
        return self._last[1]

    def ignore(self, value: bool) -> None:
        """Have the artists measured with their present parameters, as `relim` calls this first."""
        super().ignore(value)
        for artist in _artists(self._ax):
            artist._subject = replace(artist._subject, formula=artist._formula)

    def reconsider(self, ax: Axes) -> None:
        """Autoscale both axes if the state is new, since a change to one may move the other."""
        if any(_is_automatic(ax)) and self._considered != (state := self._state()):
            self._considered = state
            ax._request_autoscale_view()  # type: ignore[attr-defined]
            if ax.get_aspect() is self._aspect and all(_is_automatic(ax)):
                self.choose_aspect()

    def choose_aspect(self) -> None:
        """Make the aspect equal if a shape sets the view, unless the user has chosen one."""
        ax, is_ours = self._ax, self._ax.get_aspect() is self._aspect
        if not any(_is_automatic(ax)) or ax.get_aspect() != "auto" and not is_ours:
            return
        window, data = keeping(_kept(ax), as_limits(self.get_points().T)), _extent_of_data([ax])
        framings = [f for f in _framings(ax, data) if not f.is_points]
        shapes = [f for f in framings if not f.framer or f.framer.is_shape]
        shapes = [f for f in shapes if f.rank or not any(each.rank for each in framings)]
        if any(data) and not is_ours:
            sizes = 0.75 * np.ptp(window, axis=1)
            shapes = [f for f in shapes if (np.ptp(f.window, axis=1) > sizes).all()]
        suits = shapes and ax.transData.is_affine and are_comparable(*window)
        self._aspect = float("1") if suits else None
        ax.set_aspect(self._aspect or "auto")

    def _state(self) -> Hashable:
        ax, group = self._ax, _sharing(self._ax, 0) + _sharing(self._ax, 1)
        others = b"".join(Bbox.get_points(each.dataLim).tobytes() for each in group)
        own = *_subjects(ax), *_kept(ax), *_logarithmic(ax), _shared_xlim(ax)
        return own, others, len(ax.get_children())

    def _framed(self) -> Floats:
        ax, groups = self._ax, [_sharing(self._ax, k) for k in (0, 1)]
        data = [_extent_of_data(groups[k])[k] for k in (0, 1)]
        if not (framings := _framings(ax, data)):
            return super().get_points()
        held = [span_of(_recorded(each)[k] for each in groups[k]) for k in (0, 1)]
        window = shared_window(framings, held, list(map(bool, data)))
        if xlim := _shared_xlim(ax):
            window[1] = shared_window(framings, [xlim, held[1]], [True, bool(data[1])])[1]
        if isinstance(ax, PolarAxes) and window[1][1] > 0 and ax.get_yscale() != "log":
            window[1] = 0.0, window[1][1]
        return np.where(_is_automatic(ax), np.sort(window).T, super().get_points())


def _artists(ax: Axes) -> list[Any]:
    return [each for each in ax.get_children() if hasattr(each, "_subject")]


def _subjects(ax: Axes) -> list[Subject]:
    own = (artist._subject for artist in _artists(ax) if artist.get_visible())
    return list(dict.fromkeys([*own, *getattr(ax.dataLim, "newcomers", ())]))


def _framings(ax: Axes, data: Given) -> list[Framing]:
    return [each for subject in _subjects(ax) for each in subject.framings(ax, data)]


def _shared_xlim(ax: Axes) -> Limits | None:
    """The limits of x, if other Axes have a say in them. Autoscaling sets them before y."""
    return on_scale(limits_of(ax.xaxis), _logarithmic(ax)[0]) if _sharing(ax, 0)[1:] else None


def _sharing(ax: Axes, axis: int) -> list[Axes]:
    return (ax.get_shared_x_axes, ax.get_shared_y_axes)[axis]().get_siblings(ax)


def _logarithmic(ax: Axes) -> list[bool]:
    return [ax.get_xscale() == "log", ax.get_yscale() == "log"]


def _is_automatic(ax: Axes) -> list[bool]:
    """For each axis, whether it is ours to frame."""
    across = ax.get_autoscalex_on() and not isinstance(ax, PolarAxes)
    pairs = (across, ax.get_xscale()), (ax.get_autoscaley_on(), ax.get_yscale())
    return [is_on and scale in _FRAMED_SCALES for is_on, scale in pairs]


def _kept(ax: Axes) -> Given:
    pairs = zip((ax.xaxis, ax.yaxis), _is_automatic(ax), strict=True)
    return [None if is_automatic else limits_of(axis) for axis, is_automatic in pairs]


def _recorded(ax: Axes, box: Bbox | None = None) -> Given:
    """The limits of a box, or of all that matplotlib's own artists have asked to be shown."""
    box = box or (Bbox.null() if ax.ignore_existing_data_limits else ax.dataLim)
    low, high = Bbox.get_points(box)
    extent = np.transpose([np.where(_logarithmic(ax) & (low <= 0), box.minpos, low), high])
    return [ends if ends[0] <= ends[1] else None for ends in as_limits(extent)]


def _extent_of_data(group: Sequence[Axes]) -> Given:
    """The limits of matplotlib's own data, where they differ. `axhline` and its kin are no data."""
    boxes = []
    for ax in (ax for ax in group if any(_recorded(ax))):
        box, others = Bbox.null(), [each for each in ax.collections if each not in _artists(ax)]
        artist: Any
        for artist in (*ax.lines, *ax.patches):
            if (transform := artist.get_transform()).contains_branch(ax.transData):
                path = (transform - ax.transData).transform_path(artist.get_path())
                box.update_from_path(path, ignore=False)
        for image in ax.images:
            box.update_from_data_xy(np.reshape(image.get_extent(), (2, 2)).T, ignore=False)
        boxes += [_recorded(ax, b) for b in (box, *(c.get_datalim(ax.transData) for c in others))]
    spans = (span_of(box[k] for box in boxes) for k in (0, 1))
    return [ends if ends and ends[0] < ends[1] else None for ends in spans]
