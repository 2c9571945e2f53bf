"""A PowerPoint file, slide by slide: the title, the other shapes, the comments, then the speaker's notes."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from bot.content import Content
from bot.sources.extract.builder import ContentBuilder, check_pages, flattened
from bot.sources.extract.formatting import HIDDEN_SLIDE, UNREAD_OBJECT, comment
from bot.sources.extract.office.activex import controls
from bot.sources.extract.office.drawings import (
    SHAPES,
    ListStyles,
    blocks,
    diagrams_and_charts,
    embedded_pictures,
    erase,
    is_beside,
    is_hidden,
    role,
)
from bot.sources.extract.office.layouts import Layouts
from bot.sources.extract.office.package import ON, Package
from bot.sources.extract.scans import with_pictures

_TITLES = ("title", "ctrTitle")
_LINKED = {"r": "rPr/hlinkClick", "sp": "nvSpPr/cNvPr/hlinkClick"}


def read_slides(package: Package) -> Content:
    presentation = package.main_tree()
    slides = presentation.findall("sldIdLst/sldId")
    check_pages(len(slides))
    relations, layouts, authors = package.relations(package.main), Layouts(package), _authors(package)
    size = presentation.find("sldSz")
    builder = ContentBuilder("lines", "slide")
    picture_pages: dict[int, list[str]] = {}
    for number, entry in enumerate(slides, 1):
        slide = package.tree(part := relations[entry.attrib["r:id"]].part)
        builder.start_page()
        if slide.get("show", "1") not in ON:
            builder.write(f"{HIDDEN_SLIDE}\n\n")
            continue
        related = {each.kind: each.part for each in package.relations(part).values()}
        start, hidden = builder.length, erase(_unseen(slide, size))
        _write_shapes(builder, slide, layouts.list_styles(related.get("slideLayout", "")))
        builder.extend(text for _, text in controls(slide, package, part))
        builder.extend(diagrams_and_charts(package, part, hidden))
        if builder.length == start and (images := package.images(part, hidden)):
            picture_pages[number] = images
        builder.line(UNREAD_OBJECT if slide.find(".//oleObj") is not None else "")
        builder.extend(_comments(package.tree(related.get("comments", "")), authors))
        _write_notes(builder, package.tree(related.get("notesSlide", "")))
        builder.write("\n")
    content = builder.finish(package.title())
    return with_pictures(content, picture_pages, lambda number: embedded_pictures(package, picture_pages[number]))


def _unseen(slide: Element, size: Element | None) -> list[Element]:
    """The shapes that are hidden, or that lie beside the slide with no animation to bring them in."""
    animated = {target.get("spid") for target in slide.iter("spTgt")}
    beside = [
        shape
        for shape in slide.findall("cSld/spTree/*")
        if shape.tag in SHAPES and size is not None and _is_outside(shape, size)
        if animated.isdisjoint(each.get("id") for each in shape.iter("cNvPr"))
    ]
    return [*filter(is_hidden, slide.iter()), *beside]


def _is_outside(shape: Element, size: Element) -> bool:
    place = next(shape.iter("xfrm"), None)
    if place is None or place.get("rot") or (at := place.find("off")) is None or (extent := place.find("ext")) is None:
        return False
    for axis in "xy":
        measures = at.get(axis, ""), extent.get(f"c{axis}", ""), size.get(f"c{axis}", "")
        if all(measure.removeprefix("-").isdecimal() for measure in measures) and is_beside(*map(int, measures)):
            return True
    return False


def _write_shapes(builder: ContentBuilder, slide: Element, inherited: ListStyles) -> None:
    _add_links(builder, slide)
    for shape in list(slide.iter("sp")):
        if role(shape) in _TITLES:
            title = " ".join(flattened(blocks(shape, inherited)).split())
            builder.mark_heading(1, title)
            builder.line(title)
            shape.clear()
    builder.extend(blocks(slide, inherited))


def _authors(package: Package) -> dict[str | None, str | None]:
    """The names of those who commented, by id. The older and the modern comments each have a list."""
    lists = (package.tree(package.related(package.main, kind)) for kind in ("commentAuthors", "authors"))
    return {author.get("id"): author.get("name") for authors in lists for author in authors}


def _comments(root: Element, authors: dict[str | None, str | None]) -> Iterator[str]:
    for thread in root.iter("cm"):
        for each in (thread, *thread.iter("reply")):
            text = each.findtext("text") or flattened(
                block for body in each.findall("txBody") for block in blocks(body)
            )
            yield comment(authors.get(each.get("authorId")), " ".join(text.split()))


def _write_notes(builder: ContentBuilder, page: Element) -> None:
    if flattened(notes := list(blocks(page))):
        builder.extend(["Speaker notes:", *notes])
        _add_links(builder, page)


def _add_links(builder: ContentBuilder, page: Element) -> None:
    """Record the links on words and on whole shapes, but not those on pictures."""
    for element in page.iter():
        if element.tag in _LINKED and (link := element.find(_LINKED[element.tag])) is not None:
            builder.link(link.get("href", ""))
