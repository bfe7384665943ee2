"""Shaded pictures against geometry: coverage, shadows, outlines and colours."""

import io

import numpy as np
import pytest
from PIL import Image

import isoplot
from isoplot import Camera, sdf

SIDE = 120
ABOVE = Camera((0, 0, 3), up=(0, 1, 0), height=4)
BOX = [(-2, 2)] * 3
X, Y = np.meshgrid(*[(np.arange(SIDE) + 0.5) * 4 / SIDE - 2] * 2)
Y = -Y


def from_above(f, side=SIDE, **options):
    return isoplot.raymarch(f, *BOX, size=(side, side), camera=ABOVE, **options)


def ball_over_floor(x, y, z, height=1.0, floor=0.0):
    return np.minimum(np.sqrt(x * x + y * y + (z - height) ** 2) - 0.5, z - floor)


SCENE = isoplot.Field(ball_over_floor, params={"height": 1.0, "floor": 0.0})
BALL = SCENE.with_params(floor=-3.0)


@pytest.fixture(scope="module")
def ball():
    return from_above(BALL, lipschitz=1)


def test_alpha_is_the_area_covered(ball):
    fine = (np.arange(SIDE * 16) + 0.5) / (SIDE * 4) - 2
    covered = (
        (np.hypot(*np.meshgrid(fine, fine)) < 0.5).reshape(SIDE, 16, SIDE, 16).mean(axis=(1, 3))
    )
    alpha = ball.shade()[..., 3] / 255
    assert np.abs(alpha - covered).max() < 0.15
    assert alpha.sum() == pytest.approx(covered.sum(), rel=0.005)
    assert set(np.unique(ball.shade(samples=1)[..., 3])) == {0, 255}


def test_normals_and_depth_modes(ball):
    inner = np.hypot(X, Y) < 0.35
    colours = ball.shade(mode="normals")[inner, :3]
    assert np.abs(colours - 255 * (ball.normals[inner] + 1) / 2).max() < 1.5
    grey = ball.shade(mode="depth")[inner, 0]
    assert np.corrcoef(grey, ball.depth[inner])[0, 1] < -0.999


@pytest.mark.parametrize("lipschitz", [1, None])
def test_a_shadow_falls_where_the_light_is_blocked(lipschitz):
    frame = from_above(SCENE, lipschitz=lipschitz)
    lit, plain = (frame.shade(light=(-1, 0, 1), shadows=s, occlusion=False) for s in (True, False))
    loss = plain[..., 1].astype(int) - lit[..., 1]
    off_axis, floor = np.hypot((X - 1) / 2**0.5, Y), np.hypot(X, Y) > 0.55
    assert loss[floor & (off_axis < 0.4)].min() > 30
    assert not loss[floor & (off_axis > 0.75)].any()
    across_penumbra = loss[:60, 90]
    assert (np.diff(across_penumbra) >= -1).all() and len(set(across_penumbra)) > 3


def test_occlusion_darkens_only_near_other_things():
    camera = Camera((0, -3, 1.5), (0, 0, 0.3), height=3)
    frame = isoplot.raymarch(SCENE, *BOX, size=(80, 80), camera=camera, params={"height": 0.5})
    with_it, without = (frame.shade(shadows=False, occlusion=o).astype(int) for o in (True, False))
    loss = (without - with_it)[..., 2]
    assert loss[47:52, 40].max() > 10
    assert np.abs(loss[65:]).max() <= 1


def test_a_pole_casts_no_shadow():
    frame = from_above(lambda x, y, z: np.asarray(z, float) / (1 - z) ** 2, side=24)
    assert np.isfinite(frame.depth).all()
    assert np.array_equal(frame.shade(), frame.shade(shadows=False, occlusion=False))


@pytest.mark.parametrize(("side", "width"), [(120, 1), (120, 5), (360, 5)])
def test_an_outline_has_constant_width(side, width):
    frame = from_above(BALL, side, lipschitz=1)
    radius = side / 8
    area = frame.shade(outline=width)[..., 3].sum() / 255
    assert np.sqrt(area / np.pi) - radius == pytest.approx(width / 2, abs=0.15)


def test_an_outline_follows_steps_in_depth():
    image = from_above(SCENE, lipschitz=1).shade(outline=4, color="white", shadows=False)
    pixels_off = np.abs(np.hypot(X, Y) - 0.5) * SIDE / 4
    assert image[pixels_off < 1, :3].max() < 40
    assert image[pixels_off > 4, :3].min() > 70


def test_colours_come_from_the_argument_a_function_or_the_shape(ball):
    def strongest(image, x):
        return image[60, 60 + x, :3].argmax()

    assert strongest(ball.shade(color="lime"), 8) == 1
    halves = ball.shade(color=lambda x, y, z: (x < 0, 0, x >= 0))
    assert (strongest(halves, -8), strongest(halves, 8)) == (0, 2)
    pair = from_above(sdf.sphere(0.5).color("r").translate((-1, 0, 0)) | sdf.sphere(0.5))
    assert (strongest(pair.shade(), -30), strongest(pair.shade(), 0)) == (0, 2)


def test_edges_mix_light_and_not_its_encoding():
    frame = from_above(SCENE, side=21, lipschitz=1, params={"height": 5.0})
    row = frame.shade(color=lambda x, y, z: (x > 0,) * 3, light=(1, 0, 1))[10, :, 1] / 255
    linear = ((row + 0.055) / 1.055) ** 2.4
    assert linear[10] == pytest.approx((linear[8] + linear[12]) / 2, abs=linear[12] / 30)


def test_a_frame_shows_itself_as_a_png(ball):
    assert np.array_equal(Image.open(io.BytesIO(ball._repr_png_())), ball.shade())


def test_strips_leave_no_seam(ball, monkeypatch):
    at_once = ball.shade(outline=3)
    monkeypatch.setattr("isoplot._space.scene._STRIP", 1)
    assert np.abs(ball.shade(outline=3).astype(int) - at_once).max() <= 3


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"mode": "flat"}, "mode must be"),
        ({"color": "nope"}, "color must be a matplotlib colour"),
        ({"color": lambda x, y, z: x}, "color must return"),
        ({"light": (0, 0, 0)}, "light must be a direction"),
        ({"outline": -1}, "outline must be positive"),
        ({"samples": 2.5}, "samples must be a whole number"),
    ],
)
def test_bad_input_is_named(ball, options, words):
    with pytest.raises(ValueError, match=words):
        ball.shade(**options)


def test_a_convex_solid_hides_no_sky_from_itself():
    frame = isoplot.raymarch(sdf.box((2, 2, 0.6)), size=(200, 160))
    plain, occluded = (frame.shade(shadows=False, occlusion=on, samples=1) for on in (False, True))
    assert np.abs(plain.astype(int) - occluded).max() <= 6


def beads(count):
    """Each is blended into those before it by a width of its own."""
    shape = sdf.sphere(0.4).color("white")
    for k, place in enumerate(np.random.default_rng(0).uniform(-1, 1, (count, 3))):
        bead = sdf.sphere(0.4).translate(place).color(tuple(abs(place)))
        shape = shape.union(bead, smooth=0.2 + k / 500)
    return shape


def test_a_chain_of_blends_has_the_colours_of_its_pairs():
    shape = beads(40)
    frame = from_above(shape, side=200)
    own, given = (frame.shade(color=color) for color in (None, shape.color_at))
    assert np.abs(own.astype(int) - given).max() <= 1 and own[..., 3].mean() > 50


def test_colours_that_cost_too_much_are_blocky_and_say_so(monkeypatch):
    monkeypatch.setattr("isoplot._space.surfaces.models._EFFORT", 1e-4)
    shape = beads(30)
    frame = from_above(shape, side=200)
    for _ in range(2):
        with pytest.warns(isoplot.IsoplotWarning, match="colours are blocky"):
            own = frame.shade()
    errors = np.abs(own.astype(int) - frame.shade(color=shape.color_at))[own[..., 3] > 0]
    assert 0 < errors.mean() < 5
    with pytest.warns(isoplot.IsoplotWarning, match="colours are blocky"):
        mesh = isoplot.mesh(shape, resolution=48)
    assert (
        np.abs(mesh.visual.vertex_colors[:, :3] - 255 * shape.color_at(*mesh.vertices.T)).mean() < 9
    )


@pytest.mark.parametrize("eye", [(4, -5, 4), (6, -8, 2)])
def test_light_does_not_depend_on_the_box(eye):
    scene, camera = sdf.sphere(1).translate((0, 0, 1)) | sdf.plane(), Camera(eye, (0, 0, 0.7))
    small, large = (
        isoplot.raymarch(
            scene, (-side, side), (-side, side), (-1, 3), size=(120, 90), camera=camera
        )
        for side in (15, 1000)
    )
    is_near = small.depth < 13
    assert np.abs(small.shade() / 255 - large.shade() / 255)[is_near].mean() < 0.002
    unshaded = large.shade(shadows=False, occlusion=False)
    assert np.abs(unshaded / 255 - large.shade() / 255)[is_near].mean() > 0.01


def test_a_background_takes_the_place_of_transparency():
    frame = from_above(BALL)
    plain, image = frame.shade() / 255, frame.shade(background="#ff8000") / 255
    alpha = plain[..., 3:]
    expected = alpha * plain[..., :3] + (1 - alpha) * (1, 0.5, 0)
    assert np.abs(image[..., :3] - expected).max() < 0.01 and (image[..., 3] == 1).all()
    with pytest.raises(ValueError, match="matplotlib colour"):
        frame.shade(background="nope")
