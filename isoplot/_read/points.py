"""Functions of one argument that take a point, or rows of points. Calling them shows which."""

import sys
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from .._util.arrays import quietly, spread
from .._util.errors import warn
from .._util.lazy import is_tracer, jnp
from .._util.types import AnyFunction, Array, Vectors
from .jax.scope import ForkError

# What is to be made of f, which decides where it could be read in several ways.
Purpose = Literal["curve", "field", "space"]

_ONE_VALUE = (), (1,)
_ROWS = 5  # in a trial; neither 2 nor 3, so that a shape can't be right by accident


class Packing(NamedTuple):
    """How coordinates go into one argument: as a point, or as rows, perhaps with named columns."""

    width: int
    is_rows: bool
    columns: tuple[str, ...] = ()

    def call(self, f: AnyFunction, coordinates: Vectors) -> Array:
        xp = jnp if any(map(is_tracer, coordinates)) else np
        point = xp.stack(coordinates)
        if not self.is_rows:
            return f(point)
        rows = point.reshape(self.width, -1).T
        result = f(
            sys.modules["pandas"].DataFrame(rows, columns=self.columns) if self.columns else rows
        )
        result = result if hasattr(result, "reshape") else np.asarray(result)
        return result.reshape(point.shape[1:]) if result.size == len(rows) else result


def packing_of(
    f: Callable[[Array], Array], source: AnyFunction, purpose: Purpose, width: int | None
) -> Packing | None:
    """How f, which calls the user's `source`, takes a point of that `width`, or of any.

    It is None if f takes a number.
    """
    if hasattr(model := getattr(source, "__self__", None), "n_features_in_"):
        return _of_model(model)
    found = _by_points(f, [width] if width else [3, 2] if purpose == "space" else [2, 3])
    if width:
        return found or Packing(width, False)
    if found is None or _shape(f, np.float64(0.37)) not in _ONE_VALUE:
        return found
    with quietly():
        values = {str(found.call(f, list(point))) for point in 9 * spread(4, found.width).T - 4}
    if purpose == "curve" and len(values) > 1:
        warn(
            "f takes a number and also a point, and is drawn as the graph y = f(x); pass "
            f"variables=1 for that, or variables={found.width} for a function of a point"
        )
    return found if purpose != "curve" and len(values) > 1 else None


def _of_model(model: Any) -> Packing:
    """The rows that a scikit-learn model was fitted on, with the names of their columns."""
    if (width := int(model.n_features_in_)) > 3:
        raise TypeError(
            f"the model takes {width} features, but a picture has 2 or 3; fit it on fewer, or fix "
            "the others, as in lambda x, y: model.predict(np.c_[x, y, 0 * x + c, ...])"
        )
    names = getattr(model, "feature_names_in_", ()) if "pandas" in sys.modules else ()
    return Packing(width, True, tuple(names))


def _by_points(f: Callable[[Array], Array], widths: list[int]) -> Packing | None:
    for width in widths:
        if _takes_rows(f, _ROWS, width):
            return Packing(width, True)
        if (shape := _shape(f, spread(1, width)[:, 0])) in _ONE_VALUE:
            return Packing(width, False)
        if shape == (width,):  # it goes item by item
            return None
    # An interpolator may refuse every point that is made up. Its width shows with no rows at all.
    fits = [width for width in widths if _takes_rows(f, 0, width)]
    return Packing(fits[0], True) if fits and not _takes_rows(f, 0, 1) else None


def _takes_rows(f: Callable[[Array], Array], count: int, width: int) -> bool:
    return _shape(f, spread(count, width).T) in ((count,), (count, 1))


def _shape(f: Callable[[Array], Array], argument: Array) -> tuple[int, ...] | None:
    """The shape of what f returns, or None if it refuses the argument."""
    try:
        with quietly():
            return np.shape(f(argument))
    except ForkError:
        raise
    except Exception:
        return None
