"""A PowerPoint file, slide by slide: the title, the other shapes, then the speaker's notes."""

from xml.etree.ElementTree import Element

from bot.content import Content
from bot.sources.extract.builder import ContentBuilder, check_pages, flattened
from bot.sources.extract.office.drawings import blocks, diagrams_and_charts, embedded_pictures, role
from bot.sources.extract.office.package import Package
from bot.sources.extract.scans import with_pictures

_TITLES = ("title", "ctrTitle")
_LINKED = {"r": "rPr/hlinkClick", "sp": "nvSpPr/cNvPr/hlinkClick"}


def read_slides(package: Package) -> Content:
    slides = package.main_tree().findall("sldIdLst/sldId")
    check_pages(len(slides))
    relations = package.relations(package.main)
    builder = ContentBuilder("lines", "slide")
    picture_pages: dict[int, list[str]] = {}
    for number, slide in enumerate(slides, 1):
        part = relations[slide.attrib["r:id"]].part
        builder.start_page()
        if not _write_slide(builder, package, part) and (images := package.images(part)):
            picture_pages[number] = images
        _write_notes(builder, package, part)
        builder.write("\n")
    content = builder.finish(package.title())
    return with_pictures(content, picture_pages, lambda number: embedded_pictures(package, picture_pages[number]))


def _write_slide(builder: ContentBuilder, package: Package, part: str) -> bool:
    """Write a slide's text, and return whether it had any."""
    slide, start = package.tree(part), builder.length
    _add_links(builder, slide)
    for shape in list(slide.iter("sp")):
        if role(shape) in _TITLES:
            title = " ".join(flattened(blocks(shape)).split())
            builder.mark_heading(1, title)
            builder.line(title)
            shape.clear()
    builder.extend([*blocks(slide), *diagrams_and_charts(package, part)])
    return builder.length > start


def _write_notes(builder: ContentBuilder, package: Package, part: str) -> None:
    page = package.tree(package.related(part, "notesSlide"))
    if flattened(notes := list(blocks(page))):
        builder.extend(["Speaker notes:", *notes])
        _add_links(builder, page)


def _add_links(builder: ContentBuilder, page: Element) -> None:
    """Record the links on words and on whole shapes, but not those on pictures."""
    for element in page.iter():
        if element.tag in _LINKED and (link := element.find(_LINKED[element.tag])) is not None:
            builder.link(link.get("href", ""))
