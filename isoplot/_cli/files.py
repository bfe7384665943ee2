"""Writing a file safely, and a mesh as a file."""

import shutil
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from .._api.plots.request import Request
from .._api.surfaces import mesh
from .._util.errors import IsoplotWarning, warn

_MESH_SUFFIXES = (".stl", ".obj", ".ply", ".glb")


def is_mesh(name: str | None) -> bool:
    return Path(name or "").suffix.lower() in _MESH_SUFFIXES


def save_mesh(request: Request, name: str, resolution: int) -> None:
    """Write the surfaces of a request as the parts of one mesh."""
    if request.moves or request.heightmap:
        raise ValueError("a mesh is a still surface; leave out --spin, --animate and --heightmap")
    if any(formula.dimensions < 3 for formula in request.formulas):
        raise ValueError("a mesh needs an equation with a z, such as x^2 + y^2 + z^2 < 1")
    with warnings.catch_warnings(record=True, action="always", category=IsoplotWarning) as caught:
        parts = [mesh(f, *request.limits, resolution=resolution) for f in request.formulas]
    if all(part.is_empty for part in parts):
        raise ValueError(f"nothing was written: {caught[-1].message}")
    for warning in caught:
        warn(str(warning.message))
    if request.color or len(parts) > 1:
        for part, color in zip(parts, request.colors(), strict=True):
            part.visual.vertex_colors = np.rint(255 * np.array([*color, 1])).astype(np.uint8)
    with replacing(name) as draft:
        sum(parts[1:], parts[0]).export(draft, draft.suffix[1:].lower())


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
