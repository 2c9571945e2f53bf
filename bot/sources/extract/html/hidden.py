"""What a web page keeps out of sight."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

# React streams a page's parts in hidden elements named S:0, S:1…, and a script puts them in place.
_HIDDEN = '[hidden]:not([hidden="until-found"], [id^="S:"]), dialog:not([open])'
_HIDING_STYLE = re.compile(r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_POP_UPS = ("dialog", "alertdialog", "menu", "listbox")


def left_out(page: LexborHTMLParser) -> set[int]:
    """The ids of the nodes to skip: menus and hidden ones, except tabs and folded answers that a click shows."""
    controlled = {name for node in page.css("[aria-controls]") for name in node.attrs.sget("aria-controls").split()}

    def unfolds(node: LexborNode) -> bool:
        role = node.attrs.get("role") or node.tag
        return role == "tabpanel" or (node.id in controlled and role not in _POP_UPS)

    menus = [node for node in page.css('nav, [role="navigation"]') if _is_menu(node)]
    return {node.mem_id for node in [*(node for node in _hidden(page) if not unfolds(node)), *menus]}


def asks_for_password(page: LexborHTMLParser) -> bool:
    """Whether a password field is visible. Many articles have a hidden sign-in form, which does not count."""
    if not (fields := page.css('input[type="password" i]')):
        return False
    hidden = {node.mem_id for node in [*_hidden(page), *page.css('[aria-hidden="true"], details:not([open])')]}
    return any(hidden.isdisjoint(_ancestor_ids(field)) for field in fields)


def _hidden(page: LexborHTMLParser) -> list[LexborNode]:
    """The hidden elements. A hidden <body> does not count, since a script will show it."""
    styled = [node for node in page.css("body [style]") if _HIDING_STYLE.search(node.attrs.sget("style"))]
    return [node for node in [*page.css(_HIDDEN), *styled] if node.tag not in ("html", "body")]


def _ancestor_ids(node: LexborNode | None) -> Iterator[int]:
    while node:
        yield node.mem_id
        node = node.parent


def _is_menu(node: LexborNode) -> bool:
    """Whether a <nav> is mostly links. One that was never closed contains the article too."""
    linked = sum(len(link.text(strip=True)) for link in node.css("a, button"))
    return linked * 3 >= len(node.text(strip=True)) * 2 and not node.css_first("main, article, h1")
