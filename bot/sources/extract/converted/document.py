"""Calling anydoc, and writing the document that it returns as `Content`."""

import re
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

import anydoc

from bot.content import Content
from bot.errors import SourceError
from bot.sources.extract.builder import Block, ContentBuilder, check_pages, flattened
from bot.sources.extract.formatting import MARGINS, StyledText, joined, labelled, margin_lines, note_mark, repeated
from bot.sources.extract.images import embedded
from bot.sources.extract.numerals import numeral
from bot.sources.extract.scans import check_scan, with_pictures
from bot.sources.extract.tables import TableRow, row_line

# A rewritten file carries what anydoc would drop as noncharacters, which Unicode reserves for such internal use.
SLIDE = "\ufdd0"  # a paragraph that starts a slide
INDENT = "\ufdd1"  # one level of a list
ASIDE = "\ufdd2"  # A footnote that begins with a label between two of these is a comment, text box, header or footer.
# Each of the following ones sets the style of the text after it: whether it is struck out, its position and its label.
_STYLES = {
    chr(code): style
    for code, style in enumerate(product((False, True), (None, "superscript", "subscript"), (None, "hidden")), 0xFDD3)
}
_MARKS = {style: mark for mark, style in _STYLES.items()}
_PLAIN = _MARKS[False, None, None]
_MARK = re.compile(f"([{''.join(_STYLES)}])")

_NUMERALS = {
    "lower_alpha": "lowerLetter",
    "upper_alpha": "upperLetter",
    "lower_roman": "lowerRoman",
    "upper_roman": "upperRoman",
}


class Part(NamedTuple):
    """A paragraph or a table."""

    block: Block
    heading_level: int | None = None


def marks(struck: bool, position: str | None, is_unseen: bool) -> tuple[str, str]:
    """The characters to put before and after text that is struck out, raised, lowered, or white on white."""
    mark = _MARKS[struck, position, "hidden" if is_unseen else None]
    return ("", "") if mark == _PLAIN else (mark, _PLAIN)


def convert(data: bytes, kind: anydoc.Format) -> anydoc.Document:
    """Parse a file. anydoc's hosted OCR is a switch of its Markdown functions, so those are never called."""
    try:
        return anydoc.to_document(data, kind)
    except anydoc.EncryptedError:
        raise SourceError("encrypted") from None
    except anydoc.ResourceLimitError:
        raise SourceError("unpacks_too_large") from None


def read_document(document: anydoc.Document, title: str = "", after: Iterable[str] = ()) -> Content:
    """The text of a document, then its notes, its headers and footers, and the lines `after`."""
    builder = ContentBuilder("lines")
    walker = _Walker(document, builder)
    for part in walker.parts(document.blocks):
        _write(builder, part)
    pictures = [] if builder.has_words else embedded(asset.data for asset in document.assets)
    check_scan(len(pictures))
    builder.extend([*walker.notes, *margin_lines(walker.margins), *after])
    return builder.finish(title).model_copy(update={"pictures": pictures})


def read_presentation(document: anydoc.Document, title: str = "") -> Content:
    builder = ContentBuilder("lines", "slide")
    walker = _Walker(document, builder)
    slides: list[list[anydoc.Block]] = []
    for block in document.blocks:
        if block.kind == "heading" and (block.content or [])[0].text == SLIDE:
            slides.append([])
        else:
            slides[-1].append(block)
    check_pages(len(slides))
    picture_pages: dict[int, list[int]] = {}
    for number, blocks in enumerate(slides, 1):
        builder.start_page()
        start, walker.images = builder.length, []
        for part in walker.parts(block for block in blocks if block.kind != "block_quote"):
            _write(builder, part._replace(heading_level=part.heading_level and 1))
        if builder.length == start and walker.images:
            picture_pages[number] = walker.images
        if flattened(
            notes := [part.block for part in walker.parts(each for each in blocks if each.kind == "block_quote")]
        ):
            builder.extend(["Speaker notes:", *notes])
        builder.write("\n")
    assets = document.assets
    return with_pictures(
        builder.finish(title), picture_pages, lambda page: embedded(assets[each].data for each in picture_pages[page])
    )


def _write(builder: ContentBuilder, part: Part) -> None:
    if part.heading_level and isinstance(part.block, str):
        builder.mark_heading(part.heading_level, part.block)
    builder.extend([part.block])


class _Walker:
    """Turns anydoc's blocks into lines and tables, and collects the notes, links and images that they refer to."""

    def __init__(self, document: anydoc.Document, builder: ContentBuilder) -> None:
        self.notes: list[str] = []
        self.margins: list[tuple[str, str]] = []
        self.images: list[int] = []
        self._builder = builder
        self._unread = {note.id: note for note in document.notes}
        self._counts = {"footnote": 0, "endnote": 0}

    def parts(self, blocks: Iterable[anydoc.Block], depth: int = 0) -> Iterator[Part]:
        for block in blocks:
            if listed := block.list:
                yield from self._list(listed, depth)
            elif table := block.table:
                yield Part(self._table(table))
            elif inner := block.blocks:
                yield from self.parts(inner, depth)
            else:
                asides: list[str] = []
                runs = self._runs(block.content, asides) if block.content else [StyledText(block.text or "")]
                yield Part(joined(_unmarked(runs)).strip().replace(INDENT, "  "), block.level)
                yield from map(Part, asides)

    def _list(self, listed: anydoc.List, depth: int) -> Iterator[Part]:
        for number, item in enumerate(listed.items, listed.start):
            if listed.marker == "bullet":
                label = "  " * depth + "•"
            else:
                label = item.marker_label or f"{numeral(number, _NUMERALS.get(listed.marker, 'decimal'))}."
            parts = list(self.parts(item.blocks, depth + 1))
            if parts and item.blocks[0].kind == "paragraph":
                parts[0] = Part(f"{label} {parts[0].block}")
            yield from parts

    def _table(self, table: anydoc.Table) -> list[TableRow]:
        """A table's rows, with a cell that spans rows repeated in each."""
        rows: list[list[str]] = []
        for slots in table.grid:
            cells = []
            for column, slot in enumerate(slots):
                text = self._flattened(cell.blocks) if (cell := slot.cell) else ""
                if slot.origin_col == column:
                    text = repeated(rows[slot.origin_row or 0][column])
                cells.append(text)
            rows.append(cells)
        return [TableRow(line) for line in map(row_line, rows) if line]

    def _flattened(self, blocks: Iterable[anydoc.Block]) -> str:
        return flattened(part.block for part in self.parts(blocks))

    def _runs(self, inlines: Iterable[anydoc.Inline], asides: list[str]) -> Iterator[StyledText]:
        for inline in inlines:
            match inline.kind:
                case "text" | "math":
                    yield StyledText(inline.text or "", bool(inline.style and inline.style.strike))
                case "line_break":
                    yield StyledText("\n")
                case "link" if inline.target:
                    self._builder.link(inline.target.value)
                    yield from self._runs(inline.content or [], asides)
                case "image" if inline.source and inline.source.asset_id is not None:
                    self.images.append(inline.source.asset_id)
                case "note_ref" if inline.note_id in self._unread:
                    yield StyledText(self._note(self._unread.pop(inline.note_id), asides))

    def _note(self, note: anydoc.Note, asides: list[str]) -> str:
        """Put a note's text where it belongs, and return the mark that stands for it, if any."""
        text = self._flattened(note.blocks)
        if not text.startswith(ASIDE):
            self._counts[note.kind] += 1
            mark = note_mark(self._counts[note.kind], is_endnote=note.kind == "endnote")
            self.notes.append(f"{mark} {' '.join(text.split())}")
            return mark
        label, _, text = text[1:].partition(ASIDE)
        if label in MARGINS:
            self.margins.append((label, " ".join(text.split()).strip("| ")))
        else:
            asides.append(labelled(label.strip(), " ".join(text.split())) if label else text.strip())
        return ""


def _unmarked(runs: Iterable[StyledText]) -> Iterator[StyledText]:
    """The runs, split at their marks and styled as those say."""
    struck, position, label = _STYLES[_PLAIN]
    for run in runs:
        for piece in _MARK.split(run.text):
            if piece in _STYLES:
                struck, position, label = _STYLES[piece]
            else:
                yield StyledText(piece, struck or run.struck, position, label)
