"""A spreadsheet's numbers as its cells show them, except that dates are always written the ISO way."""

import re
from collections.abc import Callable
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import partial

Formatter = Callable[[str], str]

BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    46: "[h]:mm:ss",
    **dict.fromkeys([37, 38], "#,##0"),
    **dict.fromkeys([39, 40], "#,##0.00"),
    **dict.fromkeys([14, 15, 16, 17, 22, *range(27, 32), 36, *range(50, 59)], "yyyy-mm-dd"),
    **dict.fromkeys([18, 19, 20, 21, 32, 33, 34, 35, 45, 47], "hh:mm:ss"),
}
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|[_*].|\[[^\]]*\]')
_DIGITS = re.compile(r"(?P<whole>[#0?](?:,?[#0?])*)(?:\.(?P<fraction>[#0?]+))?")
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)
_DAY = 86_400


def formatter(code: str, *, from_1904: bool = False) -> Formatter:
    """Of a format's sections only the first is used, so a negative number always has a minus sign."""
    section = code.partition(";")[0]
    bare = _LITERAL.sub(lambda literal: "\0" * len(literal[0]), section).lower()
    if re.search(r"\[(h+|m+|s+)\]", section, re.IGNORECASE):
        return _or_plain(lambda value: duration(timedelta(days=float(value))))
    if "general" not in bare and re.search("[ymdhs]", bare):
        return _or_plain(partial(_date, from_1904=from_1904, time_only=not re.search("[yd]|mmm", bare)))
    numbers = list(_DIGITS.finditer(bare))
    # Fractions, exponents, conditions and thousands that are left out: the number itself says more.
    if len(numbers) != 1 or re.search(r"\[[<>=]", section) or re.search(r"[#0?],(?![#0?])|\.(?<![#0?]\.)", bare):
        return plain_number
    digits = numbers[0]
    before, after = (_LITERAL.sub(_shown, part) for part in (section[: digits.start()], section[digits.end() :]))
    return _or_plain(partial(_number, digits, before.lstrip(), after.rstrip(), 100 if "%" in bare else 1))


def plain_number(value: str) -> str:
    """A spreadsheet shows 15 digits; any more are the noise of binary fractions."""
    if value.isdigit():
        return value
    try:
        return f"{float(value):.15g}"
    except ValueError:
        return value


def moment(value: datetime | time) -> str:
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
    return moment(when.time() if time_only else when)


def _number(digits: re.Match[str], before: str, after: str, factor: int, value: str) -> str:
    decimals = digits["fraction"] or ""
    number = (Decimal(plain_number(value)) * factor).quantize(Decimal(10) ** -len(decimals), context=_EXACT)
    whole, _, fraction = format(abs(number), ",f" if "," in digits["whole"] else "f").partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    whole = whole.zfill(digits["whole"].count("0"))
    return f"{'-' if number < 0 else ''}{before}{whole}{'.' if fraction else ''}{fraction}{after}"
