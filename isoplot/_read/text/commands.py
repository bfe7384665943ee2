"""What each LaTeX command stands for, by its name without the backslash."""

from .library import INVERSES
from .names import GREEK
from .tokens import BAR, BRACE, CLOSERS, NOTHING, WIDE


def _each(table: dict[str, str]) -> dict[str, str]:
    return {name: meaning for meaning, names in table.items() for name in names.split()}


SPACE = " "

# The kind of token. "quad", "row", "if" and "over" are for the layout, and don't reach the grammar.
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
        CLOSERS[BAR]: "rvert rVert",
        BRACE: "{ lbrace",
        CLOSERS[BRACE]: "} rbrace",
        "∑": "sum",
        "∏": "prod",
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
    **_each({"i": "imath imaginaryI"}),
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
        "there are no integrals in an equation; pass a function": "int iint iiint oint",
        "there are no derivatives in an equation": "partial nabla prime dot ddot",
        "there are no limits in an equation": "lim limsup liminf sup inf",
        r"write every term, or \sum_{n=1}^{8}": "dots cdots ldots dotsb dotsc vdots",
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
