"""Undoing what typesetting did to a PDF's words: ligatures, and line ends inside a word."""

import re
import unicodedata

from bot.sources.extract.builder import clean
from bot.text.characters import CHINESE_AND_JAPANESE, FULL_WIDTH, WIDE_STOPS

_ASCII = bytes(range(128))
_SURROGATE = re.compile("[\ud800-\udfff]")
_GLYPH_FORM = re.compile("[\u2e80-\u2fd5\ufb00-\ufdfb\ufe70-\ufefc]")
# Fonts draw these radicals and their ideographs with one glyph. Unlike the Kangxi radicals, they have no normal form.
_RADICALS = str.maketrans(
    "⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻲⻳",
    "民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙亀龟",
)

# Chinese and Japanese, which put no space between words. Korean does.
_UNSPACED = re.compile(f"(?!\u30fb)[{CHINESE_AND_JAPANESE}{FULL_WIDTH}]")
_ITEM = re.compile(r"[^\w「『（(“、。，]|\d+[.)．）]|[(（]\w{1,3}[)）]|第\s*\w{1,5}\s*[条條章節节]\s|[①-⑳]")
_SENTENCE_END = re.compile(rf"[{WIDE_STOPS}：][)）」』]*$")
_SHORTEST_FULL_LINE = 20


def undo_typesetting(pages: list[str]) -> list[str]:
    return [_undone(page) for page in pages]


def beyond_ascii(text: str) -> str:
    """The text's other characters, among which a rare one is found many times sooner."""
    if text.isascii():
        return ""
    return text.encode("utf-8", "surrogatepass").translate(None, _ASCII).decode("utf-8", "surrogatepass")


def _undone(page: str) -> str:
    others = beyond_ascii(page)
    if _SURROGATE.search(others):  # PDFium counts the two halves of an emoji as characters.
        page = page.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    if "\0" in page or "\r" in page or "\ufeff" in others:
        page = clean(page)
    if _GLYPH_FORM.search(others):
        page = _GLYPH_FORM.sub(_letters, page)
        others = beyond_ascii(page)
    return _join_unspaced(page) if _UNSPACED.search(others) else page


def _letters(glyph: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", glyph[0]).translate(_RADICALS)


def _join_unspaced(page: str) -> str:
    """Join wrapped Chinese and Japanese lines. A wrapped line reaches the margin; a heading or list item does not."""
    lines = [line.strip() for line in page.split("\n")]
    widths = sorted(_width(line) for line in lines if _UNSPACED.search(line))
    full = max(0.75 * widths[len(widths) * 4 // 5], _SHORTEST_FULL_LINE)
    return "".join(
        line if _width(line) >= full and _goes_on(line, following) else line + "\n"
        for line, following in zip(lines, [*lines[1:], ""], strict=True)
    ).removesuffix("\n")


def _width(line: str) -> int:
    return len(line) + len(_UNSPACED.findall(line))


def _goes_on(line: str, following: str) -> bool:
    heading = _width(following) < _SHORTEST_FULL_LINE and following[-1:].isalnum()
    if not following or heading or _SENTENCE_END.search(line[-3:]) or _ITEM.match(following):
        return False
    ends = [bool(_UNSPACED.match(character)) for character in (line[-1], following[0])]
    # A Latin word at one side may belong to the sentence, or begin the next row of a table.
    return all(ends) or (any(ends) and _width(line) > 1.5 * len(line))
