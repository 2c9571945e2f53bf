"""What an element's tag and style do to its text: strike it out, raise or lower it, or put it out of sight."""

import re

from selectolax.lexbor import LexborNode

from bot.sources.extract.formatting import StyledText
from bot.sources.extract.html.cascade import Style

FORMATTING_TAGS = {"sup", "sub", "del", "s", "strike"}
_POSITIONS = {"sup": "superscript", "super": "superscript", "sub": "subscript"}
_NUMBER = re.compile(r"[-+]?\d*\.?\d+")
_CLIPPED = re.compile(r"rect\((?:[01](?:px)?[\s,]*){4}\)|inset\((?:50|100)%\)")
_OFF_SCREEN = -999
_LONGEST_FIGURE = 6  # characters


def appearance(node: LexborNode, style: Style, outer: StyledText, *, is_block: bool, scripted: bool) -> StyledText:
    """How the text in `node` looks, given how the text around it does, and whether the page has scripts."""
    tag, display = node.tag or "", style.get("display", "block" if is_block else "inline")
    lines = style.get("text-decoration", "line-through" if tag in ("s", "strike") else "")
    # A line is not drawn through a box that is set apart from the text. A <del> is deleted however it is drawn.
    apart = display.startswith("inline-") or style.get("position") in ("absolute", "fixed")
    struck = tag == "del" or "line-through" in lines or (outer.struck and not apart)
    position = _POSITIONS.get(tag) or (_position(node, style) if display.startswith("inline") else None)
    return StyledText(
        "", struck, position or outer.position, "hidden" if _out_of_sight(node, style, scripted) else outer.label
    )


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
