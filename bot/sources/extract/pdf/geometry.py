"""Places on a page, seen so that its text is upright: x grows to the right and y downwards, in points."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

SLANTED = 4  # in place of a number of quarter turns, for text such as a diagonal watermark
_AT = attrgetter("at")


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def contains(self, other: "Box") -> bool:
        return self.holds(other.left, other.top) and self.holds(other.right, other.bottom)

    def overlaps(self, other: "Box") -> bool:
        return (
            self.top < other.bottom and other.top < self.bottom and self.left < other.right and other.left < self.right
        )

    def __and__(self, other: "Box") -> "Box":
        """The part that the two share, which has no area if they do not overlap."""
        left, top = max(self.left, other.left), max(self.top, other.top)
        return Box(left, top, max(min(self.right, other.right), left), max(min(self.bottom, other.bottom), top))


NOWHERE = Box(0, 0, 0, 0)


class Rule(NamedTuple):
    """A horizontal or vertical line."""

    at: float  # the y of a horizontal one, or the x of a vertical one
    start: float
    end: float


class Rules(list[Rule]):
    """Parallel rules in order, with those joined that continue each other."""

    def __init__(self, rules: Iterable[Rule] = ()) -> None:
        levels: list[list[Rule]] = []
        for rule in sorted(rules):
            if not levels or rule.at - levels[-1][0].at > 1:
                levels.append([])
            levels[-1].append(rule)
        for level in levels:
            at = level[0].at
            for _, start, end in sorted(level, key=attrgetter("start")):
                if self and self[-1].at == at and start <= self[-1].end + 1.5:
                    self[-1] = Rule(at, self[-1].start, max(end, self[-1].end))
                else:
                    self.append(Rule(at, start, end))

    def between(self, low: float, high: float) -> list[Rule]:
        return self[bisect_left(self, low, key=_AT) : bisect_right(self, high, key=_AT)]

    def through(self, base: float, size: float) -> list[Rule]:
        """The rules at the height of the small letters of a line. An underline is lower, and an overline higher."""
        return self.between(base - 0.52 * size, base - 0.12 * size)

    def cross(self, low: float, high: float, along: float) -> bool:
        """Whether the way from `low` to `high` crosses a rule, at the place `along` the rules' length."""
        return bool(self) and any(rule.start <= along <= rule.end for rule in self.between(low, high))


def upright(left: float, bottom: float, right: float, top: float, turns: int = 0) -> Box:
    """A box in the PDF's own coordinates, seen along text that is turned anticlockwise by quarter `turns`."""
    if turns == 1:
        return Box(bottom, left, top, right)
    if turns == 2:
        return Box(-right, bottom, -left, top)
    if turns == 3:
        return Box(-top, -right, -bottom, -left)
    return Box(left, -top, right, -bottom)


def on_page(box: Box, turns: int) -> tuple[float, float, float, float]:
    """The left, bottom, right and top of an upright box in the PDF's own coordinates."""
    return upright(*box, turns)  # Each of the four views is a reflection, and so its own inverse.


def turns_of(x: float, y: float) -> int:
    """The quarter turns of text that advances in this direction."""
    turns = math.atan2(y, x) / (math.pi / 2)
    return round(turns) % 4 if abs(turns - round(turns)) < 0.1 else SLANTED
