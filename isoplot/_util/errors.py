"""The package's own exception and warning."""

import sys
import warnings
from types import FrameType


class EquationError(ValueError):
    """A typed equation that can't be read. The message shows the place and the cause."""

    __module__ = "isoplot"


class IsoplotWarning(UserWarning):
    """A picture that may mislead: it has undecided pixels, or is empty for a hidden reason."""

    __module__ = "isoplot"


_LIBRARIES = ("isoplot", "matplotlib")


def warn(message: str) -> None:
    """Warn at the user's own line, however deep in isoplot or matplotlib we are."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").split(".")[0] in _LIBRARIES:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, IsoplotWarning, stacklevel=level)
