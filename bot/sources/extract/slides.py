"""A PowerPoint file, slide by slide: the title, the other shapes, then the speaker's notes."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from bot.content import Content
from bot.sources.extract.cell_formats import plain_number
from bot.sources.extract.draft import Draft, check_pages, raised, row_line
from bot.sources.extract.package import Package, children

_TITLES = ("title", "ctrTitle")
_FURNITURE = ("sldNum", "dt", "ftr", "hdr", "sldImg")


def read_slides(package: Package) -> Content:
    slides = package.main_tree().findall("sldIdLst/sldId")
    check_pages(len(slides))
    relations = package.relations(package.main)
    draft = Draft("lines", "slide")
    for slide in slides:
        draft.start_page()
        _write_slide(draft, package, relations[slide.attrib["r:id"]].part)
        draft.write("\n")
    return draft.finish(package.title())


def _write_slide(draft: Draft, package: Package, part: str) -> None:
    slide = package.tree(part)
    for shape in list(slide.iter("sp")):
        if _role(shape) in _TITLES:
            title = " ".join(" ".join(_lines(shape)).split())
            draft.mark_heading(1, title)
            draft.line(title)
            shape.clear()
    related = package.relations(part).values()
    lines = list(_lines(slide))
    for kind, read in (("diagramData", _lines), ("chart", _chart), ("notesSlide", _notes)):
        lines += [line for relation in related if relation.kind == kind for line in read(package.tree(relation.part))]
    for line in lines:
        draft.line(line)


def _role(shape: Element) -> str | None:
    placeholder = shape.find("nvSpPr/nvPr/ph")
    return None if placeholder is None else placeholder.get("type")


def _lines(parent: Element) -> Iterator[str]:
    for element in children(parent):
        if element.tag == "p":
            yield "".join(map(_text, element))
        elif element.tag == "tr":
            yield row_line(" ".join(_lines(cell)) for cell in element.findall("tc"))
        elif element.tag != "sp" or _role(element) not in _FURNITURE:
            yield from _lines(element)


def _text(run: Element) -> str:
    if run.tag == "br":
        return "\n"
    text = run.findtext("t", "")
    properties = run.find("rPr")
    return raised(text) if properties is not None and properties.get("baseline", "0")[0] not in "0-" else text


def _chart(chart: Element) -> Iterator[str]:
    """Its titles, and its figures as a table with a row for each series."""
    yield from _lines(chart)
    shown: list[str] = []
    for series in chart.iter("ser"):
        categories, values = _points(series, "cat"), _points(series, "val")
        if (header := list(categories.values())) != shown:
            yield row_line(["", *(shown := header)])
        if values:
            yield row_line([series.findtext("tx//v", ""), *(values.get(key, "") for key in categories or values)])


def _points(series: Element, axis: str) -> dict[str | None, str]:
    points = {point.get("idx"): point.findtext("v", "") for point in reversed(series.findall(f"{axis}//pt"))}
    numeric = axis == "val"
    return {key: plain_number(text) if numeric else text for key, text in reversed(points.items())}


def _notes(notes: Element) -> Iterator[str]:
    if lines := [line for line in _lines(notes) if line.strip()]:
        yield from ["Speaker notes:", *lines]
