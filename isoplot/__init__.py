"""Plot implicit curves, regions and surfaces, at constant thickness and right on every pixel."""

# SciPy, which is imported on use, needs this. It can't be loaded once the main thread has ended.
import concurrent.futures.thread as _thread  # noqa: F401
from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING
from typing import Any as _Any

if _TYPE_CHECKING:
    from . import sdf, terminal
    from ._api.arrays import distance, render, sample
    from ._api.geometry import intersections, key_points, polygons, polylines
    from ._api.surfaces import Frame, mesh, raymarch
    from ._explore.explorer import Explorer, explore
    from ._field.field import Field
    from ._field.grid import Grid
    from ._field.sampled import Sampled
    from ._field.wrappers import Parametric, Polar
    from ._mpl.curve import Curve
    from ._mpl.levels.contours import contour, contourf
    from ._mpl.plotting import fill, plot
    from ._mpl.region import Region
    from ._mpl.space.plotting import plot3d
    from ._mpl.space.surface import Surface
    from ._space.camera import Camera
    from ._util.errors import EquationError, IsoplotWarning

__all__ = [
    "Camera",
    "Curve",
    "EquationError",
    "Explorer",
    "Field",
    "Frame",
    "Grid",
    "IsoplotWarning",
    "Parametric",
    "Polar",
    "Region",
    "Sampled",
    "Surface",
    "contour",
    "contourf",
    "distance",
    "explore",
    "fill",
    "intersections",
    "key_points",
    "mesh",
    "plot",
    "plot3d",
    "polygons",
    "polylines",
    "raymarch",
    "render",
    "sample",
    "sdf",
    "terminal",
]

# Names load on first use, so that `import isoplot` costs nothing and arrays need no matplotlib.
_HOMES = {
    "._api.arrays": ("distance", "render", "sample"),
    "._api.geometry": ("intersections", "key_points", "polygons", "polylines"),
    "._api.surfaces": ("Frame", "mesh", "raymarch"),
    "._explore.explorer": ("Explorer", "explore"),
    "._field.field": ("Field",),
    "._field.grid": ("Grid",),
    "._field.sampled": ("Sampled",),
    "._field.wrappers": ("Parametric", "Polar"),
    "._mpl.curve": ("Curve",),
    "._mpl.levels.contours": ("contour", "contourf"),
    "._mpl.plotting": ("fill", "plot"),
    "._mpl.region": ("Region",),
    "._mpl.space.plotting": ("plot3d",),
    "._mpl.space.surface": ("Surface",),
    "._space.camera": ("Camera",),
    "._util.errors": ("EquationError", "IsoplotWarning"),
}


def __getattr__(name: str) -> _Any:
    for home, names in _HOMES.items():
        if name in names:
            return globals().setdefault(name, getattr(_import_module(home, __name__), name))
    if name == "__version__":
        return _import_module("importlib.metadata").version("isoplot-jax")
    if name in __all__:
        return _import_module(f".{name}", __name__)
    raise AttributeError(f"module 'isoplot' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__.copy()
