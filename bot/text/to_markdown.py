"""Writes blocks as Markdown that parses back to the same text: no character of a span can become markup."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any
from urllib.parse import quote

from bot.text.from_markdown import read_inline
from bot.text.safe import with_addresses
from bot.text.spans import Block, Row, Span, plain

_MARKUP = re.compile(
    r"[\\`*]|~(?=~|$)|(?<![^\W_])_|_(?![^\W_])|<(?![\s=])|&(?=#?\w+;)"
    r"|(?<=\])[(:]"  # what could finish a link or a link definition
)
_LINE_START = re.compile(r"^[ \t]*(?:(?=[#>|]|~~~|[-+=:]+(?:\s|\||$))|(\d{1,9})(?=[.)](?:\s|$)))", re.MULTILINE)
_HEADING_END = re.compile(r"(?<=[ \t])(?=#+$)")
_EMPHASIS = (("bold", "**"), ("italic", "*"), ("strike", "~~"))
# Emphasis is sure to be read as such only beside a space, or between a word and the punctuation that ends a clause.
_AMBIGUOUS_EMPHASIS = re.compile(r"[*~](?:(?<=[^ \n*~].)(?!(?<=[^\W_].)\**[,.:;](?: |$))[*~]*+[^ \n])")


def write_markdown(blocks: Sequence[Block]) -> str:
    pieces: list[str] = []
    indents = [0]  # where the content of each enclosing list item begins
    for previous, block in zip([None, *blocks], blocks, strict=False):
        del indents[block.depth + 1 :]
        margin = " " * indents[-1]
        text = _block(block)
        if block.kind == "item":
            bullet = "- " if block.number is None else f"{block.number}. "
            indents.append(indents[-1] + len(bullet))
            text = bullet + text.replace("\n", "\n" + " " * len(bullet))
        tight = previous and _follows_closely(previous, block)
        pieces += ["\n" if tight else "\n\n", "\n".join(line and margin + line for line in text.split("\n"))]
    return "".join(pieces[1:])


def _follows_closely(previous: Block, block: Block) -> bool:
    """Whether `block` follows `previous` without a blank line between them."""
    if previous.kind != "item":
        return False
    if block.depth <= previous.depth:
        return block.kind == "item"
    if not previous.text.strip():  # A blank line would end an empty item.
        return True
    # A nested list can directly follow its parent's text only if it is bulleted or starts at 1, and is not empty.
    return block.kind == "item" and block.number in (None, 1) and bool(block.text.strip())


def _block(block: Block) -> str:
    if block.kind == "code":
        fence = _backticks(block.text, 3)
        return f"{fence}{block.language}\n{block.text}\n{fence}"
    if block.kind == "table":
        header, *body = block.rows
        return "\n".join([_row(header), "|" + " --- |" * len(header), *map(_row, body)])
    if block.kind == "divider":
        return "---"
    lines = [line.strip() for line in _prose(block.spans).split("\n")]
    text = _LINE_START.sub(lambda match: (match[1] or "") + "\\", "\n".join(filter(None, lines)))
    if block.kind == "heading":
        return "#" * (block.number or 1) + " " + _HEADING_END.sub(r"\\", text.replace("\n", " "))
    return "> " + text.replace("\n", "\n> ") if block.kind == "quote" else text


def _row(row: Row) -> str:
    return "| " + " | ".join(_prose(cell).replace("|", "\\|").replace("\n", "<br>") for cell in row) + " |"


def _backticks(code: str, least: int) -> str:
    return "`" * max(least, 1 + max(map(len, re.findall("`+", code)), default=0))


def _prose(spans: Sequence[Span]) -> str:
    """Write spans as inline Markdown, dropping any emphasis that would be shown as asterisks, as in a**(b)**."""
    spans = [span for span in spans if span.text]
    text = _inline(spans)
    for style in ("italic", "strike", "bold"):
        if any(getattr(span, style) for span in spans):
            if not _AMBIGUOUS_EMPHASIS.search(text) or plain(read_inline(text)).split() == plain(spans).split():
                break
            spans = _without_style(style, spans)
            text = _inline(spans)
    return text


def _without_style(style: str, spans: Sequence[Span]) -> list[Span]:
    """Remove one style from spans. Spans that then merge may spell a URL, which is set as code."""
    cleared: dict[str, Any] = {"text": "", style: False}
    runs = groupby(spans, key=lambda span: span._replace(**cleared))
    return [piece for template, run in runs for piece in with_addresses(template._replace(text=plain(run)), {})]


def _inline(spans: Sequence[Span], level: int = 0) -> str:
    if level == len(_EMPHASIS):
        groups = groupby(spans, key=lambda span: (span.url, span.code, span.marker))
        runs = [list(run) for _, run in groups]
        return _joined(_span(run[0]._replace(text=plain(run))) for run in runs)
    style, mark = _EMPHASIS[level]
    pieces = []
    for styled, run in groupby(spans, key=lambda span: getattr(span, style)):
        text = _inline(list(run), level + 1)
        # Emphasis may neither begin nor end with white space.
        pieces.append(text.replace(text.strip(), mark + text.strip() + mark, 1) if styled and text.strip() else text)
    return _joined(pieces)


def _joined(pieces: Iterable[str]) -> str:
    """Join pieces of Markdown, escaping where two neighbours would form a link, a link definition or an image."""
    joined = [""]
    for piece in filter(None, pieces):
        if joined[-1].endswith("!") and piece[0] == "[":
            joined[-1] = joined[-1][:-1] + "\\!"
        joined.append("\\" + piece if joined[-1].endswith("]") and piece[0] in "(:" else piece)
    return "".join(joined)


def _span(span: Span) -> str:
    if span.code:
        ticks = _backticks(span.text, 1)
        pad = " " if "`" in span.text else ""
        text = f"{ticks}{pad}{span.text}{pad}{ticks}".replace("\n", " ")
    else:
        parts = span.text.split("~") if span.strike else [span.text]  # Even a lone tilde could join the strike's own.
        text = "\\~".join(_MARKUP.sub(r"\\\g<0>", part) for part in parts)
    if not span.url:
        return text
    label = text if span.code or span.marker else re.sub(r"[\[\]]", r"\\\g<0>", text)
    destination = re.sub(r"[()<>`|\\]", lambda match: quote(match[0]), span.url)
    return f"[{label}]({destination})"
