"""The explorer

`isoplot.explore` gives each unknown letter a slider. Here a scripted pointer moves two of them,
types an equation, reads off a crossing and zooms in.
"""

from collections.abc import Iterator

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.backend_bases import KeyEvent, MouseEvent

import isoplot

plt.rcParams["font.size"] = 14
explorer = isoplot.explore("y = a sin(b x)", xlim=(-5, 5), ylim=(-4.6, 4.6))
figure, canvas = explorer.figure, explorer.figure.canvas
figure.set_size_inches(9, 5.25)
pointer = figure.text(0, 0, "➤", size=20, rotation=120, ha="left", va="top", zorder=9)


def mouse(name: str, place: np.ndarray, **details: int) -> None:
    pointer.set_position(place / figure.bbox.size)
    canvas.callbacks.process(
        f"{name}_event", MouseEvent(f"{name}_event", canvas, *place, **details)
    )


def drag(ax: plt.Axes, *stops: float) -> Iterator[None]:
    places = ax.transData.transform([(stop, 0.5) for stop in stops])
    mouse("button_press", places[0], button=1)
    for place in places:
        yield mouse("motion_notify", place, button=1)
    mouse("button_release", places[-1], button=1)


def script() -> Iterator[None]:
    """Send the events, and yield for each frame."""
    yield from drag(explorer.sliders["a"].ax, *np.linspace(1, 4, 7), 3.5, 3)
    yield from drag(explorer.sliders["b"].ax, *np.linspace(1, 3, 6), 2.6, 2.3, 2)
    yield from drag(figure.axes[2], 0.7)  # the empty box
    for key in [*"x^2+y^2=9", "enter"]:
        yield canvas.callbacks.process("key_press_event", KeyEvent("key_press_event", canvas, key))
    for angle in [*np.linspace(0.7, 1.1, 5), *[1.24] * 6]:
        place = explorer.ax.transData.transform((3 * np.cos(angle), 3 * np.sin(angle)))
        yield mouse("motion_notify", place)
    for step in [1] * 6 + [0] * 4:
        yield mouse("scroll", place, step=step)


animation = FuncAnimation(
    figure, lambda frame: None, script, init_func=list, interval=130, save_count=60, repeat=False
)
plt.show()
