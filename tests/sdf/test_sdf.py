"""Shapes against brute force, and against what they claim about themselves."""

import inspect
import pickle
import subprocess
import sys

import jax.numpy as jnp
import numpy as np
import pytest
from scipy.spatial import KDTree

import isoplot
from isoplot import sdf

ARROW = [(-1, -0.8), (1, 0), (-1, 0.8), (-0.3, 0)]
U, V = (grid.ravel() for grid in np.meshgrid(*[np.linspace(0, 1, 400)] * 2))
TURN = 2 * np.pi * U


def chain(*corners):
    """Points along the straight lines through some corners."""
    share = np.linspace(0, len(corners) - 1, 4000)
    return np.transpose([np.interp(share, range(len(corners)), c) for c in np.transpose(corners)])


def spun(*profile):
    radius, z = chain(*profile)[np.rint(V * 3999).astype(int)].T
    return np.c_[radius * np.cos(TURN), radius * np.sin(TURN), z]


def cube_surface(size):
    faces = [np.roll(np.c_[U, V, 0 * U + side], k, axis=1) for k in range(3) for side in (0, 1)]
    return (np.vstack(faces) - 0.5) * size


def octahedron_surface():
    face = np.c_[U, (1 - U) * V, (1 - U) * (1 - V)]
    return np.vstack([face * (2 * np.array(signs) - 1) for signs in np.ndindex(2, 2, 2)])


def arc(centre, radius, start, stop):
    angles = np.linspace(start, stop, 200)
    return np.c_[np.cos(angles), np.sin(angles)] * radius + centre


# shape, points that cover its boundary, and its area or volume
EXACT = {
    "circle": (sdf.circle(0.7), lambda: chain(*arc(0, 0.7, 0, 2 * np.pi)), np.pi * 0.49),
    "rectangle": (
        sdf.rectangle((2, 1)),
        lambda: chain((-1, -0.5), (1, -0.5), (1, 0.5), (-1, 0.5), (-1, -0.5)),
        2,
    ),
    "segment": (sdf.segment((-1, 0.2), (0.5, 1)), lambda: chain((-1, 0.2), (0.5, 1)), 0),
    "polygon": (sdf.polygon(ARROW), lambda: chain(*ARROW, ARROW[0]), 1.04),
    "reversed": (sdf.polygon(ARROW[::-1]), lambda: chain(*ARROW, ARROW[0]), 1.04),
    "regular": (sdf.regular_polygon(4), lambda: chain((0, 1), (1, 0), (0, -1), (-1, 0), (0, 1)), 2),
    "sphere": (sdf.sphere(), lambda: spun(*arc(0, 1, -np.pi / 2, np.pi / 2)), 4 * np.pi / 3),
    "box": (sdf.box((2, 1, 1.5)), lambda: cube_surface((2, 1, 1.5)), 3),
    "torus": (sdf.torus(0.8, 0.4), lambda: spun(*arc((0.8, 0), 0.4, 0, 2 * np.pi)), 2.527),
    "capsule": (
        sdf.capsule((0, 0, -0.5), (0, 0, 0.5), 0.6),
        lambda: spun(
            *arc((0, -0.5), 0.6, -np.pi / 2, 0),
            *np.linspace((0.6, -0.5), (0.6, 0.5), 200),
            *arc((0, 0.5), 0.6, 0, np.pi / 2),
        ),
        2.036,
    ),
    "cylinder": (sdf.cylinder(0.8, 2), lambda: spun((0, -1), (0.8, -1), (0.8, 1), (0, 1)), 4.021),
    "cone": (sdf.cone(1, 2), lambda: spun((0, -1), (1, -1), (0, 1)), 2 * np.pi / 3),
    "octahedron": (sdf.octahedron(), octahedron_surface, 4 / 3),
}

LUMP = sdf.box((0.9, 0.4, 0.6)).rotate(25, (1, 2, 3)).translate((0.2, 0.1, -0.1))
FLAT = sdf.polygon(ARROW).scale(0.5)
SHAPES = {name: case[0] for name, case in EXACT.items()} | {
    "rounded box": sdf.rounded_box((2, 1, 1), 0.3),
    "ellipsoid": sdf.ellipsoid((2, 0.3, 1)),
    "plane": sdf.plane((1, -2, 2)),
    "ground": sdf.plane("z").translate((0, 0, 0.3)).rotate(90, "x"),
    "union": LUMP | sdf.sphere(0.4),
    "intersection": LUMP & sdf.sphere(0.4),
    "difference": LUMP - sdf.sphere(0.4),
    "smooth union": LUMP.union(sdf.sphere(0.4), sdf.cone(), smooth=0.8),
    "smooth intersection": LUMP.intersect(sdf.sphere(0.5), smooth=0.2),
    "smooth difference": LUMP.subtract(sdf.sphere(0.3), smooth=0.2),
    "stretched": LUMP.scale((2, 0.2, 1)),
    "stretched and grown": sdf.sphere(0.3).scale((3, 1, 1)).offset(0.2),
    "shrunk": LUMP.offset(-0.05),
    "swapped": LUMP.swap_axes("x", "z"),
    "mirrored": LUMP.mirror("y"),
    "repeated": LUMP.repeat((1.3, 1.1, 0)),
    "counted": LUMP.scale(0.5).repeat(0.7, count=(3, 2, 1)),
    "twisted": LUMP.twist(200),
    "twisted and moved": LUMP.twist(200).translate((1, 0, 0)).scale(0.7).mirror("x"),
    "bent": LUMP.bend(80),
    "shell": LUMP.shell(0.2),
    "extruded": FLAT.extrude(0.8),
    "revolved": FLAT.translate((0.8, 0)).revolve(),
    "sliced": LUMP.twist(100).slice(0.1),
    "flat": FLAT.rotate(40).bend(50).repeat((2, 0), count=2).shell(0.1),
    "own": sdf.from_function(lambda x, y, z: 3 * (abs(x) + abs(y) + abs(z) - 1), lipschitz=5.2),
}


def points_for(shape, count, seed=0):
    return np.random.default_rng(seed).uniform(-1.5, 1.5, (len(shape.bounds), count))


@pytest.mark.parametrize("name", EXACT)
def test_exact_shapes_match_brute_force(name):
    shape, boundary, content = EXACT[name]
    points = points_for(shape, 300)
    nearest, _ = KDTree(boundary(), compact_nodes=False, balanced_tree=False).query(points.T)
    assert np.abs(shape(*points)) == pytest.approx(nearest, abs=0.006)
    share = (shape(*points_for(shape, 300_000)) < 0).mean()
    assert share * 3 ** len(points) == pytest.approx(content, rel=0.03)


@pytest.mark.parametrize("name", SHAPES)
def test_the_lipschitz_bound_holds(name):
    shape = SHAPES[name]
    a = points_for(shape, 50_000)
    b = np.clip(a + points_for(shape, 50_000, seed=1) / 50, -1.5, 1.5)
    slopes = np.abs(shape(*a) - shape(*b)) / np.linalg.norm(a - b, axis=0)
    claimed = shape.lipschitz([(-1.5, 1.5)] * len(a))
    assert claimed / 8 < slopes.max() <= claimed * (1 + 1e-9)


@pytest.mark.parametrize("name", SHAPES)
def test_bounds_hold_the_shape(name):
    shape = SHAPES[name]
    points = points_for(shape, 200_000)
    inside = points[:, shape(*points) < (0.01 if name == "segment" else 0)]
    low, high = np.transpose(shape.bounds)
    slack = 0.01 if name == "segment" else 0
    assert (low - slack <= inside.min(axis=1)).all() and (inside.max(axis=1) <= high + slack).all()


@pytest.mark.parametrize("name", SHAPES)
def test_shapes_are_traced_and_keep_their_values(name):
    shape = SHAPES[name]
    field, points = isoplot.Field(shape), points_for(shape, 100)
    assert field.gradient == "autodiff"
    assert field(*points) == pytest.approx(shape(*points))


def test_operators_move_things_the_stated_way():
    dot = sdf.sphere(0.1).translate((1, 0, 0.5))
    for shape, centre in [
        (dot.rotate(90), (0, 1, 0.5)),
        (dot.rotate(90, "y"), (0.5, 0, -1)),
        (dot.rotate(120, (1, 1, 1)), (0.5, 1, 0)),
        (dot.swap_axes("x", "z"), (0.5, 0, 1)),
        (dot.mirror("x"), (-1, 0, 0.5)),
        (dot.twist(180), (0, 1, 0.5)),
        (dot.scale((1, 2, 3)), (1, 0, 1.5)),
        (dot.repeat((0, 2, 0)), (1, -40, 0.5)),
        (dot.repeat((1, 0, 0), count=4), (-0.5, 0, 0.5)),
        (dot.slice(0.5).rotate(90), (0, 1)),
    ]:
        assert shape(*centre) == pytest.approx(-0.1)
    assert dot.repeat((1, 0, 0), count=4)(3.5, 0, 0.5) == pytest.approx(0.9)
    assert sdf.segment((-2, 0), (2, 0)).bend(45)(1, 1) == pytest.approx(0)
    assert sdf.sphere().shell(0.2)([0.9, 1, 1.1], 0, 0) == pytest.approx([0, -0.1, 0])
    assert sdf.rounded_box(2, 0.5)(1.5, 1.5, 0) == pytest.approx(2**0.5 - 0.5)
    assert sdf.ellipsoid((2, 4, 6))(*np.diag([1, 2, 3])) == pytest.approx([0, 0, 0])
    assert sdf.plane((0, 3, 4))(7, 1, 1) == pytest.approx(1.4)


def test_colours_follow_their_parts():
    red, blue = sdf.sphere().color("r"), sdf.sphere().color("b").translate((1, 0, 0))
    assert (red | blue).color_at([-1, 2], 0, 0).tolist() == [[1, 0, 0], [0, 0, 1]]
    assert red.union(blue, smooth=0.3).color_at(0.5, 1, 0) == pytest.approx([0.5, 0, 0.5])
    assert (red - blue).color_at(0, 0, 0).tolist() == [0, 0, 1]
    assert (red - sdf.sphere().translate((1, 0, 0))).color_at(0, 0, 0).tolist() == [1, 0, 0]
    assert (red | blue).repeat((4, 0, 0)).color_at(10, 0, 0).tolist() == [0, 0, 1]
    assert np.isnan(sdf.sphere().color_at(0, 0, 1)).all()


@pytest.mark.parametrize("xp", [np, jnp])
def test_a_shape_works_inside_a_function(xp):
    field = isoplot.Field(lambda x, y, z: LUMP(x, y, z) + xp.sin(x))
    x, y, z = points_for(LUMP, 50)
    assert field.gradient == "autodiff"
    assert field(x, y, z) == pytest.approx(LUMP(x, y, z) + np.sin(x))


def test_a_union_has_the_colour_of_its_nearest_part_or_the_first_of_equals():
    rng = np.random.default_rng(0)
    centres, points = rng.integers(0, 9, (41, 3)) / 10, rng.random((500, 3))
    first, *others = (sdf.sphere(0.1).translate(c).color(tuple(c)) for c in centres)
    model = first.union(*others) | first.color("red")
    assert model.color_at(*points.T) == pytest.approx(centres[KDTree(centres).query(points)[1]])


def test_text_is_centred_and_as_high_as_its_size_says():
    letter, double = sdf.text("H"), sdf.text("H", size=2)
    (left, right), (bottom, top) = letter.bounds
    assert (left, bottom) == pytest.approx((-right, -top)) and top == pytest.approx(0.36, abs=0.01)
    assert letter(0, 0.04) < 0 < letter(0, 0.3)
    assert letter(right + 0.25, 0) == pytest.approx(0.25)
    assert double(1, 0.4) == pytest.approx(2 * letter(0.5, 0.2))


def test_text_is_taken_as_typed_in_any_font():
    def width(*string, **options):
        return np.ptp(sdf.text(*string, **options).bounds[0])

    assert width("$x$") > 2.5 * width("x")
    assert width("iiii", font="DejaVu Sans Mono") > 1.8 * width("iiii")
    assert width("ab\nab") == pytest.approx(width("ab"))


def test_shapes_are_plain_values():
    shape = SHAPES["twisted and moved"].color("teal") | sdf.from_function("z = x y")
    points = points_for(shape, 20)
    assert (pickle.loads(pickle.dumps(shape))(*points) == shape(*points)).all()
    assert list(inspect.signature(shape).parameters) == ["x", "y", "z"]
    assert shape.lipschitz() == np.inf
    with pytest.raises(AttributeError):
        shape.bounds = None


def test_modelling_does_not_import_jax():
    code = "import sys; from isoplot import sdf; sdf.cone()(0, 0, 0); print('jax' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("make", "kind", "words"),
    [
        (lambda: sdf.sphere(-1), ValueError, "radius must be positive"),
        (lambda: sdf.box((1, 2)), ValueError, "size must be 3 numbers"),
        (lambda: sdf.rounded_box(1, 0.6), ValueError, "at most half"),
        (lambda: sdf.polygon([(0, 0), (1, 1), (1, 1)]), ValueError, "3 or more"),
        (lambda: sdf.regular_polygon(3.5), ValueError, "sides must be a whole"),
        (lambda: sdf.plane((0, 0, 0)), ValueError, "normal must be a direction"),
        (lambda: LUMP | FLAT, TypeError, "extrude"),
        (lambda: LUMP.translate(1), TypeError, "offset must be 3 numbers"),
        (lambda: LUMP.scale(0), ValueError, "factor must be positive"),
        (lambda: LUMP.repeat(0.1), ValueError, "spacing must be at least"),
        (lambda: LUMP.color("nope"), ValueError, "color must be"),
        (lambda: FLAT.mirror("z"), ValueError, "axis must be one of"),
    ],
)
def test_bad_input_is_named(make, kind, words):
    with pytest.raises(kind, match=words):
        make()


@pytest.mark.parametrize("name", ["circle", "rectangle", "segment", "polygon", "regular"])
def test_flat_shapes_are_drawn_as_curves(name):
    window = {"xlim": (-1.5, 1.5), "ylim": (-1.5, 1.5), "size": (150, 150)}
    exact = np.abs(isoplot.sample(SHAPES[name], **window)) * 50
    found = isoplot.distance(SHAPES[name], **window, reach=8)
    assert found[exact < 7] == pytest.approx(exact[exact < 7], abs=0.3)


def test_a_star_is_drawn_exactly_and_within_the_budget():
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    star = sdf.polygon(np.c_[np.cos(angles), np.sin(angles)] * np.resize([1, 0.5], (1, 12)).T)
    window = (-1.2, 1.2), (-1.2, 1.2)
    found = isoplot.distance(star, *window, size=(240, 240), reach=5)
    exact = np.abs(isoplot.sample(star, *window, size=(240, 240))) * 100
    assert np.abs(found - exact)[exact < 4.5].max() < 0.25


def test_many_blended_parts_mix_their_colours_as_each_pair_does():
    colors = [None if k % 7 == 3 else (k / 40, k % 2, 0.5) for k in range(40)]
    balls = [sdf.sphere(0.6).translate((k, 0, 0)) for k in range(40)]
    balls = [ball.color(rgb) if rgb else ball for ball, rgb in zip(balls, colors, strict=True)]
    row, x = balls[0].union(*balls[1:], smooth=0.3), np.linspace(0, 1, 20)
    for k in (0, 2, 3, 19, 38):
        pair = balls[k].union(balls[k + 1], smooth=0.3)
        assert row(k + x, 0.4, 0) == pytest.approx(pair(k + x, 0.4, 0))
        expected = pytest.approx(pair.color_at(k + x, 0.4, 0), abs=1e-5, nan_ok=True)
        assert row.color_at(k + x, 0.4, 0) == expected


@pytest.mark.parametrize("count", [1, 2, 7])
def test_polar_copies_are_as_far_as_the_nearest_even_where_they_overlap(count):
    x, y, z = np.random.default_rng(0).uniform(-2, 2, (3, 500))
    centres = (1 + 0.5j) * np.exp(2j * np.pi * np.arange(count) / count)
    nearest = np.abs(x + 1j * y - centres[:, None]).min(axis=0)
    discs = sdf.circle(0.9).translate((1, 0.5)).repeat_polar(count)
    balls = sdf.sphere(0.9).translate((1, 0.5, 0)).repeat_polar(count)
    assert discs(x, y) == pytest.approx(nearest - 0.9)
    assert balls(x, y, z) == pytest.approx(np.hypot(nearest, z) - 0.9)


@pytest.mark.parametrize("count", [0, 2.5, 1001])
def test_a_bad_count_of_polar_copies_is_refused(count):
    with pytest.raises(ValueError, match="count"):
        sdf.circle().repeat_polar(count)
