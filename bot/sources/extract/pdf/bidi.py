"""Converting right-to-left text from display order back to the order in which it was typed."""

import re
import unicodedata
from functools import cache

from bot.text.characters import RIGHT_TO_LEFT

RTL_LETTER = re.compile(f"[{RIGHT_TO_LEFT}]")
MIRRORED = dict(zip("()[]{}<>«»‹›≤≥", ")(][}{><»«›‹≥≤", strict=True))

# These match a line's shape, which has one character for each of its clusters: see `_shape`.
_LATIN = r"(?:[$%]?9[9.,:/+-]*%?[ -]?)?L(?:[^RA]*[L9])?%?"
_HEBREW_RUN = re.compile(rf"{_LATIN}|\$?9(?:[.,:/+-]?9)*[$%]?|.")
# After Arabic letters a hyphen does not hold two numbers together.
_ARABIC_RUN = re.compile(rf"{_LATIN}|\$?9(?:[.,:/]?9)*[$%]?|.")
_RIGHT_TO_LEFT_SPAN = re.compile(r"[RA](?:[^L]*[RA])?")

_FACING_IN = re.compile(r"(?<!\S)[(\[]\w|\w[)\]](?![^\s.,:;])")
_FACING_OUT = re.compile(r"(?<!\S)[)\]]\w|\w[(\[](?![^\s.,:;])")


def to_logical(lines: list[list[str]]) -> list[str]:
    """One page's lines in typing order. Each line is given in display order, as letters with their marks."""
    shapes = ["".join(_shape(cluster[0]) for cluster in line) for line in lines]
    mostly_right_to_left = not _is_mostly_latin("".join(shapes))

    def reordered(mirror: dict[str, str]) -> list[str]:
        pairs = zip(lines, shapes, strict=True)
        return [_reorder(line, shape, mostly_right_to_left, mirror) for line, shape in pairs]

    # Some files name a bracket by what was typed, others by how it looks.
    page = "\n".join(logical := reordered({}))
    return reordered(MIRRORED) if len(_FACING_OUT.findall(page)) > len(_FACING_IN.findall(page)) else logical


@cache
def _shape(character: str) -> str:
    if character in "()[]":
        return "b"
    if character in "%°‰٪":
        return "%"
    shapes = {"L": "L", "R": "R", "AL": "A", "EN": "9", "AN": "9", "ET": "$"}
    return shapes.get(unicodedata.bidirectional(character), character if character in " .,:/+-" else "?")


def _is_mostly_latin(shape: str) -> bool:
    return shape.count("L") > shape.count("R") + shape.count("A")


def _reorder(line: list[str], shape: str, page_right_to_left: bool, mirror: dict[str, str]) -> str:
    letters = re.sub("[^LRA]", "", shape)
    latin_ends = (letters[:1] + letters[-1:]).count("L")
    if not (latin_ends and _is_mostly_latin(shape)) or (latin_ends == 1 and page_right_to_left):
        return _from_the_right(line, shape, mirror)
    line = line.copy()
    for span in reversed(list(_RIGHT_TO_LEFT_SPAN.finditer(shape))):
        line[span.start() : span.end()] = [_from_the_right(line[span.start() : span.end()], span[0], mirror)]
    return "".join(line)


def _from_the_right(line: list[str], shape: str, mirror: dict[str, str]) -> str:
    """Reverse the line, except within numbers and Latin phrases."""
    runs: list[str] = []
    position = 0
    while run := (_ARABIC_RUN if "A" in shape else _HEBREW_RUN).match(shape, position):
        start, position = run.span()
        if run[0].count("b") % 2 and "L" in run[0] and shape.startswith("b", position):  # Web Services (AWS)
            position += 1
        text = "".join(line[start:position])
        runs.append(mirror.get(text, text))
    return "".join(reversed(runs))
