"""Curves, regions, height maps and shaded surfaces, drawn and animated in a terminal.

A terminal gets true-colour half blocks. A pipe, or any output under `NO_COLOR`, gets ASCII
shading, unless `FORCE_COLOR` is set.
"""

from ._verbs import animate, show

__all__ = ["animate", "show"]
