"""Parses Markdown into blocks."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from bot.text.dialect import PARSER
from bot.text.spans import Block, Row, Span, map_spans, marker_span, split_span

_MARKER = re.compile(r"\[([1-9]\d{0,2})\]")
_LINE_BREAK = re.compile(r"<br ?/?>")


class _Input(NamedTuple):
    """The Markdown's lines and their parser, for reading table cells that the parser dropped."""

    lines: list[str]
    parser: MarkdownIt


def read_answer(answer: str) -> list[Block]:
    """Parse a report's answer, in which every [n] outside code is a footnote marker."""

    def with_markers(spans: list[Span]) -> list[Span]:
        return [
            piece
            for span in spans
            for piece in ([span] if span.code else split_span(span, _MARKER, lambda m: marker_span(int(m[1]))))
        ]

    return map_spans(read_markdown(answer), with_markers)


def read_markdown(markdown: str, parser: MarkdownIt = PARSER) -> list[Block]:
    """Parse Markdown into a flat list of blocks."""
    tokens = parser.parse(markdown)
    for token in tokens:  # Inline tokens stay out of the tree, as deep emphasis would overflow the stack.
        token.meta["inline"], token.children = token.children or [], None
    return list(_blocks(SyntaxTreeNode(tokens).children, _Input(markdown.split("\n"), parser), 0, False))


def read_inline(markdown: str, parser: MarkdownIt = PARSER) -> list[Span]:
    """Parse the inline Markdown of one paragraph into spans."""
    return _inline(parser.parseInline(markdown)[0].children or [], False)


def _blocks(nodes: Sequence[SyntaxTreeNode], text: _Input, depth: int, quoted: bool) -> Iterator[Block]:
    for node in nodes:
        if node.type == "paragraph":
            yield Block("paragraph", _spans(node, quoted), depth)
        elif node.type == "heading":
            yield Block("heading", _spans(node), depth, int(node.tag[1]))
        elif node.type in ("fence", "code_block"):
            language = re.sub(r"[^\w+#-].*", "", node.info.strip())
            yield Block("code", [Span(node.content.rstrip("\n"))], depth, language=language)
        elif node.type == "blockquote":
            yield from _blocks(node.children, text, depth, True)
        elif node.type in ("bullet_list", "ordered_list"):
            yield from _items(node, text, depth, quoted)
        elif node.type == "table":
            yield _table(node, text, depth)


def _items(node: SyntaxTreeNode, text: _Input, depth: int, quoted: bool) -> Iterator[Block]:
    # Numbers are kept as written, since a ranking may have ties and gaps. Items are counted only if all are the same.
    auto_numbered = len({item.info for item in node.children}) == 1
    for index, item in enumerate(node.children):
        number = int(item.info) + index * auto_numbered if node.type == "ordered_list" else None
        inner = list(_blocks(item.children, text, depth + 1, quoted))
        opening = inner.pop(0).spans if inner and inner[0].kind == "paragraph" else []
        yield Block("item", opening, depth, number)
        yield from inner


def _table(node: SyntaxTreeNode, text: _Input, depth: int) -> Block:
    rows: list[Row] = []
    for row in (row for section in node.children for row in section.children):
        cells = [_spans(cell) for cell in row.children]
        # The parser drops cells that the header has no column for. They join the last cell instead.
        line = text.lines[row.map[0]] if row.map and rows else ""
        written = escapedSplit(line.strip().lstrip("> ").removeprefix("|"))
        if surplus := " | ".join(cell.strip() for cell in written[len(cells) :] if cell.strip()):
            cells[-1] += [Span(" | "), *read_inline(surplus, text.parser)]
        rows.append([list(map(_with_breaks, cell)) for cell in cells])
    return Block("table", depth=depth, rows=rows)


def _with_breaks(span: Span) -> Span:
    return span if span.code else span._replace(text=_LINE_BREAK.sub("\n", span.text))


def _spans(node: SyntaxTreeNode, italic: bool = False) -> list[Span]:
    inline = node.children[0].token if node.children else None
    return _inline(inline.meta["inline"], italic) if inline else []


def _inline(tokens: Sequence[Token], italic: bool) -> list[Span]:
    spans: list[Span] = []
    depth = {"strong": 0, "em": int(italic), "s": 0}
    url = None
    for token in tokens:
        if token.tag in depth:
            depth[token.tag] += token.nesting
        elif token.tag == "a":
            url = str(token.attrs["href"]) if token.nesting > 0 else None
        elif text := "\n" if token.tag == "br" else token.content:  # An image leaves its description.
            spans.append(Span(text, url, depth["strong"] > 0, depth["em"] > 0, depth["s"] > 0, token.tag == "code"))
    return spans
