"""The Markdown in which a report's answer is stored: CommonMark with tables, and with bold in Japanese too."""

import re

from markdown_it import MarkdownIt
from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.rules_block import StateBlock, blockquote, hr, list_block
from markdown_it.rules_inline import StateInline, emphasis

FRONT_MATTER = re.compile(r"\A\s*---\r?\n(?=[\w-]+:).*?\n---", re.DOTALL)  # which web fetch puts above a page
_UNSPACED = re.compile("[\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]")
# Lines that only look like a quotation, a rule or a list: >50%, a Python prompt, a crontab entry.
_LITERAL_LINE = re.compile(r">(?:[=>]| ?[$€£]?\d)|\* \* (?!\*$)")
_DEEPEST = 60  # At 100 levels the parser drops the text. Beyond this one, the signs that would nest are text.


def new_parser() -> MarkdownIt:
    """HTML stays text. So do link definitions, which would swallow a line such as "[1]: see above"."""
    parser = MarkdownIt("js-default").disable("reference")
    ends = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.at("blockquote", _unless_literal(blockquote), {"alt": ends})
    parser.block.ruler.at("hr", _unless_literal(hr), {"alt": ends})
    parser.block.ruler.at("list", _unless_literal(list_block), {"alt": ends[:-1]})
    return parser


def _unless_literal(rule: RuleFuncBlockType) -> RuleFuncBlockType:
    def guarded(state: StateBlock, line: int, last_line: int, silent: bool) -> bool:
        literal = _LITERAL_LINE.match(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line])
        return not literal and (silent or state.level < _DEEPEST) and rule(state, line, last_line, silent)

    return guarded


def _emphasis(state: StateInline, silent: bool) -> bool:
    start = state.pos
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start], state.src[state.pos : state.pos + 1]
    if state.src[start : state.pos] == "**" and _UNSPACED.search(before + after):
        for delimiter in state.delimiters[-2:]:
            delimiter.open, delimiter.close = bool(after.strip()), bool(before.strip())
    return True


PARSER = new_parser()
PARSER.inline.ruler.at("emphasis", _emphasis)
