"""The text of Office's shapes, tables, diagrams and charts."""

from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element

from bot.sources.extract.cell_formats import formatter
from bot.sources.extract.draft import Block, flattened
from bot.sources.extract.equations import office_equation
from bot.sources.extract.package import ON, Package, children, setting
from bot.sources.extract.runs import Run, in_font, joined
from bot.sources.extract.tables import Row, row_line

_FURNITURE = ("sldNum", "dt", "ftr", "hdr", "sldImg")
_formatter = cache(formatter)


def blocks(parent: Element) -> Iterator[Block]:
    for element in children(parent):
        if element.tag == "p":
            yield joined(map(_run, element))
        elif element.tag == "tbl":
            styled = any(options.get("firstRow") in ON for options in element.findall("tblPr"))
            lines = (row_line(flattened(blocks(cell)) for cell in row.findall("tc")) for row in element.findall("tr"))
            yield [Row(line, True if styled and not index else None) for index, line in enumerate(lines)]
        elif element.tag != "sp" or role(element) not in _FURNITURE:
            yield from blocks(element)


def diagrams_and_charts(package: Package, part: str) -> Iterator[Block]:
    related = package.relations(part).values()
    for kind, read in (("diagramData", blocks), ("chart", _chart)):
        yield from (block for each in related if each.kind == kind for block in read(package.tree(each.part)))


def role(shape: Element) -> str | None:
    placeholder = shape.find("nvSpPr/nvPr/ph")
    return None if placeholder is None else placeholder.get("type")


def _run(run: Element) -> Run:
    if run.tag == "br":
        return Run("\n")
    if (equation := run.find(".//oMath")) is not None:
        return Run(office_equation(equation))
    text = run.findtext("t", "")
    if (properties := run.find("rPr")) is None:
        return Run(text)
    fonts = {font.tag: font.get("typeface") for font in properties}
    text = "".join(in_font(sign, fonts.get("sym" if sign >= "\uf000" else "latin")) for sign in text)
    position = {"0": None, "-": "subscript"}.get(properties.get("baseline", "0")[0], "superscript")
    return Run(text, properties.get("strike", "noStrike") != "noStrike", position)


def _chart(chart: Element) -> Iterator[Block]:
    """Its titles, and its figures as a table with a row for each series."""
    yield from blocks(chart)
    from_1904 = setting(chart, "date1904") in ON
    rows: list[Row] = []
    shown: list[str] = []
    for series in chart.iter("ser"):
        name = series.findtext("tx//v", "")
        categories = _points(series, "cat", from_1904) or _points(series, "xVal", from_1904)
        if (header := list(categories.values())) != shown:
            rows += [Row(""), Row(row_line(["", *(shown := header)]), is_header=True)]
        for axis, label in (("val", name), ("yVal", name), ("bubbleSize", f"{name} (size)")):
            if values := _points(series, axis, from_1904):
                rows.append(Row(row_line([label, *(values.get(key, "") for key in categories or values)]), False))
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
