"""Decide what an Axes shows when something is plotted on it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from .._field.formula import Formula
from .._framing.survey import Given, keeping
from .._framing.window import Framer, Framing, shared_window, suits_equal_aspect
from .._util.arguments import Limits, describe
from .._util.types import Array
from .live import LiveArtist
from .screen import chart_of, limits_of

_FRAMED_SCALES = ("linear", "log", "symlog", "asinh")  # others may have no room for a frame


class Window(NamedTuple):
    """What an artist asks of its Axes. Nothing changes until `show`."""

    given: Given
    framings: tuple[Framing, ...] = ()
    framed: Given = (None, None)  # for this artist and the earlier ones together
    equal: bool = False

    def limits(self, ax: Axes) -> list[Limits]:
        return keeping(self.given, keeping(self.framed, [ax.get_xlim(), ax.get_ylim()]))


def axes_for(ax: Axes | None, is_flat: bool = True) -> Axes:
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.gca()
    if not isinstance(ax, Axes):
        raise TypeError(f"ax must be a matplotlib Axes, but got {describe(ax)}")
    if ax.name == "3d" and is_flat:
        raise TypeError(
            "ax is a 3D Axes, but a plane curve is drawn on ordinary Axes; "
            "leave out projection='3d', or use isoplot.plot3d for a surface"
        )
    return ax


def choose_window(
    ax: Axes, formula: Formula, given: Given, levels: Sequence[float | None] = (None,)
) -> Window:
    logarithmic = [ax.get_xscale() == "log", ax.get_yscale() == "log"]
    for name, ends, log in zip(("xlim", "ylim"), given, logarithmic, strict=True):
        if ends and log and min(ends) <= 0:
            raise ValueError(f"{name} must be positive on a log axis, but got {ends}")
    kept = [given[axis] or _kept_limits(ax, axis) for axis in (0, 1)]
    if all(kept):
        return Window(given)
    own = tuple(Framer(formula, kept, logarithmic, chart_of(ax), level).frame() for level in levels)
    framings = [*(each for artist in _framers(ax) for each in artist._framings), *own]
    window = shared_window(framings)
    if ax.name == "polar" and window[1][1] > 0 and not logarithmic[1]:
        window[1] = 0.0, window[1][1]
    framed = [None if ends else span for ends, span in zip(kept, window, strict=True)]
    is_free = all(ends is None or ends is asked for ends, asked in zip(kept, given, strict=True))
    is_linear = ax.name == "rectilinear" and ax.get_xscale() == ax.get_yscale() == "linear"
    equal = is_free and is_linear and suits_equal_aspect(framings, window)
    return Window(given, own, framed, equal)


def show(ax: Axes, window: Window, artist: LiveArtist) -> None:
    """Set the limits that were given, and let autoscaling take in those that were framed."""
    xlim, ylim = window.given
    if xlim:
        ax.set_xlim(xlim)
    if ylim:
        ax.set_ylim(ylim)
    if not any(window.framed):
        return
    earlier = [each for each in _framers(ax) if each is not artist]
    artist._framings, artist._anchors = window.framings, _side_midpoints(*window.limits(ax))
    if earlier and all(each._framings for each in earlier) and not _has_data(ax):
        ax.ignore_existing_data_limits = True  # the shared frame may be smaller than the last
        for each in earlier:
            each._anchors = artist._anchors
    ax.update_datalim(artist._anchors, *(ends is not None for ends in window.framed))
    ax.autoscale_view()
    if ax.get_aspect() == "auto" and window.equal or any(each._chose_aspect for each in earlier):
        artist._chose_aspect = True
        ax.set_aspect("equal" if window.equal else "auto")


def _side_midpoints(xlim: Limits, ylim: Limits) -> Array:
    """Points that span a box, yet leave its corners free for the legend."""
    x, y = np.mean(xlim), np.mean(ylim)
    return np.array([(xlim[0], y), (xlim[1], y), (x, ylim[0]), (x, ylim[1])])


def _kept_limits(ax: Axes, axis: int) -> Limits | None:
    """The limits of an axis that is not ours to frame."""
    automatic = (ax.get_autoscalex_on, ax.get_autoscaley_on)[axis]()
    automatic &= ax.name == "rectilinear" or ax.name == "polar" and axis == 1
    automatic &= (ax.get_xscale, ax.get_yscale)[axis]() in _FRAMED_SCALES
    siblings = (ax.get_shared_x_axes, ax.get_shared_y_axes)[axis]().get_siblings(ax)
    if automatic and (_framers(ax) or not any(map(_has_data, siblings))):
        return None
    return limits_of((ax.xaxis, ax.yaxis)[axis])


def _framers(ax: Axes) -> list[LiveArtist]:
    return [a for a in ax.get_children() if isinstance(a, LiveArtist) and a._anchors.size]


def _has_data(ax: Axes) -> bool:
    """Whether the Axes have others' data. `axhline` and its kin, partly in Axes units, are not."""
    if not np.isfinite(ax.dataLim.get_points()).all():
        return False
    for artist in (*ax.lines, *ax.patches, *ax.collections, *ax.images):
        if isinstance(artist, LiveArtist):
            continue
        offsets = getattr(artist, "get_offset_transform", artist.get_transform)()
        if any(t.contains_branch(ax.transData) for t in (artist.get_transform(), offsets)):
            return True
    return False
