"""Finding the inline Markdown in a fetched page.

A parser will not do: converters write links that span paragraphs, pages are cut in mid-link,
and a quote needs the offset of every character.
"""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from bot.content import Range

Edit = tuple[int, int, str]

_REFERENCE_CHARS = 500  # the longest reference mark, with its link's address
_FENCE = r"(?<![`~])(?P<bar>```|~~~)[\w+#.-]*+\r?\n(?P<body>(?:(?!(?P=bar)).)*+)(?P=bar)"
_TARGET = r"\((?:[^()\n]++|\([^()\n]*+\))*+(?:\)|\Z)"
_SIGN = re.compile(r"[\\`~!\[\]*_<&\n]")  # Finding these first is several times as fast as trying each token.
_TOKEN = re.compile(
    rf"(?P<fence>{_FENCE})"
    r"|(?P<code>(?P<ticks>`++)[^`\n]{1,500}+(?P=ticks))"
    r"|(?P<ticks_alone>`++)"
    r"|(?P<escape>\\[*_\[\]#|`~<>&!-]|(?<=\d)\\\.)"
    rf"|(?P<link>(?<![A-Za-z0-9\]])\[(?P<words>[^\\`~!\[\]*_<&\n]*+)\]{_TARGET})"  # the usual one, in one step
    r"|(?P<open>!?\[)"
    rf"|(?P<close>\](?P<target>{_TARGET})?)"
    r"|(?P<emphasis>\*++|(?<!\w)_(?!_)|(?<!_)_(?!\w))"
    r"|(?P<autolink><https?://[^\s<>]++>)"
    # A reference mark, and the page number after one. Other tags stay: 10<sup>2</sup> is not 102.
    r"|(?P<reference><sup>(?=\\?\[)|(?<=\s\[)<sup>|(?<=[\])]</sup>)<sup>)"
    r"|(?P<linebreak><br ?/?>)"
    r"|(?P<entity>&#?\w{2,8};)"
    r"|(?P<blank>\n[ \t\r]*\n)",
    re.DOTALL | re.MULTILINE,
)


@dataclass
class Markup:
    """The edits that leave only what a browser would show, and where the links and the code are."""

    edits: list[Edit] = field(default_factory=list)
    links: list[Range] = field(default_factory=list)
    fences: list[Range] = field(default_factory=list)

    def drop(self, *ranges: Range) -> None:
        self.edits += [(start, end, "") for start, end in ranges]


@lru_cache(maxsize=4)
def _fences(text: str) -> list[Range]:
    return [fence.span() for fence in re.finditer(_FENCE, text, re.DOTALL)] if "```" in text or "~~~" in text else []


def cut_code(text: str, window: Range) -> list[Range]:
    """The parts of a window, counted from its start, that lie in a code block which runs on outside it."""
    start, end = window
    cut = (fence for fence in _fences(text) if any(fence[0] < edge < fence[1] for edge in window))
    return [(max(first, start) - start, min(last, end) - start) for first, last in cut]


def find_markup(text: str, code: Sequence[Range] = ()) -> Markup:
    """The text's inline markup. `code` holds none, although its fences are not both in `text`."""
    markup = Markup()
    for start, end in code:
        text = text[:start] + "x" * (end - start) + text[end:]
    brackets: list[Range] = []
    emphases: dict[str, Range] = {}
    for token in _tokens(text):
        if token.lastgroup == "link":
            start, end = link = token.span()
            markup.edits += (start, start + 1, ""), (token.end("words"), end, "")
            markup.links.append(link)
        elif token.lastgroup == "open":
            brackets.append(token.span())
        elif token.lastgroup == "close":
            _close_bracket(markup, token, brackets.pop() if brackets else None)
        elif token.lastgroup == "emphasis":
            _pair_emphasis(markup, token, emphases)
        elif token.lastgroup == "blank":
            emphases.clear()
        else:
            _unwrap(markup, token)
    # A heading in a link that never closes: the page was cut there.
    markup.drop(*(bracket for bracket in brackets if text.startswith("#", bracket[1])))
    markup.fences = sorted([*markup.fences, *code])
    return markup


def _tokens(text: str) -> Iterator[re.Match[str]]:
    at = 0
    while sign := _SIGN.search(text, at):
        if token := _TOKEN.match(text, sign.start()):
            yield token
        at = (token or sign).end()


def _unwrap(markup: Markup, token: re.Match[str]) -> None:
    start, end = token.span()
    if token.lastgroup == "fence":
        markup.fences.append(token.span("body"))
        markup.drop((start, token.start("body") - 1), (token.end("body"), end))
    elif token.lastgroup in ("code", "autolink"):
        width = len(token["ticks"] or "<")
        markup.drop((start, start + width), (end - width, end))
    elif token.lastgroup == "escape":
        markup.drop((start, start + 1))
    elif token.lastgroup == "reference":
        markup.drop((start, end))
        if (closing := token.string.find("</sup>", end, end + _REFERENCE_CHARS)) >= 0:
            markup.drop((closing, closing + len("</sup>")))
    elif token.lastgroup == "linebreak":
        markup.edits.append((start, end, "\n"))
    elif token.lastgroup == "entity":
        markup.edits.append((start, end, html.unescape(token[0])))


def _close_bracket(markup: Markup, token: re.Match[str], opening: Range | None) -> None:
    text, target = token.string, token["target"]
    if not target:
        return
    if opening is None:
        markup.drop(token.span())
    elif text[opening[0]] == "!":
        # In mid-sentence a picture is often a formula, and its absence must show.
        inline = re.search(r"[\w,] ?$", text[max(opening[0] - 2, 0) : opening[0]].replace("\n", "."))
        inline = inline and re.match(r" ?[\w,.]", text[token.end() : token.end() + 2])
        markup.edits.append((opening[0], token.end(), "…" if inline else ""))
    elif not re.match(r"[A-Za-z0-9\]]", text[opening[0] - 1 : opening[0]]) or re.search(
        "[/#]", target
    ):  # not handlers[0](event)
        markup.drop(opening, token.span())
        markup.links.append((opening[0], token.end()))


def _pair_emphasis(markup: Markup, token: re.Match[str], waiting: dict[str, Range]) -> None:
    """Only a pair is markup: 2*3*4, 5 * 6 and *.py keep their signs."""
    before, after = token.string[token.start() - 1 : token.start()], token.string[token.end() : token.end() + 1]
    if before + after == "[]":  # [*] and [***] stand for redacted words.
        return
    single = len(token[0]) == 1
    closes = before.strip() and not (single and (before == "/" or re.match(r"[A-Za-z0-9(]", after)))
    opens = after.strip() and not before.isdigit()
    opens = opens and not (single and (re.match(r"[A-Za-z0-9/)]", before) or after in "./,;)"))
    if closes and token[0] in waiting:
        markup.drop(waiting.pop(token[0]), token.span())
    elif closes and len(waiting) > 1 and sum(map(len, waiting)) == len(token[0]):  # **bold *and italic***
        markup.drop(*waiting.values(), token.span())
        waiting.clear()
    elif opens:
        waiting[token[0]] = token.span()
