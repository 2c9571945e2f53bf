"""All that a page shows, as Markdown without link targets, images or emphasis."""

import re
from collections.abc import Callable
from functools import partial

from selectolax.lexbor import LexborHTMLParser, LexborNode

from bot.content import Content
from bot.sources.extract.draft import Draft, row_line

_NEVER_SHOWN = {
    *("script", "style", "template", "title", "desc", "metadata", "noembed", "noframes", "iframe", "audio", "video"),
    *("canvas", "select", "datalist", "rp", "rt", "annotation", "annotation-xml"),
}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "dialog", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "legend", "li", "main", "menu"),
    *("nav", "ol", "p", "pre", "section", "summary", "table", "td", "textarea", "th", "tr", "ul", *_HEADINGS),
}
# React streams a page's parts in hidden elements named S:0, S:1…, and a script puts them in place.
_HIDDEN = '[hidden]:not([hidden="until-found"], [id^="S:"]), dialog:not([open])'
_HIDING_STYLE = re.compile(r"(?<![\w-])(display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_SPACE = re.compile(r"[ \t\n\r\f]+")
# Only what would be taken for markup: snake_case and [1] stay as they are.
_MARKUP = re.compile(
    r"[*`]|(?<!\w)_|_(?!\w)|\](?=\()|~(?=~~)|<(?=https?:|br|/?sup)|&(?=#?\w{2,8};)|(?<=\\)[_\[\]#|~<>&!-]|^[#>|-]",
    re.MULTILINE,
)
_SHORT_PAGE = 500


def read_html(text: str) -> Content:
    page = LexborHTMLParser(text)
    title = node.text() if (node := page.css_first("title:not(svg *)")) else ""
    content = _Converter(page, _NEVER_SHOWN | {"noscript"}).run().finish(title)
    if len(content.text) < _SHORT_PAGE and page.css_first("body noscript"):  # Scripts would have drawn the page.
        return _Converter(page, _NEVER_SHOWN).run().finish(title)
    return content


def _left_out(page: LexborHTMLParser) -> set[int]:
    """A body that is hidden is only waiting for a script."""
    styled = [node for node in page.css("body [style]") if _HIDING_STYLE.search(node.attrs.sget("style"))]
    menus = [node for node in page.css('nav, [role="navigation"]') if _is_menu(node)]
    return {node.mem_id for node in [*page.css(_HIDDEN), *styled, *menus] if node.tag != "body"}


def _is_menu(node: LexborNode) -> bool:
    """A <nav> that was never closed holds the article too."""
    linked = sum(len(link.text(strip=True)) for link in node.css("a, button"))
    return linked * 3 >= len(node.text(strip=True)) * 2 and not node.css_first("main, article, h1")


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


class _Converter:
    """Keeps its own stack, since tags that are never closed nest deeper than Python may recurse."""

    def __init__(self, page: LexborHTMLParser, skipped_tags: set[str]) -> None:
        self._skipped_tags = skipped_tags
        self._left_out = _left_out(page)
        self._draft = Draft("markdown")
        self._stack: list[LexborNode | Callable[[], None]] = [page.body] if page.body else []
        self._words: list[str] = []
        self._cells: list[str] = []
        self._lists: list[int | None] = []  # the next number of each open list
        self._bullet = ""
        self._within: str | None = None  # a heading, row or <pre>, which blocks inside it do not end

    def run(self) -> Draft:
        while self._stack:
            item = self._stack.pop()
            if not isinstance(item, LexborNode):
                item()
            elif item.is_text_node:
                text = item.text_content or ""
                self._words.append(text if self._within == "pre" else text.replace("\n", " "))
            elif item.is_element_node and item.tag not in self._skipped_tags and item.mem_id not in self._left_out:
                if end := self._open(item, item.tag or ""):
                    self._stack.append(end)
                self._stack += reversed(list(item.iter(include_text=True)))
        self._end_paragraph()
        return self._draft

    def _open(self, node: LexborNode, tag: str) -> Callable[[], None] | None:
        """Returns what is to be done at the element's end."""
        if tag == "br":
            self._words.append("\n")
        if tag == "sup" and self._words and self._words[-1][-1:].isdigit() and node.text()[:1].isdigit():
            self._words.append("^")  # 10², in the page's own digits, would read as 102.
        if tag not in _BLOCKS:
            return None
        if self._within == "tr" and tag in ("td", "th"):
            return partial(self._end_cell, min(_number(node, "colspan") or 1, 100))
        if self._within:
            self._separate()
            return self._separate
        self._end_paragraph()
        return self._open_block(node, tag)

    def _open_block(self, node: LexborNode, tag: str) -> Callable[[], None]:
        if tag in _HEADINGS and not node.css_first("p, ul, ol, table"):
            self._within = tag
            return partial(self._end_heading, _HEADINGS[tag])
        # A row that holds tables or headings lays out the page.
        if tag == "pre" or (tag == "tr" and not node.css_first("table, h1, h2, h3, pre, p + p + p")):
            self._within = tag
            return self._end_code if tag == "pre" else self._end_row
        if tag in ("ol", "ul"):
            self._lists.append((_number(node, "start") or 1) if tag == "ol" else None)
            return self._end_list
        if tag == "li":
            self._bullet = "- "
            if self._lists and (number := self._lists[-1]) is not None:
                number = _number(node, "value") or number
                self._bullet, self._lists[-1] = f"{number}. ", number + 1
            return self._end_item
        return self._end_paragraph

    def _separate(self) -> None:
        if self._words and not self._words[-1].endswith("\n"):
            self._words.append("\n")

    def _take(self) -> str:
        text = "".join(self._words)
        self._words.clear()
        return text

    def _write(self, block: str) -> None:
        self._draft.write(block + "\n\n")
        self._bullet = ""

    def _end_paragraph(self) -> None:
        if text := self._take().strip():
            lines = (_SPACE.sub(" ", line).strip() for line in text.split("\n"))
            self._write(self._bullet + _escaped("\n\n".join(filter(None, lines))))

    def _end_item(self) -> None:
        self._end_paragraph()
        self._bullet = ""

    def _end_list(self) -> None:
        self._end_paragraph()
        self._lists.pop()

    def _end_heading(self, level: int) -> None:
        self._within = None
        if title := _SPACE.sub(" ", self._take()).strip():
            self._draft.mark_heading(level, title)
            self._write(f"{'#' * level} {_escaped(title)}")

    def _end_code(self) -> None:
        self._within = None
        if code := self._take().rstrip().lstrip("\n"):
            fence = "~~~" if "```" in code else "```"
            self._write(f"{fence}\n{code}\n{fence}")

    def _end_cell(self, columns: int) -> None:
        self._cells += [_escaped(self._take()), *[""] * (columns - 1)]

    def _end_row(self) -> None:
        self._within = None
        if line := row_line(self._cells):
            self._write(f"| {line} |" if len(self._cells) > 1 else line)
        self._cells.clear()


def _number(node: LexborNode, attribute: str) -> int | None:
    value = node.attrs.sget(attribute)
    return int(value) if value.isdecimal() and len(value) < 10 else None
