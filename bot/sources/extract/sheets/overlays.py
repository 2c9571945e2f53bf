"""What lies over the cells of an .xlsx or .xlsb sheet: comment threads, text boxes and checkboxes."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring

from bot.sources.extract.builder import flattened
from bot.sources.extract.office.drawings import blocks
from bot.sources.extract.office.package import ON, Package, children
from bot.sources.extract.sheets.activex import activex_text, listed_activex_text
from bot.sources.extract.sheets.cells import BOXES
from bot.sources.extract.sheets.grid import Sheet, cell_at

_CONTROL = re.compile(r"""ObjectType=["'](?!Note)""")
# Excel's VML is not quite XML: it has unclosed line breaks, and conditions written as declarations.
_NOT_XML = re.compile(r"<br\s*>|</br>|<!(?!\[CDATA)[^<>]*+>")
_HIDDEN = re.compile(r"visibility:\s*hidden")


def add_overlays(sheet: Sheet, package: Package, part: str) -> None:
    threads: dict[tuple[int, int], str] = {}
    related = package.relations(part).values()
    for kind, target in related:
        if kind == "threadedComment":
            for comment in package.tree(target).iter("threadedComment"):
                place = cell_at(comment.get("ref", ""))
                threads[place] = f"{threads.get(place, '')} {comment.findtext('text', '')}"
        elif kind == "drawing":
            sheet.text_boxes += _text_boxes(package.tree(target))
        elif kind == "vmlDrawing":
            has_activex = any(relation.kind == "control" for relation in related)
            _add_controls(sheet, _vml(package, target), _activex_texts(package, part) if has_activex else {})
    sheet.comments |= threads  # Excel also saves each thread as a note, for older programs.


def _text_boxes(parent: Element) -> Iterator[str]:
    """The text of each shape that is not hidden."""
    for element in children(parent):
        if any(name.get("hidden") in ON for name in element.iterfind("*/cNvPr")) and element.tag in ("sp", "grpSp"):
            continue
        if element.tag == "txBody":
            yield "\n".join(filter(None, (flattened([block]) for block in blocks(element))))
        else:
            yield from _text_boxes(element)


def _vml(package: Package, part: str) -> Element:
    """A legacy drawing, or an empty element if it is missing or draws only comments."""
    try:
        text = package.read(part).decode(errors="replace")
    except KeyError:
        return Element("")
    return fromstring(_NOT_XML.sub(" ", text).strip()) if _CONTROL.search(text) else Element("")


def _add_controls(sheet: Sheet, drawing: Element, activex: dict[str, str]) -> None:
    for shape in drawing.iterfind(".//{*}shape"):
        data = shape.find("{*}ClientData")
        if data is None or _HIDDEN.search(shape.get("style", "")):
            continue
        caption = " ".join("".join(text for box in shape.iterfind("{*}textbox") for text in box.itertext()).split())
        kind = data.get("ObjectType")
        if kind in ("Checkbox", "Radio"):
            state = data.findtext("{*}Checked", "0").strip()
            text = f"{BOXES[{'0': 0, '2': 2}.get(state, 1)]} {caption}"
        elif kind in ("Label", "GBox"):
            text = caption
        else:
            names = (name.removeprefix("_x0000_s") for name in shape.attrib.values())
            text = next((activex[name] for name in names if name in activex), "")
        anchor = [int(number) for number in re.findall(r"-?\d+", data.findtext("{*}Anchor", ""))]
        if text and len(anchor) == 8:
            column, x, top, top_y, _, _, bottom, bottom_y = anchor
            sheet.add_control(top, column, x, sheet.heights.middle(top, top_y, bottom, bottom_y), text)
        elif text:
            sheet.text_boxes.append(text)


def _activex_texts(package: Package, part: str) -> dict[str, str]:
    """The text of each ActiveX control of an .xlsx sheet, by the number of its shape."""
    relations = package.relations(part)
    texts: dict[str, str] = {}
    for control in package.stream(part, "control") if part.endswith(".xml") else ():
        key = next((value for name, value in control.items() if name.endswith("}id")), "")
        if key in relations:
            binary = package.related(target := relations[key].part, "activeXControlBinary")
            text = activex_text(package.read(binary)) if binary else listed_activex_text(package.tree(target))
            texts[control.get("shapeId", "")] = text
    return texts
