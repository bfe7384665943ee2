"""What a search could not settle, as data. `_solve` decides what to do about it."""

from dataclasses import dataclass
from typing import Self


@dataclass
class Diagnostics:
    """Each field that is true, or above 0, is a way in which a result may mislead."""

    undecided: bool = False  # the work budget ran out
    overflows: bool = False  # f is defined somewhere, but no float can hold a step of it there
    underflows: bool = False  # a black box gives 0 where its value is too small for a float
    misses_poles: bool = False  # samples took the place of bounds, though f may have poles
    noisy: bool = False  # rounding errors in f are larger than a pixel
    surrogate_error: float = 0.0  # a share of the window, by which a curve may be off
    cut_short: bool = False  # a path has no end, and only some of it was followed
    dropped_specks: bool = False  # of a curve as dense as noise, when it was joined into lines
    piled_jumps: bool = False  # too many in a pixel for each to be searched
    too_many_ends: bool = False
    sampled_ends: bool = False  # a graph's ends were looked for on a surrogate
    shared_arc: bool = False  # by two curves whose intersections were asked for
    shared_rays: int = 0  # px a side of the blocks that have one ray each, if that is over 1
    blocky_colors: bool = False
    thin_part: float = 0.0  # the width of a mesh's cells, if some part is thinner
    mesh_error: float = 0.0  # how far a mesh lies from its surface, if that is over its tolerance
    solid_class: bool = False  # a black box gives integers, and is 0 over an area
    # Reasons why a result is empty
    false_at_samples: bool = False
    undefined: bool = False
    only_jumps: bool = False
    only_a_curve: bool = False
    no_volume: bool = False
    nothing_to_frame: bool = False

    def add(self, *others: "Diagnostics") -> Self:
        """Take in the diagnostics of other searches."""
        for other in others:
            for name, value in vars(other).items():
                setattr(self, name, max(getattr(self, name), value))
        return self
