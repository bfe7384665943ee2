"""Fitting a costly f on the cells of a patch, and telling how good each fit is.

The quadratic through a patch's old samples predicts its new ones, and what it misses is the
*surplus*. Where that is large, the same test is tried on log f, 1/f and so on: one of those is
smooth where f grows steeply, has a pole, or only touches a level.
"""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..._util.arrays import along
from ..._util.types import Array, Floats, Indices, Mask, Points, Sampler
from .. import stencils
from ..bisection import find_flips

NOMINAL = 800  # the window's side, in the "pixels" that sampling measures in

_ROUGH = 0.08  # misfit; that of a jump or a kink is 0.1 to 1
_FLOOR = 0.02  # px: the half width of a valley's floor that counts as sharp
_CURVING = 2  # surplus that a cell may have, for each unit by which its own gradient varies
_ROUNDING = 1e-12  # relative: a share or a misfit this small is only rounding
_BETTER = 3  # how many times smaller another form's misfit must be
_SMOOTH_GAIN = 8  # by which a split shrinks the error of a smooth f


class FitForm(IntEnum):
    """How a leaf gives f. Most are a function of a quadratic p, which `Fits.model` holds."""

    PLAIN = 0  # p
    EXPONENTIAL = 1  # for steep growth
    RECIPROCAL = 2  # at a pole
    ROOT = 3  # at the tip of a cone
    ABSOLUTE = 4  # along a sharp valley whose floor is a level
    SQUARE = 5  # and along a smooth one
    STEP = 6  # `level` where p < 0, and else `scale`: at a jump, or the edge of the domain
    LINEAR = 7  # between the model's values, where a quadratic would overshoot
    NEAREST = 8  # of those values, where f jumps and it isn't known just where


FOLDS = FitForm.ABSOLUTE, FitForm.SQUARE

# With these, f is level + scale * outer(p).
OUTER: dict[FitForm, Callable[[Array], Array]] = {
    FitForm.EXPONENTIAL: np.exp,
    FitForm.RECIPROCAL: np.reciprocal,
    FitForm.ROOT: lambda p: np.copysign(np.sqrt(np.abs(p)), p),
    FitForm.ABSOLUTE: np.abs,
    FitForm.SQUARE: np.square,
}
_BETWEEN_SAMPLES = {FitForm.LINEAR: stencils.multilinear, FitForm.NEAREST: stencils.nearest}
_INVERSES: dict[FitForm, Callable[[Floats], Floats]] = {
    FitForm.EXPONENTIAL: np.log,
    FitForm.RECIPROCAL: np.reciprocal,
    FitForm.ROOT: np.square,
    FitForm.ABSOLUTE: np.positive,
    FitForm.SQUARE: np.sqrt,
}


@dataclass
class Patches:
    """The samples on the patch of each cell's parent, and which of them are the cell's own."""

    values: Floats  # (5^d, cells)
    own: Indices  # (3^d, cells)

    def select(self, index: Indices | Mask) -> "Patches":
        return Patches(self.values[:, index], self.own[:, index])

    def of_cell(self, on_patch: Floats) -> Floats:
        return np.take_along_axis(on_patch, self.own, axis=0)


class Fits:
    """Cells, each with its own fit to f. Every attribute has the cells along its last axis."""

    def __init__(self, low: Points, high: Points, pixel: Floats, patches: Patches) -> None:
        """Fit plain quadratics. On a log axis, the cells' corners are logarithms."""
        d, count = low.shape
        self.low, self.high = low, high
        self.sides = (high - low) / pixel  # px along each axis
        self.samples = patches.of_cell(patches.values)  # of f, at the 3^d nodes
        self.model = self.samples.copy()  # p, at those nodes
        self.form = np.full(count, FitForm.PLAIN)
        self.level, self.scale = np.zeros(count), np.ones(count)
        # A cell that is flat by itself is not to blame for a discontinuity elsewhere in its patch.
        curving = np.ptp(stencils.gradients(self.samples, d), axis=1).max(axis=0)
        self.error = np.fmin(_surplus(patches.values, patches, d), _CURVING * curving)  # of p
        self.misfit = _misfit(self.error, self.samples)  # the surplus, as a share of p's range
        self.usual = np.zeros(count)  # f's distance from a level nearby, shrunk as toward a zero
        self.need = np.zeros(count)  # px by which the picture may be wrong here
        self.is_valley = np.zeros(count, bool)  # it may hide a curve between its samples
        self.is_cut = np.zeros(count, bool)
        self.misses_levels = np.zeros(count, bool)  # it meets none, though it may jump past one

    def select(self, index: Indices | Mask) -> "Fits":
        chosen = copy(self)
        vars(chosen).update({name: array[..., index] for name, array in vars(self).items()})
        return chosen

    def put(self, index: Indices | Mask, other: "Fits") -> None:
        for name, array in vars(self).items():
            array[..., index] = getattr(other, name)

    def extend(self, other: "Fits") -> None:
        for name, array in vars(self).items():
            setattr(self, name, np.concatenate([array, getattr(other, name)], axis=-1))

    def values(self, leaf: Indices, point: Points) -> Floats:
        """Each of some leaves' fits, at a point of its own."""
        low = self.low.take(leaf, axis=1)
        local = 2 * (point - low) / (self.high.take(leaf, axis=1) - low) - 1
        local = local.clip(-16, 16)  # far past the window, the fit of a small leaf would soar
        model, form = self.model.take(leaf, axis=1), self.form[leaf]
        values = model[0] + stencils.quadratic(model - model[0], local)  # exact on a plateau
        if len(odd := np.flatnonzero(form)):
            level, scale = self.level[leaf[odd]], self.scale[leaf[odd]]
            values[odd] = through_forms(values[odd], form[odd], level, scale)
            for kind, between in _BETWEEN_SAMPLES.items():
                if len(chosen := odd[form[odd] == kind]):
                    values[chosen] = between(model[:, chosen], local[:, chosen])
        return values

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
        steps = np.diff(samples[stencils.lines(self.dimensions)], axis=0)
        is_large = np.abs(steps).max(axis=0) > np.ptp(samples, axis=0) / 2
        return (is_large & ~(np.abs(steps[0] - steps[1]) < 0.9 * np.abs(steps.sum(axis=0)))).any(0)

    def at(self, local: Points) -> Points:
        return self.low + (local + 1) / 2 * (self.high - self.low)


def through_forms(p: Floats, form: Indices, level: Floats, scale: Floats) -> Floats:
    """The values of f for some of p, with the leaves along the last axis."""
    values = np.where(form == FitForm.STEP, np.where(p < 0, level, scale), p)
    for kind, outer in OUTER.items():
        if (chosen := form == kind).any():
            values[..., chosen] = level[chosen] + scale[chosen] * outer(p[..., chosen])
    return values


def improve(fits: Fits, patches: Patches, forms: Sequence[FitForm], f: Sampler) -> Fits:
    """The fits, in another form about each cell's `level` wherever one is much better."""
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
            has_tip = stencils.lower_bound(tried.model, fits.dimensions) <= 0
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
    """Scale the surplus, which is the parent's error, by what the split gained in misfit."""
    gain = np.where(fits.is_rough, 1, np.clip(2 * parent_misfit / fits.misfit, 1, _SMOOTH_GAIN))
    fits.error /= np.nan_to_num(gain, nan=1)


def is_clear(patches: Patches, d: int) -> Mask:
    """Whether some values keep well away from 0 throughout each cell."""
    samples = patches.of_cell(patches.values)
    least = stencils.lower_bound(samples * np.sign(samples[0]), d)
    return least > np.ptp(samples, axis=0) / 8 + _surplus(patches.values, patches, d)


def _surplus(values: Floats, patches: Patches, d: int) -> Floats:
    missed = np.abs(values - stencils.prediction(d) @ values[stencils.parent_nodes(d)])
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
    fitting = np.linalg.pinv(stencils.prediction(d))
    squares = fitting @ sizes**2
    curvatures, directions = np.linalg.eigh(stencils.hessians(squares, d))
    normal = directions[..., -1].T
    floor = -(stencils.gradients(squares, d)[:, 3**d // 2] * normal).sum(axis=0) / curvatures[:, -1]
    signed = np.copysign(sizes, (stencils.places(5, d).T / 2 - 1) @ normal - floor)
    smoothing = stencils.prediction(d) @ fitting
    np.fill_diagonal(smoothing, 0)
    for _ in range(3):
        signed = np.copysign(sizes, smoothing @ signed)
    return signed


def _is_borne_out(fits: Fits, form: FitForm, f: Sampler) -> Mask:
    """Whether f has a pole or a valley's floor where the fit does. Samples may only mimic one."""
    d, twice = fits.dimensions, fits.select(np.tile(np.arange(len(fits.form)), 2))
    nodes = stencils.neighbours(3, d)[:, _far_crossings(fits.model, d).ravel()]
    edges = stencils.places(3, d)[:, nodes].swapaxes(0, 1) - 1.0
    ends = np.take_along_axis(twice.model, nodes, 0)
    share = find_flips(
        lambda local: stencils.quadratic(twice.model, local) < 0, edges, ends[0] < 0, 16
    )
    size = _INVERSES[form](np.abs((f(twice.at(along(edges, share))) - twice.level) / twice.scale))
    slack = twice.error / 4 + np.ptp(twice.model, axis=0) * _FLOOR / twice.size
    nearer, farther = np.sort(np.abs(ends), axis=0)
    limit = np.minimum(slack, farther / 4) if form in FOLDS else np.maximum(slack, nearer)
    return (size < limit).reshape(2, -1).all(axis=0)


def _far_crossings(model: Floats, d: int) -> Indices:
    """Two edges on which each model changes sign, far apart."""
    is_crossed = np.not_equal(*(model < 0)[stencils.neighbours(3, d)])
    middles = stencils.places(3, d)[:, stencils.neighbours(3, d)].mean(axis=1)
    apart = np.hypot.reduce(middles[:, :, None] - middles[:, None])
    first = np.where(is_crossed, apart[:, is_crossed.argmax(axis=0)], -1).argmax(axis=0)
    return np.array([first, np.where(is_crossed, apart[:, first], -1).argmax(axis=0)])
