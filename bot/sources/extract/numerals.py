"""List numbers in the letters and numerals that word processors offer."""

# The kinds of numerals, by how each writes one.
BY_FIRST_NUMERAL = {"1": "decimal", "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
_LATIN = "abcdefghijklmnopqrstuvwxyz"
_ALPHABETS = {
    "lowerLetter": _LATIN,
    "upperLetter": _LATIN.upper(),
    "hebrew2": "אבגדהוזחטיכלמנסעפצקרשת",
    "arabicAlpha": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "arabicAbjad": "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ",
    "russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
}
_ROMAN = (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1), "M CM D CD C XC L XL X IX V IV I"
_HEBREW = (
    (400, 300, 200, *range(100, 10, -10), 16, 15, *range(10, 0, -1)),
    "ת ש ר ק צ פ ע ס נ מ ל כ טז טו י ט ח ז ו ה ד ג ב א",
)
_LARGEST_SPELLED = 3999


def numeral(number: int, kind: str) -> str:
    """`number` in Word's numbering format `kind`, or in digits if that format is unknown."""
    if kind == "none":
        return ""
    if 0 < number <= _LARGEST_SPELLED:
        if alphabet := _ALPHABETS.get(kind):
            repeats, index = divmod(number - 1, len(alphabet))
            return alphabet[index] * (repeats + 1)
        if kind in ("upperRoman", "lowerRoman", "hebrew1"):
            spelled = _as_sum(number, *(_HEBREW if kind == "hebrew1" else _ROMAN))
            return spelled.lower() if kind == "lowerRoman" else spelled
    return f"{number:02}" if kind == "decimalZero" else str(number)


def _as_sum(number: int, values: tuple[int, ...], signs: str) -> str:
    spelled = ""
    for value, sign in zip(values, signs.split(), strict=True):
        # Hebrew has signs for exactly 15 and 16, which would otherwise spell a name of God.
        if value not in (15, 16) or number == value:
            times, number = divmod(number, value)
            spelled += sign * times
    return spelled
