"""Equations as people type them. The text is read by a grammar and is never run as code."""

from .equation import read_number, read_text
from .tokens import printable

__all__ = ["printable", "read_number", "read_text"]
