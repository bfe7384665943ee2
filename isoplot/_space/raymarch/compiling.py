"""When a surface's rays are traced by compiled code, and not cast by NumPy.

A compile takes a second or two, which a single picture seldom repays. So NumPy draws frames until
they have cost as much as a compile would, unless its budget is in doubt. Work is in the budget's
steps.
"""

from ..surfaces.implicit import Sheet
from .kernel import kernel_for
from .sphere_tracing import can_trace

_DEAR = 4  # times its estimate, that the work for rays may turn out to be
_WORTH_COMPILING = 1.5e9  # to start XLA; a frame counts for a fortieth of the price at least
_START = 900  # operations that it compiles in the same time
_COPIES = 2, 7  # of the formula in the march alone, and in a kernel that gives normals too
_UNPRUNED = 3  # steps that each operation adds to a compiled ray, with a margin
_WALK = 400  # steps that NumPy spends on a ray, beside those of f


def is_worth_compiling(sheet: Sheet, pixels: int, rays: float) -> bool:
    """Whether this frame, and earlier ones of formulas like it, would cost NumPy a compile."""
    if not can_trace(sheet):
        return False
    steps, kernel = sheet.f.program, kernel_for(sheet.f)
    price = _WORTH_COMPILING * (1 + _COPIES[kernel.gives_normals] * steps.size / _START)
    if kernel.work_forgone < price:
        if sheet.leaves.work < _UNPRUNED * steps.size:
            return False
        frame = max(pixels * (sheet.leaves.work + _WALK), price / 40)
        kernel.work_forgone += frame if is_dear(sheet, rays) else min(frame, 0.75 * price)
    return kernel.work_forgone >= price and sheet.pace is not None


def is_dear(sheet: Sheet, rays: float) -> bool:
    """Whether the budget may not cover so many rays, cast by NumPy."""
    return _DEAR * rays * sheet.leaves.work > sheet.f.budget.steps


def is_traced_tightly(sheet: Sheet) -> bool:
    """Whether compiled code could settle all of a surface's rays, by a bound that was given."""
    pace = sheet.pace if sheet.lipschitz is not None and can_trace(sheet) else None
    return bool(pace and pace.is_tight)
