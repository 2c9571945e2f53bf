"""From a question to a report. The bot and the command line both call `research`, and then `review`."""

import asyncio
import math
import time
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

from bot.citations.quoted_words import looked_for, may_quote, misquotes
from bot.errors import ResearchError
from bot.language.parsing import language_of_answer
from bot.question import Progress, Question
from bot.report import Notice, Report, SecondReading, totals_by_step
from bot.research.claude.cost import Meter
from bot.research.context import Audience, Deadline, OnProgress, RunContext
from bot.research.modes.answer import answer
from bot.research.modes.deep import deep_research
from bot.research.modes.fact_check import fact_check
from bot.research.modes.passages_only import fall_back_to_passages
from bot.research.reply.draft import Draft
from bot.research.request.conversation import question_words
from bot.research.retrieval.loader import load_question_sources
from bot.research.retrieval.source_set import SourceSet
from bot.research.review.page_pictures import draw_pages
from bot.research.review.second_reader import MeterFactory, read_again
from bot.research.review.snippet_check import check_snippets
from bot.research.services import Services
from bot.threads import in_thread

_MODES = {"answer": answer, "check": fact_check, "deep": deep_research}
_DEEP_TIME_FACTOR = 2


async def research(question: Question, services: Services, on_progress: OnProgress, meter: Meter) -> Report:
    """Researches the question. Raises ResearchError if there is nothing worth reporting."""
    started, settings = time.monotonic(), services.settings
    sources = SourceSet.of(question, settings)
    # Files and links may wait their turn behind other people's, so the deadline starts once they are loaded.
    loading = RunContext(services, Audience.of(question), meter, Deadline.after(math.inf), on_progress)
    seconds = settings.deadline_seconds * (_DEEP_TIME_FACTOR if question.mode == "deep" else 1)
    with closing(sources):
        await load_question_sources(loading, sources)
        draft = await _draft(question, replace(loading, deadline=Deadline.after(seconds)), sources)
    report = _report(question, draft, sources, meter, time.monotonic() - started).with_pictures({})
    report.fallback_model = settings.fallback_model if "fallback_model" in report.notices else None
    if report.footnotes and may_quote(report.answer):
        report.doubts = await in_thread(misquotes, report)
    return report


async def review(
    report: Report, services: Services, get_meter: MeterFactory, audience: Audience, *, with_pictures: bool = True
) -> Report:
    """Checks a posted report, and meanwhile draws the pages that it quotes. Returns `report` if nothing changed."""
    # Snippets come first, so that the second reader sees their whole sentences.
    verified = await check_snippets(report, services, audience)
    if verified is not report and (unchecked := [doubt for doubt in report.doubts if doubt.kind == "words_unchecked"]):
        others = [doubt for doubt in report.doubts if doubt not in unchecked]
        verified.doubts = others + await in_thread(looked_for, unchecked, verified)
    drawing = asyncio.create_task(draw_pages(verified, services, audience)) if with_pictures else None
    try:
        read = await read_again(verified, services, get_meter) if verified.second_reading_pending else verified
        return read.with_pictures(drawn) if drawing and (drawn := await drawing) else read
    finally:
        if drawing:
            drawing.cancel()


async def reviewed_report(
    question: Question, services: Services, on_progress: OnProgress, *, with_pictures: bool = False
) -> Report:
    """Runs `research` and `review` within one spending cap, for a caller that shows nothing between them."""
    meter = Meter(services.settings, services.settings.cap_of(question.mode))

    async def get_meter(need: float) -> Meter | None:
        on_progress(Progress(step="reviewing"))
        return meter if need <= meter.left else None

    report = await research(question, services, on_progress, meter)
    return await review(report, services, get_meter, Audience.of(question), with_pictures=with_pictures)


async def _draft(question: Question, context: RunContext, sources: SourceSet) -> Draft:
    if context.settings.anthropic_api_key:
        return await _MODES[question.mode](question, context, sources)
    if question.mode == "check":  # The passages that best match its claims would be those of the checked text itself.
        raise ResearchError("no_key")
    return await fall_back_to_passages(ResearchError("no_key"), context, sources, question_words(question))


def _report(question: Question, draft: Draft, sources: SourceSet, meter: Meter, seconds: float) -> Report:
    failure = draft.failure
    makes_claims = bool(draft.answer) and not (failure or draft.chat)
    rests_on_whole_sources = draft.only_absence and all(source.status == "read" for source in draft.sources)
    is_prose = makes_claims and not draft.verdicts
    flags: dict[Notice, object] = {
        "passages_only": failure and draft.footnotes,
        "no_passages": failure and not draft.footnotes,
        "unsourced": makes_claims and not (draft.footnotes or draft.verdicts or rests_on_whole_sources),
        "capped": meter.capped and not failure,
        "cut_off": draft.cut_off,
        "thread_unread": question.history_unread,
    }
    notices = [notice for notice, applies in flags.items() if applies]
    notices += [] if failure else [*draft.notices, *sources.search_notices]
    return Report(
        question=question.post.text,
        language=language_of_answer(draft.answer, question.language) if is_prose else question.language,
        mode=question.mode,
        answer=draft.answer,
        footnotes=draft.footnotes,
        sources=draft.sources,
        notices=list(dict.fromkeys(notices)),
        failure=failure,
        reworks=draft.reworks or bool(question.reworked_into),
        cost_usd=round(meter.dollars, 6),
        costs=totals_by_step(meter.costs),
        prefix=sources.prefix,
        seconds=round(seconds, 2),
        written_at=datetime.now(UTC).replace(microsecond=0),
        second_reading=SecondReading(status="pending") if makes_claims else None,
        verdicts=list(draft.verdicts),
        parts=list(draft.parts),
    )
