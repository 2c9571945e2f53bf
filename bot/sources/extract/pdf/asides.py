"""Ordering the pages' text so that nothing stands within a sentence: no footnote, header, comment or figure.

Each aside stays on its own page, and moves to before or after the sentence that it would interrupt.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from bot.sources.extract.pdf.cells import Table
from bot.sources.extract.pdf.layout import Item
from bot.sources.extract.pdf.spans import Span, is_finished
from bot.text.characters import WIDE_STOPS

Block = str | Table  # a line or a table

_NOTE_MARK = re.compile(r"[\d⁰-⁹¹²³*∗†‡§^]")
_CAPTION = re.compile(r"(?:Fig(?:ure|\.)|Table|Tab(?:elle|leau|la)|Abbildung|Exhibit|Chart) ?[\dIVX]")
_SENTENCE_END = re.compile(rf"(?:(?:\b[^\W\dA-Z]{{4,}}|[\d)])[.!?][\"”’)⁰-⁹¹²³]* (?=[A-Z“\"א-ת])|[{WIDE_STOPS}])")
_COLUMN_HEIGHT = 100  # points, at least
_FULL_LINE = 25  # characters. A shorter line without a stop is a heading or a label.


def in_order(pages: list[list[Item]], headers: list[list[str]], footers: list[list[Block]]) -> Iterator[list[Block]]:
    """Each page's lines and tables, with its header and footer. A footer here is any text outside the page's flow."""
    open_line: Span | None = None
    for index, items in enumerate(pages):
        following = pages[index + 1] if index + 1 < len(pages) else []
        body, notes = _without_notes(_resumed(items, open_line) if open_line else items, following)
        for top in _column_tops(body):
            if isinstance(foot := body[top - 1], Span) and _is_open(foot, body[top]):
                body[top:] = _resumed(body[top:], foot)
        last = body[-1] if body else None
        goes_on = isinstance(last, Span) and bool(following) and _is_open(last, following[0])
        first: list[Block] = [] if open_line else [*headers[index]]
        asides: list[Block] = [*(headers[index] if open_line else ()), *_with_comments(notes), *footers[index]]
        body, end = _before_last_sentence(body, starts_open=bool(open_line)) if goes_on else (body, [])
        asides += [comment for line in end for comment in line.comments]
        yield [*first, *_with_comments(body), *asides, *(line.text for line in end)]
        open_line = last if goes_on and isinstance(last, Span) else None


def _column_tops(items: list[Item]) -> list[int]:
    """The indices of the items that stand well above the one before."""
    bases = [item.base if isinstance(item, Span) else item.spans[0].base for item in items]
    return [index for index, (one, other) in enumerate(pairwise(bases), 1) if other < one - _COLUMN_HEIGHT]


def _is_open(line: Span, following: Item) -> bool:
    """Whether a line may end within a sentence."""
    starts_low = isinstance(following, Span) and following.text[:1].islower()
    return (starts_low and not line.text.endswith(":")) or (len(line.text) >= _FULL_LINE and not is_finished(line.text))


def _resumed(items: list[Item], open_line: Span) -> list[Item]:
    """The items of a page or column, with the rest of an open sentence moved above a table or figure at its top."""
    if not items or (
        isinstance(top := items[0], Span) and top.size > 0.92 * open_line.size and not _CAPTION.match(top.text)
    ):
        return items
    for start, (above, line) in enumerate(pairwise(items), 1):
        if isinstance(line, Span) and abs(line.size - open_line.size) < 0.3 and len(line.text) >= _FULL_LINE:
            is_apart = isinstance(above, Table) or abs(line.base - above.base) > 1.8 * line.size
            if is_apart and line.text[0].islower():
                stop = next((n for n in range(start, len(items)) if _ends_paragraph(items[n])), len(items) - 1) + 1
                return [*items[start:stop], *items[:start], *items[stop:]]
            if is_apart and not _CAPTION.match(line.text):
                break
    return items


def _ends_paragraph(item: Item) -> bool:
    return isinstance(item, Table) or is_finished(item.text)


def _without_notes(items: list[Item], following: list[Item]) -> tuple[list[Item], list[Item]]:
    """The page's body, and the notes at the foot of its columns that stand within a sentence."""
    notes: list[Item] = []
    stop = 0
    for index, (line, below) in enumerate(pairwise(items), 1):
        if (
            isinstance(line, Span)
            and isinstance(below, Span)
            and below.base - line.base > 1.3 * line.size
            and index > stop
        ):
            end = _end_of_notes(items, index, line, below)
            resumed = items[end] if end < len(items) else next(iter(following), None)
            is_foot = end == len(items) or (isinstance(resumed, Span) and resumed.base < line.base)
            if end > index and resumed and is_foot and _is_open(line, resumed) and _are_notes(below, resumed, line):
                notes += items[index : (stop := end)]
    taken = set(notes)
    return [item for item in items if item not in taken], notes


def _end_of_notes(items: list[Item], start: int, line: Span, first: Span) -> int:
    """The end of the smaller or marked lines that stand below a line in its column, from the `first` on."""
    is_marked = first.text[:1] in "¹²³⁴⁵⁶⁷⁸⁹" and first.base - line.base > 1.8 * line.size
    largest = first.size + 0.1 if is_marked else 0.94 * line.size
    for stop in range(start, len(items)):
        if not isinstance(item := items[stop], Span) or item.size > largest or item.base < line.base:
            return stop
    return len(items)


def _are_notes(first: Item, resumed: Item, line: Span) -> bool:
    """Whether smaller text is an aside, and not the text below a heading."""
    if isinstance(first, Span) and (_NOTE_MARK.match(first.text) or _CAPTION.match(first.text)):
        return not isinstance(resumed, Span) or resumed.size > 0.94 * line.size or line.size < 1.35 * first.size
    return (
        isinstance(resumed, Span)
        and abs(resumed.size - line.size) < 0.3
        and not resumed.text[:1].isupper()
        and resumed.text[:1].isalpha()
    )


def _before_last_sentence(body: list[Item], *, starts_open: bool) -> tuple[list[Item], list[Span]]:
    """The body divided before its last paragraph, or else before its last sentence."""
    start = len(body) - 1
    while start and not _starts_paragraph(body[start - 1], body[start]):
        start -= 1
    lines = [line for line in body[start:] if isinstance(line, Span)]
    if start or not starts_open:
        return body[:start], lines
    for index, line in reversed(list(enumerate(lines))):
        if ends := [match.end() for match in _SENTENCE_END.finditer(line.text) if "[" not in line.text]:
            head, tail = replace(line, text=line.text[: ends[-1]].rstrip()), line.text[ends[-1] :]
            return [*lines[:index], head], [replace(line, text=tail, comments=()), *lines[index + 1 :]]
    return body, []


def _starts_paragraph(above: Item, line: Item) -> bool:
    if isinstance(above, Table) or isinstance(line, Table):
        return True
    is_short = above.right - above.left < 0.9 * (line.right - line.left)
    is_apart = is_short or line.base - above.base > 1.5 * line.size or line.left > above.left + 0.5 * line.size
    return is_finished(above.text) and above.text[-1] != ":" and is_apart and not line.text[:1].islower()


def _with_comments(items: list[Item]) -> Iterator[Block]:
    """The items, with each comment after the first line that ends its sentence or its paragraph."""
    waiting: list[str] = []
    for index, item in enumerate(items, 1):
        if isinstance(item, Table):
            yield item
            continue
        yield item.text
        waiting += item.comments
        if waiting and _ends_passage(item, items[index] if index < len(items) else None):
            yield from waiting
            waiting = []


def _ends_passage(line: Span, after: Item | None) -> bool:
    if not isinstance(after, Span):
        return True
    is_apart = after.base - line.base > 1.6 * line.size
    return not after.text[:1].islower() and (is_apart or is_finished(line.text) or len(line.text) < _FULL_LINE)
