"""What lies over the cells of an .xlsx or .xlsb sheet: comment threads, text boxes, checkboxes and table styles."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring

from bot.sources.extract.builder import flattened
from bot.sources.extract.formatting import BOXES
from bot.sources.extract.office.activex import control_text
from bot.sources.extract.office.drawings import blocks
from bot.sources.extract.office.package import ON, Package, children
from bot.sources.extract.sheets.addresses import area_at, cell_at
from bot.sources.extract.sheets.conditional import WHOLE_SHEET, Rule
from bot.sources.extract.sheets.grid import Sheet

_CONTROL = re.compile(r"""ObjectType=["'](?!Note)""")
# Excel's VML is not quite XML: it has unclosed line breaks, and conditions written as declarations.
_NOT_XML = re.compile(r"<br\s*>|</br>|<!(?!\[CDATA)[^<>]*+>")
_STATES = {"1": 1, "Checked": 1, "2": 2, "Mixed": 2}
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
        elif kind in ("table", "pivotTable", "image"):  # Each may colour the cells.
            name = package.tree(target).get("ref") if kind == "table" and target.endswith(".xml") else None
            sheet.rules.append(Rule(area_at(name) if name else WHOLE_SHEET))
        elif kind == "vmlDrawing":
            has_controls = any(relation.kind in ("control", "ctrlProp") for relation in related)
            _add_controls(sheet, _vml(package, target), package, _control_parts(package, part) if has_controls else {})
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


def _add_controls(sheet: Sheet, drawing: Element, package: Package, parts: dict[str, str]) -> None:
    """Add a legacy drawing's controls. `parts` names the part with each one's properties, by its shape's number."""
    # LibreOffice saves the states only in those parts, in the same order as the shapes.
    boxes = [box for box in map(package.tree, parts.values()) if box.get("objectType") in ("CheckBox", "Radio")]
    states = (box.get("checked", "") for box in (boxes if drawing.find(".//{*}Checked") is None else ()))
    for shape, data in (
        (each, data) for each in drawing.iterfind(".//{*}shape") for data in each.iterfind("{*}ClientData")
    ):
        caption = " ".join("".join(text for box in shape.iterfind("{*}textbox") for text in box.itertext()).split())
        kind = data.get("ObjectType")
        if kind in ("Checkbox", "Radio"):
            state = data.findtext("{*}Checked", next(states, "")).strip()
            text = f"{BOXES[_STATES.get(state, 0)]} {caption}"
        elif kind in ("Label", "GBox"):
            text = caption
        else:
            names = (name.removeprefix("_x0000_s") for name in shape.attrib.values())
            text = next((control_text(package, parts[name]) or "" for name in names if name in parts), "")
        if _HIDDEN.search(shape.get("style", "")):
            continue
        anchor = [int(number) for number in re.findall(r"-?\d+", data.findtext("{*}Anchor", ""))]
        if text and len(anchor) == 8:
            column, x, top, top_y, _, _, bottom, bottom_y = anchor
            sheet.add_control(top, column, x, sheet.heights.middle(top, top_y, bottom, bottom_y), text)
        elif text:
            sheet.text_boxes.append(text)


def _control_parts(package: Package, sheet: str) -> dict[str, str]:
    relations = package.relations(sheet)
    parts: dict[str, str] = {}
    for control in package.stream(sheet, "control") if sheet.endswith(".xml") else ():
        key = next((value for name, value in control.items() if name.endswith("}id")), "")
        if key in relations:
            parts[control.get("shapeId", key)] = relations[key].part
    return parts
