"""The two ways to answer a question. Each gives a report, and the seconds that count against it."""

import time

from bot.errors import ResearchError
from bot.report import Report
from bot.research.agent import reviewed_report
from bot.research.modes.answer import AnswerMode
from bot.research.reply.draft import Reply
from bot.research.retrieval.source_set import SourceSet
from bot.research.retrieval.web_results import WebResults
from bot.research.review.snippet_check import check_snippets
from live.turns import context_of, ignore_progress, question_of, request_of, tools_by_name, whole_turn


async def footnote(text, services):
    started = time.monotonic()
    report = await reviewed_report(question_of(text), services, ignore_progress)
    if report.failure:  # It holds passages and no answer.
        raise ResearchError(report.failure)
    return report, time.monotonic() - started


async def plain(text, services):
    """The same model, search tool, caching and cap. Footnote's code only numbers the citations, and looks them up."""
    started, question, context = time.monotonic(), question_of(text), context_of(services)
    request = request_of(text, tools=[tools_by_name(context)["web_search"]], cache_control={"type": "ephemeral"})
    blocks, stop_reason = await whole_turn(context, request)
    seconds = time.monotonic() - started
    sources = SourceSet.of(question, services.settings)
    await WebResults(context, sources).record(blocks)
    draft = AnswerMode.of(question).parse(Reply(blocks, stop_reason, [], used_tools=True), sources)
    if not draft.answer:
        raise ResearchError("empty")
    report = Report(question=text, language=question.language, answer=draft.answer, footnotes=draft.footnotes)
    return await check_snippets(report, services, context.audience), seconds


SIDES = {"Footnote": footnote, "Plain Claude": plain}
