"""Spans, which are stretches of text on one line without a wide gap, and the rows in which they stand."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from bot.sources.extract.formatting import StyledText, joined
from bot.sources.extract.pdf.bidi import RTL_LETTER
from bot.sources.extract.pdf.geometry import Rules
from bot.text.characters import CHINESE_AND_JAPANESE, STOPS

# Gaps, in ems. Figures need less to be apart, since the space that groups thousands is a narrow one.
WIDE_GAP, FIGURE_GAP, _WORD_GAP = 0.7, 0.45, 0.13
OVERPRINT = 0.25  # ems by which a figure is drawn over other text, at least, if it belongs to another cell
LEFT, BASE, ORDER = attrgetter("left"), attrgetter("base"), attrgetter("order")
FIGURE = re.compile(r"[^\w]{0,4}\d[\d\W⁰-⁹¹²³]*(?:[kKmMxX]|bn|[eE][-+−]?\d+)?")
MARKER = re.compile(r"[^\w\s]|o|\(?(?:\d{1,3}|[^\W\d_]|[ivxIVX]{1,5})[.)]|\[\w{1,8}\]")  # of a list's item
_FINISHED = re.compile(rf"[{STOPS}:：][\"'”’»)\]」』）⁰-⁹¹²³]*$")
IDEOGRAPH = re.compile(f"[{CHINESE_AND_JAPANESE}]")
_LONGEST_SCRIPT = 30


@dataclass(slots=True, eq=False)
class Span:
    """A stretch of text on one line."""

    text: str
    left: float
    right: float
    base: float  # the y of its baseline
    size: float  # of its font
    order: float = 0  # its place in the order of drawing
    turns: int = 0
    spaced: bool | None = None  # whether a space precedes it, if the file says
    runs: tuple[StyledText, ...] = ()  # the parts of `text`, if any is struck out, raised or lowered
    is_field: bool = False  # a form's value or box
    is_ocr: bool = False  # Its size and baseline are only estimates.
    comments: tuple[str, ...] = ()

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return self.base - 0.3 * self.size

    def overlaps(self, other: "Span") -> bool:
        """Whether the two share some of the page's width."""
        return self.left < other.right and other.left < self.right


Row = list[Span]  # from left to right


def is_finished(text: str) -> bool:
    """Whether the text ends as a sentence does."""
    return bool(_FINISHED.search(text[-8:]))


def position_of(size: float, rise: float, line_size: float) -> str | None:
    """Whether text of this size, this far above the baseline of its line, is a superscript or a subscript."""
    if not 0.4 * line_size < size < 1.02 * line_size:
        return None
    is_small = size < 0.9 * line_size
    if rise > (0.17 if is_small else 0.27) * line_size:
        return "superscript"
    return "subscript" if rise < (-0.07 if is_small else -0.27) * line_size else None


def merged(spans: Iterable[Span], walls: Rules, widest: float = WIDE_GAP) -> list[Span]:
    """The spans, with each added to the one before if it continues that. `walls` are the vertical rules."""
    result: list[Span] = []
    for span in spans:
        if (
            result
            and span.right >= result[-1].right - span.size
            and span.base - result[-1].base < span.size
            and _continues(result[-1], span, walls, widest)
        ):
            _extend(result[-1], span)
        else:
            result.append(span)
    return result


def _continues(one: Span, other: Span, walls: Rules, widest: float) -> bool:
    size, gap = max(one.size, other.size), other.left - one.right
    if not -size < gap < widest * size or other.right < one.left or one.turns != other.turns:
        return False
    if abs(one.base - other.base) > 0.6 * size and not _is_drop_capital(one, other):
        return False
    if gap < -OVERPRINT * size and one.base == other.base and one.text[-1].isalnum() and other.text[0].isdigit():
        return False
    if gap > FIGURE_GAP * size and one.text[-1].isdigit() and FIGURE.fullmatch(other.text.partition(" ")[0]):
        return False
    if one.is_field or other.is_field or (gap > 0 and walls.cross(one.right - 0.5, other.left + 0.5, one.y)):
        return False
    return not (
        RTL_LETTER.search(other.text) or RTL_LETTER.search(one.text[-40:]) or "___" in (other.text[:3], one.text[-3:])
    )


def _is_drop_capital(one: Span, other: Span) -> bool:
    return len(one.text) <= 2 and one.text[-1].isupper() and 0 < one.base - other.base < one.size > 2 * other.size


def _extend(one: Span, other: Span) -> None:
    gap = (other.left - one.right) / max(one.size, other.size)
    first, second = one.runs, other.runs
    is_spaced = gap > _WORD_GAP if other.spaced is None else other.spaced or (bool(first) and gap > 0.2)
    if _is_drop_capital(one, other):
        one.base, one.size = other.base, other.size
    elif position := _position(other, one):
        second, is_spaced = _placed(other, position), is_spaced and gap > _WORD_GAP
    elif one.size < other.size:
        if position := _position(one, other):
            first = _placed(one, position)
        if position or len(one.text) < len(other.text):
            one.base, one.size = other.base, other.size
    elif one.is_ocr or len(one.text) < len(other.text):
        one.base, one.size = other.base, other.size
    space = " " if is_spaced else ""
    if first or second:
        first, second = first or (StyledText(one.text),), second or (StyledText(other.text),)
        position = first[-1].position if first[-1].position == second[0].position else None
        one.runs = (*first, StyledText(space, first[-1].struck and second[0].struck, position), *second)
    one.text += space + other.text
    one.right = max(one.right, other.right)


def _position(span: Span, line: Span) -> str | None:
    """The position of a span within its line. Text of the line's own size is a script only if it is a figure."""
    if span.base == line.base or span.is_ocr or len(span.text) > _LONGEST_SCRIPT:
        return None
    if span.text == "A" and span.left < line.right - 0.1 * line.size:  # the logo of LaTeX
        return None
    if span.size > 0.9 * line.size and not (FIGURE.fullmatch(span.text) and span.left - line.right < 0.1 * line.size):
        return None
    return position_of(span.size, line.base - span.base, line.size)


def _placed(span: Span, position: str) -> tuple[StyledText, ...]:
    return tuple(run._replace(position=position) for run in span.runs or [StyledText(span.text)])


def with_vertical_writing(spans: list[Span]) -> Iterator[Span]:
    """The spans, with Chinese or Japanese characters that were drawn one below the other as one turned span."""
    stack: list[Span] = []
    for span in [*spans, Span("", 0, 0, 0, 0)]:
        if stack and not (len(span.text) == 1 and _is_next_below(stack[-1], span)):
            text, first = "".join(each.text for each in stack), stack[0]
            is_vertical = len(stack) > 2 and len(IDEOGRAPH.findall(text)) * 2 > len(text)
            turned = Span(text, first.base - first.size, stack[-1].base, -first.left, first.size, first.order, 3)
            yield from [turned] if is_vertical else stack
            stack = []
        if len(span.text) == 1:
            stack.append(span)
        elif span.text:
            yield span


def _is_next_below(one: Span, other: Span) -> bool:
    return abs(one.x - other.x) < 0.7 * one.size and 0.3 < (other.base - one.base) / one.size < 1.25


def rows_of(spans: Iterable[Span]) -> list[Row]:
    """The spans grouped by their baselines, from the top down."""
    rows: list[Row] = []
    base = size = -1e9
    for span in sorted(spans, key=BASE):
        drop = span.base - base
        if drop < 0.3 * size or (drop < 0.5 * span.size and size < 0.9 * span.size):
            rows[-1].append(span)
            if span.size > size:
                base, size = span.base, span.size
        else:
            rows.append([span])
            base, size = span.base, span.size
    for row in rows:
        if len(row) > 1:
            row.sort(key=LEFT)
    return rows


def line_of(row: Sequence[Span], *, mirrored: bool) -> Span:
    """A row's spans as one. On a `mirrored` page, which reads from the right, the first of them is the rightmost."""
    if len(row) == 1:
        return row[0]
    text = " ".join(span.text for span in row)
    if mirrored or RTL_LETTER.search(text):
        usual = _reads_from_right(max(row, key=lambda span: len(span.text)).text, default=mirrored)
        groups = groupby(row, lambda span: _reads_from_right(span.text, default=usual) != mirrored)
        text = " ".join(span.text for against, group in groups for span in list(group)[:: -1 if against else 1])
    longest = max(row, key=lambda span: len(span.text))
    comments = tuple(comment for span in row for comment in span.comments)
    return Span(text, row[0].left, row[-1].right, longest.base, longest.size, longest.order, comments=comments)


def _reads_from_right(text: str, *, default: bool) -> bool:
    return bool(RTL_LETTER.search(text)) if any(map(str.isalpha, text)) else default


def write_styles(spans: Iterable[Span]) -> None:
    """Put each span's strike-outs and superscripts into its text."""
    for span in spans:
        if span.runs:
            span.text, span.runs = joined(span.runs), ()
