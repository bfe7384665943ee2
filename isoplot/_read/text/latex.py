r"""LaTeX respelled as the grammar's tokens: `\le` is `<=`, and `\frac56` is `\frac{5}{6}`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches

from ..calculus.derivatives import DIFFERENTIAL_EQUATION
from .library import FUNCTIONS, INVERSES
from .names import GREEK
from .tokens import BAR, BRACE, CLOSER_OF, NOTHING, WIDE, Mistake, Token, argument_count, quoted

SPACE = " "

# The counts are bounded so that no text makes a pattern backtrack for long.
_GROUP = r"\s*\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,200}\}){0,200}\}){0,200}\}"
_BAR = r"\s*(?:\||\\\||\\[lr]?[vV]ert)"
_LENGTH = r"\s*-?[0-9.]{1,9}\s*(?:pt|mu|em|ex|mm|cm)"

# Stretches that are more than a command's name, and the kind of token that each is.
_PHRASES = {
    r"^[ \t]*%.*|%[ \t]*$|</?math\b[^<>]{0,40}>": SPACE,
    r"\\(?:label|tag|[hv]?phantom|[hvm]space|(?:text)?color)\*?" + _GROUP: SPACE,
    r"\\m?kern" + _LENGTH + r"|\t": SPACE,
    r"~|\\\s": WIDE,
    # An equation's number
    r"\\(?:q?quad|hfill|eqno)\s*\([0-9.]{1,9}[a-d]?\)(?=[\s$.,]*(?:\\[\]\\]|\\end|\}|\Z))": SPACE,
    r"\\m?(?:left|right)\s*\.": NOTHING,
    r"\\(?:m?left|[bB]igg?l)" + _BAR: BAR,
    r"\\(?:m?right|[bB]igg?r)" + _BAR: CLOSER_OF[BAR],
    r"\\left\s*<": "(",
    r"\\right\s*>": ")",
    r"\\\\\s*\[" + _LENGTH + r"\]": "row",
    r"\^\s*(?:\\circ|\{\s*\\circ\s*\})": "°",
    r"\^\s*\{(?:\s*\\prime){1,9}\s*\}|\^?\\prime": "'",
    r"\\not\s*=": "!=",
    r"\\in\s*(?:\\mathbb\s*(?:R|\{\s*R\s*\})|\\R\b)": "∈R",
    r"(?s:\\mathord\{\\left/.{0,400}?\\nulldelimiterspace\})": "over",  # MathType's slanted bar
    r"\\sqrt\s*\[": r"\sqrt[]",
    r"\\begin\s*\{(?:array|align(?:ed)?at\*?)\}(?:\[[tcb]\])?" + _GROUP: "begin",
    r"\\begin\s*\{\w{1,20}\*?\}": "begin",
    r"\\end\s*\{\w{1,20}\*?\}": "finish",
    r"\\(?:operatorname\*?|(?:mathrm|text)(?=\{log\}))\s*\{\s*\w{1,20}\s*\}": "operator",
    r"\\(?:[a-zA-Z]+|.|\Z)": "command",
    "_(?![a-zA-Z0-9])": "_",
    r"\$": "quad",
    r"\{": "group",
    r"\}": "}",
    "∑": "∑",
    "∏": "∏",
    "∫": "∫",
    "(?s:.)": "character",
}
_PHRASE = re.compile("|".join(f"({pattern})" for pattern in _PHRASES), re.MULTILINE)
_KINDS = [NOTHING, *_PHRASES.values()]

_MISREADINGS = {
    r"\\\\(?:[dt]?frac|sqrt|left|right|cdot|begin)\b": "this backslash is doubled; write one",
    r"\d\{,\}\d": "a comma in a number is ambiguous; write 0.5 or 1000",
    r"\\log_(?:[01]\d|\d0)": r"this is ambiguous in LaTeX; put the base in braces, \log_{10}",
    r"\d[eE][-+]\d": r"this is ambiguous in LaTeX; write 2\cdot 10^{-3}, or 2e - 3 with spaces",
    r"\\(?:(?:sin|cos|tan|sec|csc|cot)h?|log|ln)\d+\(": (
        r"this is ambiguous; write the number as in \sin(2x), \sin^2(x) or \log_2(x)"
    ),
    r"\\\{[\s{]*(?:\\left\s*)?\([\s{]*x\s*,\s*y\b": "give a set's condition alone: x^2 + y^2 = 1",
    r"\A[^\\$]*[\w)|]\s\{\\displaystyle": (
        r"the formula seems to be here twice; paste only the part from {\displaystyle on"
    ),
}

_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t", "\v": "v"}


def _each(table: dict[str, str]) -> dict[str, str]:
    return {name: meaning for meaning, names in table.items() for name in names.split()}


# Commands, by their names without the backslash, and the kind of token that each is.
# "quad", "row", "if" and "over" are for the layout, and don't reach the grammar.
SYMBOLS = _each(
    {
        "*": "cdot times ast bullet centerdot",
        "/": "div slash",
        "%": "bmod mod",
        "±": "pm mp",
        "=": "equiv coloneqq coloneq triangleq",
        "!=": "ne neq",
        "<": "lt",
        ">": "gt",
        "<=": "le leq leqslant leqq",
        ">=": "ge geq geqslant geqq",
        "∈": "in",
        "and": "land wedge &",
        "or": "lor vee",
        "not": "lnot neg",
        ":": "colon",
        "°": "degree",
        "(": "langle lparen",
        ")": "rangle rparen",
        "[": "lbrack",
        "]": "rbrack",
        "⌊": "lfloor",
        "⌋": "rfloor",
        "⌈": "lceil",
        "⌉": "rceil",
        "|": "vert mid | Vert",
        BAR: "lvert lVert",
        CLOSER_OF[BAR]: "rvert rVert",
        BRACE: "{ lbrace",
        CLOSER_OF[BRACE]: "} rbrace",
        "∑": "sum",
        "∏": "prod",
        "∫": "int intop",
        "...": "dots cdots ldots dotsb dotsc",
        "quad": "quad qquad hfill ( ) [ ]",
        "row": "\\ cr newline",
        "if": "forall",
        "over": "over choose",
        SPACE: ", thinspace",
        WIDE: "; : > space enspace medspace thickspace nobreakspace",
        NOTHING: """
            ! / left right middle mleft mright big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr
            Biggl Biggr limits nolimits displaystyle textstyle scriptstyle scriptscriptstyle
            nonumber notag strut mathstrut allowbreak negthinspace funcapply ensuremath boxed
            small large Large LARGE huge Huge normalsize rm it bf sf mathrm mathit mathbf mathsf
            mathtt mathnormal boldsymbol bm vec text textrm textit textbf textnormal textup mbox
            hbox operatorname mathop mathbin mathrel mathord mathopen mathclose eqalign
        """,
    }
)

WORDS = {
    **GREEK,
    **{f"var{name}": GREEK[name] for name in ("epsilon", "theta", "phi", "rho", "sigma", "kappa")},
    **{f"up{name}": GREEK[name] for name in ("pi", "theta")},
    **_each({"inf": "infty", "l": "ell", "hbar": "hbar", "e": "exponentialE"}),
    **_each({"i": "imath imaginaryI", "d": "partial differentialD"}),
}

_OPERATORS = "exp ln log min max gcd lcm arg Re Im sgn sign abs floor ceil erf erfc sinc cosec"
NAMED_FUNCTIONS = {
    **{name: name.lower() for name in (*INVERSES, *INVERSES.values(), *_OPERATORS.split())},
    **{"lg": "log10", "tg": "tan", "ctg": "cot", "arctg": "arctan"},
}

# Commands that take their arguments in braces.
BUILDERS = _each(
    {
        r"\frac": "frac dfrac tfrac cfrac sfrac nicefrac",
        r"\binom": "binom dbinom tbinom",
        r"\sqrt": "sqrt",
        r"\overline": "overline bar",
    }
)

REFUSALS = _each(
    {
        r"write each integral with its limits, as in \int_0^1": "iint iiint oint",
        "write each partial derivative, as in d/dx f(x, y)": "nabla",
        DIFFERENTIAL_EQUATION: "dot ddot",
        "there are no limits in an equation": "lim limsup liminf sup inf",
        "a curve needs =, or an inequality": "approx sim simeq cong propto ll gg",
        "write f(x) = ..., or one equation": "to mapsto rightarrow Rightarrow implies iff",
        "write a set as inequalities, joined by 'and' or 'or'": "cup cap setminus notin mathbb",
        "a name can't have an accent; use a subscript": "hat tilde widehat widetilde",
        "write mod(a, b)": "pmod",
        "divide by 100, or write mod(a, b)": "%",
    }
)

# What an environment's rows are: pieces, the parts of a pair, either of those, or lines.
ENVIRONMENTS = _each(
    {
        "cases": "cases dcases rcases drcases",
        "pair": "pmatrix bmatrix",
        "array": "array matrix smallmatrix",
        "lines": """
            equation displaymath math align aligned alignat alignedat flalign eqnarray gather
            gathered split multline multlined subequations dmath
        """,
    }
)

KNOWN = {*SYMBOLS, *WORDS, *NAMED_FUNCTIONS, *BUILDERS, "begin", "end"}


def holds_latex(characters: Iterable[Token]) -> bool:
    return any(character.text in "\\$∑∏∫" for character in characters)


def respelled(characters: Sequence[Token]) -> list[Token]:
    """The characters, with LaTeX's own turned into tokens."""
    plain = "".join(character.text for character in characters)
    for pattern, cause in _MISREADINGS.items():
        if match := re.search(pattern, plain):
            raise Mistake(cause, characters[match.start()], characters[match.end() - 1])
    return list(_with_arguments(_parts(plain, characters)))


def lost_backslash(text: str) -> Mistake | None:
    r"""The place where Python seems to have made a control character of `\f` in `\frac`."""
    for match in re.finditer(r"([\a\b\f\n\r\t\v])(?!(?<=\n)(?:e\^|[eu]\s*[=(]))([a-zA-Z]+)", text):
        name = _ESCAPES[match[1]] + match[2]
        if name in KNOWN or name in REFUSALS or name == "tag" or match[1] in "\a\b\f\v":
            command = quoted("\\" + name)
            cause = (
                f"Python has turned the \\{name[0]} of {command} into a control character; "
                'write LaTeX as a raw string, r"..."'
            )
            return Mistake(cause, Token("stray", name, *match.span(), source=text))
    return None


def check_backslashes(text: str) -> None:
    if mistake := lost_backslash(text):
        raise mistake


def _parts(plain: str, characters: Sequence[Token]) -> Iterator[Token]:
    is_table = r"\begin" in plain
    previous = Token(NOTHING, "", 0, 0)
    for match in _PHRASE.finditer(plain):
        start, end = match.span()
        kind = _KINDS[match.lastindex or 0]
        part = Token(kind, match[0], characters[start].start, characters[end - 1].end)
        if part.text == "&" and (is_table or plain[end : end + 2].strip().startswith("=")):
            part = replace(part, kind="&")
        elif part.text == "_" and not (previous.kind == "character" and previous.text.isalnum()):
            part = replace(part, kind="_")
        elif part.text == " " and previous.kind == "word" and plain[end : end + 1].isalpha():
            part = replace(part, kind=NOTHING)  # it only ends the name, as in 1/\pi x
        yield (previous := _meant(part))


def _meant(part: Token) -> Token:
    if part.kind == "command":
        part = _command(part)
    elif part.kind in ("operator", "begin", "finish"):
        part = _named(part, re.findall(r"\w+", part.text)[1])
    return replace(part, kind="character", text=part.kind) if part.kind.isspace() else part


def _command(command: Token) -> Token:
    name = command.text[1:]
    if name == "_":
        return replace(command, kind="character", text="_")
    if name in SYMBOLS or name in BUILDERS:
        return replace(command, kind=SYMBOLS.get(name, BUILDERS.get(name, NOTHING)))
    for kind, table in (("word", WORDS), ("function", NAMED_FUNCTIONS)):
        if name in table:
            return replace(command, kind=kind, text=table[name])
    if name in REFUSALS:
        raise Mistake(f"can't read {command.text}: {REFUSALS[name]}", command)
    near = get_close_matches(name[:32], sorted(KNOWN), n=1, cutoff=0.75)  # 3 of 4 letters
    advice = f"did you mean \\{near[0]}?" if near else "write it out, or remove it"
    raise Mistake(f"unknown LaTeX command {quoted(command.text)}; {advice}", command)


def _named(part: Token, name: str) -> Token:
    if part.kind == "operator":
        function = NAMED_FUNCTIONS.get(name, name.lower())
        if function in FUNCTIONS and name != "Li":
            return replace(part, kind="function", text=function)
        return replace(part, kind="word", text=name)
    if name not in ENVIRONMENTS:
        cause = f"can't read the environment {quoted(name)}; use equation, aligned or cases"
        raise Mistake(cause, part)
    return replace(part, text=name)


def _with_arguments(parts: Iterable[Token]) -> Iterator[Token]:
    """The parts, with "{" and "}" round each argument. TeX takes a bare one to be a character."""
    wanted = 0
    outside: list[tuple[str, int]] = []  # for each open brace, its closer and what is wanted then
    for part in parts:
        if part.kind == NOTHING or part.text.isspace():
            yield part
        elif part.kind == "group":
            yield replace(part, kind="{") if wanted else part
            outside.append(("}", max(wanted - 1, 0)))
            wanted = 0
        elif outside and part.text == outside[-1][0]:
            yield replace(part, kind="}")
            wanted = outside.pop()[1]
        elif wanted and (part.kind == "word" or part.kind == "character" and part.text.isalnum()):
            yield from (replace(part, kind="{"), part, replace(part, kind="}"))
            wanted -= 1
        elif part.kind == r"\sqrt[]":
            yield from (part, replace(part, kind="{"))
            outside.append(("]", 1))
            wanted = 0
        else:
            yield part
            wanted = argument_count(part.kind) + (part.kind == "_")
