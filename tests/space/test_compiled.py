"""Rays that XLA traces are as right as NumPy's."""

import jax
import numpy as np
import pytest
from exact_rays import BALL, CAMERA, assert_depths, ball, march, quadric_depth, rays

import isoplot
from isoplot import Camera, sdf
from isoplot._space import scene
from isoplot._space.raymarch import compiling, kernel, sphere_tracing


@pytest.fixture
def compiles():
    events = []

    def count(event, *_, **__):
        events.extend([event] * event.endswith("backend_compile_duration"))

    jax.monitoring.register_event_duration_secs_listener(count)
    yield events
    jax.monitoring.unregister_event_duration_listener(count)


@pytest.fixture
def compiled(monkeypatch):
    monkeypatch.setattr(compiling, "_WORTH_COMPILING", 0)


def test_views_and_sizes_of_a_shape_share_a_compile(compiled, compiles):
    for k in range(1, 4):
        camera = Camera((3, k, 2), height=None if k % 2 else 3)
        shape = sdf.torus(0.6 + k / 70, 0.2 + k / 90)
        frame = march(shape, camera, [(-k, k)] * 3, (50 * k, 37 * k))
        frame.shade(outline=k, light=(1, k, 1), samples=k)
        origin, direction = rays(camera, (50 * k, 37 * k))
        hit = np.isfinite(frame.depth)
        assert (
            np.abs(shape(*(origin[hit] + frame.depth[hit, None] * direction[hit]).T)).max() < 1e-3
        )
    assert len(compiles) == 1


@pytest.mark.parametrize("lipschitz", [None, 1])
def test_a_long_formula_compiles_only_its_march(compiled, compiles, monkeypatch, lipschitz):
    monkeypatch.setattr(kernel, "_SHORT", 0)
    frame = march(BALL, lipschitz=lipschitz)
    assert_depths(frame.depth, quadric_depth([ball]))
    origin, direction = rays(CAMERA)
    error = frame.normals - (origin + frame.depth[..., None] * direction) / 0.8
    assert len(compiles) == 1 and np.nanquantile(np.abs(error), 0.99) < 2e-3


@pytest.mark.parametrize(
    "camera",
    [
        Camera((3e5, -4e5, 2e5), fov=2.4e-4),
        Camera((3e5, -4e5, 2e5), height=2.2),
        Camera((1.1, -1.2, 0.5), fov=110),
        Camera((6, 0, 0), (0, 1.2, 0), fov=30),
        Camera((0.9, 0.3, 0), fov=140),
        Camera((3, 1, 2), (0.5, 0.4, 0.47), fov=0.02),
    ],
)
def test_compiled_rays_are_right_from_any_camera(camera, compiled, monkeypatch):
    monkeypatch.setattr("isoplot._space.raymarch.ray_caster.cast", None)  # so NumPy can't take over
    origin, direction = rays(camera)
    nearest = -(origin * direction).sum(axis=-1)
    inside = 0.64 - ((origin + nearest[..., None] * direction) ** 2).sum(axis=-1)
    expected = np.where(inside > 0, nearest - np.sqrt(abs(inside)), np.inf)
    is_clear = abs(inside) > 0.002  # a ray that grazes may count as a hit
    depth = march(BALL, camera, lipschitz=1).depth
    assert (inside > 0).sum() > 100
    assert depth[is_clear] == pytest.approx(expected[is_clear], abs=5e-4)


def test_a_run_of_frames_stays_right_when_compiled_code_takes_over(compiles):
    for _ in range(45):
        assert_depths(march(BALL).depth, quadric_depth([ball]))
    assert len(compiles) == 1


def test_a_first_frame_is_complete_where_numpy_would_run_out_of_budget(monkeypatch):
    monkeypatch.setattr(compiling, "_WORTH_COMPILING", 1)
    monkeypatch.setattr("isoplot._field.budget._STEPS", 5e7)
    frame = march(sdf.sphere(0.4).mirror("x").mirror("y").offset(0.4), size=(800, 600))
    assert np.isfinite(frame.depth).sum() > 90_000


def test_a_very_long_formula_is_right(compiled):
    balls = [sdf.sphere(0.8 - k / 1e3).translate((k / 2e3, 0, 0)) for k in range(250)]
    assert_depths(march(balls[0].union(*balls[1:])).depth, quadric_depth([ball]))


@pytest.mark.parametrize("lipschitz", [3, 14, 100, 1e4])
def test_a_loose_bound_does_not_fatten_a_compiled_surface(compiled, lipschitz):
    origin, direction = rays(CAMERA, (400, 300))
    gap = np.linalg.norm(np.cross(origin, direction), axis=-1) - 0.8
    hit = np.isfinite(march(BALL, size=(400, 300), lipschitz=lipschitz).depth)
    assert hit[gap < 0].all() and not hit[gap > 5e-4].any()


def test_compiled_rays_keep_to_the_budget(compiled, monkeypatch):
    monkeypatch.setattr("isoplot._field.budget._STEPS", 1e6)
    monkeypatch.setattr(scene, "_MOST_THREADS", 1)
    with pytest.warns(isoplot.IsoplotWarning, match="work budget"):
        frame = march(sdf.sphere(0.79), size=(800, 600))
    assert 0 < np.isfinite(frame.depth).sum() < 85_000  # of 92,000


def test_a_bound_that_is_a_little_too_small_makes_no_holes(compiled):
    depth, expected = march(BALL, lipschitz=0.9).depth, quadric_depth([ball])
    assert depth[expected < np.inf] == pytest.approx(expected[expected < np.inf], abs=0.05)


@pytest.fixture
def accelerator(compiled, monkeypatch):
    """Without a GPU, the processor runs its code. A picture takes several tiles."""
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    monkeypatch.setattr(sphere_tracing, "_ACCELERATOR_LANES", 1024)


@pytest.mark.parametrize("lipschitz", [None, 1])
def test_an_accelerator_gives_the_right_depths_and_normals(accelerator, lipschitz):
    frame = march(BALL, lipschitz=lipschitz)
    assert_depths(frame.depth, quadric_depth([ball]))
    origin, direction = rays(CAMERA)
    error = frame.normals - (origin + frame.depth[..., None] * direction) / 0.8
    assert np.nanquantile(np.abs(error), 0.99) < 2e-3
    assert (np.isnan(frame.normals[..., 0]) == np.isinf(frame.depth)).all()


@pytest.mark.parametrize("device", ["compiled", "accelerator"])
def test_numpy_finishes_the_rays_that_compiled_code_leaves_open(request, monkeypatch, device):
    request.getfixturevalue(device)
    monkeypatch.setattr(sphere_tracing, "_LOOSE_ROUNDS", [sphere_tracing.Round(1)] * 2)
    assert_depths(march(BALL).depth, quadric_depth([ball]))


def test_an_accelerator_shades_as_the_processor_does(request):
    expected = march(BALL, lipschitz=1).shade()
    request.getfixturevalue("accelerator")
    assert np.abs(march(BALL, lipschitz=1).shade() - expected.astype(int)).mean() < 0.3


def test_an_accelerator_keeps_to_the_budget(accelerator, monkeypatch):
    monkeypatch.setattr(sphere_tracing, "_ACCELERATOR_TURN", 1e5)
    with pytest.warns(isoplot.IsoplotWarning, match="work budget"):
        march(sdf.sphere(0.78))
