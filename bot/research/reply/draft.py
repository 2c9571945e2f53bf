"""Claude's raw reply, the draft that a mode parses it into, and the tags that say what kind of reply it is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from anthropic.types import ContentBlock

from bot.citations.evidence import Document, Quotes
from bot.errors import Failure
from bot.report import Footnote, Notice, Part, Source, Verdict
from bot.research.claude import prompts

UNFINISHED = ("pause_turn", "tool_use")  # stop reasons
TAGS = re.compile("|".join([prompts.CHAT_TAG, prompts.ABSENT_TAG, prompts.REWORK_TAG, prompts.VERBATIM_TAG]))
# Matches a short reply that opens by saying that Claude cannot see what was asked about.
CANNOT_SEE = re.compile(
    r"\W*(?:\w+, )?I (?:can(?:not|['’]t) (?:see|access)|(?:do not|don['’]t) have access|have no access)\b.{0,400}\Z"
    r"|\W*(?:אין לי גישה|(?:אני לא|איני) יכול לראות).{0,400}\Z",
    re.DOTALL,
)
# Matches an answer which says that a source lacks something: by its tag, or by its words if Claude left the tag out.
ABSENCE_CLAIM = re.compile(
    rf"{prompts.ABSENT_TAG}"
    r"|(?:\bnot|n['’]t|\bnever|\bnowhere) (?:\w+ly )?(?:say|state|mention|specif|address|discuss|defin|describ)"
    r"|\b(?:document|source|manual|contract|agreement|file|pdf|report|paper|text|passage)s? (?:\w+ )?"
    r"(?:do(?:es)?(?: not|n['’]t) (?:contain|include|cover|provide|list|have)|(?:has|have|contains?) no\b)"
    r"|(?:could|did|can)(?: ?not|n?['’]t) find|\bno (?:[\w-]+ )?(?:mention|reference|information|clause|provision)\b"
    r"|\b(?:says? nothing|nothing in the|is silent)\b"
    r"|(?:לא|אינ[וה]) (?:מצאתי|אומר|מזכיר|מוזכר|מציי[ןנ]|מצוי[ןנ]|מתייחס|מופיע)"
    r"|אין (?:\w+ )?(?:אזכור|התייחסות|מידע|סעיף)",
)


@dataclass(frozen=True)
class Reply:
    """What Claude wrote in one conversation, with the documents that it could cite."""

    blocks: Sequence[ContentBlock]
    stop_reason: str
    documents: Sequence[Document | Quotes]
    used_tools: bool  # in this conversation, or an earlier one of the same run

    @property
    def finished(self) -> bool:
        return self.stop_reason not in UNFINISHED

    @property
    def cut_off(self) -> bool:
        return self.stop_reason not in ("end_turn", "stop_sequence")


@dataclass(frozen=True)
class Draft:
    """An answer with its footnotes and sources, before it becomes a report."""

    answer: str
    footnotes: list[Footnote]
    sources: list[Source]
    cut_off: bool = False
    chat: bool = False  # It is small talk, which needs no sources.
    claims_absence: bool = False  # It says that a source lacks something.
    only_absence: bool = False  # It says just that, and so has nothing to quote.
    reworks: bool = False  # It only rewords an earlier answer.
    verdicts: Sequence[Verdict] = ()
    open_claims: int = 0  # how many claims of a fact-check have no verdict, or one without a quote
    parts: Sequence[Part] = ()  # of deep research
    notices: Sequence[Notice] = ()
    failure: Failure | None = None  # why it holds passages and no answer
