"""Converting all that a web page shows to Markdown, without link targets, images or emphasis."""

import re
from collections.abc import Callable
from functools import partial

from selectolax.lexbor import LexborHTMLParser, LexborNode

from bot.content import Content
from bot.sources.extract.builder import ContentBuilder
from bot.sources.extract.equations import linear_mathml
from bot.sources.extract.formatting import StyledText, joined
from bot.sources.extract.html.appearance import FORMATTING_TAGS, Look, appearance, may_have_white_on_white
from bot.sources.extract.html.cascade import Style, Styled, cascade
from bot.sources.extract.html.forms import CONTROLS, control_text
from bot.sources.extract.html.hidden import Visibility
from bot.sources.extract.html.lists import ListCounter
from bot.sources.extract.html.tables import TableBuilder, icon_names

_NEVER_SHOWN = {
    *("script", "style", "template", "title", "desc", "metadata", "noembed", "noframes", "iframe", "audio", "video"),
    *("canvas", "option", "optgroup", "datalist", "rp", "rt", "annotation", "annotation-xml"),
}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "dialog", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "legend", "li", "main", "menu"),
    *("nav", "ol", "p", "pre", "section", "summary", "table", "td", "textarea", "th", "tr", "ul", *_HEADINGS),
}
_DEEPEST_LIST = 8  # levels that are told apart by their indent
_SPACE = re.compile(r"[ \t\n\r\f]+")
# Only what would be taken for markup: snake_case and [1] stay as they are.
_MARKUP = re.compile(
    r"[*`]|(?<!\w)_|_(?!\w)|\](?=\()|~(?=~~)|<(?=https?:|br|/?sup)|&(?=#?\w{2,8};)|(?<=\\)[_\[\]#|~<>&!-]|^[#>|-]",
    re.MULTILINE,
)
_SHORT_PAGE = 500
_HIDDEN = re.compile(r"\[hidden: [^]]{0,200}+\]\s*+")


def read_html(text: str) -> Content:
    page = LexborHTMLParser(text)
    title = node.text() if (node := page.css_first("title:not(svg *)")) else ""
    with_colours = may_have_white_on_white(page, text)
    visibility = Visibility(page, styled := cascade(page, with_colours=with_colours))
    converter = partial(_Converter, page, styled, visibility, with_colours)
    content = converter(_NEVER_SHOWN | {"noscript"}).run().finish(title)
    # Scripts would have drawn the page.
    is_short = len(_HIDDEN.sub("", content.text)) < _SHORT_PAGE
    if is_short and (visibility.show_article() or page.css_first("body noscript")):
        content = converter(_NEVER_SHOWN).run().finish(title)
    content.asks_for_password = visibility.asks_for_password()
    return content


def _equation(node: LexborNode) -> str:
    if node.is_text_node:
        return (node.text_content or "").strip("\n")
    children = [child for child in node.iter(include_text=True) if child.tag not in _NEVER_SHOWN]
    return linear_mathml(node.tag or "", [_equation(child) for child in children if child.text().strip()])


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


class _Converter:
    """Walks a page and writes Markdown. It has its own stack, since unclosed tags nest beyond Python's recursion."""

    def __init__(
        self,
        page: LexborHTMLParser,
        styled: dict[int, Styled],
        visibility: Visibility,
        with_colours: bool,
        skipped_tags: set[str],
    ) -> None:
        self._skipped_tags = skipped_tags
        self._styled = styled
        self._visibility = visibility
        self._left_out = visibility.left_out - visibility.panels
        # The ids of the elements whose look may differ from their parents'.
        self._restyled = styled.keys() | visibility.panels
        if with_colours:
            self._restyled |= {node.mem_id for node in page.css("a, [bgcolor], [background]")}
        self._controls = {node.mem_id for node in page.css(CONTROLS)}
        self._builder = ContentBuilder("markdown")
        self._stack: list[LexborNode | Callable[[], None]] = [page.body] if page.body else []
        self._words: list[StyledText] = []
        # The page is only taken to be white if its colours are known.
        self._look = Look(
            has_backdrop=not with_colours or bool(page.root and self._style_of(page.root).get("background"))
        )
        self._drawn = True
        self._table = TableBuilder()
        self._lists: list[ListCounter] = []  # those that are open
        self._bullet = ""
        self._row: int | None = None  # the id of the table row being read
        self._within: str | None = None  # a heading, row or <pre>, which blocks inside it do not end

    def run(self) -> ContentBuilder:
        while self._stack:
            item = self._stack.pop()
            if not isinstance(item, LexborNode):
                item()
            elif item.is_text_node:
                text = item.text_content or ""
                self._add(text if self._within == "pre" else text.replace("\n", " "))
            elif item.is_element_node and item.tag not in self._skipped_tags and item.mem_id not in self._left_out:
                self._enter(item, item.tag or "")
        self._end_paragraph()
        return self._builder

    def _enter(self, node: LexborNode, tag: str) -> None:
        if (key := node.mem_id) in self._restyled or tag in FORMATTING_TAGS:
            self._restyle(node, tag)
        if key in self._controls and (value := control_text(node)):
            self._add_unlabelled(f" {value} ")
        if tag == "a" and self._drawn:
            self._builder.link(node.attrs.get("href") or "")
        if tag == "math":
            self._add_unlabelled(" ".join(_equation(node).split()))
            return
        if end := self._open(node, tag):
            self._stack.append(end)
        self._stack += reversed(list(node.iter(include_text=True)))

    def _restyle(self, node: LexborNode, tag: str) -> None:
        """Take on an element's style until its end."""
        self._stack.append(partial(self._set_look, self._look, self._drawn))
        look = appearance(
            node, self._style_of(node), self._look, is_block=tag in _BLOCKS, scripted=self._visibility.scripted
        )
        if node.mem_id in self._visibility.panels:
            look = look._replace(is_out_of_sight=True)
        self._set_look(look, self._visibility.drawn.get(node.mem_id, self._drawn))

    def _style_of(self, node: LexborNode) -> Style:
        return styled.style if (styled := self._styled.get(node.mem_id)) else {}

    def _set_look(self, look: Look, drawn: bool) -> None:
        self._look, self._drawn = look, drawn

    def _open(self, node: LexborNode, tag: str) -> Callable[[], None] | None:
        """Start an element, and return the function to call at its end, if any."""
        if tag == "br":
            self._add("\n")
        if tag in ("thead", "tbody", "tfoot"):
            return None if self._within else self._table.end_section
        if tag not in _BLOCKS:
            return None
        if self._within == "tr" and tag in ("td", "th") and node.parent and node.parent.mem_id == self._row:
            return partial(self._end_cell, node)
        if self._within:
            self._separate()
            return self._separate
        self._end_paragraph()
        return self._open_block(node, tag)

    def _open_block(self, node: LexborNode, tag: str) -> Callable[[], None]:
        if tag in _HEADINGS and not node.css_first("p, ul, ol, table"):
            self._within = tag
            return partial(self._end_heading, _HEADINGS[tag])
        if tag == "pre" or (tag == "tr" and self._table.is_data(node)):
            self._within, self._row = tag, node.mem_id
            return self._end_code if tag == "pre" else partial(self._end_row, node)
        if tag in ("table", "tr"):
            self._end_table()
            return self._end_table
        if tag in ("ol", "ul"):
            self._lists.append(ListCounter(node, self._style_of(node)))
            return self._end_list
        if tag == "li":
            label = self._lists[-1].label(node, self._style_of(node)) if self._lists else "- "
            self._bullet = "  " * min(len(self._lists) - 1, _DEEPEST_LIST) + label
            return self._end_item
        return self._end_paragraph

    def _add(self, text: str) -> None:
        if self._drawn:
            self._words.append(self._look.styled(text))
        else:  # It keeps its place on the page, where a script may yet show it.
            self._words.append(self._look.styled(text if self._visibility.scripted else " ")._replace(label="hidden"))

    def _add_unlabelled(self, text: str) -> None:
        """Add a control or an equation. Pages keep these out of sight only to draw their likeness instead."""
        if self._drawn:
            self._words.append(StyledText(text, self._look.struck, self._look.position))

    def _separate(self) -> None:
        if self._words and not self._words[-1].text.endswith("\n"):
            self._add("\n")

    def _take(self) -> str:
        text = joined(self._words)
        self._words.clear()
        return text

    def _write(self, block: str) -> None:
        self._builder.write(block + "\n\n")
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
            self._builder.mark_heading(level, title)
            self._write(f"{'#' * level} {_escaped(title)}")

    def _end_code(self) -> None:
        self._within = None
        if code := self._take().rstrip().lstrip("\n"):
            fence = "~~~" if "```" in code else "```"
            self._write(f"{fence}\n{code}\n{fence}")

    def _end_cell(self, cell: LexborNode) -> None:
        text = self._take()
        self._table.add_cell(cell, _escaped(text if text.strip() else icon_names(cell, self._visibility.is_shown)))

    def _end_row(self, row: LexborNode) -> None:
        self._within = None
        start = self._builder.length
        if line := self._table.end_row(row):
            self._write(line)
        self._table.places.append((start, self._builder.length))

    def _end_table(self) -> None:
        self._end_paragraph()
        self._builder.mark_tables(self._table.rows, self._table.places)
        self._table = TableBuilder()
