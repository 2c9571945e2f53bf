"""The rules of a page's own style sheets, as far as they bear on what its text says."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import tinycss2
from selectolax.lexbor import LexborHTMLParser

from bot.sources.extract.html.media import holds

# Each property that is read, under the name that it is known by here.
_PROPERTIES = {
    **{name: name for name in ("display", "visibility", "opacity", "position", "top", "bottom", "left", "clip")},
    **{name: name for name in ("clip-path", "text-indent", "vertical-align", "font-size", "font-variant-position")},
    **dict.fromkeys(("text-decoration", "text-decoration-line"), "text-decoration"),
    **dict.fromkeys(("animation", "animation-name", "transition", "transition-property", "transform"), "animation"),
    **dict.fromkeys(("list-style", "list-style-type"), "list-style"),
    **dict.fromkeys(("background", "background-color"), "background"),
    **{name: name for name in ("color", "background-image", "font-family")},
    "font": "font-size",
}
_COLOURS = ("color", "background", "background-color", "background-image")
WHITE = re.compile(r"white\b(?!-)|#fff(?:fff)?\b|rgb\(\s*255[\s,]+255[\s,]+255\s*\)", re.IGNORECASE)
# By whether colours are wanted, which most rules set.
_MENTIONED = {
    with_colours: re.compile(
        rf"(?<![\w-])(?:{'|'.join(name for name in _PROPERTIES if with_colours or name not in _COLOURS)})\s*:",
        re.IGNORECASE,
    )
    for with_colours in (False, True)
}
_SHOWING = {
    "display": "none",
    "visibility": "hidden",
    "opacity": "0",
    "color": "white",
}  # and the value that hides instead
# A rule that can be told apart without parsing: it has no comments or inner rules, and no quotes in its selectors.
_PLAIN_RULE = re.compile(
    r"""(?:\A|(?<=[{};]))(?P<selectors>(?:[^{};@"'/\\]++|\\.)++)"""
    r"""\{(?P<body>(?:[^{}"'/\\]++|/(?!\*)|"[^"{}\\]*+"|'[^'{}\\]*+')*+)\}"""
)
_CLASS = re.compile(r"(?<!\\)\.((?:[\w-]++|\\[^\w\s])++)(?![^\s.#:>+~])")
_COMMA = re.compile(r"(?<!\\),")
_BRACKET = re.compile(r"(?<!\\)[(\[]")
_DATA_URL = re.compile(r"(?<=;base64,)[\w+/=]+")
_DEEPEST = 12  # rules within rules
_LONGEST_SELECTOR = 1000

Token = Any  # tinycss2 has no type hints


class Declaration(NamedTuple):
    """A property and its value."""

    name: str
    value: str
    important: bool


class Rule(NamedTuple):
    """One selector and its declarations."""

    selector: str
    declarations: list[Declaration]
    layer: int | None  # the position of its cascade layer


class _Context(NamedTuple):
    """What a rule is nested in."""

    selectors: tuple[str, ...] = ()
    layer: str = ""
    sure: bool = True  # A rule that may or may not apply can show text, but cannot hide or change it.
    depth: int = 0


def rules(page: LexborHTMLParser, with_colours: bool) -> Iterator[Rule]:
    """The rules that apply on a desktop screen, in the page's order."""
    layers: dict[str, int] = {}
    without_scripts = {sheet.mem_id for sheet in page.css("noscript style")}
    if not (sheets := page.css("style")):
        return
    classes = {name for node in page.css("[class]") for name in node.attrs.sget("class").lower().split()}
    for sheet in sheets:
        applies = holds(sheet.attrs.sget("media"))
        if applies is not False and sheet.attrs.sget("type").lower() in ("", "text/css"):
            context = _Context(sure=bool(applies) and sheet.mem_id not in without_scripts)
            text = _PLAIN_RULE.sub(
                lambda rule: rule[0] if _matters(rule, classes, _MENTIONED[with_colours]) else "", sheet.text()
            )
            yield from _rules(tinycss2.parse_stylesheet(_DATA_URL.sub("", text), True, True), context, layers)


def inline(style: str) -> list[Declaration]:
    """The declarations of a style attribute."""
    return _declarations(tinycss2.parse_blocks_contents(style, True, True))


def split(tokens: list[Token]) -> list[list[Token]]:
    """A comma-separated list's items."""
    items: list[list[Token]] = [[]]
    for token in tokens:
        if token == ",":
            items.append([])
        else:
            items[-1].append(token)
    return items


def _matters(rule: re.Match[str], classes: set[str], properties: re.Pattern[str]) -> bool:
    """Whether a rule is worth parsing, which is slow: it sets a property that is read, for the page's classes."""
    selectors = rule["selectors"].lower()
    if selectors.count("[") + selectors.count("(") > selectors.count("]") + selectors.count(")"):
        return True  # An open bracket voids the rules after it.
    outside_brackets = (_BRACKET.split(selector)[0] for selector in _COMMA.split(selectors))
    return bool(properties.search(rule["body"])) and any(
        all(name.replace("\\", "") in classes for name in _CLASS.findall(selector)) for selector in outside_brackets
    )


def _rules(items: list[Token], context: _Context, layers: dict[str, int]) -> Iterator[Rule]:
    declarations = _declarations(items)
    if not context.sure:
        declarations = [each for each in declarations if _SHOWING.get(each.name, each.value) != each.value]
    for selector in context.selectors if declarations else ():
        yield Rule(selector, declarations, layers.get(context.layer))
    for item in items if context.depth < _DEEPEST else ():
        if item.type == "qualified-rule":
            inner: _Context | None = context._replace(selectors=tuple(_selectors(item.prelude, context.selectors)))
        else:
            inner = _within(item, context, layers) if item.type == "at-rule" else None
        if inner and item.content:
            content = tinycss2.parse_blocks_contents(item.content, True, True)
            yield from _rules(content, inner._replace(depth=context.depth + 1), layers)


def _within(rule: Token, context: _Context, layers: dict[str, int]) -> _Context | None:
    """The context inside an at-rule, or None if nothing in it applies."""
    condition = _text(rule.prelude)
    match rule.lower_at_keyword:
        case "layer":
            for name in condition.split(","):
                layer = f"{context.layer}.{name.strip() or len(layers)}"
                layers.setdefault(layer, len(layers))
            return context._replace(layer=layer)
        case "media":
            applies = holds(condition)
        case "supports":
            applies = None if re.search(r"-(ms|moz)-", condition) else not condition.startswith("not")
        case "container" | "scope":
            applies = None
        case _:
            applies = False
    return None if applies is False else context._replace(sure=context.sure and bool(applies))


def _selectors(prelude: list[Token], parents: tuple[str, ...]) -> Iterator[str]:
    """A rule's selectors, with those of the rule around it written into them."""
    parent = parents[0] if len(parents) == 1 else f":is({','.join(parents)})"
    for selector in map(_text, split(prelude)):
        if parents:
            selector = selector.replace("&", parent) if "&" in selector else f"{parent} {selector}"
        yield selector if 0 < len(selector) <= _LONGEST_SELECTOR else ":not(*)"


def _declarations(items: Iterable[Token]) -> list[Declaration]:
    return [
        Declaration(_PROPERTIES[item.lower_name], WHITE.sub("white", _text(item.value).lower()), item.important)
        for item in items
        if item.type == "declaration" and item.lower_name in _PROPERTIES
    ]


def _text(tokens: list[Token]) -> str:
    try:
        return str(tinycss2.serialize(tokens)).replace("/**/", "").strip()
    except RecursionError:  # Brackets were never closed.
        return ""
