"""Axes of other classes, and f in other coordinates than the Axes' own."""

import numpy as np
import pytest
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.projections import PolarAxes
from matplotlib.transforms import Affine2D, Transform
from saving import assert_is_ring, at, click, colors, ink, new_axes

import isoplot

CIRCLE, SQUARE = "x^2 + y^2 = 1", ((-2, 2), (-2, 2))


class Sinusoidal(Transform):
    """A map of longitude and latitude in degrees, which is cut at 30° west."""

    input_dims = output_dims = 2

    def __init__(self, is_inverse=False):
        super().__init__()
        self.is_inverse = is_inverse

    def transform_non_affine(self, values):
        x, y = np.transpose(values)
        width = np.where(np.abs(y) < 90, np.cos(np.radians(y)), np.nan)
        if self.is_inverse:
            return np.c_[(x / width + 330) % 360 - 180, y]
        return np.c_[((x + 30) % 360 - 180) * width, y]

    def inverted(self):
        return Sinusoidal(not self.is_inverse)


def new_map():
    ax = new_axes(xlim=(-180, 180), ylim=(-180, 180))
    return ax, Sinusoidal() + ax.transData


@pytest.mark.parametrize(("base", "f"), [(Axes, "x y"), (PolarAxes, "r cos 2θ")])
def test_a_subclass_of_axes_gets_the_same_picture(base, f):
    pictures = []
    for kind in (base, type("Chart", (base,), {"name": "chart"})):
        ax = Figure(figsize=(2, 2)).add_subplot(axes_class=kind)
        isoplot.contourf(f, ax=ax)
        isoplot.plot("r = cos 2θ", ax=ax)
        pictures.append(colors(ax.figure))
    assert np.array_equal(*pictures)


@pytest.mark.parametrize("format", ["png", "pdf"])
@pytest.mark.parametrize("draw", [isoplot.plot, isoplot.contour])
def test_a_stroke_keeps_its_width_under_a_transform(draw, format):
    ax = new_axes()
    turned = Affine2D().translate(-5, 0).scale(0.5, 2).rotate_deg(30) + ax.transData
    style = {"levels": [0], "colors": "k"} if draw is isoplot.contour else {"color": "k"}
    draw("(x - 5)^2/4 + 4y^2 - 1", *SQUARE, ax=ax, transform=turned, lw=2, **style)
    assert_is_ring(ink(ax.figure, format), 200, 2)


def test_a_moved_curve_is_framed_and_picked_where_it_lies():
    ax = new_axes()
    moved = Affine2D().scale(2, 1).rotate_deg(90).translate(10, 0) + ax.transData
    region = isoplot.fill(CIRCLE, ax=ax, transform=moved)
    assert [*ax.get_xlim(), *ax.get_ylim()] == pytest.approx([8.9, 11.1, -2.2, 2.2], abs=0.02)
    assert [region.contains(click(ax, 10.8, y))[0] for y in (0, 1.8)] == [True, False]
    region.set_transform(ax.transData)
    assert not region.contains(click(ax, 10.8, 0))[0]


@pytest.mark.parametrize("format", ["png", "pdf"])
@pytest.mark.parametrize("longitude", [-30, 90, 180])
def test_a_disc_keeps_its_area_across_the_edge_of_a_map_and_the_date_line(longitude, format):
    ax, degrees = new_map()
    disc = f"(x - ({longitude}))^2 + y^2 < 400"
    isoplot.fill(disc, ax=ax, transform=degrees, facecolor="k", lw=0)
    area = np.pi * 400 * (1 - np.radians(20) ** 2 / 8) * (480 / 360) ** 2
    assert ink(ax.figure, format).sum() == pytest.approx(area, rel=0.01)


@pytest.mark.parametrize("style", [{}, {"linestyle": "--"}])
def test_no_line_runs_across_a_map_from_edge_to_edge(style):
    ax, degrees = new_map()
    isoplot.plot("(x + 30)^2 + y^2 = 400", ax=ax, transform=degrees, color="k", **style)
    isoplot.contour("(x + 30)^2 + y^2", ax=ax, transform=degrees, levels=[100])
    columns = np.flatnonzero(ink(ax.figure).any(axis=0)) - 301.8
    assert columns.min() < 0 < columns.max() and np.abs(columns).min() > 200


def test_bands_cover_a_map_and_nothing_beside_it():
    ax, degrees = new_map()
    bands = isoplot.contourf("y + 0x", ax=ax, transform=degrees)
    assert bands.levels[[0, -1]] == pytest.approx([-100, 100])
    inside, beside = at(ax, ink(ax.figure), np.array([80, 100]), 60)
    assert inside > 0.1 and beside == 0


@pytest.mark.parametrize("transform", ["map", Affine2D().scale(0, 1)])
def test_a_transform_must_have_an_inverse(transform):
    with pytest.raises((TypeError, ValueError), match="inverse"):
        isoplot.plot(CIRCLE, ax=new_axes(), transform=transform)
