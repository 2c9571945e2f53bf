"""Markdown as a model means it. A sign is markup only where it plainly is, and otherwise reaches the reader.

CommonMark would eat the backslashes of a path, the stars of COUNT(*) and the underscores of a formula.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from markdown_it.rules_inline import StateInline, emphasis

from bot.text.dialect import new_parser
from bot.text.from_markdown import read_markdown
from bot.text.spans import Block

_CODE = r"(?<!`)(`++)(?:[^`]++|(?!\1(?!`))`++){1,200}+\1"
_STARS = re.compile(rf"{_CODE}|\\\*(?!\*)|(?P<stars>\*+)")
_NO_OPENING = re.compile(
    r"[A-Za-z0-9)\]}^\\]\*(?!\*[^\W\x00-\u024f\u0370-\u03ff])"  # Bold may open where the script changes.
    r"|/\*(?!\*\w)|\w\(\*(?!\*)|.?\*(?!\*)[.,;:)\]}/=]"
)
_NO_CLOSING = re.compile(r"[(\[{^/\\]\*|[A-Za-z0-9)]\*(?!s\b)[A-Za-z0-9(]|.\*[A-Za-z0-9]")
_WITHIN_WORD = re.compile(r"[A-Za-z0-9)]\*{2,3}+(?!s\b)[A-Za-z0-9(]")  # **10**x, or a power
_POWER = re.compile(r"(?<!\w)[a-z]\*\*|[\d)]\*\*\d")
_POINTER_TYPE = re.compile(r"char|int|float|double|void|\w+_t")
_ENCLOSED = ('"*"', "'*'", "“*”", "<*>")
_ESCAPE = re.compile(r"\\(?:[_~]|\*(?!\.\w)|\$(?=\d))")
_LINE_ESCAPE = re.compile(r"\\[#>+-]|\d{1,9}\\[.)]")
_PATH_OR_FORMULA = re.compile(r"\\(?![_~*$])|\b[A-Za-z]:\\|\.\\")
_WORD_CHARS = 200

_FENCE = re.compile(r"[ >]*+(?:(?:[-*+]|\d{1,9}[.)]) ++)?(`{3,}+(?!.*`)|~{3,}+)")
_ITEM = re.compile(r" *+((?:[-*+]|\d{1,9}[.)]) {1,4})(?=\S)")
# Signs that would be read as markup: an item's own sign (- + 5%), a plus before a figure, and "# of users".
_OPENING_SIGN = re.compile(
    r" {0,3}+(?=\+ [$€£]?\d|# [a-z]++\b)| *+(?:[-*+]|\d{1,9}[.)]) {1,4}+(?=[-+] ++[^\s*+-]|# [a-z]++\b)"
)
_TABLE_RULE = re.compile(r"(?=.*\|)[ >|:]*+-[-|: ]*+")
_CODE_SPAN = re.compile(_CODE)
_BAR = re.compile(r"(?<!\\)\|")
_INNER_BAR = re.compile(r"(?<=[^\s\\])\||(?<!\\)\|(?=\S)")


def read_model_markdown(text: str) -> list[Block]:
    return read_markdown("\n".join(_mended(text.split("\n"))), _PARSER)


def _literal(state: StateInline, silent: bool, text: str, length: int) -> bool:
    state.pending += "" if silent else text
    state.pos += length
    return True


def _escape(state: StateInline, silent: bool) -> bool:
    """A backslash escapes only a sign that would be markup, and not in a word that has other backslashes."""
    source, at = state.src, state.pos
    if source[at] != "\\" or at + 1 >= state.posMax:
        return False
    before = source[max(at - _WORD_CHARS, 0) : at]
    word = before.rpartition(" ")[2] + source[at : at + _WORD_CHARS].partition(" ")[0]
    opening = _LINE_ESCAPE.match(source, at - len(before.rpartition("\n")[2]))
    escapes = (opening and opening.end() == at + 2) or (_ESCAPE.match(source, at) and not _PATH_OR_FORMULA.search(word))
    return bool(escapes) and _literal(state, silent, source[at + 1], 2)


def _emphasis(state: StateInline, silent: bool) -> bool:
    """Only stars, and only those that come in pairs. Underscores belong to names and formulas."""
    source, start = state.src, state.pos
    if silent or source[start] != "*":
        return False
    opens = _paired_stars(source).get(start)
    if opens is None:
        return _literal(state, silent, "*", 1)
    emphasis.tokenize(state, silent)
    for delimiter in state.delimiters[start - state.pos :]:
        delimiter.open, delimiter.close = opens, not opens
    return True


@lru_cache(maxsize=4)
def _paired_stars(text: str) -> dict[int, bool]:
    """By its offset, whether each run of stars that has a partner opens the emphasis or closes it."""
    paired: dict[int, bool] = {}
    waiting: dict[int, int] = {}  # by a run's length, the offset of the last that may open
    padded = f"  {text} "
    for run in _STARS.finditer(text):
        start, end, length = *run.span(), len(run[0])
        if not run["stars"] or length > 3 or padded[start + 1 : end + 3] in _ENCLOSED:
            continue
        closes = not padded[start + 1].isspace() and not _NO_CLOSING.match(padded, start + 1)
        if closes and waiting:
            closes = not _is_operator(text, waiting.get(length, max(waiting.values())), run)
        # Three stars are two and one: ***both** italic* and **bold *both***.
        lengths = [length] if length in waiting else [1, 2] if length == 3 else [3]
        if length == 3 and waiting.keys() == {2}:  # The third is a footnote's star: **$5 a month***
            lengths = [2]
        if closes and all(each in waiting for each in lengths):
            paired |= {start: False, **dict.fromkeys((waiting[each] for each in lengths), True)}
            opened = min(waiting[each] for each in lengths)
            waiting = {each: at for each, at in waiting.items() if at < opened}
            waiting |= {3 - length: opened} if lengths == [3] and length < 3 else {}
        elif not padded[end + 2].isspace() and not _blocks_opening(padded, start + 2):
            waiting[length] = start
    return paired


def _is_operator(text: str, opened: int, run: re.Match[str]) -> bool:
    """Whether stars that could close the emphasis that began at `opened` are those of a power or a C pointer."""
    start, end = run.span()
    words = text[opened : min(start, opened + _WORD_CHARS)].lstrip("*").split()
    if not words:
        return False
    if end - start == 1:
        before = text[max(opened - _WORD_CHARS, 0) : opened].split()[-1:]
        if len(words) < 3 or not (before and words[0].rstrip(",;").isidentifier() and words[-1].isidentifier()):
            return False
        return words[-1] == before[0] or bool(_POINTER_TYPE.fullmatch(before[0]))
    if not _WITHIN_WORD.match(text, start - 1):
        return False
    is_unpacking = text[start - 1].isalpha() and text[end].isalnum() and words[0][0].islower()  # **kwargs or base**2
    return (len(words) > 1 and (is_unpacking or bool(_POWER.match(text, start - 1)))) or _closes_later(text, end)


def _closes_later(text: str, start: int) -> bool:
    """Whether the next double star outside a word can only close bold, as in **use n**k here**."""
    for run in _STARS.finditer(text, start, start + _WORD_CHARS):
        if len(run["stars"] or "") > 1 and not _WITHIN_WORD.match(text, run.start() - 1):
            before, after = text[run.start() - 1], text[run.end() : run.end() + 1]
            return before.isalnum() and before.isascii() and not after.isalnum()
    return False


def _blocks_opening(padded: str, at: int) -> bool:
    found = (_NO_OPENING.match(padded, start) for start in (at - 1, at - 2))
    return any(match and match[0].index("*") + match.start() == at for match in found)


class _Level(NamedTuple):
    """An open list item: where the model began it, how far it has been moved, and where its content now begins."""

    written: int
    shift: int
    content: int


def _mended(lines: list[str]) -> Iterator[str]:
    """The lines with each sub-list indented as CommonMark asks, and with signs escaped that only look like markup."""
    levels: list[_Level] = []
    fence, shift, columns = "", 0, 0
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        sign = _FENCE.match(line)
        if fence:
            fence = "" if sign and sign[1].startswith(fence) else fence
        elif line.strip():
            line = line.replace("\t", "    ") if _ITEM.match(line.expandtabs(4)) else line
            if opening := _OPENING_SIGN.match(line):
                line = f"{opening[0]}\\{line[opening.end() :]}"
            fence, shift = sign[1] if sign else "", _shift_of(line, levels)
            if not columns and _TABLE_RULE.fullmatch(following):
                columns = _count_cells(following)
            line = _with_bars_escaped(line, columns) if columns and not fence else line
        columns = 0 if fence or not line.strip() else columns
        yield " " * shift + line if shift >= 0 else line[min(-shift, len(line) - len(line.lstrip(" "))) :]


def _shift_of(line: str, levels: list[_Level]) -> int:
    """How far the line is to be moved. It opens and closes `levels` as the model meant it to."""
    indent, item = len(line) - len(line.lstrip(" ")), _ITEM.match(line)
    while levels and indent < levels[-1].written + 2:
        levels.pop()
    shift = levels[-1].content - indent if levels else 0
    if item and (levels or indent < 4):
        levels.append(_Level(indent, shift, indent + shift + len(item[1])))
    return shift if item or not levels or _FENCE.match(line) else max(shift, levels[-1].shift)


def _count_cells(row: str) -> int:
    return len(_BAR.findall(row.strip(" >").removeprefix("|").removesuffix("|"))) + 1


def _with_bars_escaped(row: str, columns: int) -> str:
    """Those in code, and in a row of too many cells those without a space on each side, as in P(A|B)."""
    in_code = _CODE_SPAN.sub(lambda code: _BAR.sub(r"\\|", code[0]), row)
    attempts = (row, in_code, _INNER_BAR.sub(r"\\|", in_code))
    return next((each for each in attempts[1:] + attempts[:1] if _count_cells(each) == columns), in_code)


_PARSER = new_parser().disable("entity")
_PARSER.inline.ruler.at("escape", _escape)
_PARSER.inline.ruler.at("emphasis", _emphasis)
# Neither handlers[0](event) nor <std::vector> is a link.
_PARSER.validateLink = lambda url: bool(re.match(r"https?://|//|www\.", url, re.IGNORECASE))  # type: ignore[method-assign]
