"""A PowerPoint file, slide by slide: the title, the other shapes, then the speaker's notes."""

from xml.etree.ElementTree import Element

from bot.content import Content
from bot.sources.extract.draft import Draft, check_pages, flattened
from bot.sources.extract.drawings import blocks, diagrams_and_charts, role
from bot.sources.extract.package import Package
from bot.sources.extract.scans import embedded_pictures, with_pictures

_TITLES = ("title", "ctrTitle")
_LINKED = {"r": "rPr/hlinkClick", "sp": "nvSpPr/cNvPr/hlinkClick"}


def read_slides(package: Package) -> Content:
    slides = package.main_tree().findall("sldIdLst/sldId")
    check_pages(len(slides))
    relations = package.relations(package.main)
    draft = Draft("lines", "slide")
    pictured: dict[int, list[str]] = {}
    for number, slide in enumerate(slides, 1):
        part = relations[slide.attrib["r:id"]].part
        draft.start_page()
        if not _write_slide(draft, package, part) and (images := package.images(part)):
            pictured[number] = images
        _write_notes(draft, package, part)
        draft.write("\n")
    content = draft.finish(package.title())
    return with_pictures(content, pictured, lambda number: embedded_pictures(package, pictured[number]))


def _write_slide(draft: Draft, package: Package, part: str) -> bool:
    """Whether it has any text."""
    slide, start = package.tree(part), draft.length
    _add_links(draft, slide)
    for shape in list(slide.iter("sp")):
        if role(shape) in _TITLES:
            title = " ".join(flattened(blocks(shape)).split())
            draft.mark_heading(1, title)
            draft.line(title)
            shape.clear()
    draft.extend([*blocks(slide), *diagrams_and_charts(package, part)])
    return draft.length > start


def _write_notes(draft: Draft, package: Package, part: str) -> None:
    page = package.tree(package.related(part, "notesSlide"))
    if flattened(notes := list(blocks(page))):
        draft.extend(["Speaker notes:", *notes])
        _add_links(draft, page)


def _add_links(draft: Draft, page: Element) -> None:
    """Those of words and of whole shapes, but not of pictures."""
    for element in page.iter():
        if element.tag in _LINKED and (link := element.find(_LINKED[element.tag])) is not None:
            draft.link(link.get("href", ""))
