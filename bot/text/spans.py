"""Formatted text as a flat list of blocks of styled spans. Markdown is parsed into it, and formats written from it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

# Text that a reader could mistake for a footnote marker. It matches neither [0] nor [2019].
LOOKALIKE = re.compile(r"[\[［【][\s\u200b-\u200f\u2060^]{0,3}(?!0)\d{1,3}[\s\u200b-\u200f\u2060]{0,3}[\]］】]")

# What a span is for, where Footnote added it to an answer or a quote. A remark is a note on a quote, such as its page.
Role = Literal["remark", "doubt_sign", "doubt_reason"]


class Span(NamedTuple):
    """A piece of text with one style. It is a tuple for speed, since a report makes thousands."""

    text: str
    url: str | None = None
    bold: bool = False
    italic: bool = False
    strike: bool = False
    code: bool = False
    marker: int | None = None  # the footnote's number, if the span is a marker such as [1]
    role: Role | None = None

    @property
    def doubt(self) -> bool:
        """Whether the span is the warning sign of a doubted statement, or the reason for one."""
        return self.role in ("doubt_sign", "doubt_reason")

    @property
    def attributes(self) -> tuple[object, ...]:
        """Every field but the text. Neighbouring spans with equal attributes can be merged."""
        return self[1:]


def marker_span(number: int, url: str | None = None) -> Span:
    """A footnote marker, such as [1]."""
    return Span(f"[{number}]", url, marker=number)


Row = list[list[Span]]  # a table row: the spans of each cell


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph, heading, list item, table or other block of text.

    Only Footnote makes `quote` and `small` blocks. Markdown never yields them, so an answer cannot imitate them.
    """

    kind: Literal["paragraph", "heading", "item", "code", "table", "divider", "quote", "small"]
    spans: list[Span] = field(default_factory=list)
    depth: int = 0  # how many list items enclose the block
    number: int | None = None  # a heading's level, or an item's number in an ordered list
    language: str = ""  # a code block's programming language
    rows: list[Row] = field(default_factory=list)

    @property
    def text(self) -> str:
        return plain(self.spans)

    def all_spans(self) -> list[Span]:
        """The block's spans, including those in table cells."""
        return [*self.spans, *(span for row in self.rows for cell in row for span in cell)]


def plain(spans: Iterable[Span]) -> str:
    """The text of spans, without their styles."""
    return "".join(span.text for span in spans)


def with_separator(spans: Iterable[Span], separator: Span) -> list[Span]:
    """`spans`, with `separator` between each two of them."""
    return [piece for span in spans for piece in (separator, span)][1:]


def map_spans(blocks: Iterable[Block], change: Callable[[list[Span]], list[Span]]) -> list[Block]:
    """Apply `change` to each run of prose: every paragraph, heading, item and table cell."""
    return [
        block
        if block.kind == "code"
        else replace(block, spans=change(block.spans), rows=[[change(cell) for cell in row] for row in block.rows])
        for block in blocks
    ]


def split_span(span: Span, pattern: re.Pattern[str], make: Callable[[re.Match[str]], Span]) -> list[Span]:
    """`span`, with each match of `pattern` made into a span of its own."""
    if not pattern.search(span.text):
        return [span] if span.text else []
    spans, done = [], 0
    for match in pattern.finditer(span.text):
        spans += [span._replace(text=span.text[done : match.start()]), make(match)]
        done = match.end()
    return [piece for piece in [*spans, span._replace(text=span.text[done:])] if piece.text]


def cut_spans(spans: list[Span], offset: int) -> tuple[list[Span], list[Span]]:
    """Split spans at an offset into their text, and return those before it and those after it."""
    for index, span in enumerate(spans):
        if offset < len(span.text):
            head = [span._replace(text=span.text[:offset])] if offset else []
            return [*spans[:index], *head], [span._replace(text=span.text[offset:]), *spans[index + 1 :]]
        offset -= len(span.text)
    return spans, []


def disarm_markers(text: str) -> str:
    """Turn [1] into (1), so that it cannot pass for a footnote marker. For titles and names, which cannot hold code."""
    return LOOKALIKE.sub(lambda match: f"({match[0][1:-1]})", text)
