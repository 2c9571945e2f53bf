"""The answer's Markdown: a marker right after each claim."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from bot.text.characters import printable
from bot.text.from_markdown import read_answer
from bot.text.model_markdown import read_model_markdown
from bot.text.safe import sanitised
from bot.text.spans import Block, Span, map_spans, marker_span, split_span
from bot.text.to_markdown import write_markdown

# Until the model's text has been parsed, a marker is a number between two characters that the text cannot hold.
_PLACEHOLDER = re.compile(" ?\ufdd0(\\d+)\ufdd1")
# Claude's own citation tags sometimes leak into its text.
_CITE_OPENING = re.compile(r"[<(](?:\w+:)?cite index=[^<>]*>")
_CITE_CLOSING = re.compile(r"</(?:\w+:)?cite>")
# A marker goes before the markup that ends a claim's line: a cell's bar, a closing fence, the next item's bullet.
_CLOSING_LINE = re.compile(r"`{3,}\w*|~{3,}|[-*+>#|:=\s]*|\d{1,2}[.)]")
_LETTER = r"[^\W\u0e00-\uffff]"
_REST_OF_WORD = re.compile(rf"(?<={_LETTER})(?:{_LETTER}|['’]{_LETTER}|(?<=\d)(?:[.,:]\d|%)){{1,30}}")


def write_answer(claims: Sequence[tuple[str, Sequence[int]]], linkable: Mapping[str, str]) -> str:
    """The answer with its markers. `claims` are texts with their footnote numbers; `linkable` has URLs by page key."""
    blocks = _with_code_markers_moved(read_model_markdown(_with_placeholders(claims)))
    blocks = map_spans(blocks, lambda spans: sanitised(_with_markers(spans), linkable))
    placed = {span.marker for block in blocks for span in block.all_spans()}
    # A marker may have fallen where Markdown keeps no text, such as a link's title.
    if lost := sorted({number for _, numbers in claims for number in numbers} - placed):
        blocks.append(_markers_alone(lost, 0))
    return write_markdown([block for block in blocks if block.text.strip() or block.kind in ("item", "table")])


def claims_in(answer: str) -> dict[int, list[str]]:
    """For each footnote's number, the words that stand before its markers."""
    claims: dict[int, list[str]] = defaultdict(list)
    for block in read_answer(answer):
        words, marked = "", False
        for span in block.all_spans():
            if span.marker:
                claims[span.marker].append(words)
                marked = True
            elif span.text.strip():
                words, marked = "" if marked else words, False
                words += span.text
    return claims


def _with_placeholders(claims: Sequence[tuple[str, Sequence[int]]]) -> str:
    texts = [printable(text) for text, _ in claims]
    if any(map(_CITE_OPENING.search, texts)):
        texts = [_CITE_CLOSING.sub("", _CITE_OPENING.sub("", text)) for text in texts]
    text = "".join(texts)
    pieces, done, end = [], 0, 0
    for piece, (_, numbers) in zip(texts, claims, strict=True):
        end += len(piece)
        if numbers:
            at = max(_marker_position(text, end), done)
            pieces += [text[done:at], *(f" \ufdd0{number}\ufdd1" for number in numbers)]
            done = at
    return "".join([*pieces, text[done:]])


def _marker_position(text: str, end: int) -> int:
    if rest := _REST_OF_WORD.match(text, end):
        return rest.end()
    while (line := text.rfind("\n", 0, end)) >= 0 and _CLOSING_LINE.fullmatch(text[line:end].strip()):
        end = line
    while end and text[end - 1] in " \t|":
        end -= 1
    return end


def _markers_alone(numbers: Sequence[int], depth: int) -> Block:
    return Block("paragraph", [span for number in numbers for span in (Span(" "), marker_span(number))][1:], depth)


def _with_code_markers_moved(blocks: list[Block]) -> list[Block]:
    """Moves a code block's markers to a line beneath it, since readers copy and run code."""
    moved = []
    for block in blocks:
        if block.kind == "code":
            moved.append(replace(block, spans=[Span(_PLACEHOLDER.sub("", block.text))]))
            if numbers := list(dict.fromkeys(map(int, _PLACEHOLDER.findall(block.text)))):
                moved.append(_markers_alone(numbers, block.depth))
        else:
            moved.append(block)
    return moved


def _with_markers(spans: list[Span]) -> list[Span]:
    marked: list[Span] = []
    for span in spans:
        pieces = split_span(span, _PLACEHOLDER, lambda match: marker_span(int(match[1])))
        if span.code:
            pieces = [span._replace(text=_PLACEHOLDER.sub("", span.text)), *(p for p in pieces if p.marker)]
        for piece in pieces:
            # The marker takes the emphasis around it, so that it does not break a bold sentence in two.
            around = span._replace(text=" ", url=None, code=False)
            marked += [around, around._replace(text=piece.text, marker=piece.marker)] if piece.marker else [piece]
    return marked
