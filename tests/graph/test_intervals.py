"""Every interval rule holds every sample, and its flags never lie."""

import numpy as np
import pytest

from isoplot._graph.blends import MIX, SMOOTH_MINIMA
from isoplot._graph.intervals.core import Interval
from isoplot._graph.node import COORDINATES, X, Y, Z, apply
from isoplot._graph.operations import OPERATIONS, bessel, whole_power
from isoplot._program.arithmetic import SIDES, Sides
from isoplot._program.program import program

BOXES, SAMPLES = 1500, 65
LANDMARKS = [0, 0, 0, 1, -1, 2, -2, -3, 0.5, np.pi / 2, -np.pi, 1.4616, 30, -30, 800, -800]
FAMILIES = [whole_power(n) for n in (2, 3, 8, 1001)] + [
    bessel(name, order) for name in ("jv", "iv", "kv") for order in (0, 1, 4)
]


def formula(operation):
    if operation.name == "where":
        return apply("where", apply("less", X, 0.3), apply("sqrt", Y), Z)
    if operation.name == "signed":
        return apply("signed", apply("absolute", X - Y), -(Y - X), X - Y)
    if operation.name.startswith("logical"):
        return apply(operation, *(apply("less", x, 0.3) for x in COORDINATES[: operation.arity]))
    return apply(operation, *COORDINATES[: operation.arity])


CASES = {f"{op.name}{op.order or ''}": formula(op) for op in [*OPERATIONS.values(), *FAMILIES]}
CASES |= {f"x^{n}": X**n for n in (-1, -2, 1 / 3, -0.5, 2.5)}
CASES |= {f"blend {n}": apply(op, 0.7, X, Y) for n, op in enumerate(SMOOTH_MINIMA)}
CASES |= {f"share {n}": op.derivatives(None, 0.7, X, Y)[0] for n, op in enumerate(SMOOTH_MINIMA)}
CASES |= {
    "mix": apply(MIX, apply("minimum", apply("maximum", X, 0.0), 1.0), apply("sqrt", Y), Z),
    "x^floor(y)": X ** apply("floor", Y),
    "sqrt(x) < y": apply("less", apply("sqrt", X), Y),
    "isnan(sqrt x)": apply("isnan", apply("sqrt", X)),
    "overflow": apply("exp", X) - apply("exp", Y) * Z,
    "two poles": 1 / X + apply("tan", Y),
    "chain at a kink": apply("chain", 1 / apply("sqrt", X), apply("maximum", Y, 0.0)),
}


def random_intervals(rng):
    centre = np.where(
        rng.random(BOXES) < 0.5, rng.choice(LANDMARKS, BOXES), rng.normal(0, 3, BOXES)
    )
    below, above = 10 ** rng.uniform(-4, 1, (2, BOXES)) * (rng.random((2, BOXES)) < 0.8)
    return Interval(centre - below, centre + above)


def along(boxes, share):
    """Points on a diagonal of each box."""
    return {
        k: np.clip(b.lo + s * (b.hi - b.lo), b.lo, b.hi)
        for k, (b, s) in enumerate(zip(boxes, share, strict=True))
    }


def values(steps, inputs):
    return steps.evaluate(inputs)[0] * np.ones_like(inputs[0])


def on_sides(steps, boxes, side):
    with Sides(side) as sides:
        return steps.run(sides, dict(enumerate(boxes)))[0]


def holds(bounds, samples):
    with np.errstate(all="ignore"):
        slack = np.where(np.isfinite(samples), 1e-12 * np.abs(samples) + 1e-300, 0)
        return (samples >= bounds.lo - slack) & (samples <= bounds.hi + slack) & ~bounds.empty


@pytest.fixture(params=CASES)
def trial(request):
    rng = np.random.default_rng(7)
    return (
        request.param,
        program(CASES[request.param]),
        [random_intervals(rng) for _ in range(3)],
        rng,
    )


def test_bounds_hold_every_sample(trial):
    name, steps, boxes, rng = trial
    shares = rng.uniform(-0.2, 1.2, (3, SAMPLES, BOXES)).clip(0, 1)
    inputs = along(boxes, shares)
    samples = values(steps, inputs)
    counted = np.isfinite(samples)
    if name == "power":  # lone whole exponents of a negative base are left out by design
        counted &= (inputs[0] >= 0) | (boxes[1].lo == boxes[1].hi)
    (bounds,) = steps.bound(dict(enumerate(boxes)), rounded=True)
    sides = on_sides(steps, boxes, np.arange(SIDES)[:, None, None])
    assert not np.isnan(bounds.lo).any() and not np.isnan(bounds.hi).any()
    assert holds(bounds, samples)[counted].all()
    assert (holds(sides, samples) | np.zeros((SIDES, 1, 1), bool)).any(axis=0)[counted].all()


def test_the_continuity_flag_never_lies(trial):
    name, steps, boxes, rng = trial
    continuous = steps.bound(dict(enumerate(boxes)))[0].continuous & np.ones(BOXES, bool)
    backward = rng.random((3, 1, BOXES)) < 0.5
    low, high = np.zeros(BOXES), np.ones(BOXES)
    largest = []
    for _ in range(6):  # close in on the largest step along the diagonal
        share = np.linspace(low, high, SAMPLES)
        samples = values(steps, along(boxes, np.where(backward, 1 - share, share)))
        assert name == "overflow" or not np.isnan(samples[:, continuous]).any()
        with np.errstate(all="ignore"):
            steps_along = np.abs(np.diff(samples, axis=0))
        widest = np.nan_to_num(steps_along).argmax(axis=0)
        low, high = share[widest, range(BOXES)], share[widest + 1, range(BOXES)]
        largest.append(steps_along.max(axis=0))
    judged = (
        continuous
        & (largest[0] > 1e-9 * (1 + np.abs(samples[0])))
        & np.isfinite(largest).all(axis=0)
    )
    if name == "power":  # x^y is continuous at x = 0, but for a small y only barely
        judged &= boxes[0].lo != 0
    assert continuous.any()
    assert (largest[-1] <= 0.1 * largest[0])[judged].all()


def test_a_pole_leaves_a_gap_around_zero():
    sides = on_sides(program(1 / X), [Interval(np.array([-0.5]), np.array([0.25]))], np.arange(2))
    assert (sides.lo.tolist(), sides.hi.tolist()) == ([-np.inf, 4], [-2, np.inf])


def test_underflow_keeps_its_sign_through_products():
    far = Interval(np.array([40.0]), np.array([41.0]))
    (bounds,) = program(apply("exp", -(X**2)) * apply("exp", -X * 30) * -1e-5).bound({0: far})
    assert bounds.hi[0] < 0


@pytest.mark.parametrize("name", ["sin", "cos"])
@pytest.mark.parametrize("scale", [1, 1e3, 1e6])
def test_many_wide_intervals_of_a_wave_have_close_bounds(name, scale):
    rng = np.random.default_rng(3)
    start, width = rng.normal(0, scale, 5000), 10 ** rng.uniform(-3, 1, 5000)
    lo, hi, *_ = OPERATIONS[name].bounds(Interval(start, start + width))
    samples = getattr(np, name)(start + np.linspace(0, 1, 201)[:, None] * width)
    for slack in (samples.min(axis=0) - lo, hi - samples.max(axis=0)):
        assert (slack >= 0).all() and (slack < 2e-6 + (width / 400) ** 2).all()
