"""What a ufunc of NumPy's, SciPy's or anyone's does to scalars, for given dtypes."""

import sys
from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np

from ..._graph.complexes import Complex, Scalar, call_scalar, has_complex_rule, nodes_of, truth_of
from ..._graph.foreign import parts_of
from ..._graph.functions import FUNCTIONS, Untraceable, call
from ..._graph.node import ZERO, Node, apply
from ..._graph.operations import foreign_ufunc
from ..._graph.special import SPECIAL
from ..dtypes import DType, Step, check_wide, conversion, typed_rule


@lru_cache(maxsize=1024)
def outputs(ufunc: np.ufunc, *given: DType, dtype: DType | None = None) -> list[tuple[Step, DType]]:
    """The step and dtype of each result. NumPy picks the loop, so bool + bool is `or`."""
    options = {} if dtype is None else {"signature": (None,) * ufunc.nin + (dtype,) * ufunc.nout}
    loop = ufunc.resolve_dtypes(given + (None,) * ufunc.nout, **options)  # type: ignore[arg-type]
    check_wide(*loop)
    taken, made = loop[: ufunc.nin], loop[ufunc.nin :]
    casts = list(map(conversion, given, taken))
    steps = [_step(ufunc, index, "".join(d.kind for d in taken), d) for index, d in enumerate(made)]
    if any(casts):
        steps = [partial(_after_casts, step, casts) for step in steps]
    return list(zip(steps, made, strict=True))


def _after_casts(step: Step, casts: Sequence[Step | None], *args: Scalar) -> Scalar:
    return step(*[cast(arg) if cast else arg for cast, arg in zip(casts, args, strict=True)])


def _step(ufunc: np.ufunc, index: int, kinds: str, result: DType) -> Step:
    kind, sampled = max(kinds, key="bifc".index), partial(_sampled, ufunc, index, kinds, result)
    rule = _known_results(ufunc)[index]
    if rule in _GUARDED:
        return partial(_GUARDED[rule], sampled)
    if rule is None or kind == "c" and not (isinstance(rule, str) and has_complex_rule(rule)):
        return sampled
    step = typed_rule(rule, kind) if isinstance(rule, str) else rule
    return (lambda *args: truth_of(step(*args))) if kind == "b" == result.kind else step


def _known_results(ufunc: np.ufunc) -> Sequence[str | Step | None]:
    """The rule for each result of NumPy's or SciPy's own ufunc. Another's may be named alike."""
    name = ufunc.__name__
    if getattr(np, name, None) is ufunc:
        if name in _NUMPY or name in FUNCTIONS:
            return _NUMPY.get(name, [name])
    elif getattr(sys.modules.get("scipy.special._ufuncs"), name, None) is ufunc and name in _SCIPY:
        return _SCIPY[name]
    return [None] * ufunc.nout


def _sampled(ufunc: np.ufunc, index: int, kinds: str, result: DType, *args: Scalar) -> Scalar:
    if result.kind not in "fc":
        raise Untraceable(f"there is no rule for {ufunc.__name__}")
    if ufunc.nout == 1 and set(kinds + result.kind) == {"f"}:
        return apply(foreign_ufunc(ufunc), *nodes_of(*args))
    parts = parts_of(ufunc, kinds, index if ufunc.nout > 1 else None)
    re, im = (apply(part, *nodes_of(*args)) for part in parts)
    return Complex(re, im) if result.kind == "c" else re


def _of_whole_order(name: str, otherwise: Step, order: Node, a: Node) -> Scalar:
    """The rule for yn and kn, which cut off the fraction of their order."""
    is_integer = order.value is not None and order.value % 1 == 0
    return call(name, order, a) if is_integer else otherwise(order, a)


def _lambertw(otherwise: Step, z: Complex, branch: Node, tolerance: Node) -> Scalar:
    if (
        z.im is ZERO and branch.value in (0, -1) and (tolerance.value or 1) <= 1e-8
    ):  # SciPy's default
        return call_scalar("lambertw", z, branch)
    return otherwise(z, branch, tolerance)


_NUMPY: dict[str, Sequence[str | Step]] = {
    "divmod": ["floor_divide", "remainder"],
    "modf": [lambda a: a - call("trunc", a), "trunc"],
}

_SAME_IN_SCIPY = """
    cbrt exp2 expm1 log1p expit logit erf erfc erfi erfinv erfcinv ndtr ndtri expi exp1
    gamma gammaln gammasgn psi gammainc gammaincc ellipk ellipe
    j0 j1 y0 y1 i0 i1 k0 k1 i0e i1e jv yv iv kv yn kn
"""

_SCIPY: dict[str, Sequence[str | Step]] = {
    **{name: [name] for name in _SAME_IN_SCIPY.split()},
    **{name: [partial(apply, SPECIAL[name])] for name in ("binom", "beta")},
    "airy": ["airy_ai", "airy_ai_slope", "airy_bi", "airy_bi_slope"],
    "fresnel": ["fresnel_s", "fresnel_c"],
    "sici": ["sine_integral", "cosine_integral_re"],
    "shichi": ["sinh_integral", "cosh_integral_re"],
    "_riemann_zeta": ["zeta"],
    "_lambertw": ["lambertw"],
}

# Rules that hold for some constants only. They take what to do otherwise.
_GUARDED: dict[object, Step] = {
    "yn": partial(_of_whole_order, "yv"),
    "kn": partial(_of_whole_order, "kv"),
    "lambertw": _lambertw,
}
