"""Fitting a costly f on the cells of a patch, and telling how good each fit is.

The quadratic through a patch's old samples predicts its new ones, and what it misses is the
*surplus*. Where that is large, the same test is tried on log f, 1/f and so on: one of those is
smooth where f grows steeply, has a pole, or only touches a level.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..._util.arrays import along
from ..._util.types import Floats, Indices, Mask, Points, Sampler
from ..bisection import find_flips
from ..stencils import (
    gradients,
    hessians,
    lines,
    lower_bound,
    neighbours,
    parent_nodes,
    places,
    prediction,
    quadratic,
)
from .interpolant import FitForm, LeafFits

NOMINAL = 800  # the window's side, in the "pixels" that sampling measures in
FOLDS = FitForm.ABSOLUTE, FitForm.SQUARE

_ROUGH = 0.08  # misfit; that of a jump or a kink is 0.1 to 1
_FLOOR = 0.02  # px: the half width of a valley's floor that counts as sharp
_BEND = 2  # surplus that a cell may have, for each unit by which its own slope varies
_ROUNDING = 1e-12
_BETTER = 3  # how many times smaller another form's misfit must be
_SMOOTH_GAIN = 8  # by which a split shrinks the error of a smooth f
_INVERSES: dict[FitForm, Callable[[Floats], Floats]] = {
    FitForm.EXPONENTIAL: np.log,
    FitForm.RECIPROCAL: np.reciprocal,
    FitForm.ROOT: np.square,
    FitForm.ABSOLUTE: np.positive,
    FitForm.SQUARE: np.sqrt,
}


@dataclass(eq=False)
class Fits(LeafFits):
    samples: Floats  # of f, at the 3^d nodes
    sides: Floats  # px along each axis
    misfit: Floats  # the surplus, as a share of the model's range
    error: Floats  # of the model
    usual: Floats  # how far f was from a level hereabouts, less what it must shrink toward a zero
    need: Floats  # px by which the picture may be wrong here
    is_valley: Mask  # whether it may hide a curve between its samples
    is_cut: Mask

    @property
    def dimensions(self) -> int:
        return len(self.low)

    @property
    def size(self) -> Floats:
        return self.sides.max(axis=0)

    @property
    def is_rough(self) -> Mask:
        return self.misfit > _ROUGH

    @property
    def is_folded(self) -> Mask:
        """Whether the model has a valley's floor in the cell."""
        return np.isin(self.form, FOLDS) & _has_both_signs(self.model)

    @property
    def has_gap(self) -> Mask:
        return np.isnan(self.samples).any(axis=0)

    @property
    def is_uneven(self) -> Mask:
        """Whether the samples take one large step that the next doesn't follow."""
        samples = self.samples
        steps = np.diff(samples[lines(self.dimensions)], axis=0)
        is_large = np.abs(steps).max(axis=0) > np.ptp(samples, axis=0) / 2
        return (is_large & ~(np.abs(steps[0] - steps[1]) < 0.9 * np.abs(steps.sum(axis=0)))).any(0)

    def at(self, local: Points) -> Points:
        return self.low + (local + 1) / 2 * (self.high - self.low)


@dataclass
class Patches:
    """For each of some cells, the samples of its parent's patch, and which of them are its own."""

    values: Floats  # (5^d, cells)
    own: Indices  # (3^d, cells)

    def select(self, index: Indices | Mask) -> "Patches":
        return Patches(self.values[:, index], self.own[:, index])

    def of_cell(self, on_patch: Floats) -> Floats:
        return np.take_along_axis(on_patch, self.own, axis=0)


def plain_fits(low: Points, high: Points, pixel: Floats, patches: Patches) -> Fits:
    samples, surplus = patches.of_cell(patches.values), _surplus(patches.values, patches, len(low))
    # A cell that is flat by itself is not to blame for a discontinuity elsewhere in its patch.
    bend = np.ptp(gradients(samples, len(low)), axis=1).max(axis=0)
    surplus, count = np.fmin(surplus, _BEND * bend), len(surplus)
    return Fits(
        *(
            low,
            high,
            np.full(count, FitForm.PLAIN),
            samples.copy(),
            np.zeros(count),
            np.ones(count),
        ),
        np.zeros(count, bool),
        *(samples, (high - low) / pixel, _misfit(surplus, samples), surplus),
        *(*np.zeros((2, count)), *np.zeros((2, count), bool)),
    )


def improve(fits: Fits, patches: Patches, forms: Sequence[FitForm], f: Sampler) -> Fits:
    """With another form, about each cell's `level`, wherever one fits much better."""
    offsets = patches.values - fits.level
    scale = offsets[np.abs(offsets).argmax(axis=0), np.arange(len(fits.form))]
    shares = offsets / scale
    is_one_sided, plain = shares.min(axis=0) > -_ROUNDING, fits.misfit.copy()
    for form in forms:
        is_able = np.isfinite(shares).all(axis=0) & (is_one_sided | (form == FitForm.RECIPROCAL))
        able = np.flatnonzero(is_able)
        tried = _in_form(form, fits.select(able), patches.select(able), scale[able])
        rival = fits.misfit[able] / _BETTER
        if form == FitForm.ROOT:  # the tip of a cone can hide in a fair plain fit
            has_tip = lower_bound(tried.model, fits.dimensions) <= 0
            rival = fits.misfit[able] * np.where(has_tip, _BETTER, 1)
        # A fit that misses a smooth valley's depth by e misplaces its zeros by √e.
        is_first_fold = tried.is_folded & ~fits.is_folded[able]
        rival = np.where(is_first_fold, np.sqrt(plain[able] + _ROUNDING), rival)
        is_better = tried.misfit < np.minimum(rival, _ROUGH)
        has_line = (form in (*FOLDS, FitForm.RECIPROCAL)) & _has_both_signs(tried.model)
        if len(index := np.flatnonzero(is_better & has_line)):
            is_better[index] = _is_borne_out(tried.select(index), form, f)
        fits.put(able[is_better], tried.select(is_better))
    return fits


def extrapolate_error(fits: Fits, parent_misfit: Floats) -> None:
    """The surplus is the parent's error. A smooth f's misfit falls to 1/4, and a kink's doesn't."""
    gain = np.where(fits.is_rough, 1, np.clip(2 * parent_misfit / fits.misfit, 1, _SMOOTH_GAIN))
    fits.error /= np.nan_to_num(gain, nan=1)


def is_clear(patches: Patches, d: int) -> Mask:
    """Whether some values keep well away from 0 throughout each cell."""
    samples = patches.of_cell(patches.values)
    least = lower_bound(samples * np.sign(samples[0]), d)
    return least > np.ptp(samples, axis=0) / 8 + _surplus(patches.values, patches, d)


def _surplus(values: Floats, patches: Patches, d: int) -> Floats:
    missed = np.abs(values - prediction(d) @ values[parent_nodes(d)])
    return np.nan_to_num(patches.of_cell(missed).max(axis=0), nan=np.inf, posinf=np.inf)


def _misfit(surplus: Floats, model: Floats) -> Floats:
    misfit = np.nan_to_num(surplus / np.ptp(model, axis=0), nan=np.inf, posinf=np.inf)
    return np.where(surplus == 0, 0, misfit)


def _has_both_signs(model: Floats) -> Mask:
    return (model.min(axis=0) < 0) & (model.max(axis=0) >= 0)


def _in_form(form: FitForm, fits: Fits, patches: Patches, scale: Floats) -> Fits:
    shares, d = (patches.values - fits.level) / scale, fits.dimensions
    invert = _INVERSES[form]
    inner = _unfolded(invert(np.abs(shares)), d) if form in FOLDS else invert(shares)
    fits.form[:], fits.scale, fits.model = form, scale, patches.of_cell(inner)
    fits.error = _surplus(inner, patches, d)
    fits.misfit = _misfit(fits.error, fits.model)
    return fits


def _unfolded(sizes: Floats, d: int) -> Floats:
    """Sizes on a patch, with the signs that make them smoothest.

    The first guess at the fold is the floor of their squares. Then each sign follows a
    least-squares quadratic through the other nodes.
    """
    fitting = np.linalg.pinv(prediction(d))
    squares = fitting @ sizes**2
    bends, directions = np.linalg.eigh(hessians(squares, d))
    normal = directions[..., -1].T
    floor = -(gradients(squares, d)[:, 3**d // 2] * normal).sum(axis=0) / bends[:, -1]
    signed = np.copysign(sizes, (places(5, d).T / 2 - 1) @ normal - floor)
    smoothing = prediction(d) @ fitting
    np.fill_diagonal(smoothing, 0)
    for _ in range(3):
        signed = np.copysign(sizes, smoothing @ signed)
    return signed


def _is_borne_out(fits: Fits, form: FitForm, f: Sampler) -> Mask:
    """Samples beside a pole, or a valley's floor, may only mimic one. So f is asked right there."""
    d, twice = fits.dimensions, fits.select(np.tile(np.arange(len(fits.form)), 2))
    nodes = neighbours(3, d)[:, _far_crossings(fits.model, d).ravel()]
    edges, ends = (
        places(3, d)[:, nodes].swapaxes(0, 1) - 1.0,
        np.take_along_axis(twice.model, nodes, 0),
    )
    share = find_flips(lambda local: quadratic(twice.model, local) < 0, edges, ends[0] < 0, 16)
    size = _INVERSES[form](np.abs((f(twice.at(along(edges, share))) - twice.level) / twice.scale))
    slack = twice.error / 4 + np.ptp(twice.model, axis=0) * _FLOOR / twice.size
    nearer, farther = np.sort(np.abs(ends), axis=0)
    limit = np.minimum(slack, farther / 4) if form in FOLDS else np.maximum(slack, nearer)
    return (size < limit).reshape(2, -1).all(axis=0)


def _far_crossings(model: Floats, d: int) -> Indices:
    """Two edges on which each model changes sign, far apart."""
    is_crossed = np.not_equal(*(model < 0)[neighbours(3, d)])
    middles = places(3, d)[:, neighbours(3, d)].mean(axis=1)
    apart = np.hypot.reduce(middles[:, :, None] - middles[:, None])
    first = np.where(is_crossed, apart[:, is_crossed.argmax(axis=0)], -1).argmax(axis=0)
    return np.array([first, np.where(is_crossed, apart[:, first], -1).argmax(axis=0)])
