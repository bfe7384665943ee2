"""What samples are for. That says where more are needed, and what to draw if they run out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._field.estimates import OVERSHOOT
from ..._field.view import Axis
from ..._util.types import Floats, Indices, Mask, Sampler
from .. import stencils
from .fits import FOLDS, NOMINAL, OUTER, FitForm, Fits, Patches, through_forms

_SMOOTH = 0.004  # a misfit that no other form is tried against
_POOR = 0.03  # a misfit at which another form may be hiding something
_DIP = 8  # errors, within which a model may reach a level
_TOUCH = 0.15  # px: a pit that is this narrow, where it is within its error of a level, is a zero
_COARSE = 4  # px, above which a rough cell may be wholly misleading
_NEVER_LEVEL = FitForm.EXPONENTIAL, FitForm.RECIPROCAL
_BEYOND = 30  # px outside the screen, from where a stroke may reach in


@dataclass(frozen=True)
class Levels:
    """The curves or surfaces on which f has some values, which are sorted."""

    values: tuple[float, ...]
    partner: Sampler | None = None  # of data coordinates; only where it is 0 do they matter
    is_stepped: bool = False  # f takes no value between those of its samples

    forms = tuple(OUTER)
    finest = 1e-3  # px, below which no cell is worth splitting

    @cached_property
    def levels(self) -> Floats:
        return np.array(self.values)

    def nearest(self, samples: Floats) -> Floats:
        """The level nearest to the middle of each cell's samples."""
        middle = (np.fmin.reduce(samples) + np.fmax.reduce(samples)) / 2
        return self.levels[np.searchsorted((self.levels[1:] + self.levels[:-1]) / 2, middle)]

    def labels(self, values: Floats) -> Indices:
        """The number of levels below each value, or -1 where f is undefined."""
        return np.where(np.isnan(values), -1, np.searchsorted(self.levels, values))

    def crossed(self, fits: Fits) -> Mask:
        """Which edges join two sides of a level, of a valley's floor, or of the domain's edge."""
        labels = self.labels(fits.samples) * 2 + (fits.is_folded & (fits.model < 0))
        first, last = labels[stencils.neighbours(3, fits.dimensions)]
        return first != last

    def is_found(self, fits: Fits) -> Mask:
        return self.crossed(fits).any(axis=0)

    def wants_better(self, fits: Fits) -> Mask:
        """Whether a plain fit is close to a level, and either poor or at the floor of a valley."""
        offsets = fits.samples - fits.level
        is_close = np.abs(offsets).min(axis=0) < 2 * np.ptp(offsets, axis=0)
        dips = ~self.is_found(fits) & (stencils.lower_bound(_heights(fits), fits.dimensions) <= 0)
        return fits.is_rough | is_close & ((fits.misfit > _SMOOTH) | dips)

    def assess(self, fits: Fits, patches: Patches) -> None:
        """Say how far off a curve in each cell may be, or how large a piece may be hidden."""
        is_found, gap = self.is_found(fits), np.abs(fits.samples - fits.level).min(axis=0)
        is_open, d = ~is_found & (fits.samples != fits.level).any(axis=0), fits.dimensions
        if len(index := np.flatnonzero(is_found)):
            fits.need[index] = self._uncertainty(fits.select(index))
        may_dip = is_open & ~fits.is_rough & ~np.isin(fits.form, _NEVER_LEVEL)
        reach = np.maximum(_DIP * fits.error, _cone_depth(fits))
        may_dip &= stencils.lower_bound(_heights(fits), d) < reach
        if len(index := np.flatnonzero(may_dip)):
            fits.need[index] = _hidden_in_smooth(fits.select(index))
        if len(index := np.flatnonzero(is_open & fits.is_rough & (gap < 2 * fits.usual))):
            fits.need[index] = _hidden_in_rough(fits.select(index), patches.select(index))
        fits.is_valley = ~is_found & (fits.need > 0)
        # What is left of a budget goes to look for small islands, where f varies most.
        is_varied = np.where(fits.form == FitForm.PLAIN, fits.error > gap / 50, fits.misfit > _POOR)
        is_varied &= is_open & (fits.size > 8)
        fits.need = np.maximum(fits.need, is_varied * fits.size / 1000)

    def finish(self, fits: Fits, are_roots: Callable[[Fits], bool]) -> None:
        """Make sure that no fit invents a curve, and that none just misses a zero."""
        is_found = self.is_found(fits)
        is_useless, jumps = _useless_and_jumping(fits, is_found, are_roots)
        fits.form[is_useless] = np.where(jumps, FitForm.NEAREST, FitForm.LINEAR)[is_useless]
        if self.is_stepped:
            is_raw = fits.form != FitForm.STEP
            fits.form[is_raw], fits.model[:, is_raw] = FitForm.NEAREST, fits.samples[:, is_raw]
            fits.is_valley[:] = False
        tips = np.flatnonzero(fits.is_valley & is_useless & (fits.size < _TOUCH))
        lowest = np.abs(fits.samples - fits.level)[:, tips].argmin(axis=0)
        fits.model[lowest, tips] = fits.level[tips]
        if len(index := np.flatnonzero(fits.is_valley & ~is_useless)):
            fits.put(index, _with_floors_settled(fits.select(index)))
        self._square_off_poles(fits)
        self._round_off_steps(fits)
        fits.misses_levels = self._misses_levels(fits, is_found)

    def _misses_levels(self, fits: Fits, is_found: Mask) -> Mask:
        is_stepped = fits.form == FitForm.NEAREST
        is_raw = is_stepped | (fits.form == FitForm.LINEAR)
        touches = is_raw & np.isin(fits.model, self.levels).any(axis=0)
        stays_clear = is_raw | np.isin(fits.form, _NEVER_LEVEL)
        stays_clear |= stencils.lower_bound(_heights(fits), fits.dimensions) > 0
        return (fits.form == FitForm.STEP) | ~touches & (is_stepped | stays_clear & ~is_found)

    def _square_off_poles(self, fits: Fits) -> None:
        """Put a step for each pole with no level near it, as fits beside a pole differ wildly."""
        is_before = fits.model < 0
        farthest = np.where([is_before, ~is_before], np.abs(fits.model), -1).argmax(axis=1)
        ends = np.take_along_axis(fits.samples, farthest, axis=0)
        is_bare = np.abs(np.diff(self.labels(ends), axis=0))[0] == len(self.levels)
        chosen = (fits.form == FitForm.RECIPROCAL) & is_bare
        fits.form[chosen] = FitForm.STEP
        fits.level[chosen], fits.scale[chosen] = ends[:, chosen]

    def _round_off_steps(self, fits: Fits) -> None:
        """Give a jump between two labels a curved edge, where the nearest sample gives stairs."""
        labels = self.labels(fits.model)
        is_upper, is_lower = labels == labels.max(axis=0), labels == labels.min(axis=0)
        chosen = (fits.form == FitForm.NEAREST) & (is_upper != is_lower).all(axis=0)
        ends = np.take_along_axis(fits.model, np.argmax([is_lower, is_upper], axis=1), axis=0)
        fits.form[chosen], fits.model[:, chosen] = FitForm.STEP, 2.0 * is_upper[:, chosen] - 1
        fits.level[chosen], fits.scale[chosen] = ends[:, chosen]

    def _uncertainty(self, fits: Fits) -> Floats:
        """The px by which a curve may be off: the error over the least steepness beside it."""
        d = fits.dimensions
        per_pixel = np.abs(stencils.gradients(fits.model, d)) / fits.sides[:, None] * 2
        on_edges = np.hypot.reduce(per_pixel)[stencils.neighbours(3, d)].min(axis=0)
        beside = np.where(self.crossed(fits), on_edges, np.inf)
        least = np.minimum(beside.min(axis=0), np.ptp(fits.model, axis=0) / fits.size)
        off = np.where(fits.error == 0, 0, fits.error / least)
        return np.fmin(off, fits.size / 2)


@dataclass(frozen=True)
class Heights:
    """The values of a function of one coordinate, which are shown along an axis."""

    axis: Axis  # from 0 to `NOMINAL`
    is_graph: bool  # if so, its own coordinate is shown across that axis

    forms = FitForm.EXPONENTIAL, FitForm.RECIPROCAL
    finest = 1e-11  # px, at which a search takes a step for a jump

    def nearest(self, samples: Floats) -> Floats:
        return np.zeros(samples.shape[1])

    def is_found(self, fits: Fits) -> Mask:
        return fits.need > 0

    def wants_better(self, fits: Fits) -> Mask:
        return fits.misfit > _SMOOTH

    def assess(self, fits: Fits, patches: Patches) -> None:
        """Say how far off the curve in each cell may be."""
        spread = np.ptp(fits.model, axis=0)
        error = np.fmin(fits.error, 2 * spread)
        models = fits.model + np.array([-1, 0, 1])[:, None, None] * error
        values = through_forms(models, fits.form, fits.level, fits.scale)
        pixels = self.axis.to_pixels(values).clip(-1e9, 1e9)
        is_above, is_below = pixels > NOMINAL + _BEYOND, pixels < -_BEYOND
        is_pole = (fits.form == FitForm.RECIPROCAL) & (fits.model[0] * fits.model[2] < 0)
        is_unseen = is_above.all(axis=(0, 1)) | is_below.all(axis=(0, 1))
        is_unseen |= is_pole & (is_above | is_below).all(axis=(0, 1))
        off = np.abs(pixels[::2] - pixels[1]).max(axis=(0, 1))
        if self.is_graph:
            slope = stencils.gradients(fits.model, 1)[0]
            least = np.maximum(slope.min(axis=0), -slope.max(axis=0))
            is_steady = ~fits.is_rough & (least > 0)
            # A steep graph is misplaced only sideways, unless a cusp hides between its samples.
            sideways = np.maximum(fits.size / 2 * error / least, off / 8)
            off = np.where(is_steady, np.fmin(off, sideways), off)
        off = np.fmin(off, 8) * _discount(fits)
        # Toward the edge of the domain a graph may run on unseen by the samples.
        undefined = np.isnan(fits.samples).sum(axis=0)
        fits.need = np.where(undefined > 0, 0.5 * (undefined < 3), np.where(is_unseen, 0, off))

    def finish(self, fits: Fits) -> None:
        """Draw rough cells straight from their samples, as steps where f seems to jump."""
        is_tall = (fits.need > _discount(fits)) | (fits.size < 1e-6)
        jumps = fits.is_uneven & is_tall | fits.has_gap
        fits.form[fits.is_rough] = np.where(jumps, FitForm.NEAREST, FitForm.LINEAR)[fits.is_rough]


Goal = Levels | Heights


def _useless_and_jumping(
    fits: Fits, is_found: Mask, are_roots: Callable[[Fits], bool]
) -> tuple[Mask, Mask]:
    """The cells whose fit is no use, and those taken to hold a discontinuity and no root."""
    is_useless, jumps = fits.is_rough & ~fits.is_cut, is_found & fits.is_uneven
    is_coarse = is_found & ~fits.is_cut & (fits.size > _COARSE)
    # Too few samples of a wave look like poles, and the reverse, so a few places are tried.
    if (is_tried := is_coarse & is_useless).any():
        has_jumps = not are_roots(fits.select(is_tried))
        # Among many discontinuities, one will match a plain fit by luck.
        is_suspect = is_coarse & (jumps | (fits.need > 1)) & (fits.form == FitForm.PLAIN)
        is_useless |= has_jumps & is_suspect
        jumps[is_coarse & is_useless] = has_jumps
    return is_useless, jumps | fits.has_gap


def _discount(fits: Fits) -> Floats:
    """A weight for narrow cells, as a jump is as tall in any and would take all of the budget."""
    return np.minimum(fits.size**0.2, 1)


def _heights(fits: Fits) -> Floats:
    """A model with no crossing, turned to be positive, and 0 where f would be at its level."""
    heights = fits.model - np.where(fits.form == FitForm.PLAIN, fits.level, 0)
    return heights * np.sign(heights.sum(axis=0))


def _floors(fits: Fits) -> tuple[Floats, Floats, Mask]:
    """Each model's least height, the px within its error of that, and whether it is a pit's."""
    d, heights = fits.dimensions, _heights(fits)
    unit = heights.max(axis=0)
    heights = heights / unit
    point = stencils.bottom(heights, d)
    at_point = stencils.quadratic(heights, point.clip(-1, 1))
    least = np.minimum(stencils.least_on_lines(heights, d), at_point)
    curvature = np.linalg.eigvalsh(stencils.hessians(heights, d))[:, 0]
    width = np.fmin(np.sqrt(4 * fits.error / unit / curvature), 2) * fits.size / 2
    return least * unit, width, (curvature > 0) & (np.abs(point).max(axis=0) < 1.01)


def _hidden_in_smooth(fits: Fits) -> Floats:
    """The px that a smooth fit may hide. A pit counts most, as few values reach its bottom."""
    least, width, is_pit = _floors(fits)
    is_uncertain = (least < _DIP * fits.error) & (fits.error > 0)
    need = np.where(is_uncertain, np.where(is_pit & (width > _TOUCH / 2), 2, 1 / 4) * width, 0)
    return np.maximum(need, (is_pit & (least < _cone_depth(fits))) * fits.size / 20)


def _cone_depth(fits: Fits) -> Floats:
    """How far the tip of a cone may lie below a plain fit, which can match its samples by luck."""
    depth = np.fmin(fits.misfit / _SMOOTH, 1) * np.ptp(fits.model, axis=0)
    return (fits.form == FitForm.PLAIN) * depth


def _hidden_in_rough(fits: Fits, patches: Patches) -> Floats:
    """The px that a rough fit may hide where |f| is a few steps from 0, above all at a dip."""
    d, sizes = fits.dimensions, np.abs(patches.values - fits.level)
    steps = np.abs(np.diff(sizes[stencils.neighbours(5, d)], axis=0)).reshape(d, -1, sizes.shape[1])
    step = np.sort(steps, axis=1)[:, steps.shape[1] // 2].max(axis=0)
    grid, dips = sizes.reshape(*[5] * d, -1), np.zeros((*[5] * d, len(step)), bool)
    for axis in range(d):
        line = np.moveaxis(grid, axis, 0)
        before, here, after = line[:-2], line[1:-1], line[2:]
        is_deep = here < OVERSHOOT * (before + after - 2 * here)
        np.moveaxis(dips, axis, 0)[1:-1] |= (here < before * 0.999) & (here <= after) & is_deep
    is_near = sizes < 4 * step
    has_dip = patches.of_cell(dips.reshape(sizes.shape) & is_near).any(axis=0)
    return fits.size * np.where(has_dip, 1 / 4, patches.of_cell(is_near).any(axis=0) / 40)


def _with_floors_settled(fits: Fits) -> Fits:
    """The fits, with narrow pits brought to their level, and dips within the error removed."""
    least, width, is_pit = _floors(fits)
    is_uncertain = np.abs(least) < _DIP * fits.error
    touches = is_uncertain & is_pit & (width < _TOUCH)
    side = np.sign((fits.model - np.where(fits.form == FitForm.PLAIN, fits.level, 0)).sum(axis=0))
    fits.model -= touches * side * (least + fits.error / 100)
    is_false = is_uncertain & ~touches & (least < 0) & ~np.isin(fits.form, FOLDS)
    fits.form[is_false], fits.model[:, is_false] = FitForm.LINEAR, fits.samples[:, is_false]
    return fits
