"""Decide what an Axes shows when something is plotted on it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from .._arguments import Limits, describe
from .._plane.framing import Framing, are_comparable, frame_curve, is_seen
from .._plane.subject import Subject
from .._types import Array
from .live import Live

_FRAMED_SCALES = ("linear", "log", "symlog", "asinh")  # others may have no room for a frame


class Window(NamedTuple):
    """What an artist asks of its Axes. Nothing changes until `show`."""

    given: Sequence[Limits | None]
    framed: list[Limits | None]
    equal: bool

    @property
    def box(self) -> list[Limits | None]:
        return [given or framed for given, framed in zip(self.given, self.framed, strict=True)]


def axes_for(ax: Axes | None) -> Axes:
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.gca()
    if not isinstance(ax, Axes):
        raise TypeError(f"ax must be a matplotlib Axes, but got {describe(ax)}")
    if ax.name == "3d":
        raise TypeError(
            "ax is a 3D Axes, but isoplot draws on ordinary Axes, even with plot3d; "
            "leave out projection='3d', and use isoplot.plot3d for a surface"
        )
    return ax


def choose_window(ax: Axes, subjects: Sequence[Subject], given: Sequence[Limits | None]) -> Window:
    logarithmic = [ax.get_xscale() == "log", ax.get_yscale() == "log"]
    for name, ends, log in zip(("xlim", "ylim"), given, logarithmic, strict=True):
        if ends and log and min(ends) <= 0:
            raise ValueError(f"{name} must be positive on a log axis, but got {ends}")
    kept = [given[axis] or _kept_limits(ax, axis) for axis in (0, 1)]
    if all(kept):
        return Window(given, [None, None], False)
    framings = [_framing(ax, subject, kept, logarithmic) for subject in subjects]
    spans = np.array([(each.xlim, each.ylim) for each in framings])
    union = [(spans[:, axis].min(), spans[:, axis].max()) for axis in (0, 1)]
    if ax.name == "polar" and union[1][1] > 0 and not logarithmic[1]:
        union[1] = 0.0, union[1][1]
    framed = [None if ends else span for ends, span in zip(kept, union, strict=True)]
    is_free = all(ends is None or ends is asked for ends, asked in zip(kept, given, strict=True))
    linear = ax.name == "rectilinear" and ax.get_xscale() == ax.get_yscale() == "linear"
    return Window(given, framed, is_free and linear and all(each.equal for each in framings))


def show(ax: Axes, window: Window, artist: Live) -> None:
    """Set the limits that were given, and let autoscaling take in those that were framed."""
    xlim, ylim = window.given
    if xlim:
        ax.set_xlim(xlim)
    if ylim:
        ax.set_ylim(ylim)
    if not any(window.framed):
        return
    earlier = _framers(ax)
    artist._anchors = _side_midpoints(
        window.box[0] or ax.get_xlim(), window.box[1] or ax.get_ylim()
    )
    ax.update_datalim(artist._anchors, *(ends is not None for ends in window.framed))
    ax.autoscale_view()
    if window.equal and not earlier and ax.get_aspect() == "auto":
        artist._chose_aspect = True
        ax.set_aspect("equal")
    elif any(each._chose_aspect for each in earlier):
        ax.set_aspect("equal" if are_comparable(ax.get_xlim(), ax.get_ylim()) else "auto")


def _side_midpoints(xlim: Limits, ylim: Limits) -> Array:
    """Points that span a box, yet leave its corners free for the legend."""
    x, y = np.mean(xlim), np.mean(ylim)
    return np.array([(xlim[0], y), (xlim[1], y), (x, ylim[0]), (x, ylim[1])])


def _framing(
    ax: Axes, subject: Subject, kept: list[Limits | None], logarithmic: list[bool]
) -> Framing:
    """A curve without ends has no frame of its own, so it takes an earlier one if it can."""
    own = frame_curve(subject, *kept, logarithmic=logarithmic)
    if own.bounded or not (earlier := _framers(ax)):
        return own
    points = np.vstack([each._anchors for each in earlier])
    xlim, ylim = (ends or (x.min(), x.max()) for ends, x in zip(kept, points.T, strict=True))
    shared = own._replace(xlim=xlim, ylim=ylim)
    if subject.model.formula.explicit:
        shared = frame_curve(subject, xlim, kept[1], logarithmic=logarithmic)
    return shared if is_seen(subject, shared.xlim, shared.ylim) else own


def _kept_limits(ax: Axes, axis: int) -> Limits | None:
    """The limits of an axis that is not ours to frame."""
    automatic = (ax.get_autoscalex_on, ax.get_autoscaley_on)[axis]()
    automatic &= ax.name == "rectilinear" or ax.name == "polar" and axis == 1
    automatic &= (ax.get_xscale, ax.get_yscale)[axis]() in _FRAMED_SCALES
    siblings = (ax.get_shared_x_axes, ax.get_shared_y_axes)[axis]().get_siblings(ax)
    if automatic and (_framers(ax) or not any(map(_has_data, siblings))):
        return None
    low, high = (ax.get_xlim, ax.get_ylim)[axis]()
    return float(low), float(high)


def _framers(ax: Axes) -> list[Live]:
    return [child for child in ax.get_children() if isinstance(child, Live) and child._anchors.size]


def _has_data(ax: Axes) -> bool:
    """`axhline` and its kin are placed partly in Axes units, so they don't count."""
    if not np.isfinite(ax.dataLim.get_points()).all():
        return False
    for artist in (*ax.lines, *ax.patches, *ax.collections, *ax.images):
        if isinstance(artist, Live):
            continue
        offsets = getattr(artist, "get_offset_transform", artist.get_transform)()
        if any(t.contains_branch(ax.transData) for t in (artist.get_transform(), offsets)):
            return True
    return False
