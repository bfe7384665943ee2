r"""LaTeX's braces, which don't show, and which editors put round almost anything.

They stay where they hold an argument, as in `\frac{a}{b}` and `\sin{2x}`. Elsewhere the text
means what it looks like: `{\sin^2}x` is sin²x, and `{4x}^2` is 4x².
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from .mistakes import Mistake
from .tokens import (
    CLOSERS,
    MAX_NESTING,
    NOTHING,
    OPENERS,
    OPERAND_ENDS,
    RELATIONS,
    SHUTTERS,
    Token,
    too_deep,
)

_PARTINGS = {",", "&", "row", "quad", "if", "otherwise", "and", "or", "over", *RELATIONS}
_BEFORE_SUM = {NOTHING, "+", "|", ":", *OPENERS, *_PARTINGS}
_AFTER_SUM = {NOTHING, "+", "-", "|", ":", ".", *SHUTTERS, *_PARTINGS}


@dataclass
class _Group:
    place: int  # of its opener
    kinds: list[str] = field(default_factory=list)  # so far; a group that stays is one "}"
    outer: Counter[str] = field(default_factory=Counter)  # the kinds outside its inner brackets
    depth: int = 0
    is_in_bars: bool = False
    over: int = 0  # the place of its \over

    @property
    def last(self) -> str:
        return self.kinds[-1] if self.kinds else NOTHING

    def add(self, kind: str) -> None:
        if not self.depth and not self.is_in_bars:
            self.outer["sum" if kind in ("+", "-") and self.last in OPERAND_ENDS else kind] += 1
        self.kinds.append(kind)
        self.is_in_bars ^= kind == "|"
        self.depth = max(self.depth + (kind in OPENERS) - (kind in SHUTTERS - {"}"}), 0)

    def absorb(self, inner: "_Group") -> None:
        self.kinds += inner.kinds
        if not self.depth and not self.is_in_bars:
            self.outer += inner.outer

    def ends_in(self, *heads: str) -> bool:
        """Whether it ends in one of `heads`, apart from a subscript and a superscript."""
        kinds = self.kinds[-5:]
        while kinds[-2:-1] in (["^"], ["_"]):
            del kinds[-2:]
        return bool(kinds) and kinds[-1] in heads


def without_braces(tokens: Sequence[Token]) -> list[Token]:
    """The tokens, with only the braces that matter, and with subscripts made parts of names."""
    tokens = list(squeezed(tokens))
    spelled = [[token] for token in tokens]
    groups = [_Group(-1)]
    for place, token in enumerate(tokens):
        if token.kind in ("{", "group"):
            groups.append(_Group(place))
            if len(groups) > MAX_NESTING + 1:
                raise too_deep(token)
        elif token.kind == "}" and len(groups) > 1:
            _close(groups.pop(), groups[-1], tokens, place, spelled)
        else:
            groups[-1].add(token.kind)
            if token.kind == "over":
                groups[-1].over = place
    if len(groups) > 1:
        raise Mistake("this '{' is never closed; add '}'", tokens[groups[-1].place])
    return list(_with_subscripts(list(squeezed(chain.from_iterable(spelled)))))


def squeezed(tokens: Iterable[Token]) -> Iterator[Token]:
    """The tokens but for those that are nothing, whose gaps pass to the next."""
    gaps: list[str] = []
    for token in tokens:
        gaps.append(token.gap)
        if token.kind != NOTHING:
            yield replace(token, gap="".join(gaps)) if len(gaps) > 1 else token
            gaps = []


def _close(
    group: _Group, parent: _Group, tokens: Sequence[Token], end: int, spelled: list[list[Token]]
) -> None:
    opener, closer = tokens[group.place], tokens[end]
    inside: tuple[list[Token], list[Token]] = [], []
    if group.over:
        over, brace = tokens[group.over], replace(opener, kind="{", gap="")
        command = replace(over, kind=r"\binom" if "choose" in over.text else r"\frac", gap="")
        spelled[group.over], inside = [closer, brace], ([command, brace], [closer])
        group = _Group(group.place, [command.kind, "}", "}"], Counter([command.kind]))
    ahead = (tokens[place].kind for place in range(end + 1, len(tokens)))
    following = next((kind for kind in ahead if kind != "group"), NOTHING)
    if _matters(opener, group, parent, following):
        parent.add("}")
        opener = replace(opener, kind="{")
    elif _misleads(opener, group, parent, following):
        raise Mistake("braces don't show in LaTeX, so this is ambiguous; use ( )", opener, closer)
    else:
        parent.absorb(group)
        gap = closer.gap + " " * ("^" in group.outer)  # {e^x}y leaves no doubt about the exponent
        opener, closer = replace(opener, kind=NOTHING), replace(closer, kind=NOTHING, gap=gap)
    spelled[group.place], spelled[end] = [opener, *inside[0]], [*inside[1], closer]


def _matters(opener: Token, group: _Group, parent: _Group, following: str) -> bool:
    outer = group.outer.keys()
    if opener.kind == "{" or parent.last == "^":
        return True
    if not outer or group.ends_in("function") or outer & {"if", "otherwise", "&", "row"}:
        return False
    if outer & set(RELATIONS):  # as in y = x {x > 0}, but not y{=}x
        is_whole = group.kinds[0] not in RELATIONS and group.last in OPERAND_ENDS
        return is_whole and (":" in outer or parent.last in OPERAND_ENDS and following != "^")
    if parent.ends_in("function"):
        is_delimited = not opener.gap and following != "^" and group.outer != {"(": 1}
        return is_delimited or bool(outer & {"sum", "*", "/", ",", "function"})
    is_base = following == "^" and bool(outer & {"^", "function"}) and "sum" not in outer
    return is_base or parent.last == "/" or parent.ends_in("∑", "∏")


def _misleads(opener: Token, group: _Group, parent: _Group, following: str) -> bool:
    """Whether the text looks like one thing, and its writer may have meant another."""
    if group.outer.keys() & _PARTINGS:
        return False
    if "sum" in group.outer:
        return parent.last not in _BEFORE_SUM or following not in _AFTER_SUM
    is_argument = parent.ends_in("function") and not opener.gap and group.outer != {"(": 1}
    return following == "^" and (is_argument or group.kinds[:1] == ["-"])


def _with_subscripts(tokens: list[Token]) -> Iterator[Token]:
    """`a_{1}` as the word a_1; and `J_{n+1}` as the word J_, then its braces."""
    place = 0
    while place < len(tokens):
        token, place = tokens[place], place + 1
        is_exponent = place > 1 and tokens[place - 2].kind == "^"
        if token.kind == "word" and not is_exponent and _kind(tokens, place) == "_":
            end = (place := place + 1) + 1
            while _kind(tokens, end) in ("word", "number", "function"):
                end += 1
            is_name = _kind(tokens, place) == "{" and _kind(tokens, end) == CLOSERS["{"]
            subscript = "".join(part.text for part in tokens[place + 1 : end])
            if is_name and subscript.isalnum():
                token, place = replace(token, end=tokens[end].end), end + 1
            else:
                subscript = ""
            token = replace(token, text=f"{token.text}_{subscript}")
        yield token


def _kind(tokens: Sequence[Token], place: int) -> str:
    return tokens[place].kind if place < len(tokens) else NOTHING
