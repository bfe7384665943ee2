"""One call's style, shared out among its several artists."""

from typing import Any

import numpy as np
from matplotlib.colors import is_color_like

from .._field.formula import Formula
from .painting import Keywords


def styles_of_members(members: list[Formula], style: Keywords) -> list[Keywords]:
    """A style for each curve of a text. Unless a label is given, each has its own statement's."""
    if len(members) == 1:
        return [style]
    if style.get("label") is None:
        style = style | {"label": list(map(label_of, members))}
    return shared_out(style, len(members), "curves")


def label_of(member: Formula) -> str:
    return member.label.replace("$", r"\$")  # or a legend would take it for mathtext


def shared_out(style: Keywords, count: int, items: str) -> list[Keywords]:
    """So many styles, from one in which label, alpha and color may be lists. Colours repeat."""
    lists: Keywords = {name: listed(style[name]) for name in ("label", "alpha") if name in style}
    if wrong := [name for name, each in lists.items() if len(each) not in (1, count)]:
        raise ValueError(f"{wrong[0]} must have an entry for each of the {count} {items}")
    if "color" in style and not is_color_like(style["color"]):
        lists["color"] = list(listed(style["color"])) or [None]
    return [style | {name: x[k % len(x)] for name, x in lists.items()} for k in range(count)]


def listed(value: Any) -> Any:
    return value if np.iterable(value) and not isinstance(value, str) else [value]
