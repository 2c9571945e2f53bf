"""Writes a report as a Word file.

A footnote marker is a link to a bookmark. Word's own footnotes number themselves, and each can be cited only once.
"""

import re
from base64 import b64decode
from collections.abc import Iterable
from datetime import UTC
from importlib.resources import files
from io import BytesIO
from itertools import groupby
from typing import Any
from urllib.parse import quote

from docx.image.image import Image
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import XmlPart
from docx.opc.parts.coreprops import CorePropertiesPart
from docx.oxml.coreprops import CT_CoreProperties
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml
from docx.oxml.shape import CT_Inline
from docx.package import Package
from docx.parts.image import ImagePart
from docx.shared import Twips

from bot.content import Picture
from bot.render.direction import is_rtl
from bot.render.export.document import Export, ExportedQuote, ExportedSource, export_of
from bot.render.export.word_direction import DirectedSpan, direction_mark, split_by_direction
from bot.report import Report
from bot.text.spans import Block, Row, Span, marker_span, plain, with_separator

Element = Any  # lxml has no types

# In twentieths of a point, as in the templates.
_TEXT_WIDTH, _INDENT, _PICTURE_HEIGHT, _PIXEL = 9298, 560, 9000, 10
# Word's limits. A document property is measured in UTF-16 code units.
_MAX_LEVELS, _MAX_COLUMNS, _MAX_LIST_NUMBER, _MAX_URL_CHARS, _MAX_PROPERTY_UNITS = 9, 63, 32767, 2000, 255
_BULLETS, _NUMBERS = 1, 2  # the ids of the list definitions in numbering.xml
_NOT_IN_URL = re.compile(r"[\"<>\\^`{|}]|%(?![0-9A-Fa-f]{2})")
# These get a font of their own: Arial lacks them, and LibreOffice's fallback is an emoji that it prints as a blank.
_SYMBOL = re.compile("([⚠✓✗])")
_ARABIC = re.compile("[\u0600-\u077f]")


def write_word(report: Report) -> bytes:
    export, package = export_of(report), Package()
    document = _add_part(
        package, package, "document", CONTENT_TYPE.WML_DOCUMENT_MAIN, RELATIONSHIP_TYPE.OFFICE_DOCUMENT
    )
    # The footer comes first, since document.xml refers to it as rId1.
    _add_part(package, document, "footer", CONTENT_TYPE.WML_FOOTER, RELATIONSHIP_TYPE.FOOTER)
    _add_part(package, document, "styles", CONTENT_TYPE.WML_STYLES, RELATIONSHIP_TYPE.STYLES)
    _add_part(package, document, "settings", CONTENT_TYPE.WML_SETTINGS, RELATIONSHIP_TYPE.SETTINGS)
    numbering = _add_part(package, document, "numbering", CONTENT_TYPE.WML_NUMBERING, RELATIONSHIP_TYPE.NUMBERING)
    _WordWriter(export, document, numbering.element).write()
    _add_properties(package, export, report)
    package.save(file := BytesIO())
    return file.getvalue()


def _add_part(package: Package, owner: Package | XmlPart, name: str, content_type: str, relation: str) -> XmlPart:
    """Add a part to the package from our template of that name.

    python-docx's default template would bring a thumbnail, 160 styles and Word 2010's compatibility mode.
    """
    element = parse_xml(files("bot.render.export").joinpath("templates", "word", f"{name}.xml").read_bytes())
    part = XmlPart(PackURI(f"/word/{name}.xml"), content_type, element, package)
    owner.relate_to(part, relation)
    return part


def _add_properties(package: Package, export: Export, report: Report) -> None:
    element = CT_CoreProperties.new()
    part = CorePropertiesPart(PackURI("/docProps/core.xml"), CONTENT_TYPE.OPC_CORE_PROPERTIES, element, package)
    package.relate_to(part, RELATIONSHIP_TYPE.CORE_PROPERTIES)
    properties = part.core_properties
    properties.title = export.title.encode("utf-16-le")[: _MAX_PROPERTY_UNITS * 2].decode("utf-16-le", errors="ignore")
    properties.author, properties.language = "Footnote", export.language
    properties.created = properties.modified = report.written_at.astimezone(UTC)


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    """Append a child element. The caller must add children in the order that the schema requires.

    python-docx's own methods keep that order, but search the parent on every call, which is slow.
    """
    child = parent.makeelement(qn(f"w:{tag}"), {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    parent.append(child)
    return child


def _add_run(parent: Element, span: Span, rtl: bool, style: str | None) -> None:
    run = _add(parent, "r")
    properties = _add(run, "rPr")
    if style := "Code" if span.code and not style else style:
        _add(properties, "rStyle", val=style)
    if _SYMBOL.match(span.text):
        _add(properties, "rFonts", **dict.fromkeys(("ascii", "hAnsi", "eastAsia", "cs"), "DejaVu Sans"))
    flags = {"b": span.bold, "bCs": span.bold, "i": span.italic, "iCs": span.italic, "strike": span.strike, "rtl": rtl}
    for tag, is_set in flags.items():
        if is_set:
            _add(properties, tag)
    if rtl and _ARABIC.search(span.text):
        _add(properties, "lang", bidi="ar-SA")
    for piece in filter(None, re.split("([\n\t])", span.text)):
        if piece in ("\n", "\t"):
            _add(run, "br" if piece == "\n" else "tab")
        else:
            text = _add(run, "t")
            text.text = piece
            text.set(qn("xml:space"), "preserve")


def _within_columns(row: Row) -> Row:
    """A table row with the cells beyond Word's limit joined into the last one."""
    if len(row) <= _MAX_COLUMNS:
        return row
    return [*row[: _MAX_COLUMNS - 1], [span for cell in row[_MAX_COLUMNS - 1 :] for span in (Span(" | "), *cell)][1:]]


def _column_widths(rows: list[Row], room: int) -> list[int]:
    needs = [min(max(len(plain(cell)) for cell in column), 40) + 6 for column in zip(*rows, strict=True)]
    return [room * need // sum(needs) for need in needs]


class _WordWriter:
    """Writes an export's content into the body of a Word document."""

    def __init__(self, export: Export, document: XmlPart, numbering: Element) -> None:
        self._export, self._document, self._numbering = export, document, numbering
        self._rtl = export.words.right_to_left
        self._body: Element = document.element[0]
        self._quotes = {each.number: each for source in export.sources for each in source.quotes}
        self._links: dict[str, str] = {}  # relationship ids, by URL
        self._lists: dict[int, tuple[int, int]] = {}  # by level, the open list's id and its next number
        self._last_list = _NUMBERS

    def write(self) -> None:
        export, section = self._export, self._body[0]
        self._prose("Title", [Span(export.title)])
        self._prose("Subtitle", [Span(export.subtitle)])
        for block in export.warnings:
            self._prose("Warning", block.spans)
        top = min((block.number or 1 for block in export.answer if block.kind == "heading"), default=1)
        for block, rtl in export.answer_with_directions():
            self._block(block, rtl, top)
        if export.sources:
            self._prose("Heading1", [Span(export.words("export.footnotes" if export.answer else "export.passages"))])
        for source in export.sources:
            self._source(source)
        self._section(export.words("export.about"), "Small", [block.spans for block in export.closing])
        self._section(export.question_heading, "Normal", [[Span(line)] for line in export.question])
        if self._rtl:
            _add(section, "bidi")
        self._body.append(section)

    def _section(self, heading: str, style: str, paragraphs: list[list[Span]]) -> None:
        if paragraphs:
            self._prose("Heading1", [Span(heading)])
        for spans in paragraphs:
            self._prose(style, spans)

    def _block(self, block: Block, rtl: bool, top_level: int) -> None:
        level = min(block.depth, _MAX_LEVELS - 1)
        open_levels = level + 1 if block.kind == "item" else level
        self._lists = {at: each for at, each in self._lists.items() if at < open_levels}
        if block.kind == "heading":
            self._paragraph(f"Heading{min((block.number or 1) - top_level + 1, 3)}", block.spans, rtl)
        elif block.kind == "item":
            self._item(block, level, rtl)
        elif block.kind == "table":
            self._table([_within_columns(row) for row in block.rows], level * _INDENT, rtl)
        else:
            is_code = block.kind == "code"
            paragraph = self._paragraph("CodeBlock" if is_code else "Normal", block.spans, rtl and not is_code)
            if level:
                _add(paragraph.pPr, "ind", **{"right" if is_code and rtl else "left": level * _INDENT})

    def _item(self, block: Block, level: int, rtl: bool) -> None:
        spans, number, list_id = block.spans, block.number, _BULLETS
        if number is not None and number > _MAX_LIST_NUMBER:
            spans = [Span(f"{number}. "), *spans]
        elif number is not None:
            list_id, expected = self._lists.get(level, (0, -1))
            if number != expected:
                list_id = self._new_list(level, number)
            self._lists[level] = (list_id, number + 1)
        text_rtl = self._export.prose_is_rtl(block.text)
        paragraph = self._paragraph("ListParagraph", [], rtl or text_rtl)
        listing = paragraph.pPr.get_or_add_numPr()
        _add(listing, "ilvl", val=level)
        _add(listing, "numId", val=list_id)
        if rtl or text_rtl:  # Word draws the item's number in the direction of the paragraph mark.
            _add(_add(paragraph.pPr, "rPr"), "rtl")
        # In a right-to-left list, a left-to-right item needs marks to keep its full stop at its end.
        edge = [direction_mark(text_rtl)] if rtl and not text_rtl else []
        self._fill(paragraph, [*edge, *split_by_direction(spans, text_rtl), *edge])

    def _new_list(self, level: int, start: int) -> int:
        self._last_list += 1
        instance = _add(self._numbering, "num", numId=self._last_list)
        _add(instance, "abstractNumId", val=_NUMBERS)
        _add(_add(instance, "lvlOverride", ilvl=level), "startOverride", val=start)
        return self._last_list

    def _table(self, rows: list[Row], indent: int, rtl: bool) -> None:
        table, widths = _add(self._body, "tbl"), _column_widths(rows, _TEXT_WIDTH - indent)
        properties, grid = _add(table, "tblPr"), _add(table, "tblGrid")
        _add(properties, "tblStyle", val="ReportTable")
        if rtl:
            _add(properties, "bidiVisual")
        _add(properties, "tblW", w=sum(widths), type="dxa")
        _add(properties, "tblInd", w=indent, type="dxa")
        _add(properties, "tblLook", val="0620", firstRow=1)
        for width in widths:
            _add(grid, "gridCol", w=width)
        for index, cells in enumerate(rows):
            row = _add(table, "tr")
            if not index:
                _add(_add(row, "trPr"), "tblHeader")
            for spans, width in zip(cells, widths, strict=True):
                cell, text_rtl = _add(row, "tc"), self._export.prose_is_rtl(plain(spans))
                _add(_add(cell, "tcPr"), "tcW", w=width, type="dxa")
                paragraph = self._paragraph("TableText" if index else "TableHeading", spans, text_rtl, cell)
                if text_rtl != rtl:
                    _add(paragraph.pPr, "jc", val="right")  # To Word, "right" is the line's end in either direction.
        self._paragraph("AfterTable", [], rtl)  # Word would join two tables that touch.

    def _source(self, source: ExportedSource) -> None:
        text_rtl, heading = is_rtl(source.title.text), self._paragraph("Source", [], self._rtl)
        edge = [direction_mark(text_rtl)] if text_rtl != self._rtl else []
        self._fill(heading, [*edge, *split_by_direction([source.title], text_rtl), *edge])
        if source.details:
            self._paragraph("SourceDetail", with_separator(map(Span, source.details), Span(" · ")), self._rtl)
        if source.address:
            address = self._paragraph("SourceDetail", [source.address], False)
            if self._rtl:
                _add(address.pPr, "jc", val="right")
        if source.privacy:
            self._paragraph("Privacy", [Span(source.privacy)], self._rtl)
        for each in source.quotes:
            self._quote(each)

    def _quote(self, each: ExportedQuote) -> None:
        line = self._paragraph("MissingNote" if each.missing else "Note", [], self._rtl)
        if self._quotes[each.number] is each:
            _add(line, "bookmarkStart", id=each.number, name=f"footnote_{each.number}")
            _add(line, "bookmarkEnd", id=each.number)
        number = Span(marker_span(each.number).text, bold=True)
        self._fill(line, split_by_direction([number, Span("\t"), *each.remarks], self._rtl))
        if each.words:
            self._paragraph("Quote", each.words, is_rtl(plain(each.words)))
        if each.translation:
            self._prose("Translation", each.translation)
        if each.picture:
            self._picture(each.picture, each.number)

    def _picture(self, picture: Picture, number: int) -> None:
        """A picture as wide as the quotes, or smaller if it would then be enlarged or fill most of a page."""
        image = Image.from_blob(b64decode(picture.data))
        part = ImagePart.from_image(image, PackURI(f"/word/media/footnote{number}.{image.ext}"))
        scale = min((_TEXT_WIDTH - 2 * _INDENT) / image.px_width, _PICTURE_HEIGHT / image.px_height, _PIXEL)
        size = (Twips(round(side * scale)) for side in (image.px_width, image.px_height))
        relation = self._document.relate_to(part, RELATIONSHIP_TYPE.IMAGE)
        inline = CT_Inline.new_pic_inline(number, relation, part.partname.filename, *size)
        inline.docPr.set("descr", self._export.words("context.picture", number=number))
        _add(_add(self._paragraph("Translation", [], self._rtl), "r"), "drawing").append(inline)

    def _prose(self, style: str, spans: list[Span]) -> None:
        self._paragraph(style, spans, self._export.prose_is_rtl(plain(spans)))

    def _paragraph(self, style: str, spans: list[Span], rtl: bool, cell: Element = None) -> Element:
        paragraph = _add(self._body if cell is None else cell, "p")
        properties = _add(paragraph, "pPr")
        _add(properties, "pStyle", val=style)
        _add(properties, "bidi", val=int(rtl))
        self._fill(paragraph, split_by_direction(spans, rtl))
        return paragraph

    def _fill(self, paragraph: Element, runs: Iterable[DirectedSpan]) -> None:
        """Add runs to a paragraph, within hyperlinks where they are markers or links."""
        for (marker, url), group in groupby(runs, key=lambda run: (run.span.marker, run.span.url)):
            parent, style = paragraph, None
            if marker in self._quotes:
                parent, style = _add(paragraph, "hyperlink", anchor=f"footnote_{marker}"), "Marker"
            elif url and not marker and (link_id := self._link_id(url)):
                parent, style = _add(paragraph, "hyperlink"), "Hyperlink"
                parent.set(qn("r:id"), link_id)
            for span, rtl in group:
                for piece in filter(None, _SYMBOL.split(span.text)):
                    _add_run(parent, span._replace(text=piece), rtl, "Doubt" if span.doubt else style)

    def _link_id(self, url: str) -> str | None:
        """The relationship id for a URL. One too long for Word loses its fragment, and if still too long gives None."""
        url = _NOT_IN_URL.sub(lambda sign: quote(sign[0]), url)
        if len(url := url if len(url) <= _MAX_URL_CHARS else url.partition("#")[0]) > _MAX_URL_CHARS:
            return None
        if url not in self._links:
            self._links[url] = f"link{len(self._links)}"
            self._document.rels.add_relationship(RELATIONSHIP_TYPE.HYPERLINK, url, self._links[url], is_external=True)
        return self._links[url]
