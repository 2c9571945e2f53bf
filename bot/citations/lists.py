"""Finding a list item's lead-in, and a lead-in's items. "These are not covered:" reverses every item beneath it.

Only another item may be left out between a lead-in and its item. Any other line there may be a sub-heading, such as
"Not covered", so it is quoted too. Where there are too many of those, the item is quoted without the lead-in.
"""

import re
from collections.abc import Iterator
from itertools import islice

from bot.citations.clauses import SENTENCE_CHARS, SHORT_CHARS
from bot.citations.readable import BREAK, SENTENCE_END, Label, Readable, trimmed
from bot.citations.sentences import REACH_CHARS, whole_sentences
from bot.content import Range

_MOST_BLOCKS = 1_000
_INTRODUCES = re.compile(r"[:：][-–—]?\Z|—\Z")
_GOES_ON = re.compile(r"[;,；،؛](?: \S{1,6})?\Z")  # as in "; or"
_INLINE_LABEL = re.compile(r"\((?:(?P<i>[ivx]{2,5})|(?P<a>[a-z])|(?P<A>[A-Z])|(?P<א>[א-ת])|\d{1,2})\)\s")
_LONGEST_FRAGMENT = 200
_BETWEEN_CHARS = 800  # the most that is quoted between a lead-in and its item


def introduces(text: str, span: Range) -> bool:
    return bool(_INTRODUCES.search(text, max(span[1] - 2, span[0]), span[1]))


def goes_on(text: str, span: Range) -> bool:
    """Whether an item's last sign says that its sentence goes on in the next item."""
    return bool(_GOES_ON.search(text, max(span[1] - 8, span[0]), span[1]))


def lead_ins(page: Readable, start: int) -> list[Range]:
    """What must be quoted above the sentence at `start`: the lead-in of its list and of each list around that one."""
    block = block_at(page.text, start)
    above = (_quoted_part(page, each) for each in _blocks_that_introduce(page, block, start))
    return [*_inline_lead_in(page, block[0], start), *above]


def _quoted_part(page: Readable, block: Range) -> Range:
    """The whole block, since any of its sentences may be the one about the list. A long block gives its last ones."""
    start, end = block
    room = SHORT_CHARS if introduces(page.text, block) else SENTENCE_CHARS
    sentences = whole_sentences(page, (max(start, end - room), end))
    return next((first for first, _ in sentences if end - first <= room), sentences[-1][0]), end


def items_after(page: Readable, lead_in: Range) -> Iterator[Range]:
    """The first sentence after a lead-in that ends its block, and then the blocks that it introduces."""
    text = page.text
    start = lead_in[1] + len(BREAK)
    if text.startswith(BREAK, lead_in[1]) and not page.is_heading(start):
        yield whole_sentences(page, (start, start + 1))[0]
        while (start := block_at(text, start)[1] + len(BREAK)) < len(text):
            block = block_at(text, start)
            if all(end != lead_in[1] for _, end in _blocks_that_introduce(page, block, start)):
                return
            yield block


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
    if label:  # A numbered paragraph's later sentences do not depend on what precedes the first paragraph.
        found = _above_list(page, above, label, needs_colon=bool(label.style) and start > block[0])
    else:
        found = _above_lines(page, above, block)
    while found:
        yield from found
        lead_in = found[-1]
        if page.is_heading(lead_in[0]):
            return
        if outer := page.label_at(lead_in[0]):
            label, found = outer, _above_list(page, above, outer, needs_colon=bool(outer.style))
        else:
            if label and SENTENCE_END.search(page.text[slice(*lead_in)][-20:]) and not introduces(page.text, lead_in):
                yield from _above_remark(page, lead_in, label)
            return


def _above_remark(page: Readable, remark: Range, item: Label) -> list[Range]:
    """A paragraph without a colon may be only a remark within a list, or between the list and its lead-in."""
    above = list(islice(_blocks_above(page.text, remark), _MOST_BLOCKS))
    if above and page.label_at(above[0][0]) and not page.is_heading(above[0][0]):
        return _above_list(page, iter(above), item, needs_colon=True)
    if found := _above_lines(page, iter(above), remark):
        return found
    nearest = above[:1]
    is_short = _length([*nearest, remark]) <= SHORT_CHARS
    return [block for block in nearest if is_short and not (page.is_apart(*block) or _is_row(page.text, block))]


def _above_list(page: Readable, above: Iterator[Range], item: Label, *, needs_colon: bool) -> list[Range]:
    """For a block with a bullet or a number: the blocks to quote above it, with the lead-in last."""
    between: list[Range] = []
    precedes_item = True
    for block in above:
        other, colon = page.label_at(block[0]), introduces(page.text, block)
        is_sibling = other is not None and (other.indent, other.style) == (item.indent, item.style)
        is_nested = (other.indent if other else page.indent_at(block[0])) > item.indent + 1
        if page.is_heading(block[0]):
            return [*between, block] if colon or not needs_colon else []
        if other and other.indent < item.indent:
            return [*between, block]
        if not (is_sibling or is_nested):
            if item.may_be_first or (not other and (colon or page.is_bold_line(block[0]))):
                is_prose = not (page.is_apart(*block) or (_is_row(page.text, block) and not other))
                return [*between, block] if colon or (is_prose and not needs_colon) else []
            # After a paragraph between two items, the numbers may be those of sections and not of a list.
            needs_colon = needs_colon or not other
        if not (other or is_nested) or (precedes_item and (colon or _may_end_in_heading(page.text, block))):
            between.append(block)
        if _length(between) > _BETWEEN_CHARS:
            return []
        item, precedes_item = other if other and is_sibling else item, is_sibling
    return []


def _may_end_in_heading(text: str, block: Range) -> bool:
    """In wrapped text, a sub-heading directly beneath a long item looks like that item's last line."""
    _, line_break, line = text[slice(*block)].rpartition("\n")
    return bool(line_break) and not (line[0].islower() or goes_on(text, block) or SENTENCE_END.search(line[-20:]))


def _above_lines(page: Readable, above: Iterator[Range], own: Range) -> list[Range]:
    """The same for a block without a label: a paragraph, a table's row, a line of code, or one of some bare lines."""
    text = page.text
    is_row, is_code, is_bold = _is_row(text, own), page.is_code(own[0]), page.is_bold_line(own[0])
    takes_heading = _is_fragment(text, own) and not (is_row or is_code)
    between: list[Range] = []
    for block in above:
        label = None if page.is_heading(block[0]) else page.label_at(block[0])
        if introduces(text, block) or (label and label.indent < page.indent_at(own[0]) - 1):
            return [*between, block]
        if page.is_heading(block[0]) or (takes_heading and not is_bold and page.is_bold_line(block[0])):
            return [*between, block] if takes_heading else []
        if label or page.is_code(block[0]) != is_code or (_is_row(text, block) and not is_row):
            return []
        if _is_row(text, block) or (goes_on(text, block) and not is_code):
            continue
        between.append(block)
        takes_heading = takes_heading and _is_fragment(text, block)
        is_paragraph = _length([block]) > SHORT_CHARS or (_length([own]) > SHORT_CHARS and not is_row)
        if is_paragraph or _length(between) > _BETWEEN_CHARS:
            return []
    return []


def _length(blocks: list[Range]) -> int:
    return sum(end - start for start, end in blocks)


def _is_row(text: str, block: Range) -> bool:
    """A row with only one cell filled does not count, since it may be a sub-heading within its table."""
    return " | " in text[slice(*block)].strip("| ")


def _is_fragment(text: str, block: Range) -> bool:
    return _length([block]) <= _LONGEST_FRAGMENT and not SENTENCE_END.search(text[slice(*block)][-20:])
