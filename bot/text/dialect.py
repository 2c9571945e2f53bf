"""The parser for the Markdown in which answers are stored: CommonMark with tables, and bold that works in CJK text."""

import re

from markdown_it import MarkdownIt
from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.rules_block import StateBlock, blockquote, hr, list_block
from markdown_it.rules_inline import StateInline, emphasis

from bot.text.characters import FULL_WIDTH, UNSPACED

FRONT_MATTER = re.compile(r"\A\s*---\r?\n(?=[\w-]+:).*?\n---", re.DOTALL)  # Claude's web fetch adds it to a page.
_HANGUL = "\uac00-\ud7af"  # Korean has spaces, but none before a word's particles.
_UNSPACED = re.compile(f"[{UNSPACED}{FULL_WIDTH}{_HANGUL}]")
# Lines that only look like a quotation, a rule or a list: >50%, a Python prompt, a crontab entry.
_LITERAL_LINE = re.compile(r">(?:[=>]| ?[$€£]?\d)|\* \* (?!\*$)")
_MAX_NESTING = 60  # The parser drops text nested 100 deep, so past this depth > and - are read as plain text.


def new_parser() -> MarkdownIt:
    """Create a parser that leaves HTML and link definitions as text.

    A link definition would swallow a line such as "[1]: see above".
    """
    parser = MarkdownIt("js-default").disable("reference")
    ends = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.at("blockquote", _unless_literal(blockquote), {"alt": ends})
    parser.block.ruler.at("hr", _unless_literal(hr), {"alt": ends})
    parser.block.ruler.at("list", _unless_literal(list_block), {"alt": ends[:-1]})
    return parser


def _unless_literal(rule: RuleFuncBlockType) -> RuleFuncBlockType:
    """Wrap a block rule so that it skips lines that only look like its markup, or that are nested too deep."""

    def guarded(state: StateBlock, line: int, last_line: int, silent: bool) -> bool:
        literal = _LITERAL_LINE.match(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line])
        return not literal and (silent or state.level < _MAX_NESTING) and rule(state, line, last_line, silent)

    return guarded


def _emphasis(state: StateInline, silent: bool) -> bool:
    """The emphasis rule, changed so that ** also opens and closes beside CJK characters, where there are no spaces."""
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
