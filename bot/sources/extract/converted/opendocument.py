"""OpenDocument text (.odt) and presentations (.odp), as they read with their tracked changes accepted."""

from io import BytesIO
from xml.etree.ElementTree import Element, SubElement, tostring
from zipfile import ZipFile

from bot.content import Content
from bot.errors import SourceError
from bot.sources.extract.builder import check_pages
from bot.sources.extract.containers.archive import Archive
from bot.sources.extract.converted.document import (
    ASIDE,
    SLIDE,
    convert,
    marks,
    read_document,
    read_presentation,
)
from bot.sources.extract.converted.odf_styles import OUTLINE, Counts, Properties, Styles, attributes
from bot.sources.extract.formatting import HIDDEN_SLIDE, MARGINS, UNREAD_OBJECT, checkbox, in_font, shifted
from bot.sources.extract.office.drawings import is_beside
from bot.sources.extract.office.package import local
from bot.sources.extract.sheets.ods_styles import pixels

_TEXT, _DRAW, _PRESENTATION = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("text", "drawing", "presentation")
)
_PARAGRAPHS = ("p", "h")
_NEVER_SHOWN = {"tracked-changes", "ruby-text", "desc", "number", "binary-data", "script", "forms", "enhanced-geometry"}
_PAGE_FURNITURE = ("page-number", "date-time", "header", "footer")
_SECTIONS = {"list", "list-item", "list-header", "numbered-paragraph", "table-index", "object-index", "user-index"}
_BACKDROP = {"backdrop": "true"}  # the look of text that may have a colour behind it
_DEEPEST_HEADING = 10


def read_open_document(archive: Archive) -> Content:
    if archive.tree("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise SourceError("encrypted")
    root, styles = archive.tree("content.xml"), archive.tree("styles.xml")
    [body] = root.findall("{*}body/*")
    title = archive.tree("meta.xml").findtext(".//{*}title", "")
    is_text = local(body.tag) == "text"
    if is_text:
        _add_margins(body, styles)
    else:
        check_pages(len(body.findall("{*}page")))
        _drop_shapes_beside_slides(body, styles)
    _name_unread_objects(body, archive)
    named = Styles(styles, root)
    _Rewriter(named, body).rewrite(body, {} if is_text and not named.has_backdrop else _BACKDROP)
    root[:] = root.findall("{*}body")  # The styles have been applied.
    with ZipFile(rewritten := BytesIO(), "w") as package:
        package.writestr("content.xml", tostring(root, "utf-8"))
        for name in archive.members.keys() - {"content.xml", "styles.xml"}:
            package.writestr(name, archive.read(name))
    document = convert(rewritten.getvalue(), "odt" if is_text else "odp")
    return read_document(document, title) if is_text else read_presentation(document, title)


def _add_margins(body: Element, styles: Element) -> None:
    for margin in styles.iterfind("{*}master-styles/*/*"):
        kind = local(margin.tag).partition("-")[0]
        if kind in ("header", "footer") and attributes(margin).get("display") != "false":
            _make_aside(margin, MARGINS[kind == "footer"])
            SubElement(body, _TEXT + "p").append(margin)


def _drop_shapes_beside_slides(body: Element, styles: Element) -> None:
    """Remove the shapes that lie wholly beside their slide, with no animation to bring them in."""
    layouts: dict[str | None, Properties] = {
        attributes(layout).get("name"): attributes(size)
        for layout in styles.iterfind(".//{*}page-layout")
        for size in layout.iterfind("{*}page-layout-properties")
    }
    masters = {
        each.get("name"): each.get("page-layout-name") for each in map(attributes, styles.iterfind(".//{*}master-page"))
    }
    for page in body.iterfind("{*}page"):
        size = layouts.get(masters.get(attributes(page).get("master-page-name")), {})
        animated = {attributes(each).get("targetElement") for each in page.iter()} - {None}
        page[:] = [
            shape for shape in page if (given := attributes(shape)).get("id") in animated or not _is_beside(given, size)
        ]


def _is_beside(shape: Properties, page: Properties) -> bool:
    return any(
        is_beside(pixels(shape.get(axis)), pixels(shape.get(length)), pixels(page.get(f"page-{length}")))
        for axis, length in (("x", "width"), ("y", "height"))
    )


def _name_unread_objects(body: Element, archive: Archive) -> None:
    """Put a notice in place of each chart and other embedded file. anydoc reads only formulas."""
    for frame in list(body.iter(_DRAW + "frame")):
        for embedded in frame.findall(_DRAW + "object") + frame.findall(_DRAW + "object-ole"):
            part = attributes(embedded).get("href", "").removeprefix("./").rstrip("/") + "/content.xml"
            is_formula = embedded.find("{*}math") is not None or (
                part in archive.members and local(archive.tree(part).tag) == "math"
            )
            if not is_formula:
                frame[:] = _frame(_paragraph(UNREAD_OBJECT))


class _Rewriter:
    """Rewrites a document's body in place, without its hidden text, and with marks for what anydoc would drop."""

    def __init__(self, styles: Styles, body: Element) -> None:
        self._styles = styles
        self._on_slides = local(body.tag) != "text"
        self._controls = {attributes(each).get("id"): each for each in body.iterfind(".//{*}form//*")}
        self._lists: dict[str, Counts] = {OUTLINE: {}}  # by a list's id, and the latest list by its style
        self._open: tuple[str, int, Counts] = ("", 0, {})  # the style, level and counts of the list being read

    def rewrite(self, element: Element, inherited: Properties, in_paragraph: bool = False) -> None:
        tag, given = local(element.tag), attributes(element)
        look = inherited | own if (own := self._styles.of(element)) else inherited
        if tag == "annotation":
            author = element.findtext("{*}creator")
            _make_aside(element, f"comment by {author}" if author else "comment")
        if tag in ("annotation", "note"):
            look = _BACKDROP
        elif element.tag.startswith(_DRAW):
            look = look | _BACKDROP
        if (shown := self._replacement(element, tag, given, look)) is not None:
            _replace(element, _styled(shown, look | {"font": ""}))
            return
        outer, label = self._open, self._count(element, tag, given, look)
        in_paragraph = tag in _PARAGRAPHS or (in_paragraph and not element.tag.startswith(_DRAW) and tag != "note")
        if in_paragraph:
            element.text = _styled(element.text, look)
        for child in element:
            self.rewrite(child, look, in_paragraph)
            child.tail = _styled(child.tail, look) if in_paragraph else None
        self._open = outer
        if label:
            first = element if tag == "h" else _first_paragraph(element)
            first.text = f"{label} {first.text or ''}"
        _simplify(element, tag, look)

    def _replacement(self, element: Element, tag: str, given: Properties, look: Properties) -> str | None:
        """The text that stands for the whole element, which is empty if it is hidden. None if it is to be read."""
        hidden = "none" in (look.get("display"), given.get("display")) or given.get("is-hidden") == "true"
        hiding = element.find(".//{*}hidden-paragraph") if tag in _PARAGRAPHS and len(element) else None
        if hidden or (hiding is not None and attributes(hiding).get("is-hidden") == "true"):
            return ""
        if tag in _NEVER_SHOWN or given.get("class") in _PAGE_FURNITURE or (tag == "title" and "svg" in element.tag):
            return ""
        if tag in ("s", "tab"):  # anydoc would end a strike-out at each of these.
            return " "
        if tag == "fieldmark":
            return _form_field(element, given.get("type", ""))
        if tag == "control" and (control := self._controls.get(given.get("control"))) is not None:
            return _control(control)
        return None

    def _count(self, element: Element, tag: str, given: Properties, look: Properties) -> str:
        """Follow the lists, and return an item's or a heading's label. anydoc miscounts a list that was interrupted."""
        style, level, counts = self._open
        if tag == "list":
            first = element.find(".//{*}p")
            usual = "" if first is None else self._styles.of(first).get("list-style-name", "")
            style = given.get("style-name") or style or usual
            if not level:
                continued = given.get("continue-list") or (style if given.get("continue-numbering") == "true" else "")
                counts = self._lists.get(continued, {}) if continued else {}
                self._lists[style] = self._lists[given.get("id", "")] = counts
            self._open = style, level + 1, counts
        elif tag == "list-item" and _first_paragraph(element) is not element:
            first = _first_paragraph(element)
            if len(first) or first.text or not self._on_slides:  # A slide does not count empty items.
                style, start = given.get("style-override", style), given.get("start-value")
                return self._styles.label(style, level, counts, start, on_slide=self._on_slides)
        elif tag == "h" and not level and given.get("is-list-header") != "true" and look.get("list-style-name") != "":
            depth = min(int(given.get("outline-level", 1)), _DEEPEST_HEADING)
            return self._styles.label(OUTLINE, depth, self._lists[OUTLINE], given.get("start-value"))
        elif tag in ("note", "annotation", "text-box"):
            self._open = "", 0, {}
        return ""


def _first_paragraph(item: Element) -> Element:
    """The paragraph that bears a list item's label, or the item itself if it only holds a deeper list."""
    first = next((child for child in item if local(child.tag) in (*_PARAGRAPHS, "list", "section")), item)
    return first if local(first.tag) in _PARAGRAPHS else item


def _simplify(element: Element, tag: str, look: Properties) -> None:
    """Express an element in terms that anydoc reads."""
    if tag in _SECTIONS:
        element.tag = _TEXT + "section"
    elif tag == "h":
        element.set(_TEXT + "is-list-header", "true")  # It has its number already.
    elif tag == "text":  # Shapes that are tied to a page stand outside any paragraph.
        element[:] = [_within(_TEXT + "p", child) if child.tag.startswith(_DRAW) else child for child in element]
    elif tag == "page":
        _start_slide(element, is_hidden=look.get("visibility") == "hidden")
    elif tag == "a" and element.tag.startswith(_DRAW):
        element.tag = _DRAW + "g"
    elif element.tag.startswith(_DRAW) and tag not in ("text-box", "image") and _holds_text(element):
        element.tag, element[:] = _DRAW + "frame", [_within(_DRAW + "text-box", *element)]


def _holds_text(shape: Element) -> bool:
    return any(local(child.tag) in (*_PARAGRAPHS, "section") for child in shape)


def _start_slide(page: Element, *, is_hidden: bool) -> None:
    """Mark a slide's start, and put its comments in frames."""
    start = _frame(_paragraph(SLIDE))
    start.set(_PRESENTATION + "class", "title")
    comments = [_frame(_within(_TEXT + "p", comment)) for comment in page.findall("{*}note")]
    page[:] = [start, _frame(_paragraph(HIDDEN_SLIDE))] if is_hidden else [start, *page, *comments]


def _styled(text: str | None, look: Properties) -> str:
    if not text:
        return ""
    shift = look.get("text-position", "0").split()[0].rstrip("%")
    height = {"super": 100.0, "sub": -100.0}.get(shift) or float(shift)
    is_white = look.get("color", "").lower() == "#ffffff" and look.get("use-window-font-color") != "true"
    before, after = marks(
        look.get("text-line-through-style", "none") != "none",
        shifted(height, "percent"),
        is_white and "backdrop" not in look,
    )
    return before + in_font(text, look.get("font")) + after


def _form_field(element: Element, kind: str) -> str:
    """What one of Word's form fields shows, as LibreOffice keeps it."""
    given = [(each.get("name"), each.get("value", "")) for each in map(attributes, element)]
    if kind.endswith("FORMCHECKBOX"):
        return checkbox(("Checkbox_Checked", "true") in given)
    chosen = int(dict(given).get("Dropdown_Selected", 0))
    return "".join([value for name, value in given if name == "Dropdown_ListEntry"][chosen : chosen + 1])


def _control(control: Element) -> str:
    given = attributes(control)
    if local(control.tag) in ("checkbox", "radio"):
        ticked = given.get("current-state") == "checked" or given.get("current-selected") == "true"
        return f"{checkbox(ticked)} {given.get('label', '')}"
    chosen = (each.get("label", "") for each in map(attributes, control) if each.get("current-selected") == "true")
    return (
        ""
        if local(control.tag) == "password"
        else given.get("current-value") or ", ".join(chosen) or given.get("label", "")
    )


def _make_aside(element: Element, label: str) -> None:
    body = _within(_TEXT + "note-body", _paragraph(ASIDE + label + ASIDE), *element)
    element.tag, element.text, element.attrib, element[:] = _TEXT + "note", None, {}, [body]


def _replace(element: Element, text: str) -> None:
    element.tag, element.text, element.attrib, element[:] = _TEXT + "span", text, {}, []


def _paragraph(text: str) -> Element:
    paragraph = Element(_TEXT + "p")
    paragraph.text = text
    return paragraph


def _frame(paragraph: Element) -> Element:
    return _within(_DRAW + "frame", _within(_DRAW + "text-box", paragraph))


def _within(tag: str, *children: Element) -> Element:
    parent = Element(tag)
    parent.extend(children)
    return parent
