"""Equations as people type them. The text is read by a grammar and is never run as code."""

from ..._util.arguments import printable
from .equation import read_number, read_text

__all__ = ["printable", "read_number", "read_text"]
