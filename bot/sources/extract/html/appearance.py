"""What an element's tag and style do to its text: strike it out, raise or lower it, or put it out of sight."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from bot.sources.extract.formatting import StyledText, in_font, is_symbol_font
from bot.sources.extract.html.cascade import Style
from bot.sources.extract.html.stylesheets import WHITE

FORMATTING_TAGS = {"sup", "sub", "del", "s", "strike", "font"}
_POSITIONS = {"sup": "superscript", "super": "superscript", "sub": "subscript"}
_NUMBER = re.compile(r"[-+]?\d*\.?\d+")
_CLIPPED = re.compile(r"rect\((?:[01](?:px)?[\s,]*){4}\)|inset\((?:50|100)%\)")
_OFF_SCREEN = -999
_LONGEST_FIGURE = 6  # characters
_WHITE_TEXT = re.compile(rf"""(?<![\w-])color\s*[:=][\s"']*(?:{WHITE.pattern})""", re.IGNORECASE)
_NO_BACKGROUND = ("", "none", "transparent", "white", "inherit", "initial")


class Look(NamedTuple):
    """How an element's text is drawn."""

    struck: bool = False
    position: str | None = None
    is_out_of_sight: bool = False
    font: str = ""
    is_white: bool = False
    has_backdrop: bool = False  # whether anything but the white page may be behind it

    def styled(self, text: str) -> StyledText:
        is_hidden = self.is_out_of_sight or (self.is_white and not self.has_backdrop)
        return StyledText(in_font(text, self.font), self.struck, self.position, "hidden" if is_hidden else None)


def may_have_white_on_white(page: LexborHTMLParser, source: str) -> bool:
    """Whether a page has white text, and no style sheet or script from elsewhere that may put a colour behind it."""
    is_whole = not page.css_first('link[rel~="stylesheet" i], script') and "@import" not in source
    return is_whole and bool(_WHITE_TEXT.search(source))


def appearance(node: LexborNode, style: Style, outer: Look, *, is_block: bool, scripted: bool) -> Look:
    """How the text in `node` looks, given how the text around it does, and whether the page has scripts."""
    tag, display = node.tag or "", style.get("display", "block" if is_block else "inline")
    lines = style.get("text-decoration", "line-through" if tag in ("s", "strike") else "")
    # A line is not drawn through a box that is set apart from the text. A <del> is deleted however it is drawn.
    apart = display.startswith("inline-") or style.get("position") in ("absolute", "fixed")
    struck = tag == "del" or "line-through" in lines or (outer.struck and not apart)
    position = _POSITIONS.get(tag) or (_position(node, style) if display.startswith("inline") else None)
    colour = style.get("color") or node.attrs.sget("color").strip() or ("blue" if tag == "a" else "inherit")
    return Look(
        struck,
        position or outer.position,
        outer.is_out_of_sight or _out_of_sight(node, style, scripted),
        _font(node, style, outer.font),
        outer.is_white if colour == "inherit" else bool(WHITE.fullmatch(colour)),
        outer.has_backdrop or _has_backdrop(node, style),
    )


def _font(node: LexborNode, style: Style, outer: str) -> str:
    """An element's font, if it is one of symbols. A container's is ignored, since its children's are not all known."""
    font = (style.get("font-family") or node.attrs.sget("face")).partition(",")[0].strip(" '\"")
    if not font:
        return outer
    is_known = is_symbol_font(font) and (not any(node.iter()) or len(node.text().strip()) <= _LONGEST_FIGURE)
    return font if is_known else ""


def _has_backdrop(node: LexborNode, style: Style) -> bool:
    """Whether an element has a background, or may have been moved over another's."""
    given = [
        style.get("background", ""),
        style.get("background-image", ""),
        *map(node.attrs.sget, ("bgcolor", "background")),
    ]
    is_filled = any(value not in _NO_BACKGROUND and not WHITE.fullmatch(value) for value in given)
    return is_filled or style.get("position", "static") != "static"


def _position(node: LexborNode, style: Style) -> str | None:
    alignment = style.get("vertical-align", "")
    if named := _POSITIONS.get(alignment) or _POSITIONS.get(style.get("font-variant-position", "")):
        return named
    rise = 1 if alignment in ("top", "text-top") else _number(alignment) or 0
    if style.get("position") == "relative":
        rise += -(_number(style.get("top")) or 0) or _number(style.get("bottom")) or 0
    # Labels and icons are moved too, to align them. A figure is short, and is set right after other text.
    if not rise or not (before := node.prev) or len(node.text().strip()) > _LONGEST_FIGURE:
        return None
    is_attached = before.text()[-1:].strip() and ("font-size" in style or "display" not in style)
    return None if not is_attached else "superscript" if rise > 0 else "subscript"


def _out_of_sight(node: LexborNode, style: Style, scripted: bool) -> bool:
    """Whether text is on the page but cannot be seen. Such text is often meant for screen readers."""
    if style.get("position", "static") != "static" and (
        any(_CLIPPED.fullmatch(style.get(name, "")) for name in ("clip", "clip-path"))
        or any((_number(style.get(name)) or 0) <= _OFF_SCREEN for name in ("left", "top"))
    ):
        return True
    if (_number(style.get("text-indent")) or 0) <= _OFF_SCREEN:
        return True
    if _number(style.get("opacity")) == 0 and style.get("animation", "none") == "none":
        return not (scripted and any(node.iter()))  # Scripts fade whole sections in.
    # A size of 0 on a container only closes the gaps between its children.
    return _number(style.get("font-size")) == 0 and not any(node.iter())


def _number(value: str | None) -> float | None:
    number = _NUMBER.match(value) if value else None
    return float(number[0]) if number else None
