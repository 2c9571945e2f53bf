"""Rich Text Format, including the HTML that Outlook wraps in it."""

import re
import struct
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass

from bot.content import Content
from bot.errors import SourceError
from bot.sources.extract.converted.document import ASIDE, convert, marks, read_document
from bot.sources.extract.converted.fields import Field
from bot.sources.extract.formatting import MARGINS, UNREAD_OBJECT, in_font, shifted

_SIGNS = "tab|emdash|endash|[lr]quote|[lr]dblquote|bullet"
_TOKEN = re.compile(
    rf"[\r\n]++|(?P<text>(?:[^\\{{}}]++|\\'..|\\u-?\d++ ?|\\[\\{{}}~_-]|\\(?:{_SIGNS})(?![a-z]) ?)++)"
    r"|(?P<star>\\\*\s*+)?\\(?P<word>[a-zA-Z]++)(?P<number>-?\d{1,10})? ?|\\?.",
    re.DOTALL,
)
_SYMBOL_FONT = re.compile(r"\\f(\d++)(?: |[^;]{0,200}?(?:\\[a-z]++\d*+ |\}))(Symbol|Wingdings(?: \d)?|Webdings)[;{]")
_COLOUR_TABLE = re.compile(r"\\colortbl([^}]*+)")
_WHITE = re.compile(r"\\red255\s*\\green255\s*\\blue255")
_SHADING = re.compile(r"\\(?:(?:ch)?c[bf]pat|cb|highlight)(\d{1,9})")
_BACKDROP = re.compile(r"\\(?:background|shpfblwtxt1|dobypage|embo|impr|outl(?![a-z0])|(?:shading|chshdng)[1-9])")
_POSITIONS = {"super": "superscript", "sub": "subscript", "nosupersub": None}
_ASIDES = {
    **{f"header{pages}": MARGINS[0] for pages in ("", "l", "r", "f")},
    **{f"footer{pages}": MARGINS[1] for pages in ("", "l", "r", "f")},
    "annotation": "comment",
    **dict.fromkeys(("shptxt", "dptxbxtext"), ""),
}
# Groups whose text is not the page's. A field's instruction, a list's choice and a comment's author are collected.
_DESTINATIONS = {
    *("fldinst", "ffl", "atnauthor", "fonttbl", "stylesheet", "listtable", "info", "pict", "objdata", "datafield"),
    *("formfield", "sp", "shprslt", "mmath"),
}
_LONGEST_INSTRUCTION = 500
_DEEPEST_GROUP = 100_000
_LABELS = ("listtext", "pntext")
_NUMBERING = ("ls", "pnlvlblt", "pnlvlbody", "pndec")


def read_rtf(data: bytes) -> Content:
    source = data[data.index(b"{\\rtf") :].decode("latin-1")
    rewriter = _Rewriter(source)
    content = read_document(convert("".join(rewriter.tokens()).encode("latin-1"), "rtf"))
    if rewriter.wraps_html:
        from bot.sources.extract.html.page import read_html

        return read_html(content.text)
    return content


@dataclass
class _Group:
    """The state within a pair of braces."""

    hidden: bool = False
    deleted: bool = False
    position: str | None = None
    font: str | None = None  # if it is one of symbols
    is_white: bool = False
    in_table: bool = False
    fallback_length: int = 1  # of what follows a Unicode character, for readers that know none
    destination: str = ""
    field: Field | None = None
    in_aside: bool = False
    stands_for_html: bool = False

    def make_plain(self) -> None:
        self.hidden, self.deleted, self.position, self.font = False, False, None, None
        self.is_white = False


class _Rewriter:
    """Rewrites RTF token by token, without its hidden text, and with marks for what anydoc would drop."""

    def __init__(self, source: str) -> None:
        self.wraps_html = "\\fromhtml" in source[:200]
        self._source = source
        self._fonts = {int(number): name for number, name in _SYMBOL_FONT.findall(source)}
        # Word processors store each list item's number as text too, which is surer than counting.
        self._stores_labels = any(f"\\{word}" in source for word in _LABELS)
        self._unseen_colours = _unseen_colours(source)
        self._groups = [_Group()]
        self._author = ""

    def tokens(self) -> Iterator[str]:
        at = 0
        while self._groups and (token := _TOKEN.match(self._source, at)):
            at = token.end()
            if token["word"] == "bin":
                at += max(int(token["number"] or 0), 0)
                yield self._source[token.start() : at]
            elif token["word"]:
                if token["word"] == "object" and not self._groups[-1].destination:
                    yield self._text(_escaped(UNREAD_OBJECT), in_symbols=False)
                new = self._word(token["word"], int(token["number"] or 1))
                yield token[0] if new is None else f"\\noop {new}"  # The word before may need a delimiter.
            elif token["text"]:
                yield self._text(token[0])
            elif token[0] == "}":
                yield "}" + self._close()
            else:
                if token[0] == "{":
                    self._open()
                yield token[0]

    def _open(self) -> None:
        if len(self._groups) > _DEEPEST_GROUP:
            raise SourceError("damaged")
        self._groups.append(copy(self._groups[-1]))

    def _close(self) -> str:
        group = self._groups.pop()
        if len(self._groups) == 1:  # Whatever follows the document is padding.
            self._groups.clear()
        elif group.field and group.field is not self._groups[-1].field and (drawn := group.field.drawn()):
            return self._text("{" + drawn + "}" if group.field.choices else _escaped(drawn), in_symbols=False)
        return ""

    def _word(self, word: str, number: int) -> str | None:
        """Note what a control word sets, and return what replaces it, or None if it stays."""
        group = self._groups[-1]
        if word == "htmlrtf":
            group.stands_for_html = self.wraps_html and bool(number)
        elif word == "htmltag" and self.wraps_html:
            group.stands_for_html = False
            return ""
        if group.stands_for_html:
            return None if word in ("f", "uc") else ""
        self._set_style(group, word, number)
        self._set_context(group, word, number)
        if word in _ASIDES and not group.destination:
            group.make_plain()
            group.in_aside = True
            author = f" by {self._author}" if word == "annotation" and self._author else ""
            return f"\\footnote\\plain {_escaped(ASIDE)}{_ASIDES[word]}{author}{_escaped(ASIDE)}"
        if group.in_aside and word in ("cell", "nestcell", "row"):  # anydoc reads no tables in a footnote.
            return "\\line " if word == "row" else " | "
        if self._stores_labels and not group.destination and word in _LABELS + _NUMBERING:
            return ""
        return None

    def _set_style(self, group: _Group, word: str, number: int) -> None:
        if word in ("plain", "footnote"):
            group.make_plain()
        elif word == "v":
            group.hidden = bool(number)
        elif word == "deleted":
            group.deleted = bool(number)
        elif word in _POSITIONS:
            group.position = _POSITIONS[word] if number else None
        elif word in ("up", "dn"):
            position = shifted(number if word == "up" else -number, "half-points")
            group.position = position or (group.position if number else None)
        elif word == "f":
            group.font = self._fonts.get(number)
        elif word == "cf":
            group.is_white = number in self._unseen_colours
        elif word == "uc":
            group.fallback_length = number

    def _set_context(self, group: _Group, word: str, number: int) -> None:
        if word in _DESTINATIONS:
            group.destination = word
        elif word in ("intbl", "pard"):
            group.in_table = word == "intbl"
        elif word == "field":
            group.field = Field()
        elif word == "ffres" and group.field:
            group.field.state = number
        elif word == "ffdefres" and group.field:
            group.field.default = number

    def _text(self, text: str, *, in_symbols: bool = True) -> str:
        group = self._groups[-1]
        if group.destination == "atnauthor":
            self._author = text
        elif group.destination == "fldinst" and group.field:
            group.field.instruction += text[: max(_LONGEST_INSTRUCTION - len(group.field.instruction), 0)]
        elif group.destination == "ffl" and group.field:
            group.field.choices.append(text)
        if group.destination:
            return text
        if group.field and text.strip():
            group.field.has_result = True
        if group.hidden or group.deleted or group.stands_for_html:
            return "{}"
        if group.font and in_symbols:
            text = _in_symbols(text, group.font, group.fallback_length)
        before, after = marks(False, group.position, group.is_white and not (group.in_aside or group.in_table))
        return _escaped(before) + text + _escaped(after)


def _unseen_colours(source: str) -> set[int]:
    """The numbers of the colour white, if the file has no backgrounds of another colour outside its tables."""
    table = _COLOUR_TABLE.search(source)
    whites = {index for index, colour in enumerate(table[1].split(";") if table else ()) if _WHITE.search(colour)}
    is_plain = whites and set(map(int, _SHADING.findall(source))) <= {0, *whites} and not _BACKDROP.search(source)
    return whites if is_plain else set()


def _in_symbols(text: str, font: str, fallback_length: int) -> str:
    """Text in a font of symbols, as the characters that it shows."""

    def shown(character: re.Match[str]) -> str:
        wide, narrow, plain = character.groups()
        if not (wide or narrow or plain):
            return character[0]
        return _escaped(in_font(plain or chr(int(wide) % 2**16 if wide else int(narrow, 16)), font))

    fallback = rf"(?:\\'..|[^\\]){{0,{max(fallback_length, 0)}}}"
    return re.sub(rf"\\u(-?\d+) ?{fallback}|\\'([\da-fA-F]{{2}})|\\[a-z]+ ?|\\.|([^\r\n])", shown, text)


def _escaped(text: str) -> str:
    if not text:
        return ""
    units = struct.iter_unpack("<h", text.encode("utf-16-le", "surrogatepass"))
    return "{\\uc0" + "".join(f"\\u{unit}" for (unit,) in units) + "}"
