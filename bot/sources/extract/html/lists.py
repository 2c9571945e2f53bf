"""The numbers and bullets of a web page's lists."""

import re

from selectolax.lexbor import LexborNode

from bot.sources.extract.formatting import check_mark
from bot.sources.extract.html.cascade import Style
from bot.sources.extract.html.tables import number
from bot.sources.extract.numerals import BY_FIRST_NUMERAL, numeral

_KINDS = {
    **{f"{case}-{name}": f"{case}Letter" for case in ("lower", "upper") for name in ("alpha", "latin")},
    "lower-roman": "lowerRoman",
    "upper-roman": "upperRoman",
    "hebrew": "hebrew1",
    "none": "none",
    "decimal": "decimal",
    "decimal-leading-zero": "decimalZero",
    **dict.fromkeys(("disc", "circle", "square"), "none"),
}
_STRING = re.compile(r'"\s*(\S)\s*"')


class ListCounter:
    """Counts the items of one <ol> or <ul>."""

    def __init__(self, node: LexborNode, style: Style) -> None:
        self._kind = _kind(node, style) or ("decimal" if node.tag == "ol" else "none")
        # Pages switch an <ol>'s numbers off in order to draw them in another style.
        self._is_ordered = node.tag == "ol"
        self._step = -1 if "reversed" in node.attrs else 1
        start = number(node, "start")
        self._next = (
            (1 if self._step > 0 else sum(each.tag == "li" for each in node.iter())) if start is None else start
        )

    def label(self, item: LexborNode, style: Style) -> str:
        """Count an item, and return what begins its line in Markdown."""
        count = self._next if (value := number(item, "value")) is None else value
        self._next = count + self._step
        kind = _kind(item, style) or self._kind
        if kind == "none":
            return f"{count}. " if self._is_ordered else "- "
        return f"- {kind} " if check_mark(kind, None) else f"{numeral(count, kind)}. "


def _kind(node: LexborNode, style: Style) -> str | None:
    """The kind of numerals that an element asks for, or the box or tick that is its bullet."""
    value = style.get("list-style", "")
    if (sign := _STRING.search(value)) and check_mark(sign[1], None):
        return sign[1]
    named = (_KINDS[word] for word in value.split() if word in _KINDS)
    return next(named, None) or BY_FIRST_NUMERAL.get(node.attrs.sget("type"))
