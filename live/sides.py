"""The two ways to answer a question. Each gives a report, and the seconds that count against it."""

import time

from bot.errors import ResearchError
from bot.report import Report
from bot.research.agent import reviewed_report
from bot.research.review.snippet_check import check_snippets
from live.turns import asking, inquiry_of, question_of, tools_by_name, unwatched, whole_turn


async def footnote(text, services):
    started = time.monotonic()
    report = await reviewed_report(question_of(text), services, unwatched)
    if report.failure:  # It holds passages and no answer.
        raise ResearchError(report.failure)
    return report, time.monotonic() - started


async def plain(text, services):
    """The same model, search tool, caching and cap. Footnote's code only numbers the citations, and looks them up."""
    inquiry = inquiry_of(text, services)
    request = asking(text, tools=[tools_by_name(inquiry)["web_search"]], cache_control={"type": "ephemeral"})
    blocks, stop_reason = await whole_turn(inquiry, request)
    seconds = inquiry.seconds
    await inquiry.findings.absorb(blocks)
    draft = inquiry.draft(blocks, stop_reason, [])
    if not draft.answer:
        raise ResearchError("empty")
    report = Report(question=text, language=inquiry.question.language, answer=draft.answer, footnotes=draft.footnotes)
    return await check_snippets(report, services, private=True), seconds


SIDES = {"Footnote": footnote, "Plain Claude": plain}
