"""A Word document as it reads with its tracked changes accepted."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from bot.content import Content
from bot.sources.extract.builder import Block, ContentBuilder, flattened
from bot.sources.extract.equations import office_equation
from bot.sources.extract.formatting import StyledText, in_font, joined, labelled
from bot.sources.extract.office.drawings import diagrams_and_charts, embedded_pictures
from bot.sources.extract.office.package import ON, Package, children, xml_value
from bot.sources.extract.office.word.links import FIELD_PARTS, LinkCollector
from bot.sources.extract.office.word.numbering import Numbering, numeral
from bot.sources.extract.office.word.styles import Style, Styles
from bot.sources.extract.scans import check_scan
from bot.sources.extract.tables import TableRow, row_line

_INVISIBLE = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = {"footnote": "decimal", "endnote": "lowerRoman"}
_PAGE_NUMBER_LENGTH = 3

Part = tuple[Block, int | None]  # a paragraph or table, and its level if it is a heading


def read_word(package: Package) -> Content:
    builder, reader = ContentBuilder("lines"), _WordParser(package)
    for block, level in reader.parts(package.main_tree()):
        if level and isinstance(block, str):
            builder.mark_heading(level, block)
        builder.extend([block])
    builder.extend(diagrams_and_charts(package, package.main))
    pictures = [] if builder.length else embedded_pictures(package, package.images(package.main))
    check_scan(len(pictures))
    builder.extend([*reader.notes(), *reader.margins("header"), *reader.margins("footer")])
    content = builder.finish(package.title())
    content.pictures, content.links = pictures, reader.links.found
    return content


class _WordParser:
    def __init__(self, package: Package) -> None:
        def related(kind: str) -> Element:
            return package.tree(package.related(package.main, kind))

        self.links = LinkCollector()
        self._package = package
        self._styles = Styles(related("styles"))
        self._numbering = Numbering(related("numbering"))
        self._comments = {comment.get("id"): comment for comment in related("comments")}
        self._notes = {kind: related(f"{kind}s") for kind in _NOTES}
        self._note_marks: dict[str, dict[str | None, str]] = {kind: {} for kind in _NOTES}

    def parts(self, parent: Element) -> Iterator[Part]:
        for element in _find(parent, ("p", "tbl")):
            if element.tag == "p":
                yield from self._paragraph(element)
            else:
                rows = [row for row in _find(element, ("tr",)) if row.find("trPr/del") is None]
                yield [TableRow(row_line(self._cells(row)), _is_header(row) or None) for row in rows], None

    def notes(self) -> Iterator[str]:
        """The footnotes and endnotes that the text read so far refers to."""
        for kind, root in self._notes.items():
            notes = {note.get("id"): note for note in root}
            for key, mark in list(self._note_marks[kind].items()):
                if key in notes:
                    yield f"{mark} {self._flattened(notes[key])}"

    def margins(self, kind: str) -> list[str]:
        """Each different header or footer that is more than a page number."""
        related = [each.part for each in self._package.relations(self._package.main).values() if each.kind == kind]
        texts = dict.fromkeys(self._flattened(self._package.tree(part)) for part in related)
        return [f"Page {kind}: {text}" for text in texts if len(text) > _PAGE_NUMBER_LENGTH or text.strip("0123456789")]

    def _cells(self, row: Element) -> Iterator[str]:
        yield from [""] * int(xml_value(row, "trPr/gridBefore") or 0)
        for cell in _find(row, ("tc",)):
            yield self._flattened(cell)
            yield from [""] * (int(xml_value(cell, "tcPr/gridSpan") or 1) - 1)

    def _flattened(self, parent: Element) -> str:
        return flattened(block for block, _ in self.parts(parent))

    def _paragraph(self, paragraph: Element) -> Iterator[Part]:
        asides: list[Element] = []  # text boxes and comments
        properties = paragraph.find("pPr")
        style = self._styles.of(properties)
        text = joined(self._runs(paragraph, style, asides)).strip()
        # An empty item uses up a number, unless it has been deleted.
        if text or not (xml_value(properties, "rPr/del") or xml_value(properties, "rPr/moveFrom")):
            number = self._numbering.next(style)
            yield f"{number} {text}" if number and text else text, style.heading_level
        for aside in asides:
            if aside.tag == "comment":
                label = f"comment by {author}" if (author := aside.get("author")) else "comment"
                yield labelled(label, self._flattened(aside)), None
            else:
                yield from self.parts(aside)

    def _runs(self, parent: Element, style: Style, asides: list[Element]) -> Iterator[StyledText]:
        for element in children(parent):
            if element.tag == "oMath":
                yield StyledText(office_equation(element), self._styles.strikes(element.find(".//rPr[strike]"), style))
            elif element.tag == "oMathPara":
                yield StyledText("\n".join(map(office_equation, element.iter("oMath"))))
            elif element.tag == "r":
                yield self._run(element, style, asides)
            elif element.tag in ("hyperlink", "fldSimple"):
                runs = list(self._runs(element, style, asides))
                if any(run.text.strip() for run in runs):
                    self.links.add(element)
                yield from runs
            elif element.tag not in _INVISIBLE:
                yield from self._runs(element, style, asides)

    def _run(self, run: Element, style: Style, asides: list[Element]) -> StyledText:
        properties = run.find("rPr")
        if xml_value(properties, "vanish") in ON:
            return StyledText("")
        font = None if properties is None else next((each.get("ascii") for each in properties.iter("rFonts")), None)
        text = "".join(self._texts(run, font, asides))
        return StyledText(text, self._styles.strikes(properties, style), xml_value(properties, "vertAlign"))

    def _texts(self, parent: Element, font: str | None, asides: list[Element]) -> Iterator[str]:
        for element in children(parent):
            tag = element.tag
            if tag == "t":
                yield in_font(element.text or "", font)
            elif tag == "sym":
                sign = in_font(chr(int(element.get("char", "FFFD"), 16)), element.get("font"))
                yield sign if sign.isprintable() else "\ufffd"
            elif tag in _CHARACTERS:
                yield _CHARACTERS[tag]
            elif tag in ("footnoteReference", "endnoteReference"):
                yield self._note_mark(tag.removesuffix("Reference"), element.get("id"))
            elif tag == "commentReference" and element.get("id") in self._comments:
                asides.append(self._comments.pop(element.get("id")))
            elif tag == "txbxContent":
                asides.append(element)
            elif tag in FIELD_PARTS:
                self.links.follow_field(element)
            elif tag not in _INVISIBLE:
                yield from self._texts(element, font, asides)

    def _note_mark(self, kind: str, key: str | None) -> str:
        marks = self._note_marks[kind]
        return marks.setdefault(key, f"[{numeral(len(marks) + 1, _NOTES[kind])}]")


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
