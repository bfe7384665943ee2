"""When a surface's rays are traced by compiled code, and not cast by NumPy.

A compile takes a second or two, which one picture seldom repays. So NumPy draws frames until they
have cost as much as a compile, unless its budget may not last. Work is in the budget's steps.
"""

import math

from ..surfaces.implicit import ImplicitSurface
from .kernel import kernel_for
from .sphere_tracing import can_trace

_UNDERESTIMATE = 4  # times its estimate, that the work for rays may turn out to be
_WORTH_COMPILING = 1.5e9  # to start XLA; a frame counts for a fortieth of the price at least
_START = 900  # operations that it compiles in the same time
_COPIES = 2, 7  # of the formula in the march alone, and in a kernel that gives normals too
_UNPRUNED = 3  # steps that each operation adds to a compiled ray, with a margin
_WALK = 400  # steps that NumPy spends on a ray, beside those of f


def is_worth_compiling(surface: ImplicitSurface, pixels: int, rays: float) -> bool:
    """Whether this frame, and earlier ones of formulas like it, would cost NumPy a compile."""
    if not can_trace(surface):
        return False
    steps, kernel = surface.f.program, kernel_for(surface.f)
    price = _WORTH_COMPILING * (1 + _COPIES[kernel.gives_normals] * steps.size / _START)
    if kernel.work_forgone < price:
        if surface.leaves.work < _UNPRUNED * steps.size:
            return False
        frame = max(pixels * (surface.leaves.work + _WALK), price / 40)
        most = math.inf if may_exceed_budget(surface, rays) else 0.75 * price
        kernel.work_forgone += min(frame, most)
    return kernel.work_forgone >= price and surface.bound is not None


def may_exceed_budget(surface: ImplicitSurface, rays: float) -> bool:
    """Whether the budget may not cover so many rays, cast by NumPy."""
    return _UNDERESTIMATE * rays * surface.leaves.work > surface.f.budget.steps


def is_traced_tightly(surface: ImplicitSurface) -> bool:
    """Whether compiled code could settle all of a surface's rays, by a bound that was given."""
    bound = surface.bound if surface.lipschitz is not None and can_trace(surface) else None
    return bool(bound and bound.is_tight)
