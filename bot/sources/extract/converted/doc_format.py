"""The binary structures of a Word 97–2003 file, as [MS-DOC] describes them."""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from olefile import OleFileIO

from bot.errors import SourceError
from bot.sources.extract.builder import check_length
from bot.sources.extract.converted.fields import Field

# The file's header gives the offset and length of each structure at these places.
STYLES, CHARACTER_RUNS, PARAGRAPH_RUNS, FONTS, PIECES, AUTHORS = 0xA2, 0xFA, 0x102, 0x112, 0x1A2, 0x1BA
STORY_LENGTHS = 0x4C
STORIES = ("main", "footnotes", "margins", "macros", "comments", "endnotes", "boxes", "margin boxes")
# The numbers of properties.
DELETED, STRUCK, DOUBLY_STRUCK, HIDDEN, POSITION, SHIFT = 0x0800, 0x0837, 0x2A53, 0x083C, 0x2A48, 0x4845
FONT, SYMBOL, DATA, _CHARACTER_STYLE = 0x4A4F, 0x6A09, 0x6A03, 0x4A30
LIST, LIST_LEVEL, _MORE_IN_DATA, _CELLS = 0x460B, 0x260A, 0x6646, 0xD608
IN_TABLE, _ROW_END, _OUTLINE_LEVEL = 0x2416, 0x2417, 0x2640
# A fast save names some properties by a shorter number.
_SHORT_NUMBERS = {0x41: DELETED, 0x57: STRUCK, 0x5C: HIDDEN, 0x68: POSITION, 0x73: DOUBLY_STRUCK}
_SHORT_NUMBERS |= {0x0C: LIST_LEVEL, 0x18: IN_TABLE, 0x19: _ROW_END, 0x78: _OUTLINE_LEVEL}
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)  # by a property number's top three bits; 0 if the operand says its own
_AS_STYLE, _UNLIKE_STYLE = 0x80, 0x81
_WORD_97, _ENCRYPTED, _SECOND_TABLE = 0xA5EC, 0x100, 0x200
NARROW = 1 << 30  # in a piece's offset: its characters take one byte each
_PAGE = 512
_SHAPES, _MARGIN_SHAPES, _DRAWINGS = 0x1DA, 0x1E2, 0x22A  # places in the header
_BACKGROUND_SHAPE = re.compile(rb"\x0a\xf0\x08\0\0\0.{5}[\x04-\x07\x0c-\x0f]", re.DOTALL)

Properties = dict[int, int]


class Run(NamedTuple):
    """Characters that lie together in the file and share their properties."""

    position: int  # in the document's text, in UTF-16 units
    offset: int  # in the file
    width: int  # bytes for each unit
    text: str
    properties: Properties  # its own and its paragraph's
    changes: bytes  # properties that a fast save laid over it
    ends_paragraph: bool


def number(data: bytes, at: int, size: int = 4) -> int:
    return int.from_bytes(data[at : at + size], "little")


class WordFile:
    """An opened .doc file."""

    def __init__(self, compound: OleFileIO) -> None:
        self.main: bytes = compound.openstream("WordDocument").read()
        flags = number(self.main, 0x0A, 2)
        if number(self.main, 0, 2) != _WORD_97 or number(self.main, 2, 2) < 106:
            raise SourceError("unsupported_file")  # Word 95 or older
        if flags & _ENCRYPTED:
            raise SourceError("encrypted")
        self.table_name = "1Table" if flags & _SECOND_TABLE else "0Table"
        self.table: bytes = compound.openstream(self.table_name).read()
        self.data: bytes = compound.openstream("Data").read() if compound.exists("Data") else b""
        edges = [0, *accumulate(struct.unpack_from("<8I", self.main, STORY_LENGTHS))]
        check_length(edges[-1])
        self.stories = dict(zip(STORIES, pairwise(edges), strict=True))
        self.fonts = dict(enumerate(self._fonts()))
        self._styles = list(self._style_definitions())
        self._resolved: dict[tuple[int, bytes, bytes], Properties] = {}

    def structure(self, place: int) -> bytes:
        start = number(self.main, place)
        return self.table[start : start + number(self.main, place + 4)]

    @cached_property
    def has_backdrop(self) -> bool:
        """Whether a shape or the page's own colour may lie behind the text."""
        return bool(
            self.structure(_SHAPES)
            or self.structure(_MARGIN_SHAPES)
            or _BACKGROUND_SHAPE.search(self.structure(_DRAWINGS))
        )

    def runs(self) -> Iterator[Run]:
        characters, paragraphs = self._formatting(CHARACTER_RUNS), self._formatting(PARAGRAPH_RUNS)
        for position, end, offset, width, changes in self._pieces():
            if (last := offset + (end - position) * width) > len(self.main):
                raise SourceError("damaged")
            while offset < last:
                (run_end, direct), (paragraph_end, paragraph) = _at(characters, offset), _at(paragraphs, offset)
                stop = min(run_end, paragraph_end, last)
                text = self.main[offset:stop].decode("cp1252" if width == 1 else "utf-16-le", "replace")
                properties = self._properties(number(paragraph, 0, 2), paragraph[2:], direct + changes)
                yield Run(position, offset, width, text, properties, changes, stop == paragraph_end)
                position, offset = position + (stop - offset) // width, stop

    def read_form_field(self, offset: int, field: Field) -> None:
        """Give `field` the state of the checkbox or list that is described at `offset`."""
        at = offset + number(self.data, offset + 4, 2)
        flags = number(self.data, at + 4, 2)
        _, at = string_at(self.data, at + 10)
        field.state, field.default, at = flags >> 2 & 31, number(self.data, at + 2, 2), at + 4
        if flags & 3 == 2:
            for _ in range(5):  # its format, two help texts and two macros
                at = string_at(self.data, at)[1] + 2
            count, at = number(self.data, at + 2, 2), at + 6
            for _ in range(min(count, 25)):
                choice, at = string_at(self.data, at)
                field.choices.append(choice)

    def _pieces(self) -> Iterator[tuple[int, int, int, int, bytes]]:
        """The first and last position, offset, width and changes of each piece of the text."""
        table, at, changes = self.structure(PIECES), 0, []
        while table[at] == 1:
            changes.append(table[at + 3 : (at := at + 3 + number(table, at + 1, 2))])
        positions, records = indexed(table[at + 5 :], 8)
        if positions != sorted(positions):
            raise SourceError("damaged")
        for (start, end), record in zip(pairwise(positions), records, strict=True):
            offset, change = number(record, 2), number(record, 6, 2)
            short = _SHORT_NUMBERS.get(change >> 1 & 0x7F)
            changed = changes[change >> 1] if change & 1 else struct.pack("<HB", short, change >> 8) if short else b""
            place = ((offset - NARROW) // 2, 1) if offset & NARROW else (offset, 2)
            yield start, min(end, self.stories["margin boxes"][1]), *place, changed

    def _formatting(self, place: int) -> tuple[list[int], list[bytes]]:
        """The offset at which each run of characters or each paragraph ends, and its properties."""
        found: dict[int, bytes] = {}
        for record in dict.fromkeys(indexed(self.structure(place), 4)[1]):
            start = (number(record, 0) & 0x3FFFFF) * _PAGE
            page = self.main[start : start + _PAGE]
            count = number(page, _PAGE - 1, 1)
            for index in range(count):
                at = 2 * page[4 * (count + 1) + index * (1 if place == CHARACTER_RUNS else 13)]
                found[number(page, 4 * index + 4)] = (
                    _sized(page, at, is_paragraph=place == PARAGRAPH_RUNS) if at else b""
                )
        ends = sorted(found)
        return ends, [found[end] for end in ends]

    def _properties(self, style: int, paragraph: bytes, direct: bytes) -> Properties:
        if (key := (style, paragraph, direct)) not in self._resolved:
            if number(paragraph, 0, 2) == _MORE_IN_DATA:
                at = number(paragraph, 2)
                paragraph = self.data[at + 2 : at + 2 + number(self.data, at, 2)]
            base = _applied(paragraph, self._of_style(style, {}))
            if (named := dict(properties_in(direct)).get(_CHARACTER_STYLE)) is not None:
                base = self._of_style(named, base)
            self._resolved[key] = _applied(direct, base)
        return self._resolved[key]

    def _of_style(self, style: int, base: Properties) -> Properties:
        chain: dict[int, bytes] = {}
        kinds: set[int] = set()  # Word ignores a character style as the base of a paragraph style.
        while style < len(self._styles) and style not in chain and len(kinds := kinds | {self._styles[style][0]}) == 1:
            _, chain[style], style = self._styles[style]
        for properties in reversed(chain.values()):
            base = _applied(properties, base)
        return base

    def _style_definitions(self) -> Iterator[tuple[int, bytes, int]]:
        """Each style's kind, its properties, and the style that it is based on."""
        sheet = self.structure(STYLES)
        at = 2 + number(sheet, 0, 2)
        for _ in range(number(sheet, 2, 2)):
            style = sheet[at + 2 : (at := at + 2 + number(sheet, at, 2))]
            kind, start = number(style, 2, 2) & 15, string_at(style, number(sheet, 4, 2))[1] + 2
            properties = b""
            if kind == 1:  # A paragraph style has its paragraph's properties first.
                properties = style[start + 4 : start + 2 + number(style, start, 2)]
                start += 2 + (number(style, start, 2) + 1) // 2 * 2
            if kind in (1, 2):
                properties = style[start + 2 : start + 2 + number(style, start, 2)] + properties
            yield kind, properties, number(style, 2, 2) >> 4

    def _fonts(self) -> Iterator[str]:
        table, at = self.structure(FONTS), 4
        while at < len(table):
            yield table[at + 40 : (at := at + 1 + table[at])].decode("utf-16-le", "replace").partition("\0")[0]


def indexed(table: bytes, size: int) -> tuple[list[int], list[bytes]]:
    """The two halves of a table that lists n + 1 positions and then n records of `size` bytes."""
    count = (len(table) - 4) // (4 + size)
    first = 4 * (count + 1)
    records = [table[first + index * size : first + (index + 1) * size] for index in range(count)]
    return [number(table, 4 * index) for index in range(count + 1)], records


def string_at(data: bytes, at: int) -> tuple[str, int]:
    """A string that begins with its length, and the offset after it."""
    end = at + 2 + 2 * number(data, at, 2)
    return data[at + 2 : end].decode("utf-16-le", "replace"), end


def _sized(page: bytes, at: int, *, is_paragraph: bool) -> bytes:
    """The properties at an offset, which begin with their length. A paragraph's is counted in pairs of bytes."""
    if not is_paragraph:
        return page[at + 1 : at + 1 + page[at]]
    return page[at + 1 : at + 2 * page[at]] if page[at] else page[at + 2 : at + 2 + 2 * page[at + 1]]


def _at(formatting: tuple[list[int], list[bytes]], offset: int) -> tuple[int, bytes]:
    ends, properties = formatting
    index = bisect_right(ends, offset)
    return (ends[index], properties[index]) if index < len(ends) else (2**32, b"")


def properties_in(data: bytes) -> Iterator[tuple[int, int]]:
    at = 0
    while at + 2 < len(data):
        key = number(data, at, 2)
        size = _OPERAND_SIZES[key >> 13] or number(data, at + 2, 2 if key == _CELLS else 1) + 1
        yield key, number(data, at + 2, size)
        at += 2 + size


def _applied(data: bytes, base: Properties) -> Properties:
    properties = dict(base)
    for key, value in properties_in(data):
        is_relative = key in (DELETED, STRUCK, DOUBLY_STRUCK, HIDDEN) and value in (_AS_STYLE, _UNLIKE_STYLE)
        properties[key] = base.get(key, 0) ^ (value == _UNLIKE_STYLE) if is_relative else value
    return properties
