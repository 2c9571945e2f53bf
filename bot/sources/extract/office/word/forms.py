"""What a Word document's form controls show: checkboxes, drop-downs, and fields that are not filled in."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element, ParseError, SubElement
from xml.parsers.expat import ExpatError

from bot.errors import SourceError
from bot.sources.extract.formatting import checkbox, in_font
from bot.sources.extract.office.activex import controls
from bot.sources.extract.office.package import ON, Package, xml_value

_SYMBOL = re.compile(r'\s*SYMBOL\s+(0x[\da-f]{1,4}|\d{1,5})\b(?:.*?\\f\s*(?:"([^"]*)"|(\S+)))?', re.IGNORECASE)
_DATA_PARTS = ("customXml", "core-properties", "extended-properties")
_PREFIX_OR_FIRST = re.compile(r"(?<=/)[\w.-]+:|\[1\]")
_BUTTON = re.compile(r"\s*MACROBUTTON\s+\S+\s(.*)", re.IGNORECASE)


def fill_in(root: Element, package: Package, part: str) -> None:
    """Write what each control in `root` shows into it as ordinary text. Runs that are only a prompt get a `label`."""
    _fill_in_fields(root)
    bound = _bound_values(package) if next(root.iter("dataBinding"), None) is not None else {}
    for control in list(root.iter("sdt")):
        path = "".join(binding.get("xpath", "") for binding in control.findall("sdtPr[text]/dataBinding"))
        if (state := control.find("sdtPr/checkbox")) is not None:
            _draw_box(control, checkbox(xml_value(state, "checked") in ON))
        elif value := bound.get(_PREFIX_OR_FIRST.sub("", path)):
            for index, text in enumerate(control.iter("t")):
                text.text = "" if index else value
        elif xml_value(control, "sdtPr/showingPlcHdr") in ON:
            for run in control.iter("r"):
                run.set("label", "not filled in")
    for control, shown in controls(root, package, part):
        _show(control, f" {shown} ")


def field_text(instruction: str) -> str:
    """What a field shows that saves no result: a symbol, or the words of a button."""
    if symbol := _SYMBOL.match(instruction):
        code = int(symbol[1], 16 if "x" in symbol[1].lower() else 10)
        return symbol_text(code, symbol[2] or symbol[3])
    return button[1].strip() if (button := _BUTTON.match(instruction)) else ""


def symbol_text(code: int, font: str | None) -> str:
    sign = in_font(chr(code), font)
    return sign if sign.isprintable() else "\ufffd"


def _bound_values(package: Package) -> dict[str, str]:
    """The data that content controls can be bound to, by path. Word shows it in place of a control's saved text."""
    values: dict[str, str] = {}
    for relation in (*package.relations("").values(), *package.relations(package.main).values()):
        if relation.kind in _DATA_PARTS:
            with suppress(ExpatError, ParseError, SourceError, ValueError):  # Any program may have written it.
                for path, value in _leaves(root := package.tree(relation.part), f"/{root.tag}"):
                    values[path] = "" if path in values else value  # Only its namespace tells such a path apart.
    return values


def _leaves(element: Element, path: str) -> Iterator[tuple[str, str]]:
    if not len(element):
        yield path, (element.text or "").strip()
    seen: Counter[str] = Counter()
    for child in element:
        seen[child.tag] += 1
        yield from _leaves(child, f"{path}/{child.tag}" + (f"[{seen[child.tag]}]" if seen[child.tag] > 1 else ""))


def _fill_in_fields(root: Element) -> None:
    """Show the state of Word's older form fields, except where a program has saved it as the field's result."""
    field, has_result = None, False
    for element in list(root.iter()) if next(root.iter("ffData"), None) is not None else ():
        if element.tag == "ffData":
            field, has_result = element, False
        elif element.tag in ("t", "sym"):
            has_result |= element.tag == "sym" or bool((element.text or "").strip())
        elif field is not None and element.get("fldCharType") == "end":
            _show(element, "" if has_result else _form_field(field))
            field = None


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
