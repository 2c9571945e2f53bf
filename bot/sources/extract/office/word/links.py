"""Where a Word document's words link to. A link is an element of its own, or a HYPERLINK field."""

import re
from xml.etree.ElementTree import Element

from bot.sources.extract.builder import add_link

FIELD_PARTS = ("fldChar", "instrText")
_ARGUMENT = re.compile(r'"([^"]*)"|(\S+)')
_SWITCHES_WITH_VALUE = ("\\l", "\\o", "\\t")


class LinkCollector:
    """Collects a document's link targets in `found`, as its elements are read."""

    def __init__(self) -> None:
        self.found: list[str] = []
        self._fields: list[list[str]] = []  # the instruction so far of each open field

    def add(self, element: Element) -> None:
        if element.tag == "fldSimple":
            self._add_field(element.get("instr", ""))
        else:
            self._add(element.get("href", ""), element.get("anchor", ""))

    def follow_field(self, part: Element) -> str:
        """Take the next part of a field, and return the field's instruction if that part ends it.

        An instruction may be spread over many runs, and contain other fields.
        """
        kind = part.get("fldCharType")
        if kind == "begin":
            self._fields.append([])
        elif self._fields and kind == "end":
            self._add_field(instruction := "".join(self._fields.pop()))
            return instruction
        elif self._fields and part.tag == "instrText":
            self._fields[-1].append(part.text or "")
        return ""

    def _add_field(self, instruction: str) -> None:
        arguments = (quoted or bare for quoted, bare in _ARGUMENT.findall(instruction))
        if next(arguments, "").upper() != "HYPERLINK":
            return
        values: dict[str, str] = {}
        for argument in arguments:
            if argument in _SWITCHES_WITH_VALUE:
                values[argument] = next(arguments, "")
            elif not argument.startswith("\\"):
                values.setdefault("target", argument)
        self._add(values.get("target", ""), values.get("\\l", ""))

    def _add(self, target: str, anchor: str) -> None:
        add_link(self.found, f"{target}#{anchor}" if anchor and "#" not in target else target)
