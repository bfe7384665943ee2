"""The one place where diagnostics become a warning."""

from typing import NamedTuple

from .._field.drawing import MOST_TURNS
from .._search.diagnostics import Diagnostics
from .._search.parametric.following import TURNS
from .._util.errors import warn

_VISIBLE_ERROR = 1 / 800  # of the window: about a pixel


class Wording(NamedTuple):
    """The words that a warning uses for what was being found."""

    thing: str
    place: str
    remedy: str  # for too much work


CURVE = Wording("curve", "window", "zoom in, simplify f, or use refine=False for a fractal")
SURFACE = Wording("surface or curve", "box", "choose a smaller box or picture, or simplify f")
MESH = Wording("mesh", "box", "simplify f, or lower the resolution")

# By the fields of `Diagnostics`, with the gravest first.
_MESSAGES = {
    "undecided": (
        "the work budget ran out, so parts of the {thing} are undecided and may be missing; "
        "{remedy}"
    ),
    "misses_poles": (
        "the work budget ran out, so f is drawn from samples, which may miss small parts beside "
        "its poles or overflows; zoom in, or simplify f"
    ),
    "overflows": (
        "a step of f overflows in part of the {place}, and nothing is found there; rewrite f with "
        "logarithms, such as lgamma for log(gamma), or choose a smaller {place}"
    ),
    "underflows": (
        "f underflows to 0 in part of the {place}, and nothing is found there; write it with "
        "NumPy, leave out the tiny factor, or choose a smaller {place}"
    ),
    "noisy": (
        "rounding errors in f are larger than a pixel, so part of the {thing} may be misplaced; "
        "choose a larger {place}, or rewrite f so that large terms don't cancel"
    ),
    "surrogate_error": (
        "the budget of values ran out, so the {thing} may be off by {value:.2%} of the {place}; "
        "zoom in, or give more with isoplot.Sampled(f, budget=...)"
    ),
    "cut_short": (
        f"the curve neither repeats nor leaves the {{place}}, so only {TURNS} turns of it are "
        f"drawn, or {MOST_TURNS} if it isn't solved for r; give a range, such as 0 <= t <= 50"
    ),
    "dropped_specks": (
        "parts of the curve are as dense as noise, and only some of their lines are kept; zoom in"
    ),
    "piled_jumps": (
        "jumps of f pile up within a pixel, so specks of the curve may be missing there; zoom in"
    ),
    "too_many_ends": "there are too many ends for ends=True to mark, so none are marked; zoom in",
    "sampled_ends": "f has few samples, so ends=True may miss ends; give Sampled more budget",
    "shared_arc": "the curves share an arc or an area, which is left out",
    "shared_rays": (
        "the work budget allows only one ray for each {value} x {value} pixels; {remedy}"
    ),
    "blocky_colors": (
        "the work budget ran out, so the shape's colours are blocky; choose a smaller picture or "
        "mesh, or blend fewer coloured parts"
    ),
    "thin_part": (
        "a part thinner than a cell, which is {value:.3g} wide, is missing or ragged, or such a "
        "gap is closed; mesh a smaller box, raise any resolution that you gave, or widen it"
    ),
    "false_at_samples": (
        "the picture is empty because f is a condition that can't be traced, and is false at "
        "every sample; for an equation a == b, return a - b, and for two at once, a complex number"
    ),
    "undefined": (
        "the picture is empty because f is undefined everywhere in view; check the window against "
        "its domain"
    ),
    "only_jumps": (
        "the picture is empty because f changes sign in view only by jumping, at a pole, a step "
        "or a gap, not by 0; contour draws a level along the jumps of a stepped f"
    ),
    "solid_class": (
        "f gives whole numbers, so all of the area in which it gives 0 is drawn; contour draws the "
        "borders between classes, and contourf their areas"
    ),
    "only_a_curve": "the mesh is empty because two equations meet in a curve, which has no area",
    "no_volume": "the mesh is empty because f has no surface in the box, or none with a volume",
    "nothing_to_frame": (
        "no surface was found to frame; if f has zeros, give xlim, ylim and zlim around them"
    ),
    "mesh_error": (
        "the mesh is up to about {value:.2g} from the surface, as its cells can't be made small "
        "enough for the tolerance; give a larger tolerance, or mesh a smaller box"
    ),
}


def gravest(diagnostics: Diagnostics) -> str | None:
    """The name of the diagnostic that a warning would be about, if any."""
    least = {"surrogate_error": _VISIBLE_ERROR}
    found = (name for name in _MESSAGES if getattr(diagnostics, name) > least.get(name, 0))
    return next(found, None)


def report(diagnostics: Diagnostics, wording: Wording, reported: set[str] | None = None) -> None:
    """Warn of the gravest diagnostic, unless it is in `reported`, to which it is then added."""
    reported = set() if reported is None else reported
    if (name := gravest(diagnostics)) and name not in reported:
        reported.add(name)
        warn(_MESSAGES[name].format(value=getattr(diagnostics, name), **wording._asdict()))
