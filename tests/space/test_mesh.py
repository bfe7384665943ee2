"""Meshes against volumes, areas and topology that are known exactly."""

import io
import re

import numpy as np
import pytest
import trimesh
from scipy.interpolate import RegularGridInterpolator
from scipy.spatial import KDTree

import isoplot
from isoplot import IsoplotWarning, sdf

BOX = [(-1, 1)] * 3
GYROID = "sin x cos y + sin y cos z + sin z cos x"


def as_sliced(mesh):
    """An STL has no shared vertices, so its reader joins those that are equal in float32."""
    return trimesh.load(io.BytesIO(mesh.export(file_type="stl")), file_type="stl")


def opaque(f):
    """The default budget would depend on the clock."""
    return isoplot.Sampled(lambda x, y, z: f(np.asarray(x, float), y, z), budget=np.inf)


# f, its box, its volume and its Euler number
SOLIDS = {
    "ring": (sdf.torus(1, 0.4), [], 2 * np.pi**2 * 0.16, 0),
    "drilled ball": (sdf.sphere(5) - sdf.cylinder(3, 20), [], np.pi * 8**3 / 6, 0),
    "hollow ball": (sdf.sphere(1).shell(0.4), [], 4 / 3 * np.pi * (1.2**3 - 0.8**3), 4),
    "tilted cube": (sdf.box(2).rotate(25, (1, 2, 3)), [], 8, 2),
    "faces on the grid": (sdf.box(1), BOX, 1, 2),
    "cubes face to face": (sdf.box(1) | sdf.box(1).translate((1, 0, 0)), [], 2, 2),
    "tiny and far": (sdf.sphere(1e-3).translate((0.1, 0, 0)), [], 4e-9 / 3 * np.pi, 2),
    "cut by the box": ("x^2 + y^2 < 0.25 and z < 5", BOX, np.pi / 2, 2),
    "the whole box": ("z < 5", BOX, 8, 2),
    "wall at a jump": ("z < floor(x)/2", BOX, 3, 2),
    "edge of the domain": ("0 < z < sqrt(0.64 - x^2 - y^2)", BOX, 2 / 3 * np.pi * 0.512, 2),
    "black box": (opaque(lambda x, y, z: x * x + y * y + z * z < 0.64), BOX, 2.1447, 2),
}


@pytest.mark.parametrize("name", SOLIDS)
def test_a_solid_is_watertight_and_has_its_volume(name):
    f, box, volume, euler_number = SOLIDS[name]
    read = as_sliced(isoplot.mesh(f, *box, resolution=40))
    assert read.is_volume and read.euler_number == euler_number
    assert read.volume == pytest.approx(volume, rel=0.006)


@pytest.mark.filterwarnings("ignore:a part thinner than a cell")
@pytest.mark.parametrize("seed", range(6))
def test_random_models_are_manifold(seed):
    rng = np.random.default_rng(seed)
    model = sdf.box(1.2)
    for k in range(8):
        part = sdf.cylinder(rng.uniform(0.1, 0.4), 1) if k % 3 else sdf.box(rng.uniform(0.3, 1, 3))
        part = part.rotate(rng.uniform(0, 360), rng.normal(size=3))
        part = part.translate(rng.uniform(-0.6, 0.6, 3))
        model = model - part if k % 2 else model | part
    mesh = isoplot.mesh(model, *BOX, resolution=24)
    assert as_sliced(mesh).is_volume
    assert np.abs(model(*mesh.vertices[np.abs(mesh.vertices).max(axis=1) < 0.9].T)).max() < 2 / 24


def test_a_lattice_fills_half_of_its_period():
    mesh = isoplot.mesh(f"{GYROID} < 0", *[(-np.pi, np.pi)] * 3, resolution=32)
    assert as_sliced(mesh).is_volume and mesh.volume == pytest.approx(4 * np.pi**3, rel=0.003)


def test_corners_and_edges_stay_sharp():
    mesh = isoplot.mesh(sdf.box((1, 1.3, 0.7)), *[(-0.93, 0.81)] * 3, resolution=16)
    corners = (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * (1, 1.3, 0.7)
    assert KDTree(mesh.vertices).query(corners)[0].max() < 1e-3
    assert mesh.area == pytest.approx(2 * (1.3 + 0.7 + 0.91), rel=1e-3)


@pytest.mark.parametrize(
    ("f", "area"),
    [
        ("z = x/2", 4 * 1.25**0.5),
        ("x^2 + z^2 = 0.25", 2 * np.pi),
        ("x^2 + y^2 + z^2 = 0.64 and z > 0.3", 2 * np.pi * 0.8 * 0.5),
        ("(x - 0.1) (z - 0.2) = 0", 8),
        ("(z - 0.2)^2 = 0", 4),
    ],
)
def test_an_open_surface_has_its_area_and_no_caps(f, area):
    mesh = isoplot.mesh(f, *BOX, resolution=32)
    assert not mesh.is_watertight and mesh.area == pytest.approx(area, rel=0.005)


@pytest.mark.parametrize("sign", [1, -1])
def test_an_open_surface_faces_where_f_is_positive(sign):
    mesh = isoplot.mesh(lambda x, y, z: sign * (x * x + y * y + z * z - 1), resolution=16)
    assert (sign * (mesh.face_normals * mesh.triangles_center).sum(axis=1) > 0.9).all()


def test_an_open_surface_has_no_wall_at_a_pole():
    x, _, z = isoplot.mesh("z = tan(2 x)/4", *BOX, resolution=32).vertices.T
    assert z.max() > 0.99 and np.abs(np.sin((np.arctan(4 * z) - 2 * x) % np.pi)).max() < 0.02


def test_vertices_have_the_colours_of_their_parts():
    model = sdf.sphere(0.5).color("red").translate((-1, 0, 0)) | sdf.box(1).color("#0080ff")
    mesh = isoplot.mesh(model, resolution=24)
    colors, x = mesh.visual.vertex_colors, mesh.vertices[:, 0]
    assert (colors[x < -0.6] == (255, 0, 0, 255)).all()
    assert (colors[x > -0.4] == (0, 128, 255, 255)).all()


@pytest.mark.parametrize("kind", ["obj", "ply", "glb"])
def test_files_keep_the_colours(kind):
    data = isoplot.mesh(sdf.sphere().color("#0080ff"), resolution=8).export(file_type=kind)
    file = io.BytesIO(data.encode() if kind == "obj" else data)
    read = trimesh.load(file, file_type=kind, force="mesh")
    assert read.is_volume and (read.visual.vertex_colors == (0, 128, 255, 255)).all()


@pytest.mark.parametrize(("string", "euler_number"), [("L", 2), ("B", -2), ("io", 4)])
def test_lettering_keeps_its_holes_and_islands(string, euler_number):
    read = as_sliced(isoplot.mesh(sdf.text(string).extrude(0.2), resolution=48))
    assert read.is_volume and read.euler_number == euler_number


@pytest.mark.parametrize(
    ("f", "words"),
    [
        (
            sdf.sphere(0.4) | sdf.cylinder(0.004, 1.8).translate((0.03, 0.02, 0)),
            "missing or ragged",
        ),
        (sdf.box((1, 1, 0.005)).translate((0, 0, 0.03)), "thinner than a cell"),
        ("x^2 + y^2 + z^2 = 9", "no surface in the box"),
        ("x^2 + y^2 + z^2 <= 0", "none with a volume"),
        ("x^2 + y^2 = 0.5 and z = 0", "meet in a curve"),
    ],
)
def test_what_is_lost_is_explained(f, words):
    with pytest.warns(IsoplotWarning, match=words):
        isoplot.mesh(f, *BOX, resolution=32)


@pytest.mark.parametrize("shape", [sdf.cone(0.3, 2), sdf.polygon([(0, 0), (2, 0), (0, 0.5)])])
def test_a_sharp_tip_is_not_a_thin_part(shape):
    solid = shape.extrude(1) if len(shape.bounds) == 2 else shape
    assert isoplot.mesh(solid, resolution=40).is_volume


@pytest.mark.parametrize(
    ("f", "options", "kind", "words"),
    [
        (sdf.sphere(), {"resolution": 769}, ValueError, "resolution is limited to 768"),
        (sdf.sphere(), {"resolution": 1}, ValueError, "resolution must be"),
        (sdf.sphere(), {"tolerance": 0}, ValueError, "tolerance must be positive"),
        (sdf.circle(), {}, TypeError, "three coordinates"),
        ("(cos t, sin t, t)", {}, TypeError, "parametric"),
    ],
)
def test_bad_input_is_named(f, options, kind, words):
    with pytest.raises(kind, match=words):
        isoplot.mesh(f, **options)


def test_a_mesh_goes_on_where_a_step_overflows():
    mesh = isoplot.mesh("z = ln(1 + e^(1000x))/1000", (-2, 2), (-2, 2), (-3, 3), resolution=24)
    assert mesh.area == pytest.approx(8 + 8 * 2**0.5, rel=0.01)
    with pytest.warns(IsoplotWarning, match="overflows"):
        isoplot.mesh("z = ln(erfi(200x))/40000", (1, 2), (-2, 2), (-3, 3), resolution=4)


def farthest(shape, mesh):
    """The greatest distance from a mesh to a shape whose value is a true distance."""
    weights = np.random.default_rng(0).dirichlet([0.5] * 3, 20)
    return np.abs(shape(*(weights @ mesh.triangles).T)).max()


@pytest.mark.parametrize("tolerance", [0.05, 0.004])
@pytest.mark.parametrize("shape", [sdf.torus(3, 1), sdf.cylinder(3, 4).rotate(25, (1, 2, 3))])
def test_a_mesh_is_within_its_tolerance_with_few_triangles(shape, tolerance):
    mesh = isoplot.mesh(shape, tolerance=tolerance)
    assert as_sliced(mesh).is_volume and farthest(shape, mesh) <= tolerance
    assert len(mesh.faces) < 220 / tolerance


def test_flat_faces_and_flat_sheets_take_few_triangles():
    cube, sheet = isoplot.mesh(sdf.box(2)), isoplot.mesh("z = x/2", *BOX)
    assert len(cube.faces) < 500 and cube.volume == pytest.approx(8, rel=1e-3)
    assert len(sheet.faces) < 500 and sheet.area == pytest.approx(4 * 1.25**0.5, rel=1e-3)


def test_crossing_sheets_and_a_vast_tolerance_give_few_triangles_too():
    sheets = isoplot.mesh("(x - 0.1) (z - 0.2) = 0", *BOX)
    assert len(sheets.faces) < 2000 and sheets.area == pytest.approx(8, rel=1e-3)
    ball = isoplot.mesh(sdf.sphere(), tolerance=100)
    assert ball.is_volume and len(ball.faces) < 2000


BAR = sdf.box((100, 6, 4))


@pytest.mark.parametrize(
    ("shape", "volume", "euler_number"),
    [
        (BAR - sdf.box((0.3, 9, 9)).translate((7.1, 0, 0)), 99.7 * 24, 4),
        (BAR - sdf.box((0.3, 9, 9)).translate((-20, 0, 0)), 99.7 * 24, 4),
        (BAR - sdf.box((0.3, 30, 9)).rotate(60), 99.4 * 24, 4),
        (BAR - sdf.cylinder(0.25, 9).translate((3.3, 1, 0)), 2400 - np.pi / 4, 0),
        (sdf.cylinder(1.5, 200), np.pi * 450, 2),
    ],
    ids=["slot", "moved slot", "slanting slot", "pinhole", "rod"],
)
def test_gaps_and_thin_parts_are_kept_unasked(shape, volume, euler_number):
    read = as_sliced(isoplot.mesh(shape))
    assert read.is_volume and read.euler_number == euler_number
    assert read.volume == pytest.approx(volume, rel=0.003)


@pytest.mark.parametrize(
    "shape", [sdf.cone(1, 2), sdf.sphere(0.5).translate((0, 0, 1)) | sdf.box(1)]
)
def test_an_acute_edge_or_a_point_of_contact_gives_no_warning(shape):
    assert isoplot.mesh(shape).is_volume


def test_simplifying_keeps_each_colour_on_its_own_faces():
    mesh = isoplot.mesh(sdf.box(1).color("r") | sdf.box(1).translate((1, 0, 0)).color("b"))
    red = mesh.visual.vertex_colors[mesh.faces, 0]
    areas = [mesh.area_faces[(red == level).all(axis=1)].sum() for level in (255, 0)]
    assert len(mesh.faces) < 5000 and areas == pytest.approx([5, 5], abs=0.1)


def test_the_size_limit_is_a_warning_for_a_tolerance(monkeypatch):
    monkeypatch.setattr("isoplot._space.meshing.triangles._MOST_REFINED", 100_000)
    with pytest.warns(IsoplotWarning, match="larger tolerance"):
        assert isoplot.mesh(sdf.sphere(), tolerance=1e-6).is_volume
    with pytest.warns(IsoplotWarning, match="gap is closed"):
        isoplot.mesh(BAR - sdf.box((0.01, 9, 9)))


def test_a_resolution_over_the_size_limit_is_refused_with_one_that_fits(monkeypatch):
    monkeypatch.setattr("isoplot._space.meshing.triangles.MOST_TRIANGLES", 100_000)
    lattice = f"{GYROID} < 0", *[(0, 12)] * 3
    with pytest.raises(ValueError, match="fits") as refusal:
        isoplot.mesh(*lattice, resolution=200)
    fits = int(re.search(r"(\d+) fits", str(refusal.value))[1])
    assert 50_000 < len(isoplot.mesh(*lattice, resolution=fits).faces) < 105_000


def table(x, y):
    return RegularGridInterpolator([(-1, 1)] * 2, [[-0.5, -0.5], [0.5, 0.5]])((x, y))


@pytest.mark.parametrize(
    "f", ["x/2 + 0 sqrt(1 - y^2) + asin(x)/1e6", isoplot.Sampled(table, budget=np.inf)]
)
def test_a_sheet_keeps_its_rim_where_f_ends_at_the_box(f):
    assert isoplot.mesh(f, *BOX, resolution=16).area == pytest.approx(4 * 1.25**0.5, rel=1e-3)


@pytest.mark.parametrize(
    ("f", "volume"),
    [
        ("z = sqrt(0.81 - x^2 - y^2)", 1),
        ("2(0.81 - x^2 - y^2)^0.5 = -2z", -1),
        (lambda x, y: np.sqrt(0.81 - x * x - y * y), 1),
    ],
)
def test_a_hemisphere_keeps_its_upright_rim_and_faces_the_right_way(f, volume):
    dome = isoplot.mesh(f, *BOX, resolution=40)
    assert dome.area == pytest.approx(2 * np.pi * 0.81, rel=0.005)
    assert dome.volume == pytest.approx(volume * 2 / 3 * np.pi * 0.729, rel=0.005)
