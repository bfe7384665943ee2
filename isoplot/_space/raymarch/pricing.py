"""How a body's rays are paid for. NumPy casts one a pixel, unless one of these is called for.

1. Stand-ins from samples, for costly values whose leaves or rays the budget won't cover.
2. Compiled code, once frames have cost as much as a compile, or if the budget is in doubt.
3. Fewer rays, if a trial shows that the budget won't cover them all.

Work is in the budget's steps.
"""

import threading
from collections.abc import Callable, Hashable, Sequence
from copy import copy

from ..._field.budget import Budget
from ..surfaces.implicit import Sheet
from ..surfaces.parts import Parts
from .sphere_tracing import can_trace, compiles_normals, structure_of

COARSEST = 4  # px a side that share a ray, if there can't be one for each

_ROUGH = 4  # px of doubt in a stand-in, which is as much as the fewest rays leave
_SECOND_TRY = 0.8  # of the usual budget, and of its samples, since a first try has taken its time
_DEAR = 4  # times its estimate, that the work for rays may turn out to be
_WORTH_COMPILING = 1.5e9  # to start XLA; a frame counts for a fortieth of the price at least
_START = 900  # operations that it compiles in the same time
_COPIES = 2, 7  # of the formula in the march alone, and in a kernel that gives normals too
_UNPRUNED = 3  # steps that each operation adds to a compiled ray, with a margin
_WALK = 400  # steps that NumPy spends on a ray, beside those of f

_work_done: dict[Hashable, float] = {}
_lock = threading.Lock()


def affordable(
    parts: Parts, budget: Budget, pixels: int, rays: float, sample: Callable[[], Parts]
) -> Parts:
    """These parts, or what `sample` gives for their costly values; with the budget renewed.

    Fewer rays at f itself are better than all of them at a rough stand-in.
    """
    budget.renew(pixels)
    if not parts.costly or all(map(_is_traced_tightly, parts.sheets)):
        return parts
    work = rays * sum(sheet.leaves.work for sheet in parts.sheets)
    lacks_leaves = budget.is_low
    budget.renew(pixels)
    if not lacks_leaves and work <= budget.steps:
        return parts
    budget.effort = _SECOND_TRY  # in later frames too, which then look like this one
    budget.renew(pixels)
    sampled = sample()
    is_better = lacks_leaves or sampled.doubt <= _ROUGH and not sampled.misses_poles
    return sampled if is_better else parts._replace(costly=())


def is_worth_compiling(sheet: Sheet, pixels: int, rays: float) -> bool:
    """Whether this frame, and earlier ones of formulas like it, would cost NumPy a compile.

    A first frame waits for one only if the budget may not cover its `rays` otherwise.
    """
    if not can_trace(sheet):
        return False
    steps, structure = sheet.f.program, structure_of(sheet.f.program)
    price = _WORTH_COMPILING * (1 + _COPIES[compiles_normals(steps)] * steps.size / _START)
    if _work_done.get(structure, 0) < price:
        if sheet.leaves.work < _UNPRUNED * steps.size:
            return False
        with _lock:
            if len(_work_done) > 1000:
                _work_done.clear()
            frame = max(pixels * (sheet.leaves.work + _WALK), price / 40)
            frame = frame if is_dear(sheet, rays) else min(frame, 0.75 * price)
            work = _work_done[structure] = _work_done.get(structure, 0) + frame
        if work < price:
            return False
    return sheet.pace is not None


def is_dear(sheet: Sheet, rays: float) -> bool:
    """Whether the budget may not cover so many rays, cast by NumPy."""
    return _DEAR * rays * sheet.leaves.work > sheet.f.budget.steps


def finest_block(sheets: Sequence[Sheet], trial: Callable[[], None]) -> int:
    """That their budgets cover, judged by a `trial` of the coarsest."""
    for sheet in sheets:
        _ = sheet.leaves.slabs  # made once, they would make the first rays seem far dearer
    before = {sheet.f.budget: copy(sheet.f.budget) for sheet in sheets}
    trial()
    return max(map(_covered_block, before.values(), before))


def _covered_block(before: Budget, after: Budget) -> int:
    """More rays take few more calls."""
    items = after.for_items - before.for_items
    left = after.steps - 2 * (before.steps - after.steps - items)
    return next((k for k in (1, 2) if items * (COARSEST / k) ** 2 < left), COARSEST)


def _is_traced_tightly(sheet: Sheet) -> bool:
    """Whether compiled code could settle all its rays, by a bound that was given."""
    pace = sheet.pace if sheet.lipschitz is not None and can_trace(sheet) else None
    return bool(pace and pace.is_tight)
