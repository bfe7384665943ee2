"""The indices of sums and products, and the limits on how much is written out."""

import math

from .mistakes import Mistake
from .terms import Term
from .tokens import Token

MAX_TERMS = 2_000
MAX_REREAD = 100_000  # tokens


class Series:
    """A sum's body is read again for each term, so its index is as exact as a literal."""

    def __init__(self) -> None:
        self.indices: dict[str, Term | None] = {}
        self._terms = 0.0
        self._tokens = 0

    def values(self, sign: Token, low: Term, high: Term) -> range:
        """The values of an index, which are counted before any is used."""
        if low.value is None or high.value is None:
            cause = "the bounds of a sum or product must be numbers, not parameters or coordinates"
            raise Mistake(cause, sign)
        self._terms += max(min(high.value - low.value + 1, MAX_TERMS + 1), 1)
        if self._terms > MAX_TERMS:
            cause = f"sums and products may have {MAX_TERMS:,} terms in all; take fewer"
            raise Mistake(f"{cause}, or pass a function", sign)
        if not all(math.isfinite(end) and end.is_integer() for end in (low.value, high.value)):
            raise Mistake("the bounds of a sum or product must be whole numbers", sign)
        return range(int(low.value), int(high.value) + 1)

    def reread(self, sign: Token, tokens: int) -> None:
        self._tokens += tokens
        if self._tokens > MAX_REREAD:
            cause = f"written out, the terms would have over {MAX_REREAD:,} symbols; take fewer"
            raise Mistake(f"{cause}, or pass a function", sign)
