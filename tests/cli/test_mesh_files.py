"""The command's meshes, read back as other programs would."""

import base64
import io
import json
import re
from pathlib import Path

import numpy as np
import pytest
import trimesh

from isoplot._cli import main

EGG = ["x^2 + y^2 + (z - 3)^2/9 < 1", "--resolution", "24"]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_glb_has_y_up_linear_colours_and_two_sides():
    assert main([*EGG, "--color", "#ff8000", "-o", "a.glb"]) == 0
    model, data = trimesh.load("a.glb", force="mesh"), Path("a.glb").read_bytes()
    assert model.is_volume and model.bounds.ravel() == pytest.approx([-1, 0, -1, 1, 6, 1], abs=0.1)
    tree = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
    (primitive,) = tree["meshes"][0]["primitives"]
    assert tree["materials"][primitive["material"]]["doubleSided"]
    assert tree["accessors"][primitive["attributes"]["COLOR_0"]]["max"] == [255, 55, 0, 255]


def test_obj_keeps_the_digits_of_a_tiny_part():
    assert main(["x^2 + y^2 + z^2 < 1e-14", "--resolution", "24", "-o", "a.obj"]) == 0
    vertices = trimesh.load("a.obj", process=False).vertices
    assert np.linalg.norm(vertices, axis=1) == pytest.approx(1e-7, rel=0.01)


def test_html_holds_the_mesh_and_fetches_nothing():
    assert main([*EGG, "-o", "a.html"]) == 0
    page = Path("a.html").read_text("utf-8")
    data = base64.b64decode(re.search(r'base64_data\s*=\s*"([^"]+)"', page)[1])
    model = trimesh.load(io.BytesIO(data), file_type="glb", force="mesh")
    assert model.extents / model.extents[0] == pytest.approx([1, 3, 1], rel=0.05)
    assert not re.search(r"<(script|link)[^>]*(src|href)=", page)


def test_a_tolerance_sets_the_error_and_is_only_for_a_mesh(capsys):
    assert main(["x^2 + y^2 + z^2 < 1", "--tolerance", "1/100", "-o", "a.stl"]) == 0
    ball = trimesh.load("a.stl")
    assert np.linalg.norm(ball.triangles_center, axis=1) == pytest.approx(1, abs=0.01)
    assert len(ball.faces) < 5000
    assert main(["x^2 + y^2 + z^2 < 1", "--tolerance", "0.1", "-o", "a.png"]) != 0
    assert "is for a mesh" in capsys.readouterr().err
