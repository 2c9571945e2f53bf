"""Writing a number's digits by one section of a format: as a decimal, a fraction or a power of ten."""

import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import partial
from typing import NamedTuple

_EXACT = Context(prec=700, rounding=ROUND_HALF_UP)
_FRACTION = re.compile(r"(?:(?P<whole>[#0?,]+)[^#0?]+)?[#0?]+ */ *(?P<below>[1-9]\d*|[#0?]+)")
_SCALING = re.compile(r"(?<=[#0?.]),++(?![#0?])")
_GROUPING = re.compile(r"[#0?],+[#0?]")


class Token(NamedTuple):
    """A piece of a format code."""

    code: str  # in lower case; empty for quoted text
    text: str  # what it shows unless a part of the value takes its place


def plain_number(value: str) -> str:
    """The number to 15 digits, as a spreadsheet keeps it. Further digits are floating-point noise."""
    if value.isdigit():
        return value
    try:
        text = f"{float(value):.15g}"
    except ValueError:
        return value
    return f"{Decimal(text):f}" if "e-0" in text else text.upper()


def number_writer(tokens: list[Token]) -> Callable[[Decimal], str]:
    """A function that writes a number, without its sign, as the tokens say."""
    if any(token.code == "general" for token in tokens):
        return partial(_general, tokens)
    shape = "".join(_symbol(token) for token in tokens)  # one character for each token
    texts = [token.text for token in tokens]
    if fraction := _FRACTION.search(shape):
        return partial(_fraction, "".join(texts[: fraction.start()]), fraction, "".join(texts[fraction.end() :]))
    if (split := shape.find("E")) > 0:
        mantissa = _Decimal(shape[:split], texts[:split])
        return partial(_scientific, mantissa, texts[split], _Decimal(shape[split + 1 :], texts[split + 1 :]))
    return _Decimal(shape, texts).write


def _symbol(token: Token) -> str:
    if token.code in ("e+", "e-"):
        return "E"
    return token.code if len(token.code) == 1 else " " if token.text.isspace() else "x"


class _Decimal:
    """A layout of digit placeholders (0, # and ?) around a decimal point, with any text between them."""

    def __init__(self, shape: str, texts: list[str]) -> None:
        places = [index for index, symbol in enumerate(shape) if symbol in "#0?"]
        self._point = shape.index(".") if places and "." in shape else len(shape)
        self.whole = [index for index in places if index < self._point]
        self._decimals = places[len(self.whole) :]
        self._fewest_whole = len("".join(shape[index] for index in self.whole).lstrip("#?"))
        self._fewest_decimals = len("".join(shape[index] for index in self._decimals).rstrip("#?"))
        self._grouping = "," if _GROUPING.search(shape, 0, self._point) else ""
        self._shift = 2 * ("%" in shape) - 3 * sum(map(len, _SCALING.findall(shape)))
        self.step = Decimal(1).scaleb(-len(self._decimals))
        self._texts = [*texts, ""]
        for found in re.finditer(r"[#0?][#0?,]*|(?<=\.),+", shape):
            self._texts[found.start() : found.end()] = [""] * len(found[0])

    def write(self, number: Decimal) -> str:
        number = abs(number).scaleb(self._shift).quantize(self.step, context=_EXACT)
        whole, _, decimals = format(number, f"{self._grouping}f").partition(".")
        whole = whole.lstrip("0")
        if len(whole.replace(",", "")) < self._fewest_whole:
            width = self._fewest_whole + ((self._fewest_whole - 1) // 3 if self._grouping else 0)
            whole = format(int(number), f"0{width}{self._grouping}")
        decimals = decimals.rstrip("0").ljust(self._fewest_decimals, "0")
        texts = self._texts.copy()
        for index in self.whole[:0:-1]:
            whole, texts[index] = whole[:-1], whole[-1:]
        texts[self._point] = "." if decimals else ""
        if self.whole:
            texts[self.whole[0]] = whole  # The first placeholder takes all the digits that are left.
        elif self._decimals:
            texts[self._point] = whole + texts[self._point]
        for index, digit in zip(self._decimals, decimals, strict=False):
            texts[index] = digit
        return "".join(texts)


def _general(tokens: list[Token], number: Decimal) -> str:
    return "".join(plain_number(str(abs(number))) if token.code == "general" else token.text for token in tokens)


def _scientific(mantissa: _Decimal, letter: str, exponent: _Decimal, number: Decimal) -> str:
    """With several whole digits, as in ##0.0E+0, the power is a multiple of their count."""
    digits = max(len(mantissa.whole), 1)
    power = number.adjusted() // digits * digits if number else 0
    if abs(number).scaleb(-power).quantize(mantissa.step, context=_EXACT) >= 10**digits:
        power += digits
    sign = "-" if power < 0 else letter[1].strip("-")
    return f"{mantissa.write(number.scaleb(-power))}{letter[0]}{sign}{exponent.write(Decimal(power)) or 0}"


def _fraction(before: str, layout: re.Match[str], after: str, number: Decimal) -> str:
    exact = Fraction(abs(number)) * (100 if "%" in layout.string else 1)
    if layout["below"][0] in "#0?":
        above, below = exact.limit_denominator(10 ** len(layout["below"]) - 1).as_integer_ratio()
    else:
        below = int(layout["below"])
        above = int(exact * below + Fraction(1, 2))
    if not layout["whole"]:
        return f"{before}{above}/{below}{after}"
    whole, above = divmod(above, below)
    parts = (
        [format(whole, "," if "," in layout["whole"] else "")] if whole or not above or "0" in layout["whole"] else []
    )
    return before + " ".join([*parts, f"{above}/{below}"] if above else parts) + after
