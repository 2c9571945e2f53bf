"""A cell's text, from its value and its style. This is the same for .xlsx, .xlsb and .xls."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from bot.sources.extract.formatting import BOXES, StyledText, in_font, joined
from bot.sources.extract.sheets.cell_formats import Formatter, formatter, text_formatter

POSITIONS = {1: "superscript", 2: "subscript"}  # as the binary formats number them
ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}
_COLOUR = re.compile(r"\[(?:black|blue|cyan|green|magenta|red|yellow|color)", re.IGNORECASE)  # in a number format
NO_RESULT = "[formula with no saved result]"


class Font(NamedTuple):
    """What a font does to the meaning of text. Its name matters if it draws symbols, as Wingdings does."""

    struck: bool = False
    position: str | None = None
    name: str | None = None
    is_white: bool = False


class WhiteText(str):
    """A cell's text that is white, in a cell that has no fill."""

    __slots__ = ()


Run = tuple[str, Font | None]  # a piece of a cell's text, with its own font if it has one
Text = str | list[Run]


class CellStyle:
    """A number format and a font, which turn a cell's value into the text that it shows."""

    def __init__(
        self,
        code: str = "",
        font: Font | None = None,
        *,
        from_1904: bool = False,
        is_checkbox: bool = False,
        is_filled: bool = False,
    ) -> None:
        self._number, self._text = _formatters(code, from_1904)
        self._font = font or Font()
        self.is_plain = styled([("2a¨", None)], self._font) == "2a¨"
        self._is_white = self._font.is_white and not is_filled and not _COLOUR.search(code)
        self._is_checkbox = is_checkbox

    def number(self, value: str) -> str:
        return self.verbatim(self._number(value))

    def boolean(self, value: bool) -> str:
        return BOXES[value] if self._is_checkbox else self.verbatim(str(value).upper())

    def text(self, value: Text) -> str:
        text = self.verbatim(value) if isinstance(value, str) else styled(value, self._font)
        return self._text(text) if self._text and text else text

    def formula(self, source: str | None) -> str:
        """What stands for a formula that was never worked out."""
        return self.verbatim(f"={source.removeprefix('=')}" if source else NO_RESULT)

    def verbatim(self, text: str) -> str:
        text = text if self.is_plain else styled([(text, None)], self._font)
        return WhiteText(text) if self._is_white else text


def styled(runs: Iterable[Run], usual: Font) -> str:
    """The runs as plain text. A cell that is raised as a whole is raised above nothing, so it reads as usual."""
    fonts = [(text, font or usual) for text, font in runs if text]
    return joined(
        StyledText(in_font(text, font.name), font.struck, font.position if len(fonts) > 1 else None)
        for text, font in fonts
    )


def split_runs(text: str, starts: Sequence[tuple[int, int]], fonts: Sequence[Font]) -> Text:
    """The runs of a text, from the UTF-16 offset and the font's index of each."""
    if not starts:
        return text
    units = text.encode("utf-16-le", "surrogatepass")
    edges = [(0, None), *((start, fonts[font] if font < len(fonts) else None) for start, font in starts)]
    return [
        (units[2 * start : 2 * end].decode("utf-16-le", "ignore"), font)
        for (start, font), (end, _) in pairwise([*edges, (len(units), None)])
    ]


@lru_cache(maxsize=1000)
def _formatters(code: str, from_1904: bool) -> tuple[Formatter, Formatter | None]:
    return formatter(code, from_1904=from_1904), text_formatter(code)
