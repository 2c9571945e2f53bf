"""A Word document as it reads with its tracked changes accepted."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from bot.content import Content
from bot.sources.extract.draft import Draft, raised, row_line
from bot.sources.extract.package import Package, children, setting
from bot.sources.extract.word_numbering import Numbering, numeral
from bot.sources.extract.word_styles import Styles

_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = {"footnote": "decimal", "endnote": "lowerRoman"}
_ON = ("on", "1", "true")

Line = tuple[str, int | None]  # with its level, if it is a heading


def read_word(package: Package) -> Content:
    draft, reader = Draft("lines"), _Reader(package)
    for lines in (reader.lines(package.main_tree()), reader.notes()):
        for text, level in lines:
            if level:
                draft.mark_heading(level, text)
            draft.line(text)
    return draft.finish(package.title())


class _Reader:
    def __init__(self, package: Package) -> None:
        self._styles = Styles(package.tree(package.related(package.main, "styles")))
        self._numbering = Numbering(package.tree(package.related(package.main, "numbering")))
        self._notes = {kind: package.tree(package.related(package.main, f"{kind}s")) for kind in _NOTES}
        self._note_marks: dict[str, dict[str | None, str]] = {kind: {} for kind in _NOTES}

    def lines(self, parent: Element) -> Iterator[Line]:
        for element in _find(parent, ("p", "tr")):
            if element.tag == "p":
                yield from self._paragraph(element)
            elif element.find("trPr/del") is None:
                yield row_line(self._cells(element)), None

    def notes(self) -> Iterator[Line]:
        """Those that the text read so far refers to."""
        for kind, root in self._notes.items():
            notes = {note.get("id"): note for note in root}
            for key, mark in list(self._note_marks[kind].items()):
                if key in notes:
                    yield f"{mark} {self._flattened(notes[key])}", None

    def _cells(self, row: Element) -> Iterator[str]:
        yield from [""] * int(setting(row, "trPr/gridBefore") or 0)
        for cell in _find(row, ("tc",)):
            yield self._flattened(cell)
            yield from [""] * (int(setting(cell, "tcPr/gridSpan") or 1) - 1)

    def _flattened(self, parent: Element) -> str:
        return " ".join(text.strip() for text, _ in self.lines(parent) if text)

    def _paragraph(self, paragraph: Element) -> Iterator[Line]:
        boxes: list[Element] = []
        text = "".join(self._texts(paragraph, boxes)).strip()
        properties = paragraph.find("pPr")
        # An empty item uses up a number, unless it has been deleted.
        if text or not (setting(properties, "rPr/del") or setting(properties, "rPr/moveFrom")):
            style = self._styles.of(properties)
            number = self._numbering.next(style)
            yield f"{number} {text}" if number and text else text, style.heading_level
        for box in boxes:
            yield from self.lines(box)

    def _texts(self, parent: Element, boxes: list[Element]) -> Iterator[str]:
        for element in children(parent):
            tag = element.tag
            if tag == "t":
                yield element.text or ""
            elif tag == "r":
                yield self._run(element, boxes)
            elif tag in _CHARACTERS:
                yield _CHARACTERS[tag]
            elif tag in ("footnoteReference", "endnoteReference"):
                yield self._note_mark(tag.removesuffix("Reference"), element.get("id"))
            elif tag == "txbxContent":
                boxes.append(element)
            elif tag not in _UNSEEN:
                yield from self._texts(element, boxes)

    def _run(self, run: Element, boxes: list[Element]) -> str:
        properties = run.find("rPr")
        if setting(properties, "vanish") in _ON:
            return ""
        text = "".join(self._texts(run, boxes))
        return raised(text) if setting(properties, "vertAlign") == "superscript" else text

    def _note_mark(self, kind: str, key: str | None) -> str:
        marks = self._note_marks[kind]
        return marks.setdefault(key, f"[{numeral(len(marks) + 1, _NOTES[kind])}]")


def _find(parent: Element, tags: tuple[str, ...]) -> Iterator[Element]:
    """The outermost such elements, through content controls and other wrappers."""
    for element in children(parent):
        if element.tag in tags:
            yield element
        elif element.tag not in _UNSEEN:
            yield from _find(element, tags)
