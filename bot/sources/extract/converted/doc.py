"""Word 97–2003 files. The text of each paragraph is read here, and anydoc finds the headings and tables."""

import struct
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

import anydoc
from olefile import OleFileIO

from bot.content import Content
from bot.sources.extract.converted import doc_format as word
from bot.sources.extract.converted.compound import compound_file
from bot.sources.extract.converted.doc_format import Run, WordFile, indexed, number, string_at
from bot.sources.extract.converted.doc_numbering import Numbering
from bot.sources.extract.converted.doc_text import Paragraph, ParagraphReader
from bot.sources.extract.converted.document import convert, read_document
from bot.sources.extract.formatting import MARGINS, UNREAD_OBJECT, comment, margin_lines, note_mark
from bot.sources.extract.images import embedded
from bot.sources.extract.scans import check_scan

# For each story of notes: the place in the header of its references, and the size of a reference's record.
# The place of its texts follows.
_NOTES = {"footnotes": (0xAA, 2), "endnotes": (0x20A, 2), "comments": (0xBA, 30)}
_MARGIN_TEXTS = 0xF2
_SEPARATORS = 6  # The first texts among the margins are the lines above notes.
_SECTION_MARGINS = [MARGINS[kind] for kind in (0, 0, 1, 1, 0, 1)]
_OUTSIDE_LISTS = struct.pack("<HH", word.LIST, 0)


def read_doc(compound: OleFileIO, data: bytes) -> Content:
    file = WordFile(compound)
    marks = {
        position: "" if story == "comments" else note_mark(count, is_endnote=story == "endnotes")
        for story in _NOTES
        for count, position in enumerate(_references(file, story), 1)
    }
    reader = ParagraphReader(file, marks)
    stories = _Stories(file, list(reader.paragraphs()))
    body = [*stories.paragraphs("main"), *stories.paragraphs("boxes")]
    comments, notes = dict(_comments(file, stories)), stories.notes("footnotes") | stories.notes("endnotes")
    numbering = Numbering(file)
    lines = [(_line(paragraph, numbering, comments), paragraph.end) for paragraph in body]
    after = [f"{marks[at]} {notes[at]}" for each in body for at in each.references if at in notes]
    after += margin_lines(stories.margins())
    content = read_document(_converted(file, lines), after=after)
    content.links = reader.links
    if not any(paragraph.text.replace(UNREAD_OBJECT, "").strip() for paragraph in body):
        content.pictures = embedded(asset.data for asset in convert(data, "doc").assets)
        check_scan(len(content.pictures))
    return content


def _line(paragraph: Paragraph, numbering: Numbering, comments: dict[int, str]) -> str:
    """A paragraph with its number and its comments. An empty item uses up a number, unless it has been deleted."""
    label = "" if paragraph.is_gone else numbering.next(paragraph.end.properties)
    text = f"{label} {paragraph.text}" if paragraph.text or label[-1:] != "•" else ""
    return "\n".join([text.strip(), *(comments[at] for at in paragraph.references if at in comments)])


class _Stories:
    """A file's paragraphs by their story: the main text, the footnotes, the comments and so on."""

    def __init__(self, file: WordFile, paragraphs: list[Paragraph]) -> None:
        self._file = file
        self._paragraphs = paragraphs
        self._ends = [paragraph.end.position for paragraph in paragraphs]

    def paragraphs(self, story: str) -> list[Paragraph]:
        return self._between(*self._file.stories[story])

    def notes(self, story: str) -> dict[int, str]:
        """The text of each note, by the position of its reference."""
        return dict(zip(_references(self._file, story), self._texts(story, _NOTES[story][0] + 8), strict=False))

    def margins(self) -> Iterator[tuple[str, str]]:
        for index, text in enumerate(self._texts("margins", _MARGIN_TEXTS)[_SEPARATORS:]):
            yield _SECTION_MARGINS[index % len(_SECTION_MARGINS)], text
        yield "Page margin", _flattened(self.paragraphs("margin boxes"))

    def _texts(self, story: str, place: int) -> list[str]:
        start, end = self._file.stories[story]
        edges = accumulate((min(start + edge, end) for edge in indexed(self._file.structure(place), 0)[0]), max)
        return [_flattened(self._between(*span)) for span in pairwise(edges)]

    def _between(self, start: int, end: int) -> list[Paragraph]:
        return self._paragraphs[bisect_left(self._ends, start) : bisect_left(self._ends, end)]


def _flattened(paragraphs: Iterable[Paragraph]) -> str:
    return " ".join(" ".join(paragraph.text for paragraph in paragraphs).split())


def _references(file: WordFile, story: str) -> dict[int, bytes]:
    place, size = _NOTES[story]
    return dict(zip(*indexed(file.structure(place), size), strict=False))


def _comments(file: WordFile, stories: _Stories) -> Iterator[tuple[int, str]]:
    names, at = file.structure(word.AUTHORS), 0
    authors: dict[int, str] = {}
    while at < len(names):
        name, at = string_at(names, at)
        authors[len(authors)] = name
    records = _references(file, "comments")
    for position, text in stories.notes("comments").items():
        author = authors.get(number(records[position], 20, 2))
        yield position, comment(author, text)


def _converted(file: WordFile, paragraphs: Iterable[tuple[str, Run]]) -> anydoc.Document:
    """Convert a copy of the file that holds only these paragraphs, outside any list.

    Their texts are appended to the file, and a new table of pieces puts each before its paragraph's original end.
    """
    main, positions, pieces = bytearray(file.main), [0], bytearray()
    changes: dict[bytes, int] = {}
    for text, end in paragraphs:
        encoded = text.replace("\n", "\v").encode("utf-16-le", "replace")
        offset = end.offset if end.width == 2 else 2 * end.offset | word.NARROW
        index = changes.setdefault(end.changes + _OUTSIDE_LISTS, len(changes))
        pieces += struct.pack("<2xIH2xIH", len(main), 0, offset, 2 * index + 1)
        positions += [positions[-1] + len(encoded) // 2, positions[-1] + len(encoded) // 2 + 1]
        main += encoded
    listing = struct.pack(f"<{len(positions)}I", *positions) + pieces
    table = (
        b"".join(struct.pack("<BH", 1, len(each)) + each for each in changes)
        + struct.pack("<BI", 2, len(listing))
        + listing
    )
    struct.pack_into("<2I", main, word.PIECES, len(file.table), len(table))
    struct.pack_into("<I28x", main, word.STORY_LENGTHS, positions[-1])
    for place, _ in _NOTES.values():
        struct.pack_into("8x", main, place)
    return convert(
        compound_file({"WordDocument": bytes(main), file.table_name: file.table + table, "Data": file.data}), "doc"
    )
