"""Random formulas, their spellings, and a judge of their pictures that owes nothing to isoplot.

A formula is a tree: "x", "y", a number, or a tuple of an operation's name and its arguments.
"""

import operator
import random
import warnings

import numpy as np

import isoplot

SIZE = (160, 120)
XLIM, YLIM = (-4.07, 3.93), (-2.96, 3.04)
PIXEL = (XLIM[1] - XLIM[0]) / SIZE[0]
REACH = 4.0

_EXACT = np.dtype(np.longdouble)

SIGNS = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "pow": "^"}
BINARY = ["add"] * 4 + ["sub"] * 3 + ["mul"] * 4 + ["truediv"] * 2 + ["minimum", "maximum"]
UNARY = ["sin", "sin", "cos", "cos", "tan", "exp", "log", "sqrt", "abs", "arctan", "tanh", "floor"]


def random_formula(seed):
    """One that has both x and y, and up to about fifteen operations."""
    rng = random.Random(seed)

    def tree(size):
        if size == 0:
            return rng.choice(["x", "y", "x", "y", rng.randint(1, 30) / 10])
        if (roll := rng.random()) < 0.15:
            return "pow", tree(size - 1), rng.choice([2, 2, 3, 4])
        if roll < 0.5:
            return rng.choice(UNARY), tree(size - 1)
        left = rng.randrange(size)
        return rng.choice(BINARY), tree(left), tree(size - 1 - left)

    while True:
        formula = "sub", tree(rng.randint(1, 8)), tree(rng.randint(0, 6))
        if "'x'" in repr(formula) and "'y'" in repr(formula):
            return formula


def evaluate(tree, x, y, xp=np):
    if not isinstance(tree, tuple):
        return {"x": x, "y": y}.get(tree, tree)
    args = [evaluate(arg, x, y, xp) for arg in tree[1:]]
    if all(isinstance(arg, float | int) for arg in args):
        xp, args = np, map(np.float64, args)  # JAX would round a constant to single precision
    value = getattr(operator if tree[0] in SIGNS else xp, tree[0])(*args)
    is_exact = getattr(x, "dtype", None) is _EXACT  # then x/0 is undefined, as on paper
    return np.where(np.isinf(value), np.nan, value) if is_exact else value


def text(tree):
    if not isinstance(tree, tuple):
        return str(tree)
    name, args = tree[0], map(text, tree[1:])
    if name in SIGNS:
        return "(" + f" {SIGNS[name]} ".join(args) + ")"
    return f"{name.removesuffix('imum')}({', '.join(args)})"


def reordered(tree):
    if not isinstance(tree, tuple):
        return tree
    name, *args = tree[0], *map(reordered, tree[1:])
    if name == "sub":
        return "add", ("sub", 0, args[1]), args[0]
    return name, *(args[::-1] if name in ("add", "mul", "minimum", "maximum") else args)


def expanded(tree):
    """With squares of sums written out, and products and quotients spread over sums."""
    if not isinstance(tree, tuple):
        return tree
    name, a, *rest = tree[0], *map(expanded, tree[1:])
    if name == "mul" and not _is_sum(a):
        a, rest = rest[0], [a]
    if name in ("mul", "truediv") and _is_sum(a):
        return a[0], expanded((name, a[1], *rest)), expanded((name, a[2], *rest))
    if name == "pow" and rest == [2] and _is_sum(a):
        return a[0], ("add", ("pow", a[1], 2), ("pow", a[2], 2)), ("mul", 2, ("mul", *a[1:]))
    return name, a, *rest


def _is_sum(tree):
    return isinstance(tree, tuple) and tree[0] in ("add", "sub")


def spellings(tree):
    """The same equation in several forms, each by some route."""
    import jax.numpy as jnp

    def by(xp, form):
        return lambda x, y: evaluate(form, x, y, xp)

    return {
        "text": f"{text(tree[1])} = {text(tree[2])}",
        "scaled": by(np, ("mul", 2.0000002, tree)),
        "shifted": f"{text(tree)} + 3 + 0y = 3",
        "expanded": by(np, expanded(tree)),
        "reordered": by(jnp, reordered(tree)),
    }


def faults(tree):
    """What is wrong with its pictures, or None if one of them comes with a warning."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("error", isoplot.IsoplotWarning)
        warnings.filterwarnings("ignore", "the picture is empty")
        try:
            pictures = {name: _distances(f) for name, f in spellings(tree).items()}
        except isoplot.IsoplotWarning:
            return None
        first = pictures["text"]
        counts = {name: _differences(first, other) for name, other in pictures.items()}
        counts |= {"missing": missing(tree, first), "phantom": phantoms(tree, first)}
    return {name: count for name, count in counts.items() if count}


def _distances(f):
    return np.minimum(isoplot.distance(f, XLIM, YLIM, size=SIZE, reach=REACH), REACH)


def _differences(a, b):
    return int((np.abs(a - b)[4:-4, 4:-4] > 0.75).sum())


def _exact(tree, u, v):
    """f at pixel coordinates, in extended precision."""
    u, v = np.broadcast_arrays(np.longdouble(u), np.longdouble(v))
    return evaluate(tree, *_in_data(u, v))


def _in_data(u, v):
    return XLIM[0] + u * PIXEL, YLIM[1] - v * PIXEL


def _roots(tree, lines):
    """Roots between neighbours in rows of points, shaped (2, rows, n); and the row of each.

    A change of sign is bisected, and is a root if f all but vanishes on the way.
    """
    values = _exact(tree, *lines)
    row, place = np.nonzero(np.sign(values[:, :-1]) * np.sign(values[:, 1:]) < 0)
    a, b = np.longdouble(lines[:, row, place]), np.longdouble(lines[:, row, place + 1])
    first, last = values[row, place], values[row, place + 1]
    for _ in range(44):
        middle = (a + b) / 2
        is_same = _exact(tree, *middle) * np.sign(first) > 0
        a, b = np.where(is_same, middle, a), np.where(is_same, b, middle)
    jump = np.abs(_exact(tree, *a) - _exact(tree, *b))
    is_root = (jump < 1e-3 * np.maximum(abs(first), abs(last))) & (jump < 1e-2)
    return a[:, is_root].astype(float), row[is_root]


def missing(tree, distances):
    """How many roots along every eighth row and column are further off than the picture says."""
    count = 0
    for axis in (0, 1):
        along, across = np.arange(0.013, SIZE[axis], 1 / 16), np.arange(4.5, SIZE[1 - axis], 8)
        points = _roots(tree, np.array(np.meshgrid(along, across))[:: 1 - 2 * axis])[0]
        rounded = np.round(np.longdouble(_in_data(*points)), 11)  # as it may be a hole, at 0
        points = points[:, np.isfinite(evaluate(tree, *rounded))]
        column, row = points.astype(int)
        count += int((distances[row, column] > np.hypot(*(points % 1 - 0.5)) + 0.75).sum())
    return count


def phantoms(tree, distances):
    """Of a hundred pixels on the curve, how many have no zero near them, on any of ten lines."""
    centres = np.argwhere(distances < 0.5)[:, ::-1].T + 0.5
    centres = centres[:, :: centres.shape[1] // 100 + 1]
    steps = np.array(np.meshgrid(np.linspace(-1.01, 0.99, 25), np.linspace(-0.81, 0.79, 5)))
    lines = centres[:, :, None, None] + np.hstack([steps, steps[::-1]])[:, None]
    return int((~_may_vanish(tree, lines.reshape(2, -1, 25)).reshape(-1, 10).any(axis=1)).sum())


def _may_vanish(tree, lines):
    """Zoom in on each line's sharpest bend, for a root, a touch, or a steady fall toward 0."""
    sizes, lows, rows = np.abs(_exact(tree, *lines)), [], np.arange(lines.shape[1])
    smooth = np.abs(np.diff(sizes, 2)).max(axis=1) < np.ptp(sizes, axis=1) / 4
    found = (sizes == 0).any(axis=1) | smooth & (sizes.min(axis=1) < sizes.max(axis=1) / 20)
    for _ in range(12):
        sizes = np.abs(_exact(tree, *lines))
        found[_roots(tree, lines)[1]] = True
        lows.append(np.fmin.reduce(sizes, axis=1))
        bends = np.abs(np.diff(np.nan_to_num(sizes, nan=-1e300), 2))
        middle = bends.argmax(axis=1) + 1
        ends = np.longdouble(lines[:, rows, middle - 1]), np.longdouble(lines[:, rows, middle + 1])
        lines = np.linspace(*ends, 25, axis=-1) if len(rows) else lines
    found |= lows[-1] <= lows[0] / 100
    return found | (lows[8] - lows[11] > (lows[2] - lows[5]) / 5) & (lows[8] - lows[11] > 1e-3)
