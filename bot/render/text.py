"""Writes blocks as plain text, for a terminal or for when Slack refuses rich text."""

from collections.abc import Sequence
from textwrap import indent

from rich.cells import cell_len, set_cell_size

from bot.text.characters import printable
from bot.text.spans import LOOKALIKE, Block, Row, Span

_MAX_PADDED_WIDTH = 40


def write_text(blocks: Sequence[Block]) -> str:
    pieces = []
    for previous, block in zip([None, *blocks], blocks, strict=False):
        tight = previous and (block.kind == "quote" or previous.kind == block.kind == "item")
        pieces += ["\n" if tight else "\n\n", indent(_block(block), "  " * block.depth)]
    return printable("".join(pieces[1:]))


def _block(block: Block) -> str:
    if block.kind == "divider":
        return "─" * 20
    if block.kind == "code":
        return indent(block.text, "    ")
    if block.kind == "table":
        return _table(block.rows)
    text = _inline(block.spans)
    if block.kind == "item":
        return ("• " if block.number is None else f"{block.number}. ") + text.replace("\n", "\n  ")
    if block.kind == "quote":
        link = next((span.url for span in block.spans if span.marker), None)
        return "  " + (f"{text}\n{link}" if link else text).replace("\n", "\n      ")
    return text


def _inline(spans: Sequence[Span]) -> str:
    return "".join(map(_span, spans))


def _span(span: Span) -> str:
    if span.marker:  # Its link is given once, beside its quote.
        return span.text
    if span.url and span.url != span.text:
        return f"{span.text} ({span.url})"
    if span.strike:  # Without the tildes, a price that was struck out would read as the current one.
        return f"~~{span.text}~~"
    return f"`{span.text}`" if span.code and LOOKALIKE.search(span.text) else span.text


def _table(rows: Sequence[Row]) -> str:
    cells = [[_inline(cell).replace("\n", " ") for cell in row] for row in rows]
    widths = [min(max(map(cell_len, column)), _MAX_PADDED_WIDTH) for column in zip(*cells, strict=True)]
    return "\n".join(
        " | ".join(
            set_cell_size(cell, max(width, cell_len(cell))) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in cells
    )
