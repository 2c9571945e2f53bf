"""What a Word document's form controls show: checkboxes, drop-downs, and fields that are not filled in."""

import re
from xml.etree.ElementTree import Element, SubElement

from bot.sources.extract.formatting import checkbox, in_font
from bot.sources.extract.office.package import ON, Package, xml_value
from bot.sources.extract.office.word.activex import control_text

_SYMBOL = re.compile(r'\s*SYMBOL\s+(0x[\da-f]{1,4}|\d{1,5})\b(?:.*?\\f\s*(?:"([^"]*)"|(\S+)))?', re.IGNORECASE)
_BUTTON = re.compile(r"\s*MACROBUTTON\s+\S+\s(.*)", re.IGNORECASE)


def fill_in(root: Element, package: Package, part: str) -> None:
    """Write what each control in `root` shows into it as ordinary text. Runs that are only a prompt get a `label`."""
    for field in list(root.iter("ffData")):
        _show(field, _form_field(field))
    for control in list(root.iter("sdt")):
        if (state := control.find("sdtPr/checkbox")) is not None:
            _draw_box(control, checkbox(xml_value(state, "checked") in ON))
        elif xml_value(control, "sdtPr/showingPlcHdr") in ON:
            for run in control.iter("r"):
                run.set("label", "not filled in")
    if controls := list(root.iter("control")):
        relations = package.relations(part)
        for control in controls:
            if relation := relations.get(control.get("r:id", "")):
                _show(control, f" {control_text(package, relation.part)} ")


def field_text(instruction: str) -> str:
    """What a field shows that saves no result: a symbol, or the words of a button."""
    if symbol := _SYMBOL.match(instruction):
        code = int(symbol[1], 16 if "x" in symbol[1].lower() else 10)
        return symbol_text(code, symbol[2] or symbol[3])
    return button[1].strip() if (button := _BUTTON.match(instruction)) else ""


def symbol_text(code: int, font: str | None) -> str:
    sign = in_font(chr(code), font)
    return sign if sign.isprintable() else "\ufffd"


def _form_field(field: Element) -> str:
    """The state of one of Word's older checkboxes or drop-downs. A text field has its value in ordinary runs."""
    if (box := field.find("checkBox")) is not None:
        return checkbox((xml_value(box, "checked") or xml_value(box, "default")) in ON)
    entries = {str(index): entry.get("val", "") for index, entry in enumerate(field.findall("ddList/listEntry"))}
    return entries.get(xml_value(field, "ddList/result") or xml_value(field, "ddList/default") or "0", "")


def _draw_box(control: Element, box: str) -> None:
    """Replace the sign in a checkbox content control, which may be any character in any font."""
    sign = next((each for each in control.iter() if each.tag == "sym" or (each.tag == "t" and each.text)), None)
    if sign is None:
        _show(SubElement(next(control.iter("p"), control), "r"), box)
    elif len(text := (sign.text or "").strip()) <= 1:
        sign.tag, sign.text = "t", sign.text.replace(text, box, 1) if sign.text else box


def _show(element: Element, text: str) -> None:
    SubElement(element, "t").text = text
