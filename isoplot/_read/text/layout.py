r"""LaTeX's layout turned into the grammar's punctuation.

A break (`\\`, `&`, `\quad`, "if") is a comma where it parts an equation from a condition or from
another equation, and otherwise only space.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from .braces import squeezed, without_braces
from .commands import ENVIRONMENTS
from .mistakes import Mistake
from .tokens import (
    BRACE,
    CASES,
    CLOSERS,
    END_CASES,
    FACTOR_STARTS,
    NOTHING,
    OPENERS,
    OPERAND_ENDS,
    RELATIONS,
    SHUTTERS,
    Token,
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


def laid_out(tokens: Sequence[Token]) -> list[Token]:
    """The tokens of LaTeX, with nothing left in them that only says how it looks."""
    tokens = without_braces(list(_with_keywords(tokens)))
    tokens = list(squeezed(_with_commas(list(squeezed(_with_environments(tokens))))))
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
    """Each environment as cases, as the brackets of a pair, or as mere lines."""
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
            token = replace(token, kind=CLOSERS.get(opener.kind, opener.kind))
        elif token.kind == CLOSERS[BRACE] and previous.kind == "finish":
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
    behind = list(_relations_seen(tokens, OPENERS, SHUTTERS, {",", "if", "row"}))
    ahead = list(_relations_seen(tokens[::-1], SHUTTERS, OPENERS, _BREAKS))[::-1]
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
            kind = _parting(stretch, behind[first - 1], ahead[last + 1])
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


def _parting(stretch: Sequence[Token], is_stated: bool, is_relation_ahead: bool) -> str:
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
