"""Rules for JAX's primitives, and for the functions of its library that are best read as one."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._graph.complexes import Complex, Scalar, call_scalar, has_complex_rule
from ..._graph.functions import Untraceable, call
from ..._graph.node import ONE, ZERO, Node, apply
from ..._util.types import Params
from ..dtypes import DType, check_wide, conversion, typed_rule
from ..tensors import Tensor, constants, each, elementwise, fold, running

if TYPE_CHECKING:
    from jax.extend.core import JaxprEqn

Rule = Callable[[list[Tensor], Params], Tensor]


def by_rule(equation: "JaxprEqn", args: list[Tensor]) -> Sequence[Tensor]:
    name, params = equation.primitive.name, equation.params
    if name in _MOVES:
        results = _MOVES[name](args, params)
        several = results if equation.primitive.multiple_results else [results]
        return [np.asarray(result, dtype=object) for result in several]
    sources, targets = dtypes_of(equation.invars), dtypes_of(equation.outvars)
    if name == "convert_element_type":
        return [_converted(args[0], *sources, *targets)]
    check_wide(*targets)
    kind = _kind(sources)
    if name == "argmax" and kind in "bi":
        return [_argmax(args[0], *params["axes"])]
    if kind == "b" != targets[0].kind:
        raise Untraceable(f"there is no rule for {name} from conditions to numbers")
    if name in _ELEMENTWISE:
        result = each(_scalar_rule(_ELEMENTWISE[name], kind), *args)
    elif name in _REDUCTIONS and args[0].size:
        result = fold(_scalar_rule(_REDUCTIONS[name], kind), args[0], params["axes"])
    elif name in _RUNNING:
        flip = partial(np.flip, axis=params["axis"] if params["reverse"] else ())
        result = flip(running(_scalar_rule(_RUNNING[name], kind), flip(args[0]), params["axis"]))
    elif name in _RULES:
        result = _RULES[name](args, params)
    else:
        raise Untraceable(f"there is no rule for {name}")
    return [result]


def dtypes_of(atoms: Sequence[Any]) -> list[DType]:
    return [atom.aval.dtype for atom in atoms]


def _kind(dtypes: Sequence[DType]) -> str:
    return max((dtype.kind for dtype in dtypes), key="buifc".find, default="f")


def _scalar_rule(name: str, kind: str) -> Callable[..., Scalar]:
    if kind == "c" and not has_complex_rule(name):
        raise Untraceable(f"there is no rule for {name} of a complex number")
    if name == "divide" and kind == "i":
        return lambda a, b: (a - typed_rule("fmod", kind)(a, b)) / b
    return _multiply if name == "multiply" and kind == "f" else typed_rule(name, kind)


def _converted(tensor: Tensor, source: DType, target: DType) -> Tensor:
    if source.kind != "b":
        check_wide(target)
    if target.kind == "i" and source.kind in "fc":
        tensor = elementwise("where", elementwise("isnan", tensor), 0.0, tensor)
    convert = conversion(source, target)
    return each(convert, tensor) if convert else tensor


def _multiply(a: Node, b: Node) -> Node:
    """A product, or one of the functions that JAX spells as a product with an exponential."""
    for exp, other in (a, b), (b, a):
        if exp.name == "exp" and other.name in _SCALED:
            ours, exponent = _SCALED[other.name]
            if exp.args[0] is apply(exponent, *other.args):
                return call(ours, *other.args)
    return a * b


def chosen(which: Node, *cases: Scalar) -> Scalar:
    """The case with the number `which`, where a condition counts as 0 or 1."""
    if which.name == "where" and which.args[1:] == (ONE, ZERO):
        which = which.args[0]
    result = cases[0]
    for number, case in enumerate(cases[1:], start=1):
        is_it = which if which.is_condition and number == 1 else call("equal", which, number)
        result = call_scalar("where", is_it, case, result)
    return result


def _argmax(tensor: Tensor, axis: int) -> Tensor:
    """The argmax of conditions or integers, as in `select` and `piecewise`. They hold no NaN."""
    best, *rows = np.moveaxis(tensor, axis, 0)
    result: Tensor = np.full(np.shape(best), ZERO)
    for index, row in enumerate(rows, start=1):
        result = elementwise("where", elementwise("less", best, row), index, result)
        best = elementwise("maximum", best, row)
    return result


def _broadcast(args: list[Tensor], params: Params) -> Tensor:
    shape = np.ones(len(params["shape"]), dtype=int)
    shape[list(params["broadcast_dimensions"])] = args[0].shape
    return np.broadcast_to(args[0].reshape(shape), params["shape"])


def _reshape(args: list[Tensor], params: Params) -> Tensor:
    axes = params["dimensions"] or range(args[0].ndim)
    return args[0].transpose(axes).reshape(params["new_sizes"])


def _slice(args: list[Tensor], params: Params) -> Tensor:
    strides = params["strides"] or [1] * args[0].ndim
    return args[0][tuple(map(slice, params["start_indices"], params["limit_indices"], strides))]


def _dynamic_slice(args: list[Tensor], params: Params) -> Tensor:
    array, *starts = args
    if any(start.item().value is None for start in starts):
        raise Untraceable("an index depends on the coordinates")
    sizes = np.array(params["slice_sizes"])
    first = np.clip([int(start.item().value) for start in starts], 0, array.shape - sizes)
    return array[tuple(map(slice, first, first + sizes))]


def _dot(args: list[Tensor], params: Params) -> Tensor:
    """dot_general, with each side laid out as (batch, left's own, right's own, summed) axes."""
    summed, batch = params["dimension_numbers"]
    count, shared = len(summed[0]), len(batch[0])
    a, b = (
        np.moveaxis(arg, (*first, *last), (*range(shared), *range(-count, 0)))
        for arg, first, last in zip(args, batch, summed, strict=True)
    )
    a_end, b_own = a.ndim - count, b.ndim - count - shared
    a = np.expand_dims(a, tuple(range(a_end, a_end + b_own)))
    products = elementwise("multiply", a, np.expand_dims(b, tuple(range(shared, a_end))))
    return fold(partial(call_scalar, "add"), products, range(-count, 0), None if a.size else ZERO)


def _polynomial(args: list[Tensor], _: Params) -> Tensor:
    x, *coefficients, result = args
    for coefficient in reversed(coefficients):
        result = elementwise("add", elementwise("multiply", result, x), coefficient)
    return np.broadcast_to(result, np.broadcast_shapes(*(arg.shape for arg in args)))


def _round(args: list[Tensor], params: Params) -> Tensor:
    if params["rounding_method"].name == "TO_NEAREST_EVEN":
        return elementwise("rint", *args)
    return each(lambda a: call("trunc", a + call("copysign", 0.5, a)), *args)


def library_rule(name: str, equation: "JaxprEqn") -> Callable[..., list[Tensor]] | None:
    """The rule for a call of JAX's own function `name`, if it has one."""
    sources = dtypes_of(equation.invars[equation.params.get("num_consts", 0) :])
    arity, *rules = _LIBRARY_FUNCTIONS.get(name, [None])
    if arity != len(sources) or _kind(sources) not in "if":
        return None
    targets = dtypes_of(equation.outvars)
    check_wide(*targets)
    kind = "i" if targets[0].kind == "i" else "f"
    steps = [typed_rule(rule, kind) if isinstance(rule, str) else rule for rule in rules]
    return lambda *args: [each(step, *(elementwise("positive", a) for a in args)) for step in steps]


def _zeta(s: Node, offset: Node) -> Node:
    if offset is not ONE:
        raise Untraceable("there is no rule for Hurwitz's zeta function")
    return call("where", call("less", s, 1), math.nan, call("zeta", s))


def _expn(n: Node, a: Node) -> Node:
    if n.value is None or n.value % 1 or n.value < 1:
        raise Untraceable("there is no rule for expn of this order")
    return call("exp1", a) if n is ONE else call("expint", n, a)


# JAX builds these from comparisons, selections, bits and loops, which would look discontinuous.
_LIBRARY_FUNCTIONS: dict[str, Sequence[Any]] = {
    **{name: (1, name) for name in ("sinc", "signbit", "isinf", "gammasgn", "expi", "i0")},
    **{name: (2, name) for name in ("hypot", "remainder", "floor_divide", "copysign")},
    **{name: (2, name) for name in ("logaddexp", "logaddexp2", "gcd", "lcm")},
    "gamma_real_impl": (1, "gamma"),
    "fresnel": (1, "fresnel_s", "fresnel_c"),
    "sici": (1, "sine_integral", "cosine_integral_re"),
    "betaln": (2, lambda a, b: call("gammaln", a) + call("gammaln", b) - call("gammaln", a + b)),
    "zeta": (2, _zeta),
    "expn": (2, _expn),
}

_SCALED = {"gammasgn": ("gamma", "gammaln"), "i0e": ("i0", "absolute"), "i1e": ("i1", "absolute")}

_SAME_NAME = (
    "add sqrt cbrt square exp exp2 expm1 log log2 log1p sin cos tan sinh cosh tanh floor ceil sign "
    "erf erfc digamma real imag"
)
_RENAMED = {
    "sub": "subtract", "mul": "multiply", "div": "divide", "neg": "negative", "pow": "power",
    "rem": "fmod", "abs": "absolute", "min": "minimum", "max": "maximum",
    "add_any": "add", "asin": "arcsin", "acos": "arccos", "atan": "arctan",
    "atan2": "arctan2", "asinh": "arcsinh", "acosh": "arccosh", "atanh": "arctanh",
    "lgamma": "gammaln", "erf_inv": "erfinv", "logistic": "expit", "lt": "less",
    "le": "less_equal", "gt": "greater", "ge": "greater_equal", "eq": "equal",
    "ne": "not_equal", "is_finite": "isfinite", "and": "bitwise_and", "or": "bitwise_or",
    "xor": "bitwise_xor", "not": "invert", "conj": "conjugate", "bessel_i0e": "i0e",
    "bessel_i1e": "i1e", "igamma": "gammainc", "igammac": "gammaincc",
}  # fmt: skip
_ELEMENTWISE = {name: name for name in _SAME_NAME.split()} | _RENAMED

_FOLDS = {"sum": "add", "prod": "multiply", "min": "minimum", "max": "maximum"}
_RUNNING = {f"cum{name}": ours for name, ours in _FOLDS.items()}
_REDUCTIONS = {f"reduce_{name}": ours for name, ours in _FOLDS.items()}
_REDUCTIONS |= {f"reduce_{name}": f"bitwise_{name}" for name in ("and", "or", "xor")}

_RULES: dict[str, Rule] = {
    "integer_pow": lambda args, params: elementwise("power", args[0], params["y"]),
    "rsqrt": lambda args, _: elementwise("reciprocal", elementwise("sqrt", *args)),
    "one_minus_square": lambda args, _: elementwise("subtract", 1, elementwise("square", *args)),
    "clamp": lambda args, _: elementwise("clip", args[1], args[0], args[2]),
    "complex": lambda args, _: each(Complex, *args),
    "polynomial": _polynomial,
    "round": _round,
    "dot_general": _dot,
    "iota": lambda _, params: constants(np.indices(params["shape"])[params["dimension"]]),
}

# These do no arithmetic, so they are exact in any dtype.
_MOVES: dict[str, Rule] = {
    **dict.fromkeys(("copy", "stop_gradient"), lambda args, _: args[0]),
    "select_n": lambda args, _: each(chosen, *args),
    "broadcast_in_dim": _broadcast,
    "reshape": _reshape,
    "slice": _slice,
    "dynamic_slice": _dynamic_slice,
    "squeeze": lambda args, params: np.squeeze(args[0], tuple(params["dimensions"])),
    "transpose": lambda args, params: np.transpose(args[0], params["permutation"]),
    "rev": lambda args, params: np.flip(args[0], params["dimensions"]),
    "tile": lambda args, params: np.tile(args[0], params["reps"]),
    "stack": lambda args, params: np.stack(args, params["axis"]),
    "concatenate": lambda args, params: np.concatenate(args, params["dimension"]),
    "unstack": lambda args, params: np.moveaxis(args[0], params["axis"], 0),
    "split": lambda args, params: np.split(
        args[0], np.cumsum(params["sizes"])[:-1], params["axis"]
    ),
}
