"""The text of Office's shapes, tables, diagrams and charts."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from xml.etree.ElementTree import Element

from bot.content import Picture
from bot.errors import SourceError
from bot.sources.extract import limits
from bot.sources.extract.builder import Block, flattened
from bot.sources.extract.equations import office_equation
from bot.sources.extract.formatting import StyledText, in_font, joined
from bot.sources.extract.office.package import ON, Package, children, xml_value
from bot.sources.extract.sheets.cell_formats import formatter
from bot.sources.extract.tables import TableRow, row_line

_FOOTER_PLACEHOLDERS = ("sldNum", "dt", "ftr", "hdr", "sldImg")
_formatter = cache(formatter)


def blocks(parent: Element) -> Iterator[Block]:
    for element in children(parent):
        if element.tag == "p":
            yield joined(map(_run, element))
        elif element.tag == "tbl":
            styled = any(options.get("firstRow") in ON for options in element.findall("tblPr"))
            lines = (row_line(flattened(blocks(cell)) for cell in row.findall("tc")) for row in element.findall("tr"))
            yield [TableRow(line, True if styled and not index else None) for index, line in enumerate(lines)]
        elif element.tag != "sp" or role(element) not in _FOOTER_PLACEHOLDERS:
            yield from blocks(element)


def diagrams_and_charts(package: Package, part: str) -> Iterator[Block]:
    related = package.relations(part).values()
    for kind, read in (("diagramData", blocks), ("chart", _chart)):
        yield from (block for each in related if each.kind == kind for block in read(package.tree(each.part)))


def embedded_pictures(package: Package, parts: list[str]) -> list[Picture]:
    """The images in `parts`, read until they exceed the limit for a scan."""
    from bot.sources.extract.images import read_image

    pictures: list[Picture] = []
    for part in parts:
        if len(pictures) <= limits.SCANNED_PAGES:
            with suppress(OSError, SourceError):  # A metafile or a broken image is skipped.
                pictures += read_image(package.read(part)).pictures
    return pictures


def role(shape: Element) -> str | None:
    placeholder = shape.find("nvSpPr/nvPr/ph")
    return None if placeholder is None else placeholder.get("type")


def _run(run: Element) -> StyledText:
    if run.tag == "br":
        return StyledText("\n")
    if (equation := run.find(".//oMath")) is not None:
        return StyledText(office_equation(equation))
    text = run.findtext("t", "")
    if (properties := run.find("rPr")) is None:
        return StyledText(text)
    fonts = {font.tag: font.get("typeface") for font in properties}
    text = "".join(in_font(sign, fonts.get("sym" if sign >= "\uf000" else "latin")) for sign in text)
    position = {"0": None, "-": "subscript"}.get(properties.get("baseline", "0")[0], "superscript")
    return StyledText(text, properties.get("strike", "noStrike") != "noStrike", position)


def _chart(chart: Element) -> Iterator[Block]:
    """A chart's titles, and its figures as a table with a row for each series."""
    yield from blocks(chart)
    from_1904 = xml_value(chart, "date1904") in ON
    rows: list[TableRow] = []
    shown: list[str] = []
    for series in chart.iter("ser"):
        name = series.findtext("tx//v", "")
        categories = _points(series, "cat", from_1904) or _points(series, "xVal", from_1904)
        if (header := list(categories.values())) != shown:
            rows += [TableRow(""), TableRow(row_line(["", *(shown := header)]), is_header=True)]
        for axis, label in (("val", name), ("yVal", name), ("bubbleSize", f"{name} (size)")):
            if values := _points(series, axis, from_1904):
                rows.append(TableRow(row_line([label, *(values.get(key, "") for key in categories or values)]), False))
    yield rows


def _points(series: Element, axis: str, from_1904: bool) -> dict[str | None, str]:
    code = series.findtext(f"{axis}//formatCode", "")
    numeric = axis == "val" or any(series.find(f"{axis}/{kind}") is not None for kind in ("numRef", "numLit"))
    points: dict[str | None, str] = {}
    for point in series.findall(f"{axis}//pt"):
        text = point.findtext("v", "")
        shown = _formatter(point.get("formatCode", code), from_1904=from_1904)(text) if numeric else text
        points.setdefault(point.get("idx"), shown)
    return points
