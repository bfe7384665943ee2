"""The coordinates of the point of a curve that is nearest to the pointer."""

from typing import Any

import numpy as np

from .._plane.points import MARKS, MAX_CROSSED, marks_of
from .._search.segments import distances_to, nearest_share
from .._util.arrays import along
from .._util.numerals import point_label
from .._util.types import Floats

_REACH, _SNAP = 0.15, 0.09  # inches from a curve, and from a point that stands out on it
_LONGEST_SEARCH = 0.5  # seconds; the key points of a slower curve would freeze the window


def point_near(artists: list[Any], pointer: Floats) -> tuple[Floats, str] | None:
    """The point to show for a pointer in display units, and its label; or None if none is near."""
    screen, dpi, near = artists[0]._screen(), artists[0].figure.dpi, []
    place = np.array([[pointer[0] - screen.left], [screen.top - pointer[1]]])
    for artist in (each for each in artists if each.get_visible()):
        segments = artist._scene(screen).outline[:, :2]
        if segments.size and (gaps := distances_to(segments, place)).min() < _REACH * dpi:
            near.append((gaps.min(), segments[..., [gaps.argmin()]], artist))
    if not (near := sorted(near, key=lambda each: each[0])[:MAX_CROSSED]):
        return None
    quick = [artist for *_, artist in near if artist._search_seconds < _LONGEST_SEARCH]
    scenes, given = [x._scene(screen) for x in quick], [x._formula.points for x in quick]
    if marks := scenes and marks_of(scenes, MARKS, given):
        gaps = np.hypot(*(screen.transform.transform([mark[0] for mark in marks]) - pointer).T)
        if gaps.min() < _SNAP * dpi:
            return marks[gaps.argmin()][:2]
    foot = along(near[0][1], nearest_share(near[0][1], place))[:, 0]
    point = screen.to_data(foot)
    return point, point_label(point, screen.view.pitch(foot))
