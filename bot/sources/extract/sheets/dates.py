"""Writing a count of days as a date, a time or an elapsed time, by one section of a format."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial

from bot.sources.extract.sheets.digits import Token

_DAY = 86_400
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_FIELD = re.compile(r"\[?([ymdhs])\1*\]?|e+|b+|a{3,}")
_ALL_FIGURES = re.compile(r"(?<![\d:])\d{1,4}([./-]) ?\d\d?\1 ?\d{1,4}(?!\d)")
_EPOCH_1900, _EPOCH_1904 = datetime.fromisoformat("1899-12-30"), datetime.fromisoformat("1904-01-01")
_BUDDHIST_ERA = 543


def is_date(tokens: list[Token]) -> bool:
    """Whether the tokens lay out a date or a time. Letters beside digit placeholders, as in `0 days`, do not."""
    codes = re.sub(r"(?<=[s\]])[.,]0+", "", "".join(token.code for token in tokens if not _is_condition(token)))
    return not re.search("[#0?]|general", codes) and any(_FIELD.fullmatch(token.code) for token in tokens)


def date_writer(tokens: list[Token], from_1904: bool) -> Callable[[Decimal], str]:
    """A function that writes a count of days as the tokens say. Names of months and days are in English."""
    fields = [index for index, token in enumerate(tokens) if _FIELD.fullmatch(token.code)]
    units = "".join(tokens[index].code.lstrip("[")[0] for index in fields)
    tokens = tokens.copy()
    for minutes in re.finditer("(?<=h)m|m(?=s)", units):  # Elsewhere, m is the month.
        if (code := tokens[fields[minutes.start()]].code) in ("m", "mm"):
            tokens[fields[minutes.start()]] = Token(code.upper(), "")
    return partial(_write, tokens, {token.code[:1] for token in tokens}, from_1904)


def year_first(shown: str, iso_date: str) -> str:
    """The text with a date such as 1/3/24 rewritten as 2024-03-01, since readers differ on which is the month."""
    return _ALL_FIGURES.sub(iso_date, shown, count=1)


def day_count(iso_date: str, from_1904: bool) -> float:
    when = datetime.fromisoformat(iso_date if "-" in iso_date else f"1899-12-30T{iso_date.lstrip('T')}")
    return (when.replace(tzinfo=None) - (_EPOCH_1904 if from_1904 else _EPOCH_1900)) / timedelta(days=1)


def _is_condition(token: Token) -> bool:
    return token.code.startswith(("[<", "[>", "[="))


def _write(tokens: list[Token], letters: set[str], from_1904: bool, days: Decimal) -> str:
    has_date = not letters.isdisjoint("ymdeb")
    codes = [token.code for token in tokens]
    seconds, part = divmod(round(abs(days) * _DAY * 10 ** codes.count("0")), 10 ** codes.count("0"))
    # Excel counts a 29 February 1900, which never was.
    epoch = _EPOCH_1904 if from_1904 else _EPOCH_1900 + timedelta(days=0 < days < 60)
    when = epoch + timedelta(seconds=-seconds if days < 0 and has_date else seconds)
    decimals = iter(str(part).zfill(codes.count("0")))
    twelve_hours = "am/pm" in codes or "a/p" in codes
    text = "".join(next(decimals) if each.code == "0" else _field(each, when, seconds, twelve_hours) for each in tokens)
    if days < 0 and not has_date and not any(token.text.strip() in ("-", "(") for token in tokens):
        return f"-{text}"
    return year_first(text, when.date().isoformat()) if letters >= {"m", "d"} else text


def _field(token: Token, when: datetime, seconds: int, twelve_hours: bool) -> str:
    code, width = token.code, min(len(token.code), 2)
    if code in ("am/pm", "a/p"):
        return token.text.split("/")[when.hour >= 12]
    if code.startswith("g"):  # the name of a Japanese era, whose year is given in full instead
        return ""
    if not _FIELD.fullmatch(code.lower()):
        return token.text
    if code[0] == "[":
        return str(seconds // _SECONDS[code[1]]).zfill(len(code) - 2)
    if code[0] in "yeb":
        year = str(when.year + (_BUDDHIST_ERA if code[0] == "b" else 0))
        return year if len(code) > 2 or code[0] == "e" else year[-2:]
    if code[0] in "mda" and len(code) > 2:
        name = when.strftime("%B" if code[0] == "m" else "%A")
        return name[:3] if len(code) == 3 else name[0] if code == "mmmmm" else name
    hour = (when.hour - 1) % 12 + 1 if twelve_hours else when.hour
    return str({"m": when.month, "d": when.day, "h": hour, "M": when.minute, "s": when.second}[code[0]]).zfill(width)
