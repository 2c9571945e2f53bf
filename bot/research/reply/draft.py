"""An answer with its footnotes, before it is a report, and the tags by which Claude says what kind it is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bot.errors import Failure
from bot.report import Footnote, Source, Verdict
from bot.research.claude import prompts

TAGS = re.compile(f"{prompts.CHAT_TAG}|{prompts.ABSENT_TAG}")
# For the times that Claude leaves its tag out.
DENIAL = re.compile(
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
class Draft:
    answer: str
    footnotes: list[Footnote]
    sources: list[Source]
    cut_off: bool = False
    chat: bool = False
    denies: bool = False  # that a source holds something
    verdicts: Sequence[Verdict] = ()
    open_claims: int = 0  # that Claude gave no verdict on, or one without a quote
    failure: Failure | None = None  # Why it holds passages and no answer.
