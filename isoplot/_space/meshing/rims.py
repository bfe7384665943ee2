"""Where a surface ends: at the walls of its box, or at the edge of f's domain."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..._field.estimates import function_of
from ..._field.function import Function
from ..._graph.functions import call
from ..._graph.node import COORDINATES, TRUE, Node, balanced, constant, in_order, substitute
from ..._graph.relations import both
from ..._graph.rewrite.canonical import canonical
from ..._program.program import program
from ..._util.arrays import spread
from ..._util.types import Floats
from ..surfaces.implicit import ImplicitSurface

BORDER = 2  # cells around the box, so that each edge in it has four cells around it


def closed(solid: ImplicitSurface) -> ImplicitSurface:
    """A solid, cut off by the walls of its box."""
    axes = zip(COORDINATES, solid.f.view.window, strict=True)
    walls = balanced("maximum", [wall for x, (low, high) in axes for wall in (low - x, x - high)])
    return _changed(solid, lambda node: call("maximum", node, walls))


def continued(sheet: ImplicitSurface) -> ImplicitSurface:
    """A sheet that goes on a little past its rim, so that it can be cut there exactly."""
    return _past_walls(_past_root(sheet))


def _past_walls(sheet: ImplicitSurface) -> ImplicitSurface:
    """A sheet whose f, if it ends at a wall of the box, goes on past it by a point reflection."""
    f, view = sheet.f, sheet.f.view
    outside = (1.2 * spread(2000, 3) - 0.1).clip(0, 1) * (view.extent[:, None] + BORDER)
    inside = outside.clip(BORDER + 1e-6, view.extent[:, None] - 1e-6)
    if f.node.is_total or not (np.isnan(f.values(outside)) > np.isnan(f.values(inside))).any():
        return sheet
    nearest = {x: call("clip", x, *ends) for x, ends in zip(COORDINATES, view.window, strict=True)}
    mirrored = {x: 2 * place - x for x, place in nearest.items()}
    return _changed(sheet, lambda g: 2 * substitute([g], nearest)[0] - substitute([g], mirrored)[0])


def _past_root(sheet: ImplicitSurface) -> ImplicitSurface:
    """A sheet a + b uᵖ = 0, with 0 < p < 1, as one that is defined for u < 0 too.

    It stands upright at u = 0, so the cells that hold its rim have corners where f is undefined.
    With s = -a/b, it is the part s ≥ 0 of the sheet sign(s) |s|^(1/p) = u.
    """
    f, points = sheet.f, spread(500, 3) * sheet.f.view.extent[:, None]
    data = f.view.to_data(points)

    def at(node: Node) -> Floats:
        return program(node).at(*data)[0]

    def has_one_sign(values: Floats) -> bool:
        return len(np.unique(np.sign(values[~np.isnan(values)]))) == 1 and bool(values.all())

    for root in in_order([f.node]) if f.proves and not f.node.is_total else ():
        p = 0.5 if root.name == "sqrt" else root.name == "power" and root.args[1].value
        if not (p and 0 < p < 1 and (at(root.args[0]) < 0).any()):
            continue
        a, once, thrice = (substitute([f.node], {root: constant(k)})[0] for k in (0.0, 1.0, 3.0))
        b, facing = once - a, sheet.product.values(points) * at(f.node)
        is_linear = np.allclose(at(thrice - a), 3 * at(b), 1e-9, 0, equal_nan=True)
        if is_linear and has_one_sign(at(b)) and has_one_sign(facing):
            s, way = canonical(-a / b), float(np.sign(np.nansum(np.sign(facing * at(b)))))
            g = way * (root.args[0] - s * call("power", call("absolute", s), 1 / p - 1))
            guard = both(sheet.guard.node if sheet.guard else TRUE, call("less_equal", 0.0, s))
            new, kept = (function_of(canonical(node), f.view, f.budget) for node in (g, guard))
            return replace(sheet, f=new, product=new, guard=kept)
    return sheet


def _changed(surface: ImplicitSurface, change: Callable[[Node], Node]) -> ImplicitSurface:
    def changed(f: Function) -> Function:
        method = f.method if isinstance(f.method, str) else "auto"
        return type(f)(canonical(change(f.node)), f.view, f.budget, method=method)

    f = changed(surface.f)
    product = f if surface.product is surface.f else changed(surface.product)
    return replace(surface, f=f, product=product)
