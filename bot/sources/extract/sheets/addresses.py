"""Cells and ranges by their places, and by names such as B7:C9."""

from functools import cache
from typing import NamedTuple

ROWS, COLUMNS = 2**20, 2**14  # the most that a sheet has

Row = dict[int, str]  # the cells that hold something, by column


class Area(NamedTuple):
    """A rectangle of cells, counted from 0, with both its ends."""

    top: int
    left: int
    bottom: int
    right: int


def area_at(name: str) -> Area:
    """The range with a name such as B7:C9, B:C or 7:9."""
    first, *_, last = name.split(":") * 2
    bottom, right = cell_at(last)
    return Area(*cell_at(first), bottom if last[-1:].isdigit() else ROWS - 1, right if right >= 0 else COLUMNS - 1)


def cell_at(name: str) -> tuple[int, int]:
    """The row and column of a name such as B7."""
    letters = name.rstrip("0123456789")
    return int(name[len(letters) :] or 1) - 1, column_at(letters)


@cache
def column_at(letters: str) -> int:
    number = 0
    for letter in letters.replace("$", "").upper()[:3]:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def column_letters(column: int) -> str:
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
