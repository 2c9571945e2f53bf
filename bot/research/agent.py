"""From a question to a report. The bot and the command line both call `research`."""

import asyncio
from contextlib import closing
from dataclasses import replace

from bot.errors import Failure, ResearchError
from bot.report import Notice, Progress, Question, Report
from bot.research import prompts
from bot.research.claude import ClaudeError
from bot.research.conversation import group_quotes
from bot.research.cost import Meter
from bot.research.exchange import Exchange
from bot.research.inquiry import UNFINISHED, Draft, Inquiry, OnProgress, unless_refused
from bot.research.passages_only import best_passages
from bot.research.services import Services
from bot.research.tools import TOOLSETS
from bot.text.urls import page_key

_EXCHANGES = 3
_DOWN = ("timeout", "busy", "unreachable")
_RESCUABLE = ("rejected", "too_large", "question_cap", *_DOWN)
_SCANNED_UNASKED = 6_000_000  # characters: a few thousand pages


async def research(
    question: Question, services: Services, on_progress: OnProgress, meter: Meter | None = None
) -> Report:
    """Raises ResearchError if there is nothing worth reporting."""
    inquiry = Inquiry(question, services, on_progress, meter or Meter(services.settings))
    has_key = bool(services.settings.anthropic_api_key)
    with closing(inquiry.findings):
        await inquiry.gather(probing=has_key)
        try:
            if not has_key:
                raise ResearchError("no_key")
            return _report(inquiry, await _best_draft(inquiry))
        except ResearchError as error:
            draft = await best_passages(inquiry) if error.failure in ("no_key", *_DOWN) else None
            # Without a key, why a source could not be read is worth a report too.
            if not draft or not (draft.footnotes or (draft.sources and not has_key)):
                raise
            return _report(inquiry, draft, error.failure)


def _report(inquiry: Inquiry, draft: Draft, failure: Failure | None = None) -> Report:
    question = inquiry.question
    flags: dict[Notice, object] = {
        "passages_only": failure and draft.footnotes,
        "no_passages": failure and not draft.footnotes,
        "unsourced": not (failure or draft.footnotes or draft.chat),
        "capped": inquiry.meter.capped and not failure,
        "cut_off": draft.cut_off,
        "thread_unread": question.history_unread,
        "thread_shortened": inquiry.conversation.shortened and not failure,
    }
    notices = [notice for notice, applies in flags.items() if applies]
    notices += [] if failure else inquiry.notices + inquiry.findings.notices
    return Report(
        question=question.post.text,
        language=question.language,
        answer=draft.answer,
        footnotes=draft.footnotes,
        sources=draft.sources,
        notices=list(dict.fromkeys(notices)),
        failure=failure,
        cost_usd=round(inquiry.meter.dollars, 6),
        seconds=round(inquiry.seconds, 2),
    )


async def _best_draft(inquiry: Inquiry) -> Draft:
    draft, stopped = await _investigate(inquiry)
    if stopped and stopped.failure != "question_cap":
        inquiry.notices.append("stopped_early")
    found_more = False
    if draft.denies and not stopped:
        draft, found_more = await _put_to_a_scan(inquiry, draft)
    # An answer that is complete is not worth going beyond the cap for.
    improvable = found_more or not (draft.footnotes or draft.chat)
    if stopped or (improvable and (not draft.answer or inquiry.meter.allows())):
        draft = await _close(inquiry, draft) or draft
    if not draft.answer:
        raise stopped or ResearchError("unfinished" if draft.cut_off else "empty")
    return draft


async def _investigate(inquiry: Inquiry) -> tuple[Draft, ResearchError | None]:
    """Begins again from passages when web fetch has brought in too much, or too little of a pasted source."""
    toolsets, finished = list(TOOLSETS), None
    for attempts_left in reversed(range(_EXCHANGES)):
        exchange = Exchange(inquiry, toolsets)
        try:
            await exchange.run()
        except ClaudeError as error:
            never_began = error.failure in _DOWN and not (exchange.blocks or inquiry.used_tools)
            if error.failure not in _RESCUABLE or never_began:
                raise
            return (finished, None) if finished else (exchange.draft(), error)
        draft, unfinished = exchange.draft(), exchange.stop_reason in UNFINISHED
        finished = draft if draft.answer and not unfinished else finished
        copies = exchange.better_copies
        if attempts_left:
            copies += await inquiry.intake.completions([*map(inquiry.findings.known, inquiry.reading.due)])
        if not attempts_left or not (copies or (unfinished and exchange.overweight)):
            break
        for copy in copies:
            await inquiry.findings.record(copy, replace=True)
    return draft, ResearchError("unfinished") if unfinished else None


async def _put_to_a_scan(inquiry: Inquiry, draft: Draft) -> tuple[Draft, bool]:
    """Claude is told to scan before it says that a source lacks something. This is for the times that it does not.

    Returns the draft with its sources' coverage brought up to date, and whether the scan found passages unseen.
    """
    used = {page_key(source.url) for source in draft.sources}
    unscanned = [
        held
        for held in inquiry.findings.shelf
        if page_key(held.source.url) in used
        and not (held.all_given or held.scanned)
        and len(held.source.text) <= _SCANNED_UNASKED
    ]
    sought = prompts.AGAINST.format(answer=draft.answer[:2_000])
    scans = await asyncio.gather(*(inquiry.scan(held, sought) for held in unscanned))
    for held, found in zip(unscanned, scans, strict=True):
        held.asked_for[:0] = found or []
    scanned = {page_key(held.source.url): held.reported() for held in unscanned}
    sources = [scanned.get(page_key(source.url), source) for source in draft.sources]
    return replace(draft, sources=sources), any(held.picked - held.given for held in unscanned)


async def _close(inquiry: Inquiry, draft: Draft) -> Draft | None:
    """The closing request: a fresh conversation without tools, with all that was read as citable documents.

    Returns its answer only if that is better than `draft`.
    """
    conversation, shelf = inquiry.conversation, inquiry.findings.shelf
    read = any(held.passages and (held.asked_for or held not in inquiry.earlier + inquiry.listed) for held in shelf)
    # What was there before can serve a rewording or a summary, but not a new question that the tools were used for.
    before = conversation.quotes or conversation.has_discussion or any(held.passages for held in inquiry.earlier)
    if not (read or draft.footnotes or (before and not inquiry.used_tools)):
        return None
    inquiry.on_progress(Progress(step="citing"))
    quotes = group_quotes(draft.footnotes)
    opening = conversation.opening(await inquiry.handout(closing=True), inquiry.links(fetchable=False), quotes)
    request = {"system": conversation.system(prompts.CLOSING), "messages": opening.messages}
    try:
        message = await inquiry.ask(request, closing=True)
        closed = inquiry.draft(unless_refused(message), str(message.stop_reason), opening.documents)
    except ResearchError as error:
        if error.failure == "refused" and not draft.answer:
            raise
        return None
    return closed if closed.footnotes or not draft.answer else None
