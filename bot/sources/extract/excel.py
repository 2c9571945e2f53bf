"""An .xlsx workbook.

Calamine, which reads the other kinds, does not tell a cell's format (15%, $1,200, 00501), and sets aside memory for
every empty cell between a sheet's corners.
"""

import re
from functools import cache
from xml.etree.ElementTree import Element

from bot.content import Content
from bot.sources.extract.cell_formats import BUILT_IN, Formatter, formatter, plain_number
from bot.sources.extract.draft import Draft, check_pages
from bot.sources.extract.package import Package, local
from bot.sources.extract.rows import write_rows

_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")


def read_excel(package: Package) -> Content:
    workbook = package.main_tree()
    sheets = [sheet for sheet in workbook.findall("sheets/sheet") if sheet.get("state", "visible") == "visible"]
    check_pages(len(sheets))
    relations, cells = package.relations(package.main), _Cells(package, workbook)
    draft = Draft("lines", "sheet")
    for sheet in sheets:
        draft.start_page(sheet.get("name", ""))
        write_rows(draft, map(cells.of, package.stream(relations[sheet.attrib["r:id"]].part, "row")))
        draft.write("\n")
    return draft.finish(package.title())


class _Cells:
    def __init__(self, package: Package, workbook: Element) -> None:
        strings = package.related(package.main, "sharedStrings")
        self._strings = [_string(item) for item in package.stream(strings, "si")] if strings else []
        from_1904 = any(options.get("date1904") in ("1", "true") for options in workbook.findall("workbookPr"))
        self._formatters = _formatters(package.tree(package.related(package.main, "styles")), from_1904)

    def of(self, row: Element) -> list[str]:
        values: list[str] = []
        column = -1
        for cell in row:
            place = cell.get("r")
            column = _column(place.rstrip("0123456789")) if place else column + 1
            if len(cell) and (value := self._value(cell)):
                values += [""] * (column - len(values))
                values.append(value)
        return values

    def _value(self, cell: Element) -> str:
        parts = {local(part.tag): part for part in cell}
        if "is" in parts:
            return _string(parts["is"])
        if "v" not in parts or not (value := parts["v"].text):
            # Programs that write workbooks often leave the formulas for Excel to work out.
            unworked = "f" in parts and parts["f"].text and cell.get("t") != "str"
            return f"={parts['f'].text}" if unworked else ""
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
    """By the index of a cell's style."""
    own = {int(item.attrib["numFmtId"]): item.get("formatCode", "") for item in styles.findall("numFmts/numFmt")}
    formatters = {key: formatter(code, from_1904=from_1904) for key, code in (BUILT_IN | own).items()}
    keys = [int(style.get("numFmtId", 0)) for style in styles.findall("cellXfs/xf")]
    return {str(index): formatters.get(key, plain_number) for index, key in enumerate(keys)}


def _string(item: Element) -> str:
    """Without the phonetic reading that Japanese cells carry."""
    runs = (run for run in item if local(run.tag) != "rPh")
    text = "".join(part.text or "" for run in runs for part in run.iter() if local(part.tag) == "t")
    return _ESCAPED.sub(lambda escape: chr(int(escape[1], 16)), text)


@cache
def _column(letters: str) -> int:
    number = 0
    for letter in letters.upper()[:3]:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1
