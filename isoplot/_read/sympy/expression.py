"""Read a SymPy expression or relation, by walking its tree into nodes.

As in text, a function of a real argument is undefined where it isn't real. But under Abs, re, im
and arg, and in a complex result, it has SymPy's complex value: it is *continued*.
"""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import sympy
from sympy.core.function import AppliedUndef

from ..._graph.complexes import Complex, Scalar, Unordered, lifted, sampled, scalar
from ..._graph.functions import Untraceable
from ..._graph.intervals.core import Interval
from ..._graph.node import COORDINATES, ZERO, Node, Y, Z, apply, constant, inputs_of, variable
from ..._program.program import program
from ..reading import Reading, reading_of
from ..text.tokens import quoted
from .rules import CONTINUED, OF_COMPLEX, OF_REAL, RULES, SOMETIMES_COMPLEX
from .values import numeric_form, real_operation

Subtree = tuple[sympy.Basic, bool]  # an expression, and whether it is continued


def read_sympy(
    expr: sympy.Basic, parameter_names: Collection[str], variables: Sequence[str] | None
) -> Reading:
    """The formula for `expr`, whose symbols are matched by name."""
    declared = 3 if len(variables or ()) == 3 else 0
    if isinstance(expr, sympy.Eq) and isinstance(expr.lhs, AppliedUndef):  # as from dsolve
        expr = sympy.Lambda(expr.lhs.args, expr.rhs)
    if isinstance(expr, sympy.Lambda):
        arguments = [s.name for s in expr.variables if s.name not in parameter_names]
        expr, variables = expr.expr, variables or arguments
        declared = len(variables)
        if declared > 3:
            raise TypeError(
                f"f must take 1, 2 or 3 coordinates, but it takes {declared}; "
                "give the others values with params="
            )
    names = dict(zip(variables or "xyz", COORDINATES, strict=False))
    names |= {name: variable(name) for name in parameter_names}
    expr = expr.as_expr() if isinstance(expr, sympy.Poly) else expr
    root = _walked((expr, False), names)
    if isinstance(root, Complex):
        root = _walked((expr, True), names)
    if isinstance(root, Node):
        return reading_of(root, declared)
    inputs = inputs_of(root.re, root.im)
    if declared < 2 and not inputs & {Y.key, Z.key}:
        return Reading(Y - root.re, 2, imaginary=-root.im)
    return Reading(root.re, 3 if declared == 3 or Z.key in inputs else 2, imaginary=root.im)


def _walked(root: Subtree, names: Mapping[str, Node]) -> Scalar:
    """The scalar for an expression of any depth. Each shared subexpression is read once."""
    done: dict[Subtree, Scalar] = {}
    stack = [root]
    while stack:
        subtree = stack[-1]
        parts = _parts(*subtree)
        if waiting := [part for part in parts if part not in done]:
            stack += waiting
        elif stack.pop() not in done:
            args = [done[part] for part in parts]
            result = _combined(*subtree, args) if args else _leaf(subtree[0], names)
            done[subtree] = (
                result.re if isinstance(result, Complex) and result.im is ZERO else result
            )
    return done[root]


def _kind(expr: sympy.Basic) -> str:
    """The name of one of SymPy's own classes. A user's may be named alike."""
    return type(expr).__name__ if type(expr).__module__.startswith("sympy.") else ""


def _parts(expr: sympy.Basic, continued: bool) -> list[Subtree]:
    if not (isinstance(expr, sympy.Function) or _kind(expr) in RULES):
        return []
    if isinstance(expr, AppliedUndef | sympy.DiracDelta):
        raise _unreadable(type(expr))
    continued = _kind(expr) in OF_COMPLEX or continued and _kind(expr) not in OF_REAL
    return [(part, continued) for part in _flat(expr.args)]


def _flat(args: Sequence[sympy.Basic]) -> list[sympy.Basic]:
    """The arguments, out of the tuples in which Piecewise and hyper hold them."""
    return [p for arg in args for p in (_flat(arg.args) if isinstance(arg, sympy.Tuple) else [arg])]


def _leaf(expr: sympy.Basic, names: Mapping[str, Node]) -> Scalar:
    if isinstance(expr, sympy.Symbol):
        if expr.name in names:
            return names[expr.name]
        raise ValueError(
            f"f has the symbol {quoted(expr.name)}, but the names here are {', '.join(names)}; "
            "give it a value with params=, or name the coordinates with variables="
        )
    if expr is sympy.true or expr is sympy.false:
        return constant(bool(expr))
    return _number(expr)


def _number(expr: sympy.Basic) -> Scalar:
    if not getattr(expr, "is_number", False):
        raise _unreadable(type(expr))
    try:
        value = complex(expr)
    except TypeError:
        raise _unreadable(type(expr)) from None
    return scalar(value.real if value.imag == 0 or np.isnan(value.imag) else value)


def _combined(expr: sympy.Basic, continued: bool, args: list[Scalar]) -> Scalar:
    kind = _kind(expr)
    continued |= all(isinstance(arg, Node) and arg.value is not None for arg in args)
    try:
        result = RULES[kind](*args) if kind in RULES else None
    except Unordered as error:
        raise ValueError(f"f has {kind} of a complex number, but {error}") from None
    except Untraceable:
        result = None
    if result is None:
        return _by_library(expr, args, continued)
    is_real = all(isinstance(arg, Node) for arg in args)
    if not (continued and is_real and kind in SOMETIMES_COMPLEX):
        return result
    if isinstance(result, Node) and _everywhere(result).continuous:
        return result
    if kind not in CONTINUED:
        return _by_library(expr, args, continued)
    wider = lifted(RULES[kind](lifted(args[0]), *args[1:]))
    return result if _everywhere(wider.im).greatest_size() == 0 else wider


def _everywhere(node: Node) -> Interval:
    line = Interval(np.float64(-np.inf), np.float64(np.inf))
    return program(node).bound(dict.fromkeys(inputs_of(node), line))[0]


def _by_library(expr: sympy.Basic, args: list[Scalar], continued: bool) -> Scalar:
    """The scalar for a function that the graph lacks. It is sampled, as it has no bounds."""
    varying = {p: arg for p, arg in zip(_flat(expr.args), args, strict=True) if not p.is_number}
    if not varying:
        return _number(expr)
    dummies = sympy.symbols(f"a:{len(varying)}")
    is_complex = tuple(isinstance(arg, Complex) for arg in varying.values())
    form = numeric_form(expr.xreplace(dict(zip(varying, dummies, strict=True))), is_complex)
    if form is None:
        raise _unreadable(type(expr))
    if continued or any(isinstance(arg, Complex) for arg in args):
        return sampled(form.values, *varying.values(), cost=form.cost)
    return apply(real_operation(form), *(lifted(arg).re for arg in varying.values()))


def _unreadable(kind: type) -> ValueError:
    return ValueError(
        f"f has a SymPy {quoted(kind.__name__)}, which can't be evaluated here; "
        "remove it with .doit(), .subs() or .rewrite(), or pass a callable"
    )
