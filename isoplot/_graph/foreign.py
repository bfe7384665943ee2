"""Library functions that the graph has no rule for. They have no bounds, and so are sampled."""

from functools import lru_cache, partial

import numpy as np

from .._util.arrays import remembering
from .._util.types import AnyFunction, Array
from .intervals.special import from_scipy
from .operations import Operation


@lru_cache(maxsize=256)
def parts_of(
    f: AnyFunction, kinds: str, index: int | None = None, cost: int = 200
) -> tuple[Operation, Operation]:
    """The real and imaginary parts of what `f` returns, or of its result number `index`.

    `kinds` has a letter for each of f's arguments: "f" for real, "i" for whole, and "c" for
    complex, which the operations take as two real ones.
    """
    at_once = remembering(lambda *reals: f(*_joined(kinds, reals)))

    def part(which: AnyFunction, *reals: Array) -> Array:
        result = at_once(*reals)
        return np.array(which(result if index is None else result[index]), dtype=float)

    name, arity = getattr(f, "__name__", "function"), len(kinds) + kinds.count("c")
    re, im = (
        Operation(f"{which.__name__} {name}", arity, partial(part, which), cost=cost)
        for which in (np.real, np.imag)
    )
    return re, im


def _joined(kinds: str, reals: tuple[Array, ...]) -> list[Array]:
    rest, args = iter(reals), []
    for kind in kinds:
        arg = np.asarray(next(rest)).astype(int if kind == "i" else float, copy=False)
        args.append(arg + 1j * next(rest) if kind == "c" else arg)
    return args


def _output(name: str, index: int) -> AnyFunction:
    return lambda z: from_scipy(name)(z)[index]


def _lambertw(z: Array, branch: Array = 0) -> Array:
    values = from_scipy("lambertw")(z, np.nan_to_num(branch).astype(int))
    return np.where(branch % 1 == 0, values, complex(np.nan, np.nan))


_SEVERAL = {
    "airy": "airy_ai airy_ai_slope airy_bi airy_bi_slope",
    "fresnel": "fresnel_s fresnel_c",
    "sici": "sine_integral cosine_integral",
    "shichi": "sinh_integral cosh_integral",
}
_AS_IN_SCIPY = "gamma loggamma digamma erf erfc erfi ndtr expi zeta jv yv iv kv"

# The special functions, for complex arguments.
COMPLEX_FORMS: dict[str, AnyFunction] = {
    **{name: from_scipy(name) for name in _AS_IN_SCIPY.split()},
    **{
        ours: _output(theirs, index)
        for theirs, names in _SEVERAL.items()
        for index, ours in enumerate(names.split())
    },
    "lambertw": _lambertw,
    "ellipk": lambda m: from_scipy("elliprf", 0, 1)(1 - m),
    "ellipe": lambda m: 2 * from_scipy("elliprg", 0, 1)(1 - m),
}
