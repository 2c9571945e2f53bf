"""A Word document as it reads with its tracked changes accepted."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

from bot.content import Content
from bot.sources.extract.builder import ContentBuilder, flattened
from bot.sources.extract.equations import office_equation
from bot.sources.extract.formatting import (
    MARGINS,
    StyledText,
    comment,
    in_font,
    joined,
    margin_lines,
    note_mark,
    repeated,
)
from bot.sources.extract.office.drawings import diagrams_and_charts, embedded_pictures
from bot.sources.extract.office.package import ON, Package, children, xml_value
from bot.sources.extract.office.word.forms import field_text, fill_in, symbol_text
from bot.sources.extract.office.word.imported import Part, imported_parts
from bot.sources.extract.office.word.links import FIELD_PARTS, LinkCollector
from bot.sources.extract.office.word.numbering import Numbering
from bot.sources.extract.office.word.shapes import has_backdrop, show_shapes
from bot.sources.extract.office.word.styles import RunStyle, Style, Styles
from bot.sources.extract.scans import check_scan
from bot.sources.extract.tables import TableRow, row_line

_INVISIBLE = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = ("footnote", "endnote")
_NOTE_MARK = re.compile(r"\[\w+\]")
_UNSHIFTED = (None, "baseline")


def read_word(package: Package) -> Content:
    hidden = _prepare(body := package.main_tree(), package, package.main)
    builder, reader = ContentBuilder("lines"), _WordParser(package, body)
    for block, level in reader.parts(body, reader.page):
        if level and isinstance(block, str):
            builder.mark_heading(level, block)
        builder.extend([block])
    builder.extend(diagrams_and_charts(package, package.main, hidden))
    pictures = [] if builder.has_words else embedded_pictures(package, package.images(package.main, hidden))
    check_scan(len(pictures))
    builder.extend([*reader.notes(), *reader.margins("header", body), *reader.margins("footer", body)])
    content = builder.finish(package.title())
    content.pictures, content.links = pictures, reader.links.found
    return content


class _Run(NamedTuple):
    text: str
    style: RunStyle
    label: str | None = None


class _WordParser:
    def __init__(self, package: Package, body: Element) -> None:
        self.links = LinkCollector()
        self._package = package
        self._relations = package.relations(package.main)
        self._styles = Styles(self._related("styles"))
        self._numbering = Numbering(self._related("numbering"))
        self._comments = {each.get("id"): each for each in self._related("comments")}
        self._notes = {kind: self._related(f"{kind}s") for kind in _NOTES}
        self._note_marks: dict[str, dict[str | None, str]] = {kind: {} for kind in _NOTES}
        headers = (package.tree(each.part) for each in self._relations.values() if each.kind in ("header", "footer"))
        self.page = RunStyle(is_shaded=any(map(has_backdrop, (body, *headers))) or None)

    def parts(self, parent: Element, around: RunStyle) -> Iterator[Part]:
        """The paragraphs and tables in `parent`. `around` is what their page, cell or shape gives to their runs."""
        for element in _find(parent, ("p", "tbl", "altChunk")):
            if element.tag == "p":
                yield from self._paragraph(element, around)
            elif element.tag == "tbl":
                yield list(self._rows(element, around)), None
            elif relation := self._relations.get(element.get("r:id", "")):
                yield from imported_parts(self._package, relation.part, self.links.found)

    def notes(self) -> Iterator[str]:
        """The footnotes and endnotes that the text read so far refers to."""
        for kind, root in self._notes.items():
            notes = {note.get("id"): note for note in root}
            for key, mark in list(self._note_marks[kind].items()):
                if key in notes:
                    yield f"{mark} {self._flattened(notes[key])}"

    def margins(self, kind: str, body: Element) -> list[str]:
        """Each different header or footer that is switched on, and is more than a page number."""
        switches = {"first": body.iter("titlePg"), "even": self._related("settings").iter("evenAndOddHeaders")}
        off = {pages for pages, found in switches.items() if all(each.get("val", "on") not in ON for each in found)}
        unused = {each.get("r:id") for each in body.iter(f"{kind}Reference") if each.get("type") in off}
        unused -= {each.get("r:id") for each in body.iter(f"{kind}Reference") if each.get("type") not in off}
        related = [each.part for key, each in self._relations.items() if each.kind == kind and key not in unused]
        return margin_lines((MARGINS[kind == "footer"], self._flattened(self._tree(part))) for part in related)

    def _related(self, kind: str) -> Element:
        return self._tree(self._package.related(self._package.main, kind))

    def _tree(self, part: str) -> Element:
        _prepare(root := self._package.tree(part), self._package, part)
        return root

    def _rows(self, table: Element, around: RunStyle) -> Iterator[TableRow]:
        """A table's rows, with a merged cell's text in each row that it covers."""
        merged: dict[int, str] = {}  # by column, the text of a merged cell in the row above
        rows, table_properties = list(_find(table, ("tr",))), table.find("tblPr")
        for row in rows:
            is_shown = row.find("trPr/del") is None and xml_value(row, "trPr/hidden") not in ON
            cells, above, merged = [""] * int(xml_value(row, "trPr/gridBefore") or 0), merged, {}
            own = list(cells)  # without the text that is repeated from above
            for cell in (found := list(_find(row, ("tc",)))):
                ends = {"firstRow": rows[0], "lastRow": rows[-1], "firstCol": found[0], "lastCol": found[-1]}
                edges = {edge for edge, end in ends.items() if end in (row, cell)}
                properties, column = cell.find("tcPr"), len(cells)
                look = around.combined(self._styles.of_cell(table_properties, properties, edges))
                merge = xml_value(properties, "vMerge")
                covered = merge not in (None, "restart") and column in above
                text = above[column] if covered else self._flattened(cell, look) if is_shown else ""
                if merge:
                    merged[column] = repeated(text)
                beside = [""] * (int(xml_value(properties, "gridSpan") or 1) - 1)
                cells += [text, *beside]
                own += ["" if covered else text, *beside]
            if is_shown:
                yield TableRow(row_line(cells) if any(own) else "", _is_header(row) or None, row_line(own))

    def _flattened(self, parent: Element, around: RunStyle | None = None) -> str:
        return flattened(block for block, _ in self.parts(parent, around or self.page))

    def _paragraph(self, paragraph: Element, around: RunStyle) -> Iterator[Part]:
        asides: list[Element] = []  # text boxes and comments
        properties = paragraph.find("pPr")
        style = self._styles.of(properties)
        if any(around):
            style = style._replace(runs=around.combined(style.runs))
        text = joined(_styled(list(self._runs(paragraph, style, asides)))).strip()
        # An empty item uses up a number, unless it has been deleted.
        if text or not (xml_value(properties, "rPr/del") or xml_value(properties, "rPr/moveFrom")):
            number = self._numbering.next(style)
            yield f"{number} {text}" if number and text else text, style.heading_level
        for aside in asides:
            if aside.tag == "comment":
                yield comment(aside.get("author"), self._flattened(aside)), None
            else:
                yield from self.parts(aside, RunStyle(is_shaded=True))  # A shape may have a fill.

    def _runs(self, parent: Element, style: Style, asides: list[Element]) -> Iterator[_Run]:
        for element in children(parent):
            if element.tag == "r":
                if not (look := self._styles.of_run(element.find("rPr"), style)).hidden:
                    yield _Run("".join(self._texts(element, look.font, asides)), look, element.get("label"))
            elif element.tag in ("oMath", "oMathPara"):
                looks = [self._styles.of_run(each, style) for each in element.findall(".//r/rPr")] or [style.runs]
                if not all(look.hidden for look in looks):
                    text = "\n".join(map(office_equation, element.iter("oMath")))
                    yield _Run(text, RunStyle(strike=any(look.struck for look in looks)))
            elif element.tag in ("hyperlink", "fldSimple"):
                runs = list(self._runs(element, style, asides))
                if any(run.text.strip() for run in runs):
                    self.links.add(element)
                yield from runs or [_Run(field_text(element.get("instr", "")), style.runs)]
            elif element.tag not in _INVISIBLE:
                yield from self._runs(element, style, asides)

    def _texts(self, parent: Element, font: str | None, asides: list[Element]) -> Iterator[str]:
        for element in children(parent):
            tag = element.tag
            if tag == "t":
                yield in_font(element.text or "", font)
            elif tag == "sym":
                yield symbol_text(int(element.get("char", "FFFD"), 16), element.get("font"))
            elif tag in _CHARACTERS:
                yield _CHARACTERS[tag]
            elif tag in ("footnoteReference", "endnoteReference"):
                yield self._note_mark(tag.removesuffix("Reference"), element.get("id"))
            elif tag == "commentReference" and element.get("id") in self._comments:
                asides.append(self._comments.pop(element.get("id")))
            elif tag in ("txbxContent", "txBody"):
                asides.append(element)
            elif tag in FIELD_PARTS:
                yield field_text(self.links.follow_field(element))
                yield element.findtext("t", "")
            elif tag not in _INVISIBLE:
                yield from self._texts(element, font, asides)

    def _note_mark(self, kind: str, key: str | None) -> str:
        marks = self._note_marks[kind]
        return marks.setdefault(key, note_mark(len(marks) + 1, is_endnote=kind == "endnote"))


def _styled(runs: list[_Run]) -> Iterator[StyledText]:
    """A paragraph's runs. Text that is moved up or down is a superscript or subscript only beside text that is not."""
    has_baseline = any(run.style.shift in _UNSHIFTED and run.text.strip() for run in runs)
    for text, style, label in runs:
        position = None if style.position and _NOTE_MARK.fullmatch(text) else style.position
        if style.shift and position in _UNSHIFTED and has_baseline:
            position = style.shift
        yield StyledText(text, style.struck, position, "hidden" if style.is_white and not style.is_shaded else label)


def _prepare(root: Element, package: Package, part: str) -> set[str]:
    """Rewrite a part's shapes and controls as the text that they show. Return the relation ids of hidden shapes."""
    hidden = show_shapes(root)
    fill_in(root, package, part)
    for body in root.iter("body"):
        _join_drop_caps(body)
    return hidden


def _join_drop_caps(body: Element) -> None:
    """Move each large initial, which is stored as a paragraph, to the start of its word."""
    for initial, rest in pairwise(body):
        frame = initial.find("pPr/framePr")
        if frame is not None and frame.get("dropCap", "none") != "none" and rest.tag == "p":
            rest[:0] = [each for each in initial if each.tag != "pPr"]
            initial.clear()


def _is_header(row: Element) -> bool:
    """Whether a table row is a header: it is repeated on each page, or is all bold."""
    bold = [xml_value(run, "rPr/b") in ON for run in row.iter("r") if run.findtext("t", "").strip()]
    return xml_value(row, "trPr/tblHeader") in ON or (len(bold) > 1 and all(bold))


def _find(parent: Element, tags: tuple[str, ...]) -> Iterator[Element]:
    """The outermost descendants with one of `tags`, found through content controls and other wrappers."""
    for element in children(parent):
        if element.tag in tags:
            yield element
        elif element.tag not in _INVISIBLE:
            yield from _find(element, tags)
