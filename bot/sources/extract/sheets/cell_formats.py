"""A spreadsheet's numbers as its cells show them, except that dates are always written the ISO way."""

import re
from collections.abc import Callable
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import partial
from typing import NamedTuple

Formatter = Callable[[str], str]

BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    46: "[h]:mm:ss",
    **dict.fromkeys([37, 38], "#,##0;(#,##0)"),
    **dict.fromkeys([39, 40], "#,##0.00;(#,##0.00)"),
    **dict.fromkeys([14, 15, 16, 17, 22, *range(27, 32), 36, *range(50, 59)], "yyyy-mm-dd"),
    **dict.fromkeys([18, 19, 20, 21, 32, 33, 34, 35, 45, 47], "hh:mm:ss"),
}
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\[\]-]*+)[^\[\]]*+\]|[_*].|\[[^\[\]]*+\]')
_LONGEST_CODE = 255  # Excel allows no more.
_SECTION = re.compile(r'((?:"[^"]*"|[\\_*].|[^;])*+);')
_DIGITS = re.compile(r"(?P<whole>[#0?](?:,?[#0?])*)(?:\.(?P<fraction>[#0?]+))?")
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)
_DAY = 86_400


class _Layout(NamedTuple):
    before: str
    whole: str
    decimals: str
    after: str
    factor: int


def formatter(code: str, *, from_1904: bool = False) -> Formatter:
    sections = _SECTION.findall(code[:_LONGEST_CODE] + ";") or [""]
    bare = _bare(sections[0])
    if re.search(r"\[(h+|m+|s+)\]", sections[0], re.IGNORECASE):
        return _or_plain(lambda value: duration(timedelta(days=float(value))))
    if "general" not in bare and re.search("[ymdhs]", bare):
        return _or_plain(partial(_date, from_1904=from_1904, time_only=not re.search("[yd]|mmm", bare)))
    if re.search(r"\[[<>=]", code):  # For a conditional format, the plain number is clearer.
        return plain_number
    return _or_plain(partial(_by_sign, [_layout(section) for section in sections[:3]]))


def plain_number(value: str) -> str:
    """The number to 15 digits, as a spreadsheet shows it. Further digits are floating-point noise."""
    if value.isdigit():
        return value
    try:
        return f"{float(value):.15g}"
    except ValueError:
        return value


def iso_datetime(value: datetime | time) -> str:
    text = value.isoformat(" ", "seconds") if isinstance(value, datetime) else value.isoformat("seconds")
    return text.removesuffix(":00").removesuffix(" 00:00")


def duration(value: timedelta) -> str:
    minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
    return f"{'-' if value < timedelta() else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def _or_plain(format_value: Formatter) -> Formatter:
    def attempt(value: str) -> str:
        try:
            return format_value(value)
        except (ArithmeticError, ValueError):  # such as a date after the year 9999
            return plain_number(value)

    return attempt


def _shown(literal: re.Match[str]) -> str:
    return literal[1] or literal[2] or literal[3] or ""


def _date(value: str, from_1904: bool, time_only: bool) -> str:
    days = float(value)
    # Excel counts a 29 February 1900, which never was.
    epoch = datetime.fromisoformat("1904-01-01" if from_1904 else "1899-12-31" if days < 60 else "1899-12-30")
    when = epoch + timedelta(seconds=round(days * _DAY))
    return iso_datetime(when.time() if time_only else when)


def _bare(section: str) -> str:
    return _LITERAL.sub(lambda literal: "\0" * len(literal[0]), section).lower()


def _layout(section: str) -> _Layout | None:
    """Parse one section of a format. None for fractions, exponents and scaling, where the plain number is clearer."""
    numbers = list(_DIGITS.finditer(bare := _bare(section)))
    if len(numbers) != 1 or re.search(r"[#0?],(?![#0?])|\.(?<![#0?]\.)", bare):
        return None
    digits = numbers[0]
    before, after = (_LITERAL.sub(_shown, part) for part in (section[: digits.start()], section[digits.end() :]))
    return _Layout(
        before.lstrip(), digits["whole"], digits["fraction"] or "", after.rstrip(), 100 if "%" in bare else 1
    )


def _by_sign(layouts: list[_Layout | None], value: str) -> str:
    """Format `value` with the layout for its sign. The layouts are for positive numbers, negative ones and zero."""
    number = Decimal(plain_number(value))
    index = 1 if number < 0 else 0 if number else 2
    usual, layout = layouts[0], layouts[index if index < len(layouts) else 0]
    if not layout or (index == 2 < len(layouts) and "0" not in layout.whole + layout.decimals):  # a dash for zero
        return plain_number(value)
    # Where only its colour shows that a number is negative, it needs a minus sign.
    marks, usual_marks = (each.before + each.after if each else "" for each in (layout, usual))
    return _number(layout, number if marks in usual_marks else abs(number))


def _number(layout: _Layout, number: Decimal) -> str:
    number = (number * layout.factor).quantize(Decimal(10) ** -len(layout.decimals), context=_EXACT)
    whole, _, fraction = format(abs(number), ",f" if "," in layout.whole else "f").partition(".")
    fraction = fraction.rstrip("0").ljust(layout.decimals.count("0"), "0")
    whole = whole.zfill(layout.whole.count("0"))
    return f"{'-' if number < 0 else ''}{layout.before}{whole}{'.' if fraction else ''}{fraction}{layout.after}"
