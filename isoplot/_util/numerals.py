"""Numbers as short labels, which are exact where that is plain: 1/3, 3π/2 or 2√3."""

import math
from collections.abc import Iterable
from fractions import Fraction

_UNITS = {"": 1, "π": math.pi, "e": math.e, "e²": math.e**2}
_UNITS |= {f"/{symbol}": 1 / unit for symbol, unit in _UNITS.items() if symbol}
_UNITS |= {f"√{n}": math.sqrt(n) for n in (2, 3, 5, 6, 7, 10)}


def point_label(point: Iterable[float], pitches: Iterable[float]) -> str:
    """A point as text, such as (π/2, 1). `pitches` are a pixel's sides there, in data units."""
    return f"({', '.join(map(numeral, point, map(abs, pitches)))})"


def numeral(value: float, pitch: float) -> str:
    """A number in an exact form, or else with enough digits to tell one pixel from the next."""
    sign, size = "−" * bool(value < 0), abs(float(value))
    if size < 1e-4 * pitch:
        return "0"
    for symbol, unit in _UNITS.items():
        ratio = Fraction(size / unit).limit_denominator(1 if "/" in symbol else 12)
        top, bottom = ratio.as_integer_ratio()
        is_short = top < (100 if symbol == "π" else 30) and (symbol or bottom != 10)
        if is_short and abs(size - ratio * unit) <= min(1e-5 * pitch, 3e-8 * size):
            factor = "" if top == 1 and symbol and "/" not in symbol else top
            return f"{sign}{factor}{symbol}/{bottom}".removesuffix("/1")
    digits = min(max(math.floor(math.log10(size)) - math.floor(math.log10(pitch)) + 1, 3), 17)
    return f"{sign}{float(f'{size:.{digits}g}'):.{max(digits, 6)}g}".replace("e-", "e−")
