"""An .xlsx workbook.

Calamine, which reads the other kinds, does not tell a cell's format (15%, $1,200, 00501), and sets aside memory for
every empty cell between a sheet's corners.
"""

import re
from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element

from bot.content import Content
from bot.sources.extract.builder import ContentBuilder, check_pages
from bot.sources.extract.formatting import StyledText, joined, labelled
from bot.sources.extract.office.package import ON, Package, local, xml_value
from bot.sources.extract.sheets.cell_formats import BUILT_IN, Formatter, formatter, plain_number

_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")

_Piece = tuple[str, Element | None]  # of a cell's text, with its own font if it has one


def read_excel(package: Package) -> Content:
    workbook = package.main_tree()
    sheets = [sheet for sheet in workbook.findall("sheets/sheet") if sheet.get("state", "visible") == "visible"]
    check_pages(len(sheets))
    relations, cells = package.relations(package.main), _Cells(package, workbook)
    builder = ContentBuilder("lines", "sheet")
    for sheet in sheets:
        builder.start_page(sheet.get("name", ""))
        part = relations[sheet.attrib["r:id"]].part
        comments = _comments(package, part)
        builder.sheet(cells.rows(package.stream(part, "row"), comments))
        builder.extend(labelled(f"comment on {place}", text) for place, text in comments.items())
        builder.write("\n")
    return builder.finish(package.title())


class _Cells:
    def __init__(self, package: Package, workbook: Element) -> None:
        strings = package.related(package.main, "sharedStrings")
        self._strings = [_runs(item) for item in package.stream(strings, "si")] if strings else []
        from_1904 = any(options.get("date1904") in ON for options in workbook.findall("workbookPr"))
        styles = package.tree(package.related(package.main, "styles"))
        self._formatters = _formatters(styles, from_1904)
        self._struck = _struck_styles(styles)

    def rows(self, rows: Iterator[Element], comments: dict[str, str]) -> Iterator[list[str]]:
        """Each row's cell texts. A comment that is put beside its cell's value is removed from `comments`."""
        last = 0
        for row in rows:
            if (number := int(row.get("r", last + 1))) > last + 1:  # The file leaves out blank rows.
                yield []
            last = number
            yield self._row(row, comments)

    def _row(self, row: Element, comments: dict[str, str]) -> list[str]:
        values: list[str] = []
        column = -1
        for cell in row:
            place = cell.get("r")
            column = _column(place.rstrip("0123456789")) if place else column + 1
            if len(cell) and (value := self._text(cell)):
                if place in comments:
                    value += " " + labelled("comment", comments.pop(place))
                values += [""] * (column - len(values))
                values.append(value)
        return values

    def _text(self, cell: Element) -> str:
        value, struck = self._value(cell), cell.get("s", "0") in self._struck
        if isinstance(value, str):
            return joined([StyledText(value, struck)]) if struck else value
        return _rich_text(value, struck)

    def _value(self, cell: Element) -> str | list[_Piece]:
        parts = {local(part.tag): part for part in cell}
        if "is" in parts:
            return _runs(parts["is"])
        if "v" not in parts or not (value := parts["v"].text):
            # Programs that write workbooks often leave the formulas for Excel to work out.
            uncalculated = "f" in parts and parts["f"].text and cell.get("t") != "str"
            return f"={parts['f'].text}" if uncalculated else ""
        match cell.get("t", "n"):
            case "n":
                return self._formatters.get(cell.get("s", "0"), plain_number)(value)
            case "s":
                return self._strings[int(value)]
            case "b":
                return "TRUE" if value == "1" else "FALSE"
            case _:
                return value


def _formatters(styles: Element, from_1904: bool) -> dict[str, Formatter]:
    """The number formatter for each cell style, by the style's index."""
    own = {int(item.attrib["numFmtId"]): item.get("formatCode", "") for item in styles.findall("numFmts/numFmt")}
    formatters = {key: formatter(code, from_1904=from_1904) for key, code in (BUILT_IN | own).items()}
    keys = [int(style.get("numFmtId", 0)) for style in styles.findall("cellXfs/xf")]
    return {str(index): formatters.get(key, plain_number) for index, key in enumerate(keys)}


def _struck_styles(styles: Element) -> set[str]:
    fonts = {str(index) for index, font in enumerate(styles.findall("fonts/font")) if xml_value(font, "strike") in ON}
    return {str(index) for index, style in enumerate(styles.findall("cellXfs/xf")) if style.get("fontId") in fonts}


def _comments(package: Package, sheet: str) -> dict[str, str]:
    """Each cell's comment. Excel also saves a comment thread as a note for older programs; the thread is used."""
    threads: dict[str, str] = {}
    for comment in package.tree(package.related(sheet, "threadedComment")).iter("threadedComment"):
        place = comment.get("ref", "")
        threads[place] = f"{threads.get(place, '')} {comment.findtext('text', '')}"
    notes = package.tree(package.related(sheet, "comments")).iter("comment")
    texts = {note.get("ref", ""): "".join(part.text or "" for part in note.iter("t")) for note in notes} | threads
    return {place: " ".join(_unescaped(text).split()) for place, text in texts.items()}


def _runs(item: Element) -> str | list[_Piece]:
    """A string item's text or formatted pieces, without the phonetic reading that Japanese cells carry."""
    runs = [run for run in item if local(run.tag) in ("r", "t")]
    if len(runs) == 1 and not len(runs[0]):
        return _unescaped(runs[0].text or "")
    return [(_unescaped(run.findtext("{*}t") or run.text or ""), run.find("{*}rPr")) for run in runs]


def _rich_text(pieces: list[_Piece], cell_is_struck: bool) -> str:
    return joined(
        StyledText(
            text,
            cell_is_struck if font is None else xml_value(font, "{*}strike") in ON,
            xml_value(font, "{*}vertAlign"),
        )
        for text, font in pieces
    )


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda escape: chr(int(escape[1], 16)), text)


@cache
def _column(letters: str) -> int:
    number = 0
    for letter in letters.upper()[:3]:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1
