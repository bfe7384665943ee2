r"""LaTeX's layout, which doesn't show or only spaces things out, turned into plain punctuation.

A break (`\\`, `&`, `\quad`, "if") is a comma where it parts an equation from a condition or from
another equation, and otherwise only space.

Braces stay where they hold an argument, as in `\frac{a}{b}` and `\sin{2x}`. Elsewhere the text
means what it looks like: `{\sin^2}x` is sin²x, and `{4x}^2` is 4x².
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby

from .latex import ENVIRONMENTS
from .tokens import (
    BRACE,
    CASES,
    CLOSER_OF,
    CLOSERS,
    END_CASES,
    FACTOR_STARTS,
    MAX_NESTING,
    NOTHING,
    OPENERS,
    OPERAND_ENDS,
    RELATIONS,
    Mistake,
    Token,
    too_deep,
)

_KEYWORDS = {
    **dict.fromkeys(("if", "for", "when", "whenever", "where", "with", "all", "every"), "if"),
    **dict.fromkeys(("otherwise", "else", "elsewhere"), "otherwise"),
}
_PUNCTUATION = {";": ",", ".": "."}
_BREAKS = {",", ".", "if", "row", "cell", "line", "quad"}
_CONNECTIVES = {"and", "or", "otherwise"}

# What & and \\ are, by the kind of token that their environment became.
_TABLE_MARKS = {
    CASES: {"&": "cell", "row": "row"},
    "(": {"&": ",", "row": ","},
    "line": {"&": "line", "row": "line"},
}
_SEPARATORS = {",", "&", "row", "quad", "if", "otherwise", "and", "or", "over", *RELATIONS}
_BEFORE_SUM = {NOTHING, "+", "|", ":", *OPENERS, *_SEPARATORS}
_AFTER_SUM = {NOTHING, "+", "-", "|", ":", ".", *CLOSERS, *_SEPARATORS}


def laid_out(tokens: Sequence[Token]) -> list[Token]:
    """The tokens of LaTeX, with nothing left in them that only says how it looks."""
    tokens = _without_braces(list(_with_keywords(tokens)))
    tokens = list(_without_blanks(_with_commas(list(_without_blanks(_with_environments(tokens))))))
    _check_exponents(tokens)
    return [replace(token, is_latex=True) for token in tokens]


def _with_neighbours(tokens: Sequence[Token]) -> Iterator[tuple[Token, Token, Token]]:
    edge = Token(NOTHING, "", 0, 0)
    return zip([edge, *tokens], tokens, [*tokens[1:], edge], strict=False)


def _with_keywords(tokens: Sequence[Token]) -> Iterator[Token]:
    for _, token, following in _with_neighbours(tokens):
        is_call = token.text in ("if", "where") and following.kind == "(" and not following.gap
        if token.kind == "word" and not is_call:
            token = replace(token, kind=_KEYWORDS.get(token.text.lower(), "word"))
        yield replace(token, kind=_PUNCTUATION[token.text]) if token.text in _PUNCTUATION else token


def _with_environments(tokens: Sequence[Token]) -> list[Token]:
    """The tokens, with each environment as cases, as the brackets of a pair, or as mere lines."""
    done: list[Token] = []
    unclosed: list[tuple[Token, str]] = []  # each \begin, and what its rows are
    for previous, token, following in _with_neighbours(tokens):
        table = unclosed[-1][1] if unclosed else "line"
        if token.kind == "begin":
            token, rows = _opened(token, done, table)
            unclosed.append((token, rows))
        elif token.kind == "finish":
            if not unclosed or unclosed[-1][0].text != token.text:
                raise Mistake(f"there is no \\begin{{{token.text}}} for this to end", token)
            opener = unclosed.pop()[0]
            token = replace(token, kind=CLOSER_OF.get(opener.kind, opener.kind))
        elif token.kind == CLOSER_OF[BRACE] and previous.kind == "finish":
            is_decoration = ENVIRONMENTS[previous.text] != "cases"
            token = replace(token, kind=NOTHING) if is_decoration else token
        elif token.kind == "&" and following.kind in RELATIONS:
            token = replace(token, kind=NOTHING)
        elif token.kind == ":" and previous.kind == "&":
            token = replace(token, kind="if")
        done.append(replace(token, kind=_TABLE_MARKS[table].get(token.kind, token.kind)))
    if unclosed:
        opener = unclosed[-1][0]
        raise Mistake(f"this environment never ends; add \\end{{{opener.text}}}", opener)
    return done


def _opened(begin: Token, done: list[Token], table: str) -> tuple[Token, str]:
    """What a \\begin becomes and what its rows are. It takes over a brace that stands before it."""
    family, before = ENVIRONMENTS[begin.text], done[-1].kind if done else NOTHING
    if family != "cases" and before == BRACE:
        begin, family = replace(begin, gap=done.pop().gap), "cases"
    if family == "array" and before in OPENERS - {CASES}:
        return replace(begin, kind=NOTHING), "("
    kind = {"cases": CASES, "pair": "("}.get(family, "quad")
    return replace(begin, kind=kind), table if kind == "quad" else kind


def _with_commas(tokens: list[Token]) -> Iterator[Token]:
    behind = list(_relations_seen(tokens, OPENERS, CLOSERS, {",", "if", "row"}))
    ahead = list(_relations_seen(tokens[::-1], CLOSERS, OPENERS, _BREAKS))[::-1]
    for is_break, group in groupby(range(len(tokens)), lambda i: tokens[i].kind in _BREAKS):
        places = list(group)
        first, last = places[0], places[-1]
        if not is_break:
            for place in places:
                # A new line is space, unless it seems to start another equation.
                token, is_new = tokens[place], place > first and behind[place - 1] and ahead[place]
                yield token if is_new else replace(token, gap=token.gap.replace("\n", " "))
        elif first > 0 and last + 1 < len(tokens):
            stretch = tokens[first - 1 : last + 2]
            kind = _separator(stretch, behind[first - 1], ahead[last + 1])
            yield replace(tokens[first], kind=kind, gap="")
            is_spaced = any(token.text != "," for token in stretch[1:-1])
            yield replace(tokens[last], kind=NOTHING, gap=" " * is_spaced)


def _relations_seen(
    tokens: Iterable[Token],
    entries: Collection[str],
    exits: Collection[str],
    stops: Collection[str],
) -> Iterator[bool]:
    """For each token, whether its clause has had a relation so far, bare or in round brackets."""
    seen = [False]
    for token in tokens:
        if token.kind in entries:
            seen.append(False)
        elif token.kind in exits and len(seen) > 1:
            inner = seen.pop()
            seen[-1] |= inner and token.kind in ("(", ")")
        elif token.kind in stops or token.kind in _CONNECTIVES:
            seen[-1] = False
        seen[-1] |= token.kind in RELATIONS
        yield seen[-1]


def _separator(stretch: Sequence[Token], is_stated: bool, is_relation_ahead: bool) -> str:
    """What some breaks come to, given with the token on each side: "row", "," or nothing."""
    before, *breaks, after = stretch
    kinds = {token.kind for token in breaks}
    is_at_edge = before.kind in (CASES, *_CONNECTIVES - {"otherwise"}) or after.kind == END_CASES
    if is_at_edge or after.kind == ")" and after.text in ENVIRONMENTS:
        return NOTHING
    if "row" in kinds:
        return "row"
    if after.kind in _CONNECTIVES:
        return NOTHING
    if kinds & {",", "if", "."}:
        return "," if kinds & {",", "if"} else "stray"
    if after.kind == "=" and is_stated and any(token.text.startswith("\\\\") for token in breaks):
        raise Mistake("this line continues a derivation; keep one form of the equation", after)
    if before.kind not in OPERAND_ENDS or after.kind in RELATIONS:
        return NOTHING
    is_continued = "line" in kinds and after.kind in ("+", "-") and not is_stated
    return "," if "cell" in kinds or is_relation_ahead and not is_continued else NOTHING


def _check_exponents(tokens: Sequence[Token]) -> None:
    """TeX takes one digit of `x^23y` for the exponent, and its writer may have meant both."""
    for caret, number, following in _with_neighbours(tokens):
        is_long = caret.kind == "^" and number.text.isdigit() and len(number.text) > 1
        is_factor = following.kind in {*FACTOR_STARTS, "word", "^"} - {BRACE, "|"}
        if is_long and is_factor and not following.gap:
            raise Mistake("this is ambiguous in LaTeX; put the exponent in braces", caret, number)


@dataclass
class _BraceGroup:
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
        self.depth = max(self.depth + (kind in OPENERS) - (kind in CLOSERS - {"}"}), 0)

    def absorb(self, inner: "_BraceGroup") -> None:
        self.kinds += inner.kinds
        if not self.depth and not self.is_in_bars:
            self.outer += inner.outer

    def ends_in(self, *heads: str) -> bool:
        """Whether it ends in one of `heads`, apart from a subscript and a superscript."""
        kinds = self.kinds[-5:]
        while kinds[-2:-1] in (["^"], ["_"]):
            del kinds[-2:]
        return bool(kinds) and kinds[-1] in heads


def _without_braces(tokens: Sequence[Token]) -> list[Token]:
    """The tokens, with only the braces that matter, and with subscripts made parts of names."""
    tokens = list(_without_blanks(tokens))
    spelled = [[token] for token in tokens]
    groups = [_BraceGroup(-1)]
    for place, token in enumerate(tokens):
        if token.kind in ("{", "group"):
            groups.append(_BraceGroup(place))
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
    return list(_with_subscripts(list(_without_blanks(chain.from_iterable(spelled)))))


def _without_blanks(tokens: Iterable[Token]) -> Iterator[Token]:
    """The tokens but for those that are nothing, whose gaps pass to the next."""
    gaps: list[str] = []
    for token in tokens:
        gaps.append(token.gap)
        if token.kind != NOTHING:
            yield replace(token, gap="".join(gaps)) if len(gaps) > 1 else token
            gaps = []


def _close(
    group: _BraceGroup,
    parent: _BraceGroup,
    tokens: Sequence[Token],
    end: int,
    spelled: list[list[Token]],
) -> None:
    opener, closer = tokens[group.place], tokens[end]
    inside: tuple[list[Token], list[Token]] = [], []
    if group.over:
        over, brace = tokens[group.over], replace(opener, kind="{", gap="")
        command = replace(over, kind=r"\binom" if "choose" in over.text else r"\frac", gap="")
        spelled[group.over], inside = [closer, brace], ([command, brace], [closer])
        group = _BraceGroup(group.place, [command.kind, "}", "}"], Counter([command.kind]))
    ahead = (tokens[place].kind for place in range(end + 1, len(tokens)))
    following = next((kind for kind in ahead if kind != "group"), NOTHING)
    if _matters(opener, group, parent, following):
        parent.add("}")
        opener = replace(opener, kind="{")
    elif _misleads(opener, group, parent, following):
        raise Mistake("braces don't show in LaTeX, so this is ambiguous; use ( )", opener, closer)
    else:
        parent.absorb(group)
        gap = closer.gap + " " * ("^" in group.outer)  # {e^x}y shows where the exponent ends
        opener, closer = replace(opener, kind=NOTHING), replace(closer, kind=NOTHING, gap=gap)
    spelled[group.place], spelled[end] = [opener, *inside[0]], [*inside[1], closer]


def _matters(opener: Token, group: _BraceGroup, parent: _BraceGroup, following: str) -> bool:
    outer = group.outer.keys()
    if opener.kind == "{" or parent.last == "^":
        return True
    if not outer or group.ends_in("function") or outer & {"if", "otherwise", "&", "row"}:
        return False
    if outer & set(RELATIONS):  # as in y = x {x > 0}, but not y{=}x
        is_complete = group.kinds[0] not in RELATIONS and group.last in OPERAND_ENDS
        return is_complete and (":" in outer or parent.last in OPERAND_ENDS and following != "^")
    if parent.ends_in("function"):
        is_delimited = not opener.gap and following != "^" and group.outer != {"(": 1}
        return is_delimited or bool(outer & {"sum", "*", "/", ",", "function"})
    is_base = following == "^" and bool(outer & {"^", "function"}) and "sum" not in outer
    return is_base or parent.last == "/" or parent.ends_in("∑", "∏", "∫")


def _misleads(opener: Token, group: _BraceGroup, parent: _BraceGroup, following: str) -> bool:
    """Whether the text looks like one thing, and its writer may have meant another."""
    if group.outer.keys() & _SEPARATORS:
        return False
    if "sum" in group.outer:
        return parent.last not in _BEFORE_SUM or following not in _AFTER_SUM
    is_argument = parent.ends_in("function") and not opener.gap and group.outer != {"(": 1}
    return following == "^" and (is_argument or group.kinds[:1] == ["-"])


def _with_subscripts(tokens: list[Token]) -> Iterator[Token]:
    """The tokens, with `a_{1}` as the word a_1, and `J_{n+1}` as the word J_ and its braces."""
    place = 0
    while place < len(tokens):
        token, place = tokens[place], place + 1
        is_exponent = place > 1 and tokens[place - 2].kind == "^"
        if token.kind == "word" and not is_exponent and _kind(tokens, place) == "_":
            end = (place := place + 1) + 1
            while _kind(tokens, end) in ("word", "number", "function"):
                end += 1
            is_name = _kind(tokens, place) == "{" and _kind(tokens, end) == CLOSER_OF["{"]
            subscript = "".join(part.text for part in tokens[place + 1 : end])
            if is_name and subscript.isalnum():
                token, place = replace(token, end=tokens[end].end), end + 1
            else:
                subscript = ""
            token = replace(token, text=f"{token.text}_{subscript}")
        yield token


def _kind(tokens: Sequence[Token], place: int) -> str:
    return tokens[place].kind if place < len(tokens) else NOTHING
