"""Axes to draw on, and ways to measure what they save."""

import io

import numpy as np
import pypdfium2
import pytest
import resvg_py
from matplotlib.backend_bases import MouseEvent
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image


def new_axes(bare=True, projection=None, **options):
    figure = Figure(figsize=(3, 3))
    FigureCanvasAgg(figure)
    ax = figure.add_axes((0.103, 0.087, 0.8, 0.8), projection=projection)
    ax.set(**options)
    if bare:
        ax.set_axis_off()
    return ax


def saved(figure, format="png", **options):
    file = io.BytesIO()
    figure.savefig(file, format=format, **options)
    return file.getvalue()


def picture(figure, format="png", dpi=200, **options):
    data = saved(figure, format, dpi=dpi, **options)
    if format == "pdf":
        with pypdfium2.PdfDocument(data) as document:
            image = document[0].render(scale=dpi / 72 - 1e-9).to_pil().copy()
    elif format == "svg":
        side = round(figure.get_figwidth() * dpi)
        png = resvg_py.svg_to_bytes(svg_string=data.decode(), width=side, height=side, dpi=72)
        image = Image.open(io.BytesIO(bytes(png)))
    else:
        image = Image.open(io.BytesIO(data))
    return image


def ink(figure, format="png", dpi=200, **options):
    return 1 - np.asarray(picture(figure, format, dpi, **options).convert("L")) / 255


def colors(figure, format="png"):
    return np.asarray(picture(figure, format).convert("RGB")) / 255


def at(ax, image, x, y):
    """The pixels of a saved picture at some points of the data."""
    points = np.stack(np.broadcast_arrays(x, y), axis=-1)
    u, v = (ax.transData + ax.figure.transFigure.inverted()).transform(points).T * len(image)
    return image[(len(image) - v).astype(int), u.astype(int)]


def ring_in(image):
    """The centre, radius and width of a drawn ring, in pixels."""
    rows, columns = np.indices(image.shape) + 0.5
    x, y = (np.average(place, weights=image) for place in (columns, rows))
    radius = np.average(np.hypot(columns - x, rows - y), weights=image)
    return x, y, radius, image.sum() / (2 * np.pi * radius)


def assert_is_ring(image, dpi, linewidth):
    """The ring that fills half of the Axes of `new_axes`."""
    *place, width = ring_in(image)
    assert place == pytest.approx(np.array([0.503, 0.513, 0.2]) * 3 * dpi, abs=0.15)
    assert width == pytest.approx(linewidth * dpi / 72, rel=0.025)


def click(ax, x, y):
    return MouseEvent("button_press_event", ax.figure.canvas, *ax.transData.transform((x, y)), 1)
