"""Taking running headers, footers and page numbers out of the pages' rows."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from bot.sources.extract.pdf.cells import is_value
from bot.sources.extract.pdf.page import Page
from bot.sources.extract.pdf.spans import Row, Span, is_finished, line_of

_MARGIN, _OUTER_MARGIN = 0.2, 0.085  # of the page's height
_MOST_ROWS, _NEARBY_PAGES = 6, 2
_LEAST_GAP, _CLEAR_GAP = 1.3, 1.9  # ems between baselines
_LONGEST_TITLE = 40  # characters. In a shorter line a number may be more than the page's, as in "Invoice 1002".
_SLIDE_ROWS = 25  # at most
_DIGITS = "0123456789 "
_NUMBER = r"\d{1,5}|(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})"
_ONE_NUMBER = re.compile(_NUMBER)
_PAGE_WORD = r"(?:page|pg?\.|seite|p[aá]g(?:ina|\.)|стр(?:аница|\.)|עמוד|صفحة)"
_PAGE_NUMBER = re.compile(
    rf"[-–—(\[ ]*(?:{_PAGE_WORD} ?)?({_NUMBER})(?: ?(?:/|[^\W\d]{{1,5}}) ?\d{{1,5}})?[-–—)\] ]*", re.IGNORECASE
)
_NAMED_NUMBER = re.compile(rf"\b{_PAGE_WORD} ?\d+(?: ?(?:/|[^\W\d]{{1,5}}) ?\d+)?|^\d+ [|•·]|[|•·] \d+$", re.IGNORECASE)


class Margins(NamedTuple):
    """What a page's header and footer say, beyond its number and what earlier pages said."""

    header: list[str]
    footer: list[str]


class _Edge(NamedTuple):
    """A row near the top or bottom of a page."""

    row: Row
    text: str
    distance: float  # from that edge of the page, as a share of its height
    gap: float  # to the next row inwards, in ems
    offsets: set[int]  # of each possible page number from the page's index


def take_margins(pages: list[Page], body_size: float) -> list[Margins]:
    margins = [Margins([], []) for _ in pages]
    for is_top in (True, False):
        edges = [list(_edges(page, index, is_top=is_top)) for index, page in enumerate(pages)]
        seen: set[str] = set()
        for index, page in enumerate(pages):
            before, after = edges[max(index - _NEARBY_PAGES, 0) : index], edges[index + 1 : index + 1 + _NEARBY_PAGES]
            others = [edge for other in before + after for edge in other]
            count = _running_rows(edges[index], others, body_size, is_slide=len(page.rows) <= _SLIDE_ROWS)
            if not count and is_top and index and _header_interrupts(edges[index], page, pages[index - 1]):
                count = 1
            elif not count and not is_top and index + 1 < len(pages):
                count = _interrupting_footer(edges[index], page, pages[index + 1])
            for edge in edges[index][:count][:: 1 if is_top else -1]:
                text = _without_number(edge, page, others)
                key = text.strip(_DIGITS) if len(text) > _LONGEST_TITLE else text
                if text and key not in seen:
                    seen.add(key)
                    margins[index][not is_top].append(text)
            page.rows = page.rows[count:] if is_top else page.rows[: len(page.rows) - count]
    return margins


def _edges(page: Page, index: int, *, is_top: bool) -> Iterator[_Edge]:
    rows = page.rows[: _MOST_ROWS + 1] if is_top else page.rows[: -_MOST_ROWS - 2 : -1]
    height = page.box.bottom - page.box.top or 1
    gaps = [_gap(row[0], inner[0], is_outer=place < 2) for place, (row, inner) in enumerate(pairwise(rows))]
    gaps += [float("inf")] if page.has_tables and len(rows) <= _MOST_ROWS else []
    while gaps and gaps[-1] < (_LEAST_GAP if len(gaps) < 3 else _CLEAR_GAP):
        gaps.pop()
    for place, (row, gap, inner) in enumerate(zip(rows, gaps, [*rows[1:], []], strict=False)):
        distance = (row[0].y - page.box.top if is_top else page.box.bottom - row[0].y) / height
        is_number = not place and len(row) == 1 and _PAGE_NUMBER.fullmatch(row[0].text)
        if (distance > _MARGIN and not is_number) or any(span.comments or span.is_field for span in row):
            return
        offsets = {number - index for span in row for number in _numbers(span)}
        yield _Edge(row, " ".join(span.text for span in row), distance, 0 if _is_row(row, inner) else gap, offsets)


def _gap(line: Span, inner: Span, *, is_outer: bool) -> float:
    """The ems between two baselines. An outer line in smaller type stands apart by that, so it counts as further."""
    ems = abs(line.base - inner.base) / min(line.size, inner.size)
    return ems + _CLEAR_GAP - 1 if is_outer and line.size < 0.93 * inner.size else ems


def _is_row(row: Row, inner: Row) -> bool:
    """Whether a row is in a table with the next one inwards, as the header that a table repeats on each page is."""
    shared = [span for span in inner if any(map(span.overlaps, row))]
    return len(row) > 1 < len(shared) and (len(row) > 2 < len(shared) or is_value(shared[-1]))


def _numbers(span: Span) -> list[int]:
    """The possible page numbers at either end of a span."""
    words = span.text.split()
    ends = (word.strip("-–—|()[]").partition("/")[0].rpartition("-")[2] for word in words[:2] + words[-3:])
    return [_value(word) for word in ends if word and _ONE_NUMBER.fullmatch(word)]


def _value(number: str) -> int:
    if number.isdigit():
        return int(number)
    values = [{"i": 1, "v": 5, "x": 10, "l": 50}[letter] for letter in number]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


def _running_rows(edges: list[_Edge], others: list[_Edge], body_size: float, *, is_slide: bool) -> int:
    """How many of a page's outermost rows are its header or footer, which a gap parts from the text."""
    count = 0
    for place, edge in enumerate(edges, 1):
        is_number = bool(_PAGE_NUMBER.fullmatch(edge.text))
        level = [other for other in others if abs(other.distance - edge.distance) < 0.008]
        is_counted = any(edge.offsets & other.offsets for other in (others if is_number else level))
        is_repeated = any(other.text == edge.text for other in level)
        is_alike = any(other.text.strip(_DIGITS) == edge.text.strip(_DIGITS) for other in level)
        is_number = is_number and (is_counted or 1 in edge.offsets or edge.distance < _OUTER_MARGIN)
        is_title = max(edge.row, key=lambda span: len(span.text)).size > 1.25 * body_size
        is_row = len(edge.row) > 4 or sum(map(is_value, edge.row)) > 2
        is_running = is_repeated or (is_counted and (is_alike or not is_finished(edge.text)))
        if not is_number and ((is_title and (is_slide or not is_repeated)) or is_row or not is_running):
            break
        if edge.gap > (_LEAST_GAP if is_number or (is_counted and is_alike) else _CLEAR_GAP):
            count = place
    return count


def _header_interrupts(edges: list[_Edge], page: Page, before: Page) -> bool:
    """Whether a top row that no other page has stands apart, above the second half of a sentence."""
    if not edges or len(page.rows) < 2 or edges[0].distance > _OUTER_MARGIN or edges[0].text[0].islower():
        return False
    top, below, *rest = (row[0] for row in page.rows[:3])
    spacing = max(2.2 * top.size, 1.3 * (rest[0].base - below.base) if rest else 0)
    is_within = below.text[0].islower() or (
        top.size < 0.93 * below.size and any(map(_is_open, _last_lines(before, below)))
    )
    return is_within and below.size >= top.size and below.base - top.base > spacing and edges[0].gap > 0


def _last_lines(page: Page, like: Span) -> list[Span]:
    """The page's last line in this size of type, if it is near the foot."""
    return [row[-1] for row in page.rows[-_MOST_ROWS:] if abs(row[-1].size - like.size) < 0.3][-1:]


def _is_open(line: Span) -> bool:
    return len(line.text) > _LONGEST_TITLE and not is_finished(line.text)


def _interrupting_footer(edges: list[_Edge], page: Page, following: Page) -> int:
    """How many bottom rows that no other page has stand apart, between the halves of a sentence."""
    count = next((place for place, edge in enumerate(edges[:2], 1) if edge.gap > _CLEAR_GAP), 0)
    if not count or edges[0].distance > _OUTER_MARGIN or len(page.rows) < count + 2 or not following.rows:
        return 0
    above, last, first = (row[-1] for row in page.rows[-count - 2 :][:3])
    is_apart = first.base - last.base > 1.4 * (last.base - above.base) and abs(first.size - last.size) < 0.3
    goes_on = _is_open(last) and following.rows[0][0].text[0].islower() and not first.text[0].islower()
    return count if is_apart and goes_on else 0


def _without_number(edge: _Edge, page: Page, others: list[_Edge]) -> str:
    is_counted = 1 in edge.offsets or any(edge.offsets & other.offsets for other in others)
    spans = [span for span in edge.row if not (is_counted and _PAGE_NUMBER.fullmatch(span.text))]
    text = line_of(spans, mirrored=page.is_mirrored).text if spans else ""
    return _NAMED_NUMBER.sub("", text).strip(" |•·,-–—") if is_counted else text
