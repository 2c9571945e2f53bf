"""Word's fields, as both .doc and .rtf keep them."""

import re
from dataclasses import dataclass, field

from bot.sources.extract.formatting import UNREAD_OBJECT, checkbox, in_font

UNSET = 25  # the state of a form field that nobody has changed
_SYMBOL = re.compile(r'\s*SYMBOL\s+(\d{1,5})\b(?:.*?f\s+"([^"]*)")?')
_HYPERLINK = re.compile(r'\s*HYPERLINK\s+"?([^\s"]+)')


@dataclass
class Field:
    """A field's instruction, and its state if it is part of a form."""

    instruction: str = ""
    has_result: bool = False
    state: int = UNSET
    default: int = 0
    choices: list[str] = field(default_factory=list)

    @property
    def link(self) -> str:
        return found[1] if (found := _HYPERLINK.match(self.instruction)) else ""

    def drawn(self) -> str:
        """What Word draws for a field that stores no text: a checkbox, a list's choice, a symbol or an object."""
        chosen = self.default if self.state == UNSET else self.state
        if self.has_result:
            return ""
        if self.instruction.split()[:1] in (["EMBED"], ["LINK"], ["CONTROL"]):
            return UNREAD_OBJECT
        if "FORMCHECKBOX" in self.instruction:
            return checkbox(bool(chosen))
        if symbol := _SYMBOL.match(self.instruction):
            return in_font(chr(int(symbol[1])), symbol[2])
        return "".join(self.choices[chosen : chosen + 1])
