"""Splits a report's blocks into groups that each fit in one Slack message, without dropping any text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from bot.text.characters import SPACED_STOPS, WIDE_STOPS
from bot.text.spans import Block, Row, Span

# Slack has refused 11,341 characters. Whether it counts bytes, or URLs, is undocumented, so both count here.
MESSAGE_BYTES = 9_000
_MESSAGE_BLOCKS = 45  # Slack takes 50, and each of ours makes at most one.
_PIECE_BYTES = 2_900
_URL_BYTES = 2_900
_SPAN_BYTES = 12  # room for direction marks
_REPEATED_BYTES = 600  # A longer column name is given once, and not in every row of a list.
_TABLE_ROWS, _TABLE_COLUMNS = 100, 20
_AFTER_SENTENCE = re.compile(rf"(?<=[{SPACED_STOPS}] )|(?<=[{WIDE_STOPS}\n])")
_BREAK_POINTS = [re.compile(f"(?s).*(?:{end})") for end in (r"\n", _AFTER_SENTENCE.pattern, r"\s")]


def split_text(text: str, limit: int) -> Iterator[str]:
    """Split text into pieces of at most `limit` bytes, after a line if possible, else a sentence, else a word."""
    start = 0
    while start < len(text):
        piece = text[start : start + limit].encode()[:limit].decode(errors="ignore")
        if start + len(piece) < len(text):
            cuts = (match[0] for cut in _BREAK_POINTS if (match := cut.match(piece)) and match.end() > len(piece) // 3)
            piece = next(cuts, piece)
        yield piece
        start += len(piece)


def into_messages(blocks: Iterable[Block]) -> list[list[Block]]:
    """Group blocks into messages, splitting any block that is too large."""
    messages: list[list[Block]] = [[]]
    sizes: list[int] = []  # of the last message's blocks
    for block in (piece for whole in blocks for piece in _pieces(_with_short_links(whole))):
        last, size = messages[-1], _size(block.all_spans()) + _SPAN_BYTES
        if last and not _fits([*last, block], sum(sizes) + size):
            # A heading, or a source's title, moves to the new message with the block that follows it.
            is_heading = last[-1].kind == "heading" or (block.kind == "quote" and last[-1].kind == "paragraph")
            moves = is_heading and len(last) > 1 and _fits([last[-1], block], sizes[-1] + size)
            messages.append([last.pop()] if moves else [])
            sizes = sizes[-1:] if moves else []
        messages[-1].append(block)
        sizes.append(size)
    return messages


def _size(spans: Iterable[Span]) -> int:
    return sum(
        len(span.text.encode())
        + len((span.url or "").encode())
        + _SPAN_BYTES * (1 if span.code else 1 + span.text.count("\n"))
        for span in spans
    )


def _fits(blocks: Sequence[Block], size: int) -> bool:
    tables = [block for block in blocks if block.kind == "table"]
    return len(blocks) <= _MESSAGE_BLOCKS and len(tables) <= 1 and size <= MESSAGE_BYTES


def _with_short_links(block: Block) -> Block:
    """Shorten links that are too long for Slack: drop the text fragment, and if that is not enough, the link."""

    def shortened(spans: list[Span]) -> list[Span]:
        return [span._replace(url=_short_enough(span.url)) if span.url else span for span in spans]

    if all(len(span.url.encode()) <= _URL_BYTES for span in block.all_spans() if span.url):
        return block
    return replace(block, spans=shortened(block.spans), rows=[list(map(shortened, row)) for row in block.rows])


def _short_enough(url: str) -> str | None:
    return next((form for form in (url, url.partition(":~:")[0].rstrip("#")) if len(form.encode()) <= _URL_BYTES), None)


def _pieces(block: Block) -> Iterator[Block]:
    if block.kind == "table":
        yield from _table_pieces(block)
    elif block.kind == "code":
        yield from (
            replace(block, spans=[Span(text.removesuffix("\n"))]) for text in split_text(block.text, _PIECE_BYTES)
        )
    elif _size(block.spans) <= _PIECE_BYTES:
        yield block
    else:
        for index, spans in enumerate(_split_spans(block.spans)):
            yield Block("paragraph", spans) if index and block.kind == "item" else replace(block, spans=spans)


def _split_spans(spans: list[Span]) -> Iterator[list[Span]]:
    """Split a long paragraph's spans into pieces, preferably between sentences."""
    run: list[Span] = []
    size = 0
    for span in spans:
        for sentence in _AFTER_SENTENCE.split(span.text):
            for piece in (span._replace(text=text) for text in split_text(sentence, _PIECE_BYTES)):
                at_break = run and not piece.marker and _AFTER_SENTENCE.match(run[-1].text, len(run[-1].text))
                if run and size + _size([piece]) > _PIECE_BYTES * (1 if at_break else 2):
                    yield run
                    run, size = [], 0
                run.append(piece)
                size += _size([piece])
    yield run


def _row_size(row: Row) -> int:
    return sum(_size(cell) + _SPAN_BYTES for cell in row)


def _table_pieces(table: Block) -> Iterator[Block]:
    """Split a table into tables that Slack accepts, each with the header, or else turn it into a list."""
    header, *body = table.rows
    room = MESSAGE_BYTES - _SPAN_BYTES - _row_size(header)
    if len(header) > _TABLE_COLUMNS or room < 0 or any(_row_size(row) > min(room, _PIECE_BYTES) for row in body):
        yield from (piece for block in _as_list(header, body) for piece in _pieces(block))
        return
    rows: list[Row] = []
    size = 0
    for row in body:
        if size + _row_size(row) > room or len(rows) + 1 == _TABLE_ROWS:
            yield replace(table, rows=[header, *rows])
            rows, size = [], 0
        rows.append(row)
        size += _row_size(row)
    yield replace(table, rows=[header, *rows])


def _as_list(header: Row, body: list[Row]) -> Iterator[Block]:
    """Turn a table into a list: an item for each row's first cell, with the other cells beneath it."""
    names = [[*(span._replace(bold=True) for span in name), Span(": ")] for name in header]
    for row in body or [[[] for _ in header]]:
        for index, (name, cell) in enumerate(zip(names, row, strict=True)):
            yield Block("item", [*name, *cell], depth=min(index, 1))
        names = [name if _size(name) <= _REPEATED_BYTES else [] for name in names]
