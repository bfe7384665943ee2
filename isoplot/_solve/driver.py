"""Run a search, and run it again by another plan if its diagnostics call for one."""

from collections.abc import Callable, Sequence
from copy import copy

from .._field.budget import Budget
from .attempt import Attempt, Plan, Result

_LATER_EFFORT = 0.75  # of the budget, for a search by samples, since the first has taken its time
_COARSEST_ERROR = 4 / 800  # of the box: what the fewest rays at f itself would be off by
COARSEST_BLOCK = 4  # px a side that share a ray, if the budget won't cover one for each


def solve(search: Callable[[Attempt], Result], pixels: float = 0, effort: float = 1) -> Result:
    """The result of the best attempt at a search, for a picture of so many pixels.

    `effort` is the share of the usual budget that it may take.
    """
    attempt = Attempt(pixels, effort)
    result = attempt.run(search)
    while plan := _another_plan(attempt):
        later = Attempt(pixels, effort * (_LATER_EFFORT if plan.sampled else 1), plan)
        later_result, diagnostics = later.run(search), later.diagnostics
        if plan.sampled and not attempt.plan.sampled:
            diagnostics.misses_poles |= attempt.diagnostics.overflows
            is_rough = diagnostics.misses_poles or diagnostics.surrogate_error > _COARSEST_ERROR
            if is_rough and not attempt.has_run_short:
                break
        attempt, result = later, later_result
    return result


def _another_plan(attempt: Attempt) -> Plan | None:
    """What to try next, if anything. Each remedy is tried once."""
    plan, diagnostics = attempt.plan, attempt.diagnostics
    if attempt.sampling.has_run_out:  # a black box's account now calls for a surrogate
        return plan
    if attempt.ran_out_on_a_path and not plan.few_turns:
        return plan._replace(few_turns=True)
    is_costly = attempt.has_run_short or attempt.work_ahead > attempt.budget.total
    if is_costly and not plan.sampled and (costly := attempt.sampling.costly()):
        return plan._replace(sampled=costly)
    may_mend = diagnostics.overflows and not diagnostics.undecided and not plan.on_logarithms
    if may_mend and attempt.has_large_steps:
        return plan._replace(on_logarithms=True, sampled=())
    return None


def finest_block(budgets: Sequence[Budget], trial: Callable[[], object]) -> int:
    """The px a side of the smallest blocks of a picture for which the budgets cover a ray each.

    `trial` casts the rays for the coarsest blocks. More rays take few more calls than those.
    """
    before = list(map(copy, budgets))
    trial()
    blocks = []
    for old, new in zip(before, budgets, strict=True):
        for_rays = new.for_items - old.for_items
        left = new.steps - 2 * (old.steps - new.steps - for_rays)
        covered = (side for side in (1, 2) if for_rays * (COARSEST_BLOCK / side) ** 2 < left)
        blocks.append(next(covered, COARSEST_BLOCK))
    return max(blocks)
