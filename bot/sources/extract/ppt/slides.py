"""A .ppt file, slide by slide: the title, the other shapes, the comments, then the speaker's notes."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field

from olefile import OleFileIO

from bot.content import Content, Picture
from bot.sources.extract.builder import Block, ContentBuilder, check_pages, flattened
from bot.sources.extract.formatting import HIDDEN_SLIDE, UNREAD_OBJECT, comment, repeated
from bot.sources.extract.images import embedded
from bot.sources.extract.office.drawings import is_beside
from bot.sources.extract.ppt.records import Record, current_records, record_at
from bot.sources.extract.ppt.text import Text, read_text, split_texts
from bot.sources.extract.scans import with_pictures
from bot.sources.extract.tables import TableRow, row_line

# The kinds of record.
_LIST, _ENTRY, _SLIDE_FACTS, _SHOW_FACTS, _FONT = 0x0FF0, 0x03F3, 0x03EF, 0x03F9, 0x0FB7
_STRING, _LINK, _COMMENT, _PLACEHOLDER, _TEXT_INDEX = 0x0FBA, 0x0FD7, 0x2EE0, 0x0BC3, 0x0F9E
_DOCUMENT_FACTS, _OBJECT, _ANCHOR, _ANIMATIONS = 0x03E9, 0x0BC1, 0xF010, (0x1014, 0x2AFB)
_NUMBERING, _OUTLINE_NUMBERING, _NUMBERING_OWNER = 0x0FAC, 0x0FAE, 0x0FAF
_GROUP, _SHAPE, _IMAGE, _OPTIONS, _TEXT_BOX, _BOUNDS = 0xF003, 0xF004, 0xF007, (0xF00B, 0xF122), 0xF00D, 0xF00F

_SLIDE_LIST, _NOTES_LIST = 0, 2
_UNSHOWN_SLIDE, _HIDDEN_SHAPE = 0x4, 0x20002
_IMAGE_OPTION, _TABLE_OPTION, _VISIBILITY_OPTION = 0x104, 0x39F, 0x3BF
_PAGE_FURNITURE = range(7, 11)  # the placeholders of the date, slide number, footer and header
_INEXACT = 16  # 576ths of an inch, by which the cells of one row may end apart
_IMAGE_START = re.compile(rb"\x89PNG|\xff\xd8\xff")


@dataclass
class _Page:
    """A slide or a page of notes. Its placeholders' texts may be kept apart from it, in the document's list."""

    key: int
    record: Record
    listed: list[Record] = field(default_factory=list)


def read_ppt(compound: OleFileIO) -> Content:
    deck = _Deck(compound)
    slides, notes = deck.pages(_SLIDE_LIST), {page.key: page for page in deck.pages(_NOTES_LIST)}
    check_pages(len(slides))
    builder = ContentBuilder("lines", "slide")
    picture_pages: dict[int, list[int]] = {}
    for number, slide in enumerate(slides, 1):
        builder.start_page()
        if slide.record.child(_SHOW_FACTS).number(10, 2) & _UNSHOWN_SLIDE:
            builder.line(HIDDEN_SLIDE)
        else:
            if not _write_slide(builder, deck, slide) and (images := _images(slide.record)):
                picture_pages[number] = images
            builder.line(UNREAD_OBJECT if any(any(shape.find_all(_OBJECT)) for shape in _shapes(slide.record)) else "")
            builder.extend(map(_comment, slide.record.find_all(_COMMENT)))
            page = notes.get(slide.record.child(_SLIDE_FACTS).number(16))
            if page and flattened(blocks := [block for block, _ in deck.blocks(page, is_slide=False)]):
                builder.extend(["Speaker notes:", *blocks])
        builder.write("\n")
    for link in deck.document.find_all(_LINK):
        builder.link(_strings(link).get(1, ""))
    return with_pictures(builder.finish(), picture_pages, lambda number: deck.pictures(picture_pages[number]))


def _write_slide(builder: ContentBuilder, deck: "_Deck", slide: _Page) -> bool:
    """Write a slide's text, and return whether it had any."""
    start = builder.length
    for block, is_title in sorted(deck.blocks(slide), key=lambda each: not each[1]):
        if is_title and isinstance(block, str):
            builder.mark_heading(1, block)
        builder.extend([block])
    return builder.length > start


class _Deck:
    """An opened presentation."""

    def __init__(self, compound: OleFileIO) -> None:
        self.document, self._records = current_records(compound)
        self._images = list(self.document.find_all(_IMAGE))
        self._image_data = memoryview(compound.openstream("Pictures").read() if compound.exists("Pictures") else b"")
        self._fonts = {font.instance: font.string().partition("\0")[0] for font in self.document.find_all(_FONT)}
        self._numbering: dict[tuple[int, int], Record] = {}  # by a slide's key and the index of its listed text
        for outline in self.document.find_all(_OUTLINE_NUMBERING):
            pairs = zip(outline.children(_NUMBERING_OWNER), outline.children(_NUMBERING), strict=False)
            self._numbering |= {(owner.number(0), owner.instance): numbering for owner, numbering in pairs}

    def pages(self, which: int) -> list[_Page]:
        pages: list[_Page] = []
        for listing in (each for each in self.document.children(_LIST) if each.instance == which):
            for record in listing.children():
                if record.kind == _ENTRY:
                    pages.append(_Page(record.number(12), self._records.get(record.number(0), Record())))
                elif pages:
                    pages[-1].listed.append(record)
        return pages

    def blocks(self, page: _Page, *, is_slide: bool = True) -> Iterator[tuple[Block, bool]]:
        """A page's lines and tables, each with whether it is a title."""
        listed = split_texts(page.listed)

        def text_of(shape: Record) -> Text:
            box, numbering = shape.child(_TEXT_BOX), next(shape.find_all(_NUMBERING), Record())
            texts = split_texts(box.children())
            if (reference := box.child(_TEXT_INDEX)).kind:
                index = reference.number(0)
                texts, numbering = listed[index : index + 1], self._numbering.get((page.key, index), numbering)
            return read_text(texts[0], numbering, self._fonts) if texts else Text([])

        is_animated = any(any(page.record.find_all(kind)) for kind in _ANIMATIONS)
        for shape in _shapes(page.record):
            if is_slide and not is_animated and self._is_beside_slide(shape):
                continue
            if shape.kind == _GROUP:
                cells = list(shape.children(_SHAPE))[1:]  # The first stands for the group.
                yield _table([(cell.child(_BOUNDS), " ".join(text_of(cell).lines)) for cell in cells]), False
            elif (text := text_of(shape)).is_title:
                yield " ".join(" ".join(text.lines).split()), True
            else:
                yield from ((line, False) for line in text.lines)

    def _is_beside_slide(self, shape: Record) -> bool:
        anchor, slide = shape.child(_ANCHOR), self.document.child(_DOCUMENT_FACTS)
        size = len(anchor.body) // 4
        top, left, right, bottom = (anchor.number(index * size, size, signed=True) for index in range(4))
        return is_beside(left, right - left, slide.number(0)) or is_beside(top, bottom - top, slide.number(4))

    def pictures(self, indices: list[int]) -> list[Picture]:
        entries = [self._images[index - 1] for index in indices if index <= len(self._images)]
        bodies = (
            record_at(self._image_data, at).body
            for each in entries
            if (at := each.number(28)) + 8 < len(self._image_data)
        )
        return embedded(bytes(body[start.start() :]) for body in bodies if (start := _IMAGE_START.search(body[:40])))


def _shapes(parent: Record) -> Iterator[Record]:
    """The visible shapes. A group stays whole if it is a table."""
    for record in parent.children():
        options = _options(record.child(_SHAPE) if record.kind == _GROUP else record)
        if options.get(_VISIBILITY_OPTION, 0) & _HIDDEN_SHAPE == _HIDDEN_SHAPE:
            continue
        if record.kind != _SHAPE and not options.get(_TABLE_OPTION, 0) & 1:
            yield from _shapes(record)
        elif next(record.find_all(_PLACEHOLDER), Record()).number(4, 1) not in _PAGE_FURNITURE:
            yield record


def _options(shape: Record) -> dict[int, int]:
    tables = (table for table in shape.children() if table.kind in _OPTIONS)
    return {
        table.number(at, 2) & 0x3FFF: table.number(at + 2)
        for table in tables
        for at in range(0, min(6 * table.instance, len(table.body)), 6)
    }


def _images(slide: Record) -> list[int]:
    return list(dict.fromkeys(index for shape in _shapes(slide) if (index := _options(shape).get(_IMAGE_OPTION))))


def _table(shapes: list[tuple[Record, str]]) -> list[TableRow]:
    """The rows of a table, which is only a group of shapes with their bounds. Those without area are its rules."""
    boxes = [([bounds.number(at, signed=True) for at in (0, 4, 8, 12)], text) for bounds, text in shapes]
    cells = [(left, top, bottom, text) for (left, top, right, bottom), text in boxes if left < right and top < bottom]
    lefts, tops = sorted({cell[0] for cell in cells}), sorted({cell[1] for cell in cells})
    ends = dict(sorted(((top, bottom) for _, top, bottom, _ in cells), reverse=True))  # of each row, by its top
    rows = [[""] * len(lefts) for _ in tops]
    for left, top, bottom, text in cells:
        first, column = bisect_left(tops, top), bisect_left(lefts, left)
        spanned = [at for at in range(first + 1, bisect_left(tops, bottom)) if ends[tops[at]] <= bottom + _INEXACT]
        for index in [first, *spanned] if text else ():
            rows[index][column] = text if index == first else repeated(text)
    return [TableRow(row_line(row)) for row in rows]


def _comment(record: Record) -> str:
    strings = _strings(record)
    return comment(strings.get(0), " ".join(strings.get(1, "").split()))


def _strings(record: Record) -> dict[int, str]:
    return {string.instance: string.string() for string in record.children(_STRING)}
