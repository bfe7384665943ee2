"""The explorer's controls: a box for each statement, a slider for each number, and messages."""

import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.widgets import Slider, TextBox

from .paper import AS_TYPED
from .sheet import Range

MAX_ENTRIES = 12  # boxes; further statements are drawn, but can't be edited

_LEFT, _WIDTH, _TOP = 0.015, 0.35, 0.98  # as shares of the figure
_ASIDE = -2, -2, 1, 1  # where a new control waits for the next draw, out of reach of clicks
_ROW, _LINE, _LETTER = 0.4, 0.14, 0.067  # inches for a control, and for a message's line and letter
_MESSAGE: dict[str, Any] = {"family": "monospace", "size": 8, "color": "firebrick", **AS_TYPED}


class Entry(TextBox):
    """A `TextBox` that scrolls, never draws the figure at once, and leaves `rcParams` alone."""

    def __init__(self, figure: Figure, text: str) -> None:
        paper = rcParams["axes.facecolor"]
        super().__init__(figure.add_axes(_ASIDE), "", text, color=paper, hovercolor=paper)
        self.ax.spines[:].set_color("0.7")
        self.text_disp.set(x=0.02, clip_on=True, **AS_TYPED)

    def begin_typing(self) -> None:
        self.capturekeystrokes = True

    def stop_typing(self) -> None:
        if self.capturekeystrokes:
            self.capturekeystrokes = False
            self._rendercursor()
            self._observers.process("submit", self.text)  # type: ignore[attr-defined]

    def _rendercursor(self) -> None:
        box, text, shown = self.ax.bbox, self.text, self.text_disp
        shown.set_text(text[: self.cursor_index * self.capturekeystrokes])
        before = shown.get_window_extent(self.ax.figure._get_renderer()).width  # type: ignore[union-attr]
        start = min(0.02, 0.95 - before / box.width)
        shown.set(text=text, x=start)
        ends = [(start + before / box.width, height) for height in (0.2, 0.8)]
        self.cursor.set(
            segments=[ends], transform=self.ax.transAxes, visible=self.capturekeystrokes
        )
        self.ax.figure.canvas.draw_idle()


class RoundSlider(Slider):
    """A `Slider` that the mouse moves to round numbers."""

    def set_val(self, val: float) -> None:
        if self.drag_active:
            digits = (12 if self.valstep else 2) - math.floor(math.log10(self.valmax - self.valmin))
            val = min(max(round(val, digits) + 0.0, self.valmin), self.valmax)
        super().set_val(val)


class Panel:
    """The controls, in a column at the left of a figure."""

    def __init__(self, figure: Figure, on_edit: Callable[..., None], on_slide: Callable[..., None]):
        self._figure, self._on_edit, self._on_slide = figure, on_edit, on_slide
        self.entries: list[Entry] = []
        self.sliders: dict[str, Slider] = {}
        self.mistaken: Entry | None = None  # the box that `mistake` stands under
        self.mistake = figure.text(
            _LEFT, 0, "", va="top", backgroundcolor=figure.get_facecolor(), **_MESSAGE
        )
        self.note = figure.text(_LEFT, 0.02, "", va="bottom", **_MESSAGE)

    def offer(self, statements: Sequence[str]) -> None:
        """Have a box for each statement, and an empty one after them."""
        wanted = [*statements, ""] if not statements or statements[-1] else statements
        for text in wanted[len(self.entries) : MAX_ENTRIES]:
            self.entries.append(entry := Entry(self._figure, text))
            entry.on_submit(self._on_edit)

    def set_sliders(self, numbers: Mapping[str, tuple[float, Range]]) -> None:
        """Have a slider for each number, keeping those that still suit."""
        for name, old in list(self.sliders.items()):
            value, span = numbers.get(name, (math.nan, None))
            if not (span and old.valmin <= value <= old.valmax and old.valstep == span.step):
                self.sliders.pop(name).disconnect_events()
                old.active = False  # a click that ended an edit may still be on its way to it
                old.ax.remove()
        for name, (value, (low, high, step)) in numbers.items():
            if name not in self.sliders:
                ax = self._figure.add_axes(_ASIDE)
                style: Any = {"valinit": value, "valfmt": "%.6g", "initcolor": "none"}
                self.sliders[name] = slider = RoundSlider(ax, name, low, high, **style)
                slider.valstep, slider.drawon = step, False
                slider.label.set(**AS_TYPED)
                slider.on_changed(partial(self._on_slide, name))
            elif self.sliders[name].val != value:
                self.sliders[name].set_val(value)

    def wrapped(self, message: str) -> str:
        """A message in lines as wide as the panel. Those that point at a place stay whole."""
        width = max(int(_WIDTH * self._figure.get_figwidth() / _LETTER), 10)
        lines = message.split("\n")
        return "\n".join(x[4:] if x[:4].isspace() else textwrap.fill(x, width) for x in lines)

    def lay_out(self) -> None:
        inch, top = 1 / self._figure.get_figheight(), _TOP
        for_mistake = _LINE * inch * (self.mistake.get_text().count("\n") + 2) * bool(self.mistaken)
        controls = [*self.entries, *self.sliders.values()]
        row = min(_ROW * inch, max(0.88 - for_mistake, 0.1) / len(controls))
        for control in controls:
            indent, top = 0.06 * isinstance(control, Slider), top - row
            control.ax.set_position((_LEFT + 0.7 * indent, top, _WIDTH - 1.7 * indent, 0.85 * row))
            if control is self.mistaken:
                self.mistake.set_y(top - _LINE * inch / 2)
                top -= for_mistake
