r"""The many spellings of derivatives and integrals, brought to one before their words are resolved.

`\frac{d^2}{dx^2}` becomes the tokens `∂ x 2`. An integral's sign is followed by its variable.
"""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..._graph.node import ONE
from .library import FUNCTIONS
from .names import GREEK, Vocabulary
from .tokens import CLOSERS, OPENERS, Mistake, Token

MISSING_DT = r"this integral lacks its dt; write \int_0^x t^2 dt, or integral(t^2, t, 0, x)"

# The patterns for a derivative match tokens that are each followed by one space.
_LETTER = rf"(?:{'|'.join(GREEK)}|[^\W\d_])(?:_[^\W_d]+|\d+)?"
_ORDER = r"(?:\^ (?:\w+|[{(] \w+ [})]) )?"
_DERIVATIVE = re.compile(
    rf"""(?<![^ ]) (?P<bracket>\([ ])? (?P<frac>\\frac[ ]\{{[ ])?
         d[ ]? (?P<order>{_ORDER.replace(" ", "[ ]")}) (?P<of>\w+[ ])? (?P<arguments>\([^()]*\)[ ])?
         (?(frac)\}}[ ]\{{|/)[ ] (?P<by>(?:d[ ]?{_LETTER}[ ]{_ORDER.replace(" ", "[ ]")})+)
         (?(frac)\}}[ ]) (?(bracket)\)[ ]) (?(of)(?!\())""",
    re.VERBOSE,
)
_DIFFERENTIAL = re.compile(rf"(\w*?)d({_LETTER})((?:d{_LETTER}){{0,2}})")


def with_calculus(tokens: Sequence[Token], names: Vocabulary) -> list[Token]:
    """The tokens in that one spelling. A name of the user's own, such as dt, stays a name."""
    return _with_integrals(deque(_with_derivatives(tokens, names)), names)


def _with_derivatives(tokens: Sequence[Token], names: Vocabulary) -> Iterator[Token]:
    spelled = "".join(
        f"{t.text if t.kind in ('word', 'number', 'function') else t.kind} " for t in tokens
    )
    done = 0
    for match in _DERIVATIVE.finditer(spelled):
        start, end, inner, outer = (
            spelled.count(" ", 0, k) for k in match.span() + match.span("arguments")
        )
        has_operand = match["of"] or match["arguments"]
        if names.value(match["by"].split()[0].rstrip("d")) or has_operand and names.value("d"):
            continue
        sign = replace(tokens[start], kind="∂", end=tokens[end - 1].end)
        orders = re.findall(rf"d ?({_LETTER}) (?:\^\W+(\w+))?", match["by"])
        total = str(sum(int(k[:9] or 1) for _, k in orders if k.isdecimal() or not k))
        if (match["order"].strip("^{(}) ") or "1") not in (total, orders[0][1]):
            raise Mistake("the orders above and below differ; write d^2/dx^2", sign)
        parts = [
            part for name, k in orders for part in (sign, _word(sign, name), _word(sign, k or "1"))
        ]
        if has_operand:
            parts += [_word(sign, name) for name in (match["of"] or "").split()] + [
                *tokens[inner:outer]
            ]
            parts = [replace(sign, kind="["), *parts, replace(sign, kind="]")]
        yield from (*tokens[done:start], *parts)
        done = end
    yield from tokens[done:]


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
                done[place], token = (
                    replace(done[place], text=""),
                    replace(token, kind="value", node=ONE),
                )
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
    if (
        word.kind != "word"
        or word.text.lower() in FUNCTIONS
        or word.text != "d"
        and names.value(word.text)
    ):
        return None
    is_split = word.text.endswith("d") and rest[0].kind == "word"  # as d and θ are, in d\theta
    match = _DIFFERENTIAL.fullmatch(word.text[:200] + rest[0].text[:200] * is_split)
    if not match or before.kind == "^" and not match[1]:  # the d of \int_c^d y is a limit
        return None
    if is_split:
        rest.popleft()
    return match
