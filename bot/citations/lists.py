"""What introduces a list, and what it introduces. "These are not covered:" turns every item beneath it round."""

import re
from collections.abc import Iterator
from itertools import islice

from bot.citations.readable import BREAK, SENTENCE_END, Label, Readable, trimmed
from bot.citations.sentences import REACH_CHARS, whole_sentences
from bot.content import Range

_MOST_BLOCKS = 1_000
_INTRODUCES = re.compile(r"[:：][-–—]?\Z|—\Z")
_GOES_ON = re.compile(r"[;,；،؛](?: \S{1,6})?\Z")  # as in "; or"
_INLINE_LABEL = re.compile(r"\((?:(?P<i>[ivx]{2,5})|(?P<a>[a-z])|(?P<A>[A-Z])|(?P<א>[א-ת])|\d{1,2})\)\s")
_LONGEST_FRAGMENT = 200


def introduces(text: str, span: Range) -> bool:
    return bool(_INTRODUCES.search(text, max(span[1] - 2, span[0]), span[1]))


def goes_on(text: str, span: Range) -> bool:
    """Whether an item's last sign says that its sentence goes on in the next item."""
    return bool(_GOES_ON.search(text, max(span[1] - 8, span[0]), span[1]))


def lead_ins(page: Readable, start: int) -> list[Range]:
    """The sentences that introduce the one at `start`: its list's lead-in, and that of each list around that one."""
    block = block_at(page.text, start)
    above = (whole_sentences(page, (end - 1, end))[-1] for _, end in _blocks_that_introduce(page, block, start))
    return [*_inline_lead_in(page, block[0], start), *above]


def items_after(page: Readable, lead_in: Range) -> Iterator[Range]:
    """The first sentence after a lead-in that ends its block, and then the blocks that it introduces."""
    text = page.text
    start = lead_in[1] + len(BREAK)
    if text.startswith(BREAK, lead_in[1]) and not page.is_heading(start):
        yield whole_sentences(page, (start, start + 1))[0]
        while (start := block_at(text, start)[1] + len(BREAK)) < len(text):
            if all(end != lead_in[1] for _, end in lead_ins(page, start)):
                return
            yield block_at(text, start)


def block_at(text: str, offset: int) -> Range:
    start, end = text.rfind(BREAK, 0, offset), text.find(BREAK, offset)
    return start + len(BREAK) if start >= 0 else 0, end if end >= 0 else len(text)


def _inline_lead_in(page: Readable, block_start: int, start: int) -> list[Range]:
    """Of a list within a paragraph, whose items are sentences: "… as follows: (a) This. (b) That."."""
    label = _INLINE_LABEL.match(page.text, start)
    if not label or label[0].startswith(first := f"({label.lastgroup or 1})"):
        return []
    opening = page.text.rfind(first + " ", max(start - REACH_CHARS, block_start), start)
    end = trimmed(page.text, max(opening - 20, 0), max(opening, 0))[1]
    return [(whole_sentences(page, (end - 1, end))[0][0], end)] if introduces(page.text, (0, end)) else []


def _blocks_above(text: str, block: Range) -> Iterator[Range]:
    start = block[0]
    while start > max(block[0] - REACH_CHARS, 0):
        start, end = block_at(text, start - len(BREAK))
        if start < end:
            yield start, end


def _blocks_that_introduce(page: Readable, block: Range, start: int) -> Iterator[Range]:
    """From the nearest outwards. A lead-in that is itself an item has a lead-in of its own."""
    above, label = islice(_blocks_above(page.text, block), _MOST_BLOCKS), page.label_at(block[0])
    if label:  # A numbered paragraph's later sentences need not answer to whatever precedes the first paragraph.
        lead_in = _above_list(page, above, label, needs_colon=bool(label.style) and start > block[0])
    else:
        lead_in = _above_lines(page, above, block)
    while lead_in:
        yield lead_in
        label = None if page.is_heading(lead_in[0]) else page.label_at(lead_in[0])
        lead_in = label and _above_list(page, above, label, needs_colon=bool(label.style))


def _above_list(page: Readable, above: Iterator[Range], item: Label, *, needs_colon: bool) -> Range | None:
    """Passes over the earlier items, and over what lies within them."""
    for block in above:
        other, colon = page.label_at(block[0]), introduces(page.text, block)
        if page.is_heading(block[0]):
            return block if colon or (item.may_be_first and not needs_colon) else None
        if other and (other.indent, other.style) == (item.indent, item.style):
            item = other
        elif other and other.indent < item.indent:
            return block
        elif (other.indent if other else page.indent_at(block[0])) > item.indent + 1:
            continue
        elif item.may_be_first or (colon and not other):
            return block if colon or not (needs_colon or page.is_apart(*block)) else None
        elif not other:  # A paragraph between two items: the numbers may be those of sections, and no list's.
            needs_colon = True
    return None


def _above_lines(page: Readable, above: Iterator[Range], own: Range) -> Range | None:
    """For a block without a bullet: a paragraph after a colon or within an item, a row, or one of some bare lines."""
    text, bare = page.text, _is_fragment(page.text, own)
    for block in above:
        label = None if page.is_heading(block[0]) else page.label_at(block[0])
        if introduces(text, block) or (label and label.indent < page.indent_at(own[0]) - 1):
            return block
        if page.is_heading(block[0]):
            return block if bare and not page.is_code(own[0]) and " | " not in text[slice(*own)] else None
        if label or not (goes_on(text, block) or (bare and _is_fragment(text, block))):
            return None
    return None


def _is_fragment(text: str, block: Range) -> bool:
    words = text[block[0] : min(block[1], block[0] + _LONGEST_FRAGMENT + 1)]
    return " | " in words or (len(words) <= _LONGEST_FRAGMENT and not SENTENCE_END.search(words[-20:]))
