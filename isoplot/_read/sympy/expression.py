"""Read a SymPy expression or relation, by walking its tree into nodes.

As in text, a function of a real argument is undefined where it isn't real. But under Abs, re, im
and arg, and in a complex result, it has SymPy's complex value: it is *continued*.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import sympy
from sympy.core.function import AppliedUndef

from ..._graph.complexes import Complex, Scalar, Unordered, lifted, sampled, scalar
from ..._graph.functions import Untraceable
from ..._graph.intervals.core import Interval
from ..._graph.node import COORDINATES, ONE, ZERO, Node, Y, Z, apply, constant, inputs_of, variable
from ..._program.program import program
from ..calculus.derivatives import DIFFERENTIAL_EQUATION, derivative, new_variable
from ..calculus.integrals import integral
from ..family import Family, Member, Place, members_of
from ..reading import Reading, reading_of
from ..text.tokens import quoted
from .rules import CONTINUED, OF_COMPLEX, OF_REAL, RULES, SOMETIMES_COMPLEX
from .values import numeric_form, real_operation

Subtree = tuple[sympy.Basic, bool]  # an expression, and whether it is continued


def read_sympy(
    expr: sympy.Basic,
    params: Mapping[str, Any],
    variables: Sequence[str] | None,
    place: Place | None = None,
) -> Family:
    """The curves of `expr`, whose symbols are matched by name; or the one at a `place`."""
    members = []
    for member in members_of(params, 0, place):
        member.reading = _reading(expr, member, variables)
        members.append(member)
    return Family(members)


def _reading(expr: sympy.Basic, member: Member, variables: Sequence[str] | None) -> Reading:
    declared = 3 if len(variables or ()) == 3 else 0
    if isinstance(expr, sympy.Eq) and isinstance(expr.lhs, AppliedUndef):  # as from dsolve
        expr = sympy.Lambda(expr.lhs.args, expr.rhs)
    if isinstance(expr, sympy.Lambda):
        arguments = [s.name for s in expr.variables if s.name not in member.params]
        expr, variables = expr.expr, variables or arguments
        declared = len(variables)
        if declared > 3:
            raise TypeError(
                f"f must take 1, 2 or 3 coordinates, but it takes {declared}; "
                "give the others values with params="
            )
    names = dict(zip(variables or "xyz", COORDINATES, strict=False))
    names |= {name: variable(name) for name in member.params}
    expr = expr.as_expr() if isinstance(expr, sympy.Poly) else expr
    root = _walked((expr, False), names, member)
    if isinstance(root, Complex):
        member.terms = 0
        root = _walked((expr, True), names, member)
    if isinstance(root, Node):
        return reading_of(root, declared)
    inputs = inputs_of(root.re, root.im)
    if declared < 2 and not inputs & {Y.key, Z.key}:
        return Reading(Y - root.re, 2, imaginary=-root.im)
    return Reading(root.re, 3 if declared == 3 or Z.key in inputs else 2, imaginary=root.im)


def _walked(root: Subtree, names: Mapping[str, Node], member: Member) -> Scalar:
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
            result = _combined(*subtree, args) if args else _leaf(*subtree, names, member)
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


def _leaf(expr: sympy.Basic, continued: bool, names: Mapping[str, Node], member: Member) -> Scalar:
    if isinstance(expr, sympy.Derivative):
        return _derivative(expr, continued, names, member)
    is_series = isinstance(expr, sympy.Sum | sympy.Product) and not expr.is_number
    if is_series or isinstance(expr, sympy.Integral):
        return _over_limits(expr, continued, names, member)
    if isinstance(expr, sympy.Symbol):
        if expr.name in names:
            member.use(names[expr.name].key)
            return names[expr.name]
        raise ValueError(
            f"f has the symbol {quoted(expr.name)}, but the names here are {', '.join(names)}; "
            "give it a value with params=, or name the coordinates with variables="
        )
    if expr is sympy.true or expr is sympy.false:
        return constant(bool(expr))
    return _number(expr)


def _derivative(expr: Any, continued: bool, names: Mapping[str, Node], member: Member) -> Scalar:
    *inner, (symbol, count) = expr.variable_count
    body = sympy.Derivative(expr.expr, *inner) if inner else expr.expr
    if body.has(AppliedUndef) or body.is_Symbol and body != symbol:
        raise ValueError(DIFFERENTIAL_EQUATION)
    at, order = (_walked((part, False), names, member) for part in (symbol, count))
    f = _walked((body, continued), {**names, str(symbol.name): (by := new_variable())}, member)
    return derivative(f, by, member.number(order), lifted(at).re)


def _over_limits(expr: Any, continued: bool, names: Mapping[str, Node], member: Member) -> Scalar:
    """The scalar for an integral, a sum or a product. Its last limits are the outermost."""
    *inner, (symbol, *ends) = expr.limits
    if len(ends) < 2:
        raise ValueError("f has an indefinite Integral; give it both limits, or call .doit()")
    low, high = (_walked((end, False), names, member) for end in ends)
    body = type(expr)(expr.function, *inner) if inner else expr.function

    def at(value: Node) -> Scalar:
        return _walked((body, continued), {**names, symbol.name: value}, member)

    if isinstance(expr, sympy.Integral):
        return integral(at(over := new_variable()), over, low, high)
    name, empty = ("Add", ZERO) if isinstance(expr, sympy.Sum) else ("Mul", ONE)
    return RULES[name](empty, *(at(constant(float(n))) for n in member.indices(low, high)))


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
