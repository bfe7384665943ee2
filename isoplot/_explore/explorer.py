"""The public explorer, which joins the controls, the picture and the mouse."""

import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np
from matplotlib import pyplot, rcParams
from matplotlib.backend_bases import MouseButton, RendererBase, TimerBase, key_press_handler
from matplotlib.cbook import _setattr_cm as changed  # type: ignore[attr-defined]
from matplotlib.figure import Figure

from .._api.plots.choice import plot_of
from .._api.plots.request import Request
from .._api.plots.solid import Surfaces
from .._util.arguments import Limits, optional_limits
from .._util.types import Params, Plottable
from .graph import Graph, is_undefined
from .panel import MAX_ENTRIES, Panel
from .readout import point_near
from .sheet import Sheet, numbers_of, with_values

_SIZE = 9.6, 5.6  # inches
_WHEEL_PAUSE = 300  # ms after the wheel's last step, when the picture is made exact again


def explore(
    *fs: Plottable,
    xlim: Limits | None = None,
    ylim: Limits | None = None,
    params: Params | None = None,
    ranges: Mapping[str, Sequence[float]] | None = None,
) -> "Explorer":
    """Make a figure to play with: sliders, zoom, coordinates, and equations that can be edited.

    It doesn't block, so a script ends with `plt.show()`. A notebook needs `%matplotlib widget`.

    Args:
        *fs: Anything that `plot` takes, or surfaces in x, y and z. In text, each unknown letter
            and each number such as `a = 2` gets a slider.
        xlim, ylim: The first view, in data units; by default, fitted.
        params: Values of parameters. Each that is a number gets a slider.
        ranges: For a slider's name, (low, high) or (low, high, step); by default, -10 to 10.
    """
    request = Request([], optional_limits(xlim, ylim, None), width=2)
    explorer = Explorer(Sheet(fs, params, {}, ranges), request, {"figsize": _SIZE})
    if "ipykernel" in sys.modules and not explorer._is_live:
        install = "" if find_spec("ipympl") else "run %pip install ipympl, restart Jupyter, and "
        print(f"This is a still picture; to play with it, {install}run %matplotlib widget first.")
    return explorer


class Explorer:
    """A figure with controls. Get one from `isoplot.explore`.

    Attributes:
        figure: The matplotlib `Figure`.
        sliders: A matplotlib `Slider` for each number, by name.
    """

    def __init__(self, sheet: Sheet, request: Request, figure_options: dict[str, Any]) -> None:
        self.figure = pyplot.figure(**figure_options)
        self.figure.set_layout_engine("none")
        self._sheet, self._request, self._graph = sheet, request, Graph(self.figure, True)
        self._panel = Panel(self.figure, self._on_edit, self._on_slide)
        self.sliders = self._panel.sliders
        self._statements: list[str] = []  # as they were last read with no mistake
        self._notes: dict[str, None] = {}  # warnings, and reasons why a curve hasn't changed
        self._state: object = None  # the values and the view that the notes are about
        self._is_moving = self._is_panning = False
        try:
            self._load(sheet.statements)
        except BaseException:
            pyplot.close(self.figure)
            raise
        self._panel.lay_out()
        self._listen()

    @property
    def ax(self) -> Any:
        """The Axes of the picture. An edit that adds or removes z replaces them."""
        return self._graph.ax

    def _listen(self) -> None:
        canvas: Any = self.figure.canvas
        vars(self.figure)["draw"] = self._draw  # this also keeps the explorer alive
        self._pause = canvas.new_timer(_WHEEL_PAUSE, [(self._come_to_rest, (), {})])
        self._pause.single_shot, self._is_live = True, type(self._pause) is not TimerBase
        canvas.mpl_disconnect(canvas.manager.key_press_handler_id)  # or typing q would quit
        for name in ("button_press", "button_release", "motion_notify", "scroll", "key_press"):
            canvas.mpl_connect(f"{name}_event", getattr(self, f"_on_{name}"))
        if hasattr(canvas, "capture_scroll"):  # ipympl's
            canvas.capture_scroll, canvas.toolbar_position = True, "bottom"
        style = {"boxstyle": "round", "fc": rcParams["axes.facecolor"], "ec": "0.7"}
        self._label = self.figure.text(0, 0, "", bbox=style, zorder=5, visible=False)
        self._dot = self.figure.text(0, 0, "●", ha="center", va="center_baseline", visible=False)

    @property
    def _values(self) -> dict[str, float]:
        """The sliders' values. One that moves in whole steps is an int, which can count a loop."""
        sliders: dict[str, Any] = self.sliders
        whole = {k for k, s in sliders.items() if s.valstep and s.valstep % 1 == s.val % 1 == 0}
        return {k: (int if k in whole else float)(s.val) for k, s in sliders.items()}

    def _load(self, statements: list[str]) -> None:
        """Show some statements, and the other functions. An error leaves all as it was."""
        with self._noting(afresh=True):
            formulas = self._sheet.read(statements, self._values)
            limits = self._request.limits
            limits = limits if formulas else [x or (-10, 10) for x in limits[:2]] + [None]
            plot: Any = plot_of(replace(self._request, formulas=formulas, limits=limits))
            is_flat, old = not isinstance(plot, Surfaces), self._graph
            graph = old if old.is_flat == is_flat else Graph(self.figure, is_flat)
            numbers = self._sheet.numbers(formulas)
            try:
                graph.show(plot, bool(numbers))
                self._graph = graph
            finally:
                if graph is not old:
                    (old if self._graph is graph else graph).ax.remove()
        self._statements = statements
        with changed(self.figure.canvas, draw_idle=lambda: None):  # not while it is half built
            self._panel.offer(statements)
            self._panel.set_sliders(numbers)
        self._state = self._values, graph.window
        self.figure.sca(self.ax)
        if toolbar := self.figure.canvas.toolbar:  # its home is the first view that it is shown
            view = self.ax._get_view()
            graph.look(graph.home)
            toolbar.update()
            toolbar.push_current()
            self.ax._set_view(view)

    @contextmanager
    def _noting(self, afresh: bool = False) -> Iterator[None]:
        """Keep warnings for the panel, where they can't pile up."""
        with warnings.catch_warnings(record=True, action="always") as caught:
            yield
        self._notes = ({} if afresh else self._notes) | {str(x.message): None for x in caught}

    def _draw(self, renderer: RendererBase) -> None:
        """Draw the figure. The work of events waits until now, so that a pile of them costs one."""
        note = self._panel.note
        with changed(self.figure, stale_callback=None):  # or each draw would ask for another
            with self._noting():
                if self._state != (state := (self._values, self._graph.window)):
                    self._state, self._notes = state, {}
                    self._follow_sliders()
                self._graph.prepare(self._is_moving)
                self._panel.lay_out()
                note.set_text("")
                Figure.draw(self.figure, renderer)
            note.set_text(self._panel.wrapped("\n".join([*self._notes][:2])))
            note.draw(renderer)
            self.figure.stale = False

    def _follow_sliders(self) -> None:
        """Give each artist the sliders' values, unless its f fails with them or is undefined."""
        values = self._values
        for artist in self._graph.artists:
            old, before = artist._formula, vars(artist) | {"_version": artist._version}
            new = {k: values[k] for k, value in numbers_of(old).items() if values[k] != value}
            artist._reported.clear()
            try:
                if old.counts & new.keys() and old.label_parts[1:]:  # a list may change its length
                    self._load(self._statements)
                    break
                if new:
                    artist.set_params(new)
                    artist._check_unchanged(self._graph.window)
                    if is_undefined(artist):
                        raise ValueError("f is undefined")
            except Exception as error:  # a user's own function may raise anything
                vars(artist).update(before)
                setting = ", ".join(f"{name} = {value:g}" for name, value in new.items())
                self._notes[f"with {setting}: {error}"] = None

    def _on_slide(self, name: str, value: float) -> None:
        for place, entry in enumerate(self._panel.entries[: len(self._statements)]):
            if entry.text == self._statements[place]:
                self._statements[place] = with_values(entry.text, {name: value})
                entry.text_disp.set_text(self._statements[place])
        self._redraw(self.sliders[name].drag_active)

    def _on_edit(self, _: str) -> None:
        panel, before = self._panel, [*self._statements, ""]
        edited = [x for x, text in zip(panel.entries, before, strict=False) if x.text != text]
        panel.mistaken, message = None, ""
        try:
            if edited:
                self._load([entry.text for entry in panel.entries] + self._statements[MAX_ENTRIES:])
        except Exception as error:  # the other functions are read again too
            panel.mistaken, message = edited[0], panel.wrapped(str(error))
        panel.mistake.set_text(message)
        self._redraw()

    def _redraw(self, is_moving: bool = False) -> None:
        self._is_moving = is_moving
        self._label.set_visible(False)
        self._dot.set_visible(False)
        self.figure.canvas.draw_idle()

    def _come_to_rest(self) -> None:
        if self._is_moving:
            self._redraw()

    def _on_button_press(self, event: Any) -> None:
        is_free = event.inaxes is self.ax and not event.canvas.widgetlock.locked()
        self._is_panning = is_free and self._graph.is_flat and event.button == MouseButton.LEFT
        if self._is_panning:
            self.ax.start_pan(event.x, event.y, event.button)

    def _on_button_release(self, _: Any) -> None:
        self._is_panning = False
        self._come_to_rest()

    def _on_motion_notify(self, event: Any) -> None:
        if self._is_panning:
            self.ax.drag_pan(MouseButton.LEFT, None, event.x, event.y)
            self._redraw(True)
        elif self._graph.is_flat and self._graph.artists and not self._is_moving:
            self._read_out(event)

    def _read_out(self, event: Any) -> None:
        with self._noting():
            is_over = event.inaxes is self.ax and not event.button
            found = is_over and point_near(self._graph.artists, np.array([event.x, event.y]))
        if found:
            place = self.ax.transData.transform(found[0]) / self.figure.bbox.size
            side = -1 if place[0] > 0.8 else 1
            self._dot.set(position=place, visible=True)
            self._label.set(position=place + (0.012 * side, 0.025), text=found[1], visible=True)
            self._label.set_horizontalalignment("left" if side > 0 else "right")
            self.figure.canvas.draw_idle()
        elif self._label.get_visible():
            self._redraw()

    def _on_scroll(self, event: Any) -> None:
        if event.inaxes is self.ax:
            self._graph.zoom(event)
            self._redraw(self._is_live)
            self._pause.stop()
            self._pause.start()

    def _on_key_press(self, event: Any) -> None:
        if any(entry.capturekeystrokes for entry in self._panel.entries):
            return
        if event.key in rcParams["keymap.home"]:
            self._graph.look(self._graph.home)
            self._redraw()
        elif event.key not in rcParams["keymap.xscale"] + rcParams["keymap.yscale"]:
            key_press_handler(event)
