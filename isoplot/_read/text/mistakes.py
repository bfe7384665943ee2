"""Faults in a typed equation, and how they are shown."""

import unicodedata
from typing import Protocol

_CONTEXT = 32  # characters shown on each side of a fault
_LONGEST_QUOTE = 24

COMMA_ADVICE = "a comma parts a function's arguments, or conditions; write 0.5, or join with 'and'"


class Place(Protocol):
    """A stretch of the text as it was typed."""

    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


class Mistake(Exception):
    """A cause and its place. `read_text` turns it into the `EquationError` that users see."""

    def __init__(self, cause: str, first: Place, last: Place | None = None) -> None:
        self.cause, self.start, self.end = cause, first.start, (last or first).end

    def shown_in(self, text: str) -> str:
        """The cause, then the text around the fault with a mark under it."""
        start, end = self.start, min(self.end, self.start + _LONGEST_QUOTE)
        before = "..." * (start > _CONTEXT) + printable(text[max(start - _CONTEXT, 0) : start])
        after = printable(text[end : end + _CONTEXT]) + "..." * (end + _CONTEXT < len(text))
        fault = printable(text[start:end])
        mark = " " * _columns(before) + "^" * max(_columns(fault), 1)
        return f"{self.cause}\n    {(before + fault + after).rstrip()}\n    {mark}"


def printable(text: str) -> str:
    """`text` on one line, with nothing left in it that a terminal would obey."""
    return "".join(" " if c.isspace() else c if c.isprintable() else "?" for c in text)


def quoted(text: str) -> str:
    short = text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."
    return repr(short).replace("\\\\", "\\")


def _columns(text: str) -> int:
    shown = [c for c in text if not unicodedata.combining(c)]
    return len(shown) + sum(unicodedata.east_asian_width(c) in "WF" for c in shown)
