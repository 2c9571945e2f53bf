"""The text of Office's shapes, tables, diagrams and charts."""

from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache
from xml.etree.ElementTree import Element

from bot.content import Picture
from bot.sources.extract.builder import Block, flattened
from bot.sources.extract.formatting import repeated
from bot.sources.extract.office.package import ON, Package, children, xml_value
from bot.sources.extract.office.shape_text import paragraphs
from bot.sources.extract.sheets.cell_formats import formatter
from bot.sources.extract.tables import TableRow, row_line

SHAPES = {"sp", "grpSp", "graphicFrame", "pic", "cxnSp"}
_FOOTER_PLACEHOLDERS = ("sldNum", "dt", "ftr", "hdr", "sldImg")
_formatter = cache(formatter)

ListStyles = Callable[[Element], Sequence[Element]]  # gives the list styles that a shape inherits, nearest first


def blocks(parent: Element, inherited: ListStyles = lambda _: ()) -> Iterator[Block]:
    """The paragraphs and tables in `parent`, without those of hidden shapes."""
    if parent.tag == "tbl":
        yield list(_rows(parent))
    elif is_hidden(parent):
        return
    elif parent.tag == "sp":
        for body in parent.iter("txBody") if role(parent) not in _FOOTER_PLACEHOLDERS else ():
            yield from paragraphs(body, inherited(parent))
    elif parent.find("p") is not None:
        yield from paragraphs(parent, ())
    else:
        for element in children(parent):
            yield from blocks(element, inherited)


def diagrams_and_charts(package: Package, part: str, hidden: Container[str] = ()) -> Iterator[Block]:
    """The text of the diagrams and charts that `part` refers to, except by the relation ids in `hidden`."""
    related = [each for key, each in package.relations(part).items() if key not in hidden]
    for kind, read in (("diagramData", blocks), ("chart", _chart)):
        yield from (block for each in related if each.kind == kind for block in read(package.tree(each.part)))


def is_hidden(shape: Element) -> bool:
    """Whether a shape, group or frame is switched off in the selection pane."""
    if shape.tag not in SHAPES or not len(shape):
        return False
    return (properties := shape[0].find("cNvPr")) is not None and properties.get("hidden") in ON


def is_beside(start: float, length: float, room: float) -> bool:
    """Whether a shape lies wholly off a slide along one axis. `room` is the slide's size there, or 0 if unknown."""
    return bool(room) and (start > room or start + length < 0)


def erase(shapes: list[Element]) -> set[str]:
    """Empty the shapes, and return the ids of the relations that they used."""
    keys: set[str] = set()
    for shape in shapes:
        keys.update(value for element in shape.iter() for name, value in element.items() if name.startswith("r:"))
        shape.clear()
    return keys


def embedded_pictures(package: Package, parts: list[str]) -> list[Picture]:
    from bot.sources.extract.images import embedded

    return embedded(map(package.read, parts))


def role(shape: Element) -> str | None:
    placeholder = shape.find("nvSpPr/nvPr/ph")
    return None if placeholder is None else placeholder.get("type")


def _rows(table: Element) -> Iterator[TableRow]:
    """A table's rows. A cell that a merged one covers may still hold text, which is not shown."""
    styled = any(options.get("firstRow") in ON for options in table.findall("tblPr"))
    above: dict[int, str] = {}
    for index, row in enumerate(table.findall("tr")):
        own = {
            column: "" if cell.get("hMerge") in ON else flattened(blocks(cell))
            for column, cell in enumerate(row.findall("tc"))
            if cell.get("vMerge") not in ON
        }
        cells = [own.get(column, above.get(column, "")) for column in range(len(row.findall("tc")))]
        above = dict(enumerate(map(repeated, cells)))
        yield TableRow(row_line(cells) if any(own.values()) else "", True if styled and not index else None)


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
