r"""The many spellings of derivatives and integrals, brought to one before their words are resolved.

`\frac{d^2}{dx^2}` becomes the tokens `∂ x 2`. An integral's sign is followed by its variable.
"""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..._graph.node import ONE
from ..calculus.derivatives import DIFFERENTIAL_EQUATION
from .library import FUNCTIONS
from .names import GREEK, Vocabulary
from .tokens import CLOSERS, OPENERS, Mistake, Token, quoted

MISSING_DT = r"this integral lacks its dt; write \int_0^x t^2 dt, or integral(t^2, t, 0, x)"

_LETTER = rf"(?:{'|'.join(GREEK)}|[^\W\d_])(?:_[^\W_d]+|\d+)?"
_DIFFERENTIAL = rf"(\w*?)d({_LETTER})((?:d{_LETTER}){{0,2}})"

_SPELLED = ("word", "number", "function")

# These match tokens that are each followed by a semicolon.
_ORDER = r"(?:\^;(?:\w+|[{(];\w+;[})]);)?"
_DERIVATIVE = rf"""(?x)
    (?<![^;]) (?P<bracket> \(; )? (?P<frac> \\frac;\{{; )?
    d;? (?P<order> {_ORDER} ) (?P<of> \w+; )? (?P<arguments> \([^()]*\); )?
    (?(frac) \}};\{{; | /; ) (?P<by> (?: d;?{_LETTER};{_ORDER} )+ ) (?(frac) \}}; )
    (?(bracket) \); ) (?(of) (?!\() )"""


def with_calculus(tokens: Sequence[Token], names: Vocabulary) -> list[Token]:
    """The tokens in that one spelling. A name of the user's own, such as dt, stays a name."""
    return _with_integrals(deque(_with_derivatives(tokens, names)), names)


def _with_derivatives(tokens: Sequence[Token], names: Vocabulary) -> Iterator[Token]:
    spelled = "".join(f"{t.text if t.kind in _SPELLED else t.kind};" for t in tokens)
    done = 0
    for match in re.finditer(_DERIVATIVE, spelled) if ";d" in f";{spelled}" else ():
        start, end = (spelled.count(";", 0, k) for k in match.span())
        inner, outer = (spelled.count(";", 0, k) for k in match.span("arguments"))
        of, below = (match["of"] or "").rstrip(";"), match["by"].partition(";")[0]
        if below != "d" and names.value(below) or (of or inner < outer) and names.value("d"):
            continue
        sign = replace(tokens[start], kind="∂", end=tokens[end - 1].end)
        if of and not names.knows(of):
            raise Mistake(f"{quoted(of)} is not defined, and {DIFFERENTIAL_EQUATION}", sign)
        parts = list(_signs(match, sign))
        if operand := [_word(sign, of)] * bool(of) + [*tokens[inner:outer]]:
            parts = [replace(sign, kind="["), *parts, *operand, replace(sign, kind="]")]
        yield from (*tokens[done:start], *parts)
        done = end
    yield from tokens[done:]


def _signs(match: re.Match[str], sign: Token) -> Iterator[Token]:
    """A sign, a variable and an order for each differential below the bar."""
    orders = re.findall(rf"d;?({_LETTER});(?:\^\W+(\w+))?", match["by"])
    total = sum(int(k[:9] or 1) for _, k in orders if k.isdecimal() or not k)
    if (match["order"].strip("^{(});") or "1") not in (str(total), orders[0][1]):
        raise Mistake("the orders above and below differ; write d^2/dx^2", sign)
    for name, order in orders:
        yield from (sign, _word(sign, name), _word(sign, order or "1"))


def _word(place: Token, text: str) -> Token:
    return replace(place, kind="number" if text.isdecimal() else "word", text=text, gap="")


def _with_integrals(rest: deque[Token], names: Vocabulary) -> list[Token]:
    done: list[Token] = []
    waiting: list[tuple[int, int]] = []  # the place and depth of each sign that lacks its variable
    depth = 0
    while rest:
        token = rest.popleft()
        depth += (token.kind in OPENERS) - (token.kind in CLOSERS)
        place, outside = waiting[-1] if waiting else (0, 0)
        is_typed = bool(waiting) and done[place].text == "integral"
        if token.kind == "∫" or token.text == "integral" and rest[0].kind == "(":
            waiting.append((len(done), depth))
            done.append(replace(token, kind="∫"))
        elif is_typed and token.kind == "," and depth == outside + 1:
            done[waiting.pop()[0] + 1] = rest[0]
        elif waiting and not is_typed and (match := _differential(token, done[-1], rest, names)):
            done[waiting.pop()[0] + 1] = _word(token, match[2])
            done += [replace(token, text=match[1])] * bool(match[1])
            rest.extendleft([replace(token, text=match[3])] * bool(match[3]))
            token = replace(token, kind="d", text=f"d{match[2]}")
            if depth > outside:  # as above a fraction's bar, where it is a factor of 1
                done[place] = replace(done[place], text="")  # for the grammar: no dt ends it
                token = replace(token, kind="value", node=ONE)
            elif done[-1].kind == "*":
                done.pop()
        done.append(token)
    if waiting:
        raise Mistake(MISSING_DT, done[waiting[-1][0]])
    return done


def _differential(
    word: Token, before: Token, rest: deque[Token], names: Vocabulary
) -> re.Match[str] | None:
    """What stands before a differential in a word, its variable, and any further differentials."""
    is_name = word.text != "d" and names.value(word.text) or word.text.lower() in FUNCTIONS
    if word.kind != "word" or is_name:
        return None
    is_split = word.text.endswith("d") and rest[0].kind == "word"  # as d and θ are, in d\theta
    match = re.fullmatch(_DIFFERENTIAL, word.text[:200] + rest[0].text[:200] * is_split)
    if not match or before.kind == "^" and not match[1]:  # the d of \int_c^d y is a limit
        return None
    if is_split:
        rest.popleft()
    return match
