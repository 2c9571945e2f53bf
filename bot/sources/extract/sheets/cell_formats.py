"""Number format codes such as `$#,##0;($#,##0)`: their sections, and which section shows a value."""

import operator
import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from bot.sources.extract.sheets.dates import date_writer, is_date
from bot.sources.extract.sheets.digits import Token, number_writer, plain_number

Formatter = Callable[[str], str]

# The formats that a workbook names by number alone. Currency and dates follow the viewer's region.
BUILT_IN = {
    **dict(enumerate(["General", "0", "0.00", "#,##0", "#,##0.00"])),
    **dict.fromkeys([5, 6], "$#,##0;($#,##0)"),
    **dict.fromkeys([7, 8], "$#,##0.00;($#,##0.00)"),
    **dict(enumerate(["0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??"], 9)),
    **dict.fromkeys([14, *range(27, 32), 36, *range(50, 59), *range(71, 75), 81], "yyyy-mm-dd"),
    **dict(enumerate(["d-mmm-yy", "d-mmm", "mmm-yy", "h:mm AM/PM", "h:mm:ss AM/PM"], 15)),
    **dict.fromkeys([20, 32, 34, 75], "h:mm"),
    **dict.fromkeys([21, 33, 35, 76], "h:mm:ss"),
    **dict.fromkeys([22, 77], "yyyy-mm-dd hh:mm"),
    **dict.fromkeys([37, 38], "#,##0;(#,##0)"),
    **dict.fromkeys([39, 40], "#,##0.00;(#,##0.00)"),
    41: "#,##0;(#,##0);-",
    42: "$#,##0;$(#,##0);$-",
    43: "#,##0.00;(#,##0.00);-",
    44: "$#,##0.00;$(#,##0.00);$-",
    **dict(enumerate(["mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0", "@"], 45)),
    **dict(enumerate(["0", "0.00", "#,##0", "#,##0.00"], 59)),
    **dict(enumerate(["0%", "0.00%", "# ?/?", "# ??/??"], 67)),
    **dict(enumerate(["mm:ss", "[h]:mm:ss", "mm:ss.0"], 78)),
}
_LONGEST_CODE = 255  # Excel allows no more.
_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"?|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]|(?P<space>_).|\*.'
    r"|(?P<code>\[(?:h+|m+|s+)\]|\[[<>=][^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|e+|g+|b+|a{3,}|[^\[])"
    r"|\[[^\]]*\]",
    re.IGNORECASE | re.DOTALL,
)
_CONDITION = re.compile(r"\[(<>|[<>]=?|=) *([-+]?\d*\.?\d+(?:e[-+]?\d+)?) *\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_NEGATIVE_SIGN = re.compile("[-−–(▼]")


class _Section(NamedTuple):
    comparison: Callable[[Decimal, Decimal], bool] | None  # None if it takes every number that is left
    bound: Decimal
    write: Callable[[Decimal], str]
    needs_minus: bool


def formatter(code: str, *, from_1904: bool = False) -> Formatter:
    """A function from a stored number to the text that the format shows for it."""
    parts = [part for part in _split(code)[:3] if not _is_for_text(part)]
    if not parts or code.lower() in ("", "general"):
        return plain_number
    return partial(_format_number, [_section(parts, index, from_1904) for index in range(len(parts))])


def text_formatter(code: str) -> Formatter | None:
    """A function from a cell's text to what the format shows for it. None if the format leaves text alone."""
    *others, last = _split(code)
    if len(others) < 3 and not _is_for_text(last):
        return None
    if "".join(token.text for token in last).strip().lower() in ("@", "general"):
        return None
    return lambda text: "".join(text if token.code == "@" else token.text for token in last)


def _split(code: str) -> list[list[Token]]:
    """The tokens of each section. Colours, locales and fill characters give empty tokens."""
    parts: list[list[Token]] = [[]]
    for found in _TOKEN.finditer(code[:_LONGEST_CODE]):
        if found["code"] == ";":
            parts.append([])
        elif found["code"]:
            parts[-1].append(Token(found[0].lower(), "" if found[0].startswith("[") else found[0]))
        else:
            text = found["quoted"] or found["escaped"] or found["currency"] or (" " if found["space"] else "")
            parts[-1].append(Token("", text))
    return parts


def _is_for_text(tokens: list[Token]) -> bool:
    codes = {token.code for token in tokens}
    return "@" in codes and not codes & {"0", "#", "?"} and not is_date(tokens)


def _section(parts: list[list[Token]], index: int, from_1904: bool) -> _Section:
    tokens = parts[index]
    comparison, bound = _condition(tokens) or (None, Decimal())
    if not comparison and index < len(parts) - 1:  # Without conditions: positive, negative, zero.
        comparison = operator.lt if index else operator.gt if len(parts) == 3 else operator.ge
    if is_date(tokens):
        return _Section(comparison, bound, date_writer(tokens, from_1904), needs_minus=False)
    # A number that only its colour shows to be negative gets a minus sign.
    marks = _marks(tokens)
    if any(map(_condition, parts)) and (bound or comparison is not _COMPARISONS["<"]):
        is_marked = bool(_NEGATIVE_SIGN.search(marks))
    else:
        is_marked = marks not in _marks(parts[-1 if _condition(parts[0]) else 0])
    has_digits = any(token.code in ("0", "#", "?", "general") for token in tokens)
    return _Section(comparison, bound, number_writer(tokens), has_digits and not is_marked)


def _condition(tokens: list[Token]) -> tuple[Callable[[Decimal, Decimal], bool], Decimal] | None:
    found = _CONDITION.search("".join(token.code for token in tokens))
    return (_COMPARISONS[found[1]], Decimal(found[2])) if found else None


def _marks(tokens: list[Token]) -> str:
    """What a section shows besides the number."""
    return "".join(token.text.strip() for token in tokens if token.code not in ("0", "#", "?", ",", ".", "general"))


def _format_number(sections: list[_Section], value: str) -> str:
    try:
        number = Decimal(f"{float(value):.15g}")
        for comparison, bound, write, needs_minus in sections:
            if not comparison or comparison(number, bound):
                text = write(number).strip()
                return f"-{text}" if needs_minus and number < 0 and re.search("[1-9]", text) else text
    except (ArithmeticError, ValueError):  # such as a date after the year 9999
        pass
    return plain_number(value)
