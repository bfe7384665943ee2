"""Depth and normals against surfaces whose crossings with a ray are known exactly."""

import math
import warnings
from concurrent.futures import ThreadPoolExecutor

import jax
import numpy as np
import pytest
from exact_rays import BALL, BOX, CAMERA, SIZE, assert_depths, ball, march, quadric_depth, rays

import isoplot
from isoplot import Camera, sdf
from isoplot._api.plots.choice import plot_of
from isoplot._api.plots.request import Request
from isoplot._api.plots.solid import Surfaces
from isoplot._field.formula import read
from isoplot._framing.box import frame_surface
from isoplot._space import scene
from isoplot._space.raymarch import compiling, searched


def opaque(f):
    """The default budget would depend on the clock."""
    return isoplot.Sampled(lambda x, y, z: f(np.asarray(x, float), y, z), budget=np.inf)


def saddle(x, y, z):
    return z * x - 0.2 * y


STAIRS = [lambda x, y, z, k=k: z - k / 5 for k in range(-3, 3)]

# f, the polynomials that hold its surface, and which of their points belong
SURFACES = {
    "huge": (lambda x, y, z: 1e250 * ball(x, y, z), [ball], None),
    "tiny": (lambda x, y, z: 1e-250 * ball(x, y, z), [ball], None),
    "triple root": (lambda x, y, z: ball(x, y, z) ** 3, [ball], None),
    "endless slope": (lambda x, y, z: np.cbrt(ball(x, y, z)), [ball], None),
    "thin shell": (lambda x, y, z: np.sqrt(abs(ball(x, y, z))) - 0.003, [ball], None),
    "pole": (lambda x, y, z: z - 0.2 * y / x, [saddle], None),
    "pole in front": (lambda x, y, z: ball(x, y, z) / (y + 0.9), [ball], None),
    "jumps": (
        lambda x, y, z: z - np.floor(3 * x) / 5,
        STAIRS,
        lambda x, y, z: abs(z - np.floor(3 * x) / 5) < 1e-6,
    ),
    "domain edge": (
        lambda x, y, z: z + np.sqrt(0.64 - x * x - y * y),
        [ball],
        lambda x, y, z: z < 0,
    ),
    "guarded": (lambda x, y, z: (ball(x, y, z) == 0) & (z < 0.3), [ball], lambda x, y, z: z < 0.3),
    "either": (
        lambda x, y, z: (ball(x, y, z) == 0) | (z == 0.1),
        [ball, lambda x, y, z: z - 0.1],
        None,
    ),
    "solid": (
        lambda x, y, z: (ball(x, y, z) < 0) & (z < 0.3),
        [ball, lambda x, y, z: z - 0.3],
        lambda x, y, z: (ball(x, y, z) < 1e-9) & (z < 0.3 + 1e-9),
    ),
}
COMPILED = ["huge", "triple root", "pole", "jumps", "domain edge", "solid"]


@pytest.mark.parametrize(
    ("name", "compiled"), [*((name, False) for name in SURFACES), *((n, True) for n in COMPILED)]
)
def test_hard_surfaces(name, compiled, monkeypatch):
    f, quadrics, keep = SURFACES[name]
    monkeypatch.setattr(compiling, "_WORTH_COMPILING", 0 if compiled else 1e99)
    assert_depths(march(f).depth, quadric_depth(quadrics, keep=keep or (lambda *_: True)))


@pytest.mark.parametrize("name", ["pole", "pole in front", "jumps", "domain edge", "solid"])
def test_hard_surfaces_as_black_boxes(name):
    f, quadrics, keep = SURFACES[name]
    assert isoplot.Field(opaque(ball)).gradient == "central"
    expected = quadric_depth(quadrics, keep=keep or (lambda *_: True))
    assert_depths(march(opaque(f)).depth, expected, rim=name == "jumps")


@pytest.mark.parametrize("fold", [np.square, np.abs])
def test_zeros_that_only_touch(fold):
    frame = march(lambda x, y, z: fold(ball(x, y, z)))
    assert_depths(frame.depth, quadric_depth([ball]), rim=True)
    assert np.isfinite(frame.normals[np.isfinite(frame.depth)]).all()


def test_two_equations_draw_their_curve():
    top = Camera((0, 0, 3), up=(0, 1, 0), height=2)
    seen = np.isfinite(march("x^2 + y^2 = 0.5 and z = x y", top).depth)
    x, y, _ = np.moveaxis(rays(top)[0], -1, 0)
    pixels_off = np.abs(np.hypot(x, y) - 0.5**0.5) / (2 / SIZE[1])
    assert seen[pixels_off < 0.3].mean() > 0.95
    assert not seen[pixels_off > 1.5].any()


@pytest.mark.parametrize("lipschitz", [None, 1])
@pytest.mark.parametrize(
    "camera",
    [
        CAMERA,
        Camera((2, 1, 1), (0, 0.1, 0), height=2),
        Camera((0.1, 0.2, 0), (1, 0, 0), fov=120),
        Camera((0.9, 0.9, 0), fov=90),
        Camera((3e3, 4e3, 0), fov=0.025),
    ],
    ids=["plain", "orthographic", "inside the ball", "inside the box", "distant"],
)
def test_depth_and_normals_from_any_camera(camera, lipschitz):
    frame = march(BALL, camera, lipschitz=lipschitz)
    assert_depths(frame.depth, quadric_depth([ball], camera))
    origin, direction = rays(camera)
    hit = np.isfinite(frame.depth)
    points = origin[hit] + frame.depth[hit, None] * direction[hit]
    assert np.quantile(np.abs(frame.normals[hit] - points / 0.8), 0.99) < 2e-3
    assert np.isnan(frame.normals[~hit]).all()


@pytest.mark.parametrize(
    ("f", "gradient"),
    [
        (ball, "central"),
        (opaque(ball), "forward"),
        (opaque(ball), lambda x, y, z: (2 * x, 2 * y, 2 * z)),
        (lambda x, y, z: math.hypot(x, y, z) - 0.8, "auto"),
        (opaque(lambda x, y, z: ball(x, y, z) < 0), "auto"),
    ],
    ids=["central", "forward", "custom", "scalar only", "opaque condition"],
)
def test_every_gradient_gives_the_same_normals(f, gradient):
    small = (20, 15)
    found, expected = march(f, size=small, gradient=gradient), march(BALL, size=small)
    assert np.nanmedian(np.abs(found.normals - expected.normals)) < 2e-3
    assert (np.isfinite(found.depth) == np.isfinite(expected.depth)).all()


def test_normals_of_a_box_are_its_axes():
    normals = march(sdf.box(1.2)).normals
    assert (np.abs(normals[np.isfinite(normals[..., 0])]).max(axis=-1) > 0.9999).mean() > 0.99


def test_a_box_far_from_the_origin():
    centre = np.array([1e7, -3e6, 5e5])
    camera = Camera(centre + CAMERA.eye, centre)
    frame = march(sdf.sphere(0.8).translate(centre), camera, centre[:, None] + BOX)
    assert_depths(frame.depth, quadric_depth([ball]))


def test_a_twisted_shape_has_no_holes():
    shape = sdf.box((1.6, 0.1, 1.6)).twist(300)
    origin, direction = (np.moveaxis(part, -1, 0) for part in rays(CAMERA))
    first_inside = np.full(SIZE[::-1], np.inf)
    for t in np.linspace(7, 3.5, 700):
        first_inside[shape(*(origin + t * direction)) < 0] = t
    depth = march(shape).depth
    hit = np.isfinite(depth)
    assert (depth <= first_inside + 3e-3).all()
    assert np.abs(shape(*(origin + depth * direction)[:, hit])).max() < 3e-3


@pytest.mark.parametrize(
    ("f", "extent"),
    [
        ("x^2 + y^2 + z^2 = 1e-12", [(-1e-6, 1e-6)] * 3),
        ("x^4 + y^4 + z^4 = 1e20", [(-1e5, 1e5)] * 3),
        (
            "(x - 1e6)^2 + y^2 + (z + 5)^2 = 0.01",
            [(1e6 - 0.1, 1e6 + 0.1), (-0.1, 0.1), (-5.1, -4.9)],
        ),
        ("(sqrt(x^2 + y^2) - 1)^2 + z^2 = 0.16", [(-1.4, 1.4), (-1.4, 1.4), (-0.4, 0.4)]),
        ("(x^2 + y^2 + z^2 - 4)^2 = 0", [(-2, 2)] * 3),
        (opaque(lambda x, y, z: ball(x, y, z) < 0), [(-0.8, 0.8)] * 3),
        (sdf.box((1, 2, 3)).translate((9, 0, 0)), [(8.5, 9.5), (-1, 1), (-1.5, 1.5)]),
        ("z = x^2 + y^2", [(-3, 3), (-3, 3), (0, 3)]),
        ("z = sin(x) cos(y)", [(-3, 3), (-3, 3), (-1, 1)]),
    ],
)
def test_the_box_fits_the_surface(f, extent):
    box = frame_surface(read(f), None, None, None).box
    margin = (np.subtract(box, extent) * [-1, 1]) / np.ptp(extent, axis=1)[:, None]
    assert (margin > 0).all() and (margin < 0.12).all()


def test_given_limits_are_kept_and_the_rest_fitted():
    box = frame_surface(read("z = x^2 + y^2"), (1, -1), (-2, 2), None).box
    assert box[:2] == ((-1, 1), (-2, 2))
    assert box[2] == pytest.approx((-0.3, 5.3), abs=0.15)


@pytest.mark.parametrize(
    "f", ["z = 1/(x^2 + y^2)", "2z (x^2 + y^2) = 2", "z = -ln(x^2 + y^2)", "z = 1/(x - 0.3)"]
)
def test_a_pole_does_not_make_a_graph_a_needle(f):
    low, high = frame_surface(read(f), (-2, 2), (-2, 2), None).box[2]
    assert -12 < low < 0.2 and 2 < high < 12


@pytest.mark.parametrize("height", [1e-4, 1, 100])
def test_a_narrow_peak_is_held_whole_and_closely(height):
    box = frame_surface(read(f"z = {height} exp(-30(x^2 + y^2))"), (-3, 3), (-3, 3), None).box
    assert 1 < box[2][1] / height < 1.1 and -0.1 < box[2][0] / height < 0


@pytest.mark.parametrize("size", [(60, 30), (30, 60)])
def test_the_automatic_camera_shows_it_all(size):
    frame = isoplot.raymarch(BALL, size=size, params={"r": 50})
    seen = np.isfinite(frame.depth)
    assert seen[1:-1, 1:-1].sum() == seen.sum() > 0.5 * 30**2
    again = isoplot.raymarch(BALL, *frame.limits, size=size, camera=frame.camera, params={"r": 50})
    assert (again.depth == frame.depth).all()


def test_finding_no_surface_warns():
    with pytest.warns(isoplot.IsoplotWarning, match="no surface"):
        frame = isoplot.raymarch(BALL, size=SIZE, params={"r": -1})
    for mode in ("lit", "normals", "depth"):
        assert not frame.shade(mode=mode, outline=2).any()


def test_orbit_matches_matplotlib():
    assert Camera.orbit(elev=0, azim=90, distance=2, target=(1, 1, 1)).eye == pytest.approx(
        (1, 3, 1)
    )
    turned = Camera.orbit(elev=10, azim=20).turned(elev=25, azim=-70)
    assert turned.eye == pytest.approx(Camera.orbit(elev=35, azim=-50).eye)
    assert Camera.orbit(distance=1).turned(elev=500).eye[2] == pytest.approx(1)


@pytest.mark.parametrize("camera", [Camera((0, 0, 4)), Camera.orbit(elev=90, azim=-90)])
def test_looking_down_shows_x_to_the_right_and_y_up(camera):
    normals = march(BALL, camera).normals
    assert normals[22, 38, 0] > 0.3 and normals[14, 30, 1] > 0.3


def test_threads_get_their_own_pictures():
    def depth(radius):
        return march(BALL, params={"r": radius}, size=(100, 80)).depth

    radii = np.linspace(0.2, 0.9, 8)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(depth, radii))
    assert np.array_equal(together, [depth(radius) for radius in radii])
    assert not jax.config.jax_enable_x64


def test_a_bug_in_a_black_box_is_raised():
    with pytest.raises(KeyError, match="oops"):
        march(lambda x, y, z: {}["oops"])


@pytest.mark.parametrize(
    ("make", "kind", "words"),
    [
        (lambda: march(lambda x, y: x < y), TypeError, "three coordinates"),
        (lambda: march(BALL, camera=(1, 2, 3)), TypeError, "camera must be a Camera"),
        (lambda: march(BALL, box=[(0, 1), (0, 1), (1, 1)]), ValueError, "zlim is empty"),
        (lambda: march(BALL, size=(0, 5)), ValueError, "size must be"),
        (lambda: march(BALL, lipschitz=0), ValueError, "lipschitz must be positive"),
        (lambda: Camera((1, 2)), ValueError, "eye must be 3 numbers"),
        (lambda: Camera((0, 0, 0)), ValueError, "distance apart"),
        (lambda: Camera((1, 0, 0), up=(0, 0, 0)), ValueError, "up must be a direction"),
        (lambda: Camera((1, 0, 0), fov=180), ValueError, "fov is limited"),
        (lambda: Camera.orbit(elev=np.nan), ValueError, "elev must be finite"),
    ],
)
def test_bad_input_is_named(make, kind, words):
    with pytest.raises(kind, match=words):
        make()


def test_two_surfaces_that_meet_at_a_shallow_angle_give_their_whole_curve():
    side = Camera((3, 0, 0), height=2)
    viviani = "x^2 + y^2 + z^2 = 0.64 and (x - 0.4)^2 + y^2 = 0.16"
    seen = np.isfinite(march(viviani, side).depth)
    t = np.linspace(0, 4 * np.pi, 4000)
    curve = np.c_[0.4 * np.sin(t), 0.8 * np.sin(t / 2)]
    gaps = np.linalg.norm(rays(side)[0][..., None, 1:] - curve, axis=-1)
    pixels_off = gaps.min(axis=-1) / (2 / SIZE[1])
    assert seen[pixels_off < 0.3].mean() > 0.95
    assert not seen[pixels_off > 1.5].any()


def test_two_surfaces_that_never_meet_give_nothing():
    assert np.isinf(march("z = 0.4 and z^2 = 0").depth).all()


def test_a_black_box_curve_is_framed_in_space():
    def helix(t):
        return math.cos(t), math.sin(t), float(t) / 3

    frame = isoplot.raymarch(isoplot.Parametric(helix, (0, 6)), size=SIZE)
    assert np.array(frame.limits) == pytest.approx(np.array([(-1, 1), (-1, 1), (0, 2)]), abs=0.15)
    assert np.isfinite(frame.depth).sum() > 40
    request = Request([read(isoplot.Parametric(helix, (0, 6)))], [None] * 3)
    assert isinstance(plot_of(request), Surfaces)
    with pytest.raises(TypeError, match="must give .x, y, z."):
        march(isoplot.Parametric(lambda t: (math.cos(t), math.sin(t))))


@pytest.mark.parametrize("relation", ["=", "<"])
def test_a_step_that_overflows_is_taken_on_logarithms(relation):
    top = Camera((0, 0, 3), up=(0, 1, 0), height=1.4)
    depth = march(f"z {relation} ln(1 + e^(2000x))/2000", top).depth
    assert_depths(depth, 3 - np.maximum(rays(top)[0][..., 0], 0))


@pytest.mark.parametrize(
    "f", ["(t, 0, ln(1 + e^(2000t))/2000)", "y = 0 and z = ln(1 + e^(2000x))/2000"]
)
def test_a_curve_goes_on_where_a_step_overflows(f):
    top = Camera((0, 0, 3), up=(0, 1, 0), height=1.4)
    assert march(f, top).depth[22] == pytest.approx(3 - rays(top)[0][22, :, 0].clip(0), abs=0.02)


@pytest.mark.parametrize("f", ["z = ln(erfi(200x))/40000", "(t, 0, ln(erfi(200t))/40000)"])
def test_an_overflow_with_no_remedy_warns(f):
    with pytest.warns(isoplot.IsoplotWarning, match="overflows"):
        march(f, box=[(0.4, 1), (-1, 1), (-1, 1)], size=(8, 6))


def test_an_overflow_far_from_the_surface_does_not_warn():
    assert_depths(march("e^(2000z) = 1 + 0x").depth, quadric_depth([lambda x, y, z: z]))


def test_a_curve_with_too_few_values_warns():
    def coil(t):
        return math.cos(290 * t), math.sin(170 * t), float(t) / 6

    with pytest.warns(isoplot.IsoplotWarning, match="budget of values"):
        march(isoplot.Parametric(isoplot.Sampled(coil, budget=500), (0, 6)))


def test_the_octree_of_a_large_picture(monkeypatch):
    monkeypatch.setattr(searched, "_LARGE", 0)
    monkeypatch.setattr(searched, "_CELL", 0.1)
    assert_depths(march(ball).depth, quadric_depth([ball]))


def test_a_picture_shared_among_threads_is_the_same(monkeypatch):
    monkeypatch.setattr(scene, "_CAST_BATCH", (16, 400))
    frames = []
    for cores in (1, 3):
        monkeypatch.setattr(scene, "cores", lambda cores=cores: cores)
        frames.append(march(BALL))
        assert_depths(frames[-1].depth, quadric_depth([ball]))
        assert frames[-1].shade()[..., 3].sum() == pytest.approx(
            255 * np.isfinite(frames[0].depth).sum(), rel=0.02
        )
    assert np.abs(frames[0].shade() - frames[1].shade().astype(int)).max() <= 2


def ball_of_many_terms(x, y, z):
    """The squares of the distances along evenly spread directions add up to that of the radius."""
    turns = 2 * np.pi * np.arange(1500) / 1500
    return sum((np.cos(t) * x + np.sin(t) * y) ** 2 for t in turns) / 750 + z * z - 0.64


def test_a_long_sum_that_the_budget_cannot_prove_is_drawn_from_samples(monkeypatch):
    monkeypatch.setattr("isoplot._field.budget._STEPS", 6e8)
    monkeypatch.setattr("isoplot._solve.sampling._STEPS", 1e8)
    assert_depths(march(ball_of_many_terms).depth, quadric_depth([ball]))
    assert_depths(march(ball_of_many_terms, lipschitz=3.5).depth, quadric_depth([ball]))
    mesh = isoplot.mesh(ball_of_many_terms, *BOX, resolution=32)
    assert mesh.is_watertight and mesh.volume == pytest.approx(4 / 3 * np.pi * 0.512, rel=0.01)


@pytest.mark.parametrize("core", [0, 1])
def test_a_second_try_from_samples_warns_only_if_there_is_a_pole(core, monkeypatch):
    def f(x, y, z):
        return ball_of_many_terms(x, y, z) - 1e-6 / (core + (x - 0.9) ** 2 + (y - 0.9) ** 2 + z * z)

    monkeypatch.setattr("isoplot._field.budget._STEPS", 6e8)
    monkeypatch.setattr("isoplot._solve.sampling._STEPS", 1e8)
    for draw in (march, lambda f: isoplot.mesh(f, *BOX, resolution=32)):
        with warnings.catch_warnings(record=True, action="always") as caught:
            draw(f)
        assert ["beside its poles" in str(each.message) for each in caught] == [True] * (not core)


def test_spans_give_the_same_roots_however_few_are_cut_at_once(monkeypatch):
    def shells(x, y, z):
        return np.sin(60 * (x * x + y * y + z * z)) + 0.3 * np.cos(70 * x) - 1.1

    at_once = march(shells).depth
    monkeypatch.setattr("isoplot._space.raymarch.casting._SPANS", (300, 1000))
    assert np.isfinite(at_once).mean() > 0.3
    assert np.isclose(march(shells).depth, at_once, rtol=0, atol=1e-3).mean() > 0.995


def gear(corners):
    turns = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    radius = 0.7 + 0.2 * np.sin(23 * turns)
    return sdf.polygon(np.c_[radius * np.cos(turns), radius * np.sin(turns)]).extrude(0.6)


@pytest.mark.parametrize("block", [2, 4])
def test_a_costly_shape_gets_fewer_rays_rather_than_holes(block, monkeypatch):
    monkeypatch.setattr(searched, "_CELLS", (31, 31, 31))
    shape, size = gear(200 + block), (320 * block, 240 * block)
    exact = march(shape, size=(320, 240)).depth
    monkeypatch.setattr("isoplot._field.budget._STEPS", 1e9)
    monkeypatch.setattr("isoplot._solve.sampling._STEPS", 1e7)
    with pytest.warns(isoplot.IsoplotWarning, match=f"one ray for each {block} x {block} pixels"):
        frame = march(shape, size=size)
    assert_depths(frame.depth, exact.repeat(block, axis=0).repeat(block, axis=1))
    assert np.array_equal(frame.shade(shadows=False)[..., 3] > 0, np.isfinite(frame.depth))


@pytest.mark.parametrize("for_camera", [False, True])
def test_a_box_that_blends_have_widened_is_cut_down_to_the_shape(for_camera):
    shape = sdf.sphere(0.3)
    for k, x in enumerate(np.linspace(-1, 1, 60)):
        shape = shape.union(sdf.sphere(0.02).translate((x, np.sin(9 * x), 0)), smooth=0.2 + k / 999)
    box = np.array(frame_surface(read(shape), None, None, (-3, 3), for_camera=for_camera).box)
    assert np.min(np.abs(shape.bounds)) > 3 and box[2].tolist() == [-3, 3]
    assert (box[:2] * [-1, 1] > 1.02).all() and np.abs(box[:2]).max() < 2


def test_a_tiny_distant_part_of_a_shape_stays_in_its_box():
    shape = sdf.sphere(0.3) | sdf.sphere(1e-4).translate((50, 0, 0))
    assert frame_surface(read(shape), None, None, None).box[0][1] > 50
