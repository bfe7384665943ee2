"""Writing a file safely, and a mesh as a file."""

import shutil
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from .._api.plots.request import Request
from .._api.surfaces import mesh
from .._util.arrays import rotation
from .._util.color import to_bytes, to_linear
from .._util.errors import IsoplotWarning, warn

_MESH_SUFFIXES = (".stl", ".obj", ".ply", ".glb", ".html")
_MATTE = {"metallicFactor": 0, "roughnessFactor": 0.7}  # glTF's own material is a dark metal


def is_mesh(name: str | None) -> bool:
    return Path(name or "").suffix.lower() in _MESH_SUFFIXES


def save_mesh(request: Request, name: str, resolution: int | None, tolerance: float | None) -> None:
    """Write the surfaces of a request as the parts of one mesh."""
    if request.moves or request.heightmap:
        raise ValueError("a mesh is a still surface; leave out --spin, --animate and --heightmap")
    if any(f.dimensions < 3 and f.root.is_condition for f in request.formulas):
        raise ValueError("a mesh needs an equation with a z, such as x^2 + y^2 + z^2 < 1")
    with warnings.catch_warnings(record=True, action="always", category=IsoplotWarning) as caught:
        parts = [
            mesh(f, *request.limits, resolution=resolution, tolerance=tolerance)
            for f in request.formulas
        ]
    if all(part.is_empty for part in parts):
        raise ValueError(f"nothing was written: {caught[-1].message}")
    for warning in caught:
        warn(str(warning.message))
    if request.color or len(parts) > 1 or name.lower().endswith((".glb", ".html")):
        for part, color in zip(parts, request.colors(), strict=True):
            part.visual.vertex_colors = np.rint(255 * np.array([*color, 1])).astype(np.uint8)
    with replacing(name) as draft:
        _write(sum(parts[1:], parts[0]), draft, draft.suffix[1:].lower())


def _write(model: Any, path: Path, kind: str) -> None:
    """Write a `Trimesh` by the conventions of a format."""
    if kind not in ("glb", "html"):
        digits = 8 + max(0, -int(np.log10(model.extents.max())))  # these are decimal places
        model.export(path, kind, **({"digits": digits} if kind == "obj" else {}))
        return
    from trimesh.viewer.notebook import scene_to_html
    from trimesh.visual import TextureVisuals
    from trimesh.visual.material import PBRMaterial

    colors = model.visual.vertex_colors.T / 255
    model.vertices = model.vertices @ rotation(90, np.eye(3)[0])  # y is up
    model.visual = TextureVisuals(material=PBRMaterial(doubleSided=True, **_MATTE))
    if kind == "glb":
        model.visual.vertex_attributes["color"] = to_bytes(to_linear(colors))
        model.export(path, kind)
        return
    # The viewer shows colours as they are, with a headlight that is too bright for full ones.
    model.visual.vertex_attributes["color"] = to_bytes(colors * [[0.6], [0.6], [0.6], [1]])
    model.vertices = (model.vertices - model.bounds.mean(axis=0)) / model.extents.max()
    scene = model.scene()
    scene.set_camera(angles=np.radians([-30, 30, 0]), distance=2.6, fov=(40, 40))
    path.write_text(scene_to_html(scene), "utf-8")


@contextmanager
def replacing(name: str) -> Iterator[Path]:
    """A path to write to, which takes the place of `name` only once it is complete."""
    target = Path(name).resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=".isoplot-", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            yield draft
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise OSError(f"can't write {name!r}: {error.strerror or error}") from None
