"""Fitting a costly f on the cells of a patch, and telling how good each fit is.

The quadratic through a patch's old samples predicts its new ones, and what it misses is the
*surplus*. Where that is large, the same test is tried on log f, 1/f and so on: one of those is
smooth where f grows steeply, has a pole, or only touches a level.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from .._types import Floats, Indices, Mask, Points
from .interpolant import Form, Leaves
from .stencils import curvature, neighbours, parent_nodes, places, prediction, quadratic, slopes

NOMINAL = 800  # the window's side, in the "pixels" that sampling measures in
FOLDS = Form.ABSOLUTE, Form.SQUARE

_ROUGH = 0.08  # misfit; that of a jump or a kink is 0.1 to 1
_SMOOTH = 0.004  # a misfit that no other form is tried against
_BETTER = 3  # how many times smaller another form's misfit must be
_SMOOTH_GAIN = 8  # by which a split shrinks the error of a smooth f

Sampler = Callable[[Points], Floats]


@dataclass(eq=False)
class Fits(Leaves):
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
    count = len(surplus)
    return Fits(
        *(low, high, np.full(count, Form.PLAIN), samples.copy(), np.zeros(count), np.ones(count)),
        *(samples, (high - low) / pixel, _misfit(surplus, samples), surplus),
        *(*np.zeros((2, count)), *np.zeros((2, count), bool)),
    )


def improve(fits: Fits, patches: Patches, forms: Sequence[Form], f: Sampler) -> None:
    """Take another form, about each cell's `level`, wherever one fits much better."""
    index = np.flatnonzero((fits.misfit > _SMOOTH) & np.isfinite(patches.values).all(axis=0))
    if not len(index):
        return
    best, patches = fits.select(index), patches.select(index)
    offsets = patches.values - best.level
    scale = offsets[np.abs(offsets).argmax(axis=0), np.arange(len(index))]
    shares = offsets / scale
    for form in forms:
        able = np.flatnonzero((shares.min(axis=0) >= 0) | (form == Form.RECIPROCAL))
        tried, inner = best.select(able), _inner(form, shares[:, able], fits.dimensions)
        rival = np.minimum(tried.misfit / _BETTER, _ROUGH)
        tried.form[:], tried.scale = form, scale[able]
        tried.model = patches.select(able).of_cell(inner)
        tried.error = _surplus(inner, patches.select(able), fits.dimensions)
        if len(folded := np.flatnonzero(tried.is_folded & (_misfit_of(tried) < rival))):
            missed = _SMOOTH_GAIN * _miss_on_floor(tried.select(folded), f)
            tried.error[folded] = np.maximum(tried.error[folded], missed)
        tried.misfit = _misfit_of(tried)
        best.put(able[tried.misfit < rival], tried.select(tried.misfit < rival))
    fits.put(index, best)


def extrapolate_error(fits: Fits, parent_misfit: Floats) -> None:
    """The surplus is the parent's error. A smooth f's misfit falls to 1/4, and a kink's doesn't."""
    gain = np.where(fits.is_rough, 1, np.clip(2 * parent_misfit / fits.misfit, 1, _SMOOTH_GAIN))
    fits.error /= np.nan_to_num(gain, nan=1)


def _surplus(values: Floats, patches: Patches, d: int) -> Floats:
    missed = np.abs(values - prediction(d) @ values[parent_nodes(d)])
    return np.nan_to_num(patches.of_cell(missed).max(axis=0), nan=np.inf, posinf=np.inf)


def _misfit(surplus: Floats, model: Floats) -> Floats:
    misfit = np.nan_to_num(surplus / np.ptp(model, axis=0), nan=np.inf, posinf=np.inf)
    return np.where(surplus == 0, 0, misfit)


def _misfit_of(fits: Fits) -> Floats:
    return _misfit(fits.error, fits.model)


def _has_both_signs(model: Floats) -> Mask:
    return (model.min(axis=0) < 0) & (model.max(axis=0) >= 0)


def _inner(form: Form, shares: Floats, d: int) -> Floats:
    """The values of p on a patch."""
    if form in FOLDS:
        return _unfolded(shares if form == Form.ABSOLUTE else np.sqrt(shares), d)
    inverses = {Form.EXPONENTIAL: np.log, Form.RECIPROCAL: np.reciprocal, Form.ROOT: np.square}
    return inverses[form](shares)


def _unfolded(sizes: Floats, d: int) -> Floats:
    """Sizes on a patch, with the signs that make them smoothest.

    The first guess at the fold is the floor of their squares. Then each sign follows a
    least-squares quadratic through the other nodes.
    """
    fitting = np.linalg.pinv(prediction(d))
    squares = fitting @ np.nan_to_num(sizes) ** 2
    bends, directions = np.linalg.eigh(curvature(squares, d))
    normal = directions[..., -1].T
    floor = -(slopes(squares, d)[:, 3**d // 2] * normal).sum(axis=0) / bends[:, -1]
    signed = np.copysign(sizes, (places(5, d).T / 2 - 1) @ normal - floor)
    smoothing = prediction(d) @ fitting
    np.fill_diagonal(smoothing, 0)
    for _ in range(3):
        signed = np.copysign(sizes, smoothing @ signed)
    return signed


def _miss_on_floor(fits: Fits, f: Sampler) -> Floats:
    """Samples beside a valley can't show whether its floor is at the level, so f is asked there."""
    d, each = fits.dimensions, np.arange(len(fits.form))
    is_negative = (fits.model < 0)[neighbours(3, d)]
    nodes = neighbours(3, d)[:, (is_negative[0] != is_negative[1]).argmax(axis=0)]
    start, end = places(3, d)[:, nodes].swapaxes(0, 1) - 1.0
    first, last = fits.model[nodes, each]
    share = first / (first - last)
    for _ in range(3):
        p = quadratic(fits.model, start + share * (end - start))
        share = (share + p / (first - last)).clip(0, 1)
    local = start + share * (end - start)
    size = np.abs((f(fits.at(local)) - fits.level) / fits.scale)
    size = np.where(fits.form == Form.SQUARE, np.sqrt(size), size)
    return np.abs(size - np.abs(quadratic(fits.model, local)))
