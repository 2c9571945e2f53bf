"""Markdown as a model means it. CommonMark would eat the signs in >50% and 2*3*4, and ignore bold in Japanese."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, blockquote, list_block
from markdown_it.rules_inline import StateInline, emphasis

FRONT_MATTER = re.compile(r"\A\s*---\r?\n(?=[\w-]+:).*?\n---", re.DOTALL)  # which web fetch puts above a page
_LITERAL = re.compile(
    r"(?<=[A-Za-z0-9)])\*(?=[A-Za-z0-9(])|(?<=\d)\*\*(?=\d)"  # arithmetic
    r"|(?<=/)\*\*?(?=[/.])|(?<!\*)\*(?=/|\.\w)"  # paths and patterns
    r"|__[a-z]\w*__"  # Python's special names
)
_UNSPACED = re.compile("[\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]")
_DEEPEST = 60  # At 100 levels the parser drops the text. Beyond this one, the signs that would nest are text.


def _list(state: StateBlock, first_line: int, last_line: int, silent: bool) -> bool:
    return (silent or state.level < _DEEPEST) and list_block(state, first_line, last_line, silent)


def _quote(state: StateBlock, first_line: int, last_line: int, silent: bool) -> bool:
    if state.level >= _DEEPEST:
        return False
    at = state.bMarks[first_line] + state.tShift[first_line]
    return not re.match(r">(?:=| ?[$€£]?\d)", state.src[at : at + 4]) and blockquote(
        state, first_line, last_line, silent
    )


def _emphasis(state: StateInline, silent: bool) -> bool:
    start = state.pos
    if not silent and (literal := _LITERAL.match(state.src, start, state.posMax)):
        state.pending += literal[0]
        state.pos = literal.end()
        return True
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start], state.src[state.pos : state.pos + 1]
    if state.src[start : state.pos] == "**" and _UNSPACED.search(before + after):
        for delimiter in state.delimiters[-2:]:
            delimiter.open, delimiter.close = bool(after.strip()), bool(before.strip())
    return True


# HTML stays text. So do link definitions, which would swallow a line such as "[1]: see above".
PARSER = MarkdownIt("js-default").disable("reference")
PARSER.block.ruler.at("blockquote", _quote, {"alt": ["paragraph", "reference", "blockquote", "list"]})
PARSER.block.ruler.at("list", _list, {"alt": ["paragraph", "reference", "blockquote"]})
PARSER.inline.ruler.at("emphasis", _emphasis)
