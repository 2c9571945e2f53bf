"""What a web page keeps out of sight."""

from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from bot.sources.extract.html.cascade import Styled
from bot.sources.extract.html.forms import BOXES

# React streams a page's parts in hidden elements named S:0, S:1…, and a script puts them in place.
_SHOWN_LATER = 'html, body, [hidden="until-found"], [hidden][id^="S:"]'
_POP_UPS = ("dialog", "alertdialog", "menu", "listbox")
_VISIBILITIES = {"visible": True, "initial": True, "hidden": False, "collapse": False}
_PANELS = ("div", "section", "dd", "p", "ul", "ol", "table")
_SHORTEST_PANEL = 20  # characters
_ARTICLE = "main, article, h1"


class Visibility:
    """Which elements of a page are seen. Tabs and folded answers that are marked as such count as seen."""

    def __init__(self, page: LexborHTMLParser, styled: dict[int, Styled]) -> None:
        self._page = page
        self.scripted = bool(page.css_first("script"))
        self._controlled = {
            name for node in page.css("[aria-controls]") for name in node.attrs.sget("aria-controls").split()
        }
        later = {node.mem_id for node in page.css(_SHOWN_LATER)}
        displays = {key: style["display"] for key, (_, style) in styled.items() if "display" in style}
        removed = [node for node in page.css("[hidden], dialog:not([open])") if node.mem_id not in displays]
        removed += [styled[key].node for key, display in displays.items() if display == "none"]
        removed = [node for node in removed if node.mem_id not in later]
        # By id, whether an element's text is drawn. Its descendants inherit that, unless they are listed too.
        self.drawn = {
            key: _VISIBILITIES[style["visibility"]]
            for key, (_, style) in styled.items()
            if style.get("visibility") in _VISIBILITIES and key not in later
        }
        blank = [styled[key].node for key, drawn in self.drawn.items() if not drawn]
        self._hidden = {node.mem_id: node for node in removed + blank}
        menus = [node for node in page.css('nav, [role="navigation"]') if _is_menu(node)]
        # The ids of the elements to skip with all that they hold.
        self.left_out = {node.mem_id for node in removed + menus}
        self._show([*filter(self._unfolds, self._hidden.values()), *_labelled_boxes(page)])
        can_unfold = page.css_first("script, [onclick]") or any(
            ":checked" in sheet.text() or ":target" in sheet.text() for sheet in page.css("style")
        )
        # The ids of the elements among `left_out` that a click may show, which are read with a label.
        self.panels = {
            node.mem_id for node in removed if can_unfold and node.mem_id in self.left_out and _is_panel(node)
        }

    def show_article(self) -> bool:
        """Show the hidden elements that hold the page's article, as its scripts will. Return whether there were any."""
        if not self.scripted or any(map(self.is_shown, self._page.css(_ARTICLE))):
            return False
        self._show(wrappers := [node for node in self._hidden.values() if node.css_first(_ARTICLE)])
        return bool(wrappers)

    def is_shown(self, node: LexborNode) -> bool:
        ancestors = list(_ancestor_ids(node))
        return self.left_out.isdisjoint(ancestors) and next((self.drawn[k] for k in ancestors if k in self.drawn), True)

    def asks_for_password(self) -> bool:
        """Whether a password field is visible. Many articles have a hidden sign-in form, which does not count."""
        if not (fields := self._page.css('input[type="password" i]')):
            return False
        hidden = {*self._hidden, *(node.mem_id for node in self._page.css('[aria-hidden="true"], details:not([open])'))}
        return any(hidden.isdisjoint(_ancestor_ids(field)) for field in fields)

    def _unfolds(self, node: LexborNode) -> bool:
        role = node.attrs.get("role") or node.tag
        return role == "tabpanel" or (node.id in self._controlled and role not in (*_POP_UPS, "nav", "navigation"))

    def _show(self, nodes: list[LexborNode]) -> None:
        for node in nodes:
            self.left_out.discard(node.mem_id)
            self.drawn.pop(node.mem_id, None)


def _labelled_boxes(page: LexborHTMLParser) -> list[LexborNode]:
    """The checkboxes that have a label. A page often hides such a box, and draws its state beside the label."""
    names = {label.attrs.sget("for") for label in page.css("label[for]") if label.text(strip=True)}
    return page.css(f"label {BOXES}") + [box for box in page.css(BOXES) if box.id in names]


def _ancestor_ids(node: LexborNode | None) -> Iterator[int]:
    while node:
        yield node.mem_id
        node = node.parent


def _is_panel(node: LexborNode) -> bool:
    """Whether a hidden element is like a tab or a folded answer: a block of text that is no menu, form or dialog."""
    return (
        node.tag in _PANELS
        and node.attrs.get("role") not in _POP_UPS
        and not node.css_first(f"form, {_ARTICLE}")
        and len(node.text(strip=True)) >= _SHORTEST_PANEL
        and not _is_menu(node)
    )


def _is_menu(node: LexborNode) -> bool:
    """Whether an element is mostly links. A <nav> that was never closed contains the article too."""
    linked = sum(len(link.text(strip=True)) for link in node.css("a, button"))
    return linked * 3 >= len(node.text(strip=True)) * 2 and not node.css_first(_ARTICLE)
