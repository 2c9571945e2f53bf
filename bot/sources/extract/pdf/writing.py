"""The pages' final text, and the places of their tables' rows in it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from bot.content import Range
from bot.sources.extract.builder import ContentBuilder
from bot.sources.extract.pdf.asides import Block, in_order
from bot.sources.extract.pdf.cells import Table
from bot.sources.extract.pdf.geometry import SLANTED
from bot.sources.extract.pdf.hyphens import join_broken_words
from bot.sources.extract.pdf.layout import items_of, take_ruled_tables
from bot.sources.extract.pdf.margins import take_margins
from bot.sources.extract.pdf.page import Page
from bot.sources.extract.pdf.spans import rows_of
from bot.sources.extract.pdf.typesetting import undo_typesetting
from bot.sources.extract.tables import SEPARATOR, TableRow, row_line

_FIRST_WORD = re.compile(r"[^\W\d]\S*\s*")


@dataclass
class PageText:
    """One page's text."""

    text: str = ""
    tables: list[tuple[Table, list[tuple[str, Range]]]] = field(default_factory=list)  # with their rows' lines
    is_unsure: bool = False  # whether a table's columns are in doubt


def page_texts(pages: list[Page]) -> list[PageText]:
    size = _body_size(pages)
    tables = [take_ruled_tables(page) for page in pages]
    margins = take_margins(pages, size)
    items = [items_of(page.rows, page, own) for page, own in zip(pages, tables, strict=True)]
    for table in (item for page in items for item in page[:1] if isinstance(item, Table)):
        table.starts_page = True
    for table in (item for page in items for item in page[-1:] if isinstance(item, Table)):
        table.ends_page = True
    headers = [[f"Page header: {text}" for text in header] for header, _ in margins]
    footers = [
        [*_turned(page), *(f"Page footer: {text}" for text in footer)]
        for page, (_, footer) in zip(pages, margins, strict=True)
    ]
    blocks = [_paragraphs(page) for page in in_order(items, headers, footers)]
    _join_across_pages(blocks)
    return [_written(page) for page in _typeset(blocks)]


def _turned(page: Page) -> Iterator[Block]:
    """The lines and tables of the text in each of the page's other directions."""
    for turns in sorted({span.turns for span in page.turned}):
        spans = [span for span in page.turned if span.turns == turns]
        for order, span in enumerate(spans):
            span.order = order
        items = spans if turns == SLANTED else items_of(rows_of(spans), Page(), [])
        yield from (item if isinstance(item, Table) else item.text for item in items)


def _body_size(pages: list[Page]) -> float:
    """The size of most of the text."""
    sizes = Counter[float]()
    for span in (span for page in pages[:: len(pages) // 30 + 1] for row in page.rows for span in row):
        sizes[round(span.size, 1)] += len(span.text)
    return max(sizes, key=sizes.__getitem__, default=10)


def _paragraphs(blocks: list[Block]) -> list[Block]:
    """The blocks, with the lines between two tables as one text."""
    result: list[Block] = []
    for is_text, group in groupby(blocks, lambda block: isinstance(block, str)):
        own = list(group)
        result += ["\n".join(filter(None, map(str, own)))] if is_text else own
    return result


def _join_across_pages(pages: list[list[Block]]) -> None:
    """Move the second half of a word that is broken at a page's end to that page."""
    for page, following in pairwise(pages):
        end, start = page[-1] if page else None, following[0] if following else None
        word = _FIRST_WORD.match(start) if isinstance(start, str) else None
        if word and isinstance(end, str) and end[-2:-1].isalpha() and end[-1] in "-‐\xad":
            page[-1], following[0] = f"{end}\n{word[0].rstrip()}", word.string[word.end() :]


def _typeset(pages: list[list[Block]]) -> list[list[Block]]:
    """The pages with their ligatures and broken words undone, in texts and cells alike."""
    texts = [
        text
        for page in pages
        for block in page
        for text in ([block] if isinstance(block, str) else (cell for row in block.rows for cell in row))
    ]
    done = iter(join_broken_words(undo_typesetting(texts)))
    for page in pages:
        for index, block in enumerate(page):
            if isinstance(block, str):
                page[index] = next(done)
            else:
                block.rows = [[next(done) for _ in row] for row in block.rows]
    return pages


def _written(blocks: list[Block]) -> PageText:
    """Blank lines part a table, and any of its rows that has one cell, from what could otherwise run on into it."""
    page = PageText()
    for block in blocks:
        page.text += "\n" if page.text else ""
        if isinstance(block, str):
            page.text += block + "\n"
            continue
        rows: list[tuple[str, Range]] = []
        for index, line in enumerate(map(row_line, block.rows)):
            if not line:
                continue
            page.text += "\n" if rows and not (SEPARATOR in line and SEPARATOR in rows[-1][0]) else ""
            start = len(page.text)
            page.text += (f"[columns unsure: {line}]" if index in block.unsure else line) + "\n"
            rows.append((line, (start, len(page.text))))
        page.tables += [(block, rows)] if block.edges and rows else []
        page.is_unsure |= bool(block.unsure)
    page.text = page.text or "\n"
    return page


def mark_tables(builder: ContentBuilder, pages: list[PageText], starts: list[int]) -> None:
    """Mark the tables that have a header. One that goes on from the page before without it is part of that table."""
    groups: list[list[tuple[str, Range]]] = []
    last: Table | None = None
    for page, start in zip(pages, starts, strict=True):
        for table, rows in page.tables:
            placed = [(line, (start + first, start + end)) for line, (first, end) in rows]
            is_first = last is not None and table is page.tables[0][0]
            if last and is_first and _goes_on(last, table) and rows[0][0] != groups[-1][0][0]:
                groups[-1] += placed
            else:
                groups.append(placed)
            last = table
        last = last if page.tables else None
    for group in groups:
        builder.mark_tables([TableRow(line) for line, _ in group], [place for _, place in group])


def _goes_on(above: Table, table: Table) -> bool:
    is_alike = len(above.edges) == len(table.edges) and all(
        abs(one - other) < 3 * table.spans[0].size for one, other in zip(above.edges, table.edges, strict=True)
    )
    return is_alike and above.ends_page and table.starts_page
