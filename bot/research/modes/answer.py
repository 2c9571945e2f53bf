"""From an inquiry to its best draft: the conversations with tools, a scan, and the closing request."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from bot.errors import ResearchError
from bot.question import Progress
from bot.report import Footnote
from bot.research.claude import prompts
from bot.research.claude.client import ClaudeError
from bot.research.exchange import Exchange
from bot.research.inquiry import UNFINISHED, Inquiry, unless_refused
from bot.research.reply.draft import Draft
from bot.research.request.conversation import group_quotes
from bot.research.request.tools import TOOLSETS
from bot.text.urls import page_key
from bot.threads import in_thread

DOWN = ("timeout", "busy", "unreachable")
_EXCHANGES = 3
_RESCUABLE = ("rejected", "too_large", "question_cap", *DOWN)
_SCANNED_UNASKED = 6_000_000  # characters: a few thousand pages


async def best_draft(inquiry: Inquiry) -> Draft:
    draft, stopped, found_more = await first_draft(inquiry)
    # An answer that is complete is not worth going beyond the cap for.
    improvable = found_more or draft.open_claims or not (draft.footnotes or draft.chat)
    if stopped or (improvable and (not draft.answer or inquiry.meter.allows())):
        draft = await _close(inquiry, draft) or draft
    if not draft.answer:
        raise stopped or ResearchError("unfinished" if draft.cut_off else "empty")
    return draft


async def first_draft(inquiry: Inquiry) -> tuple[Draft, ResearchError | None, bool]:
    """With what stopped the research early, and whether a scan has since found passages that the draft did not see."""
    draft, stopped = await investigate(inquiry)
    if stopped and stopped.failure != "question_cap":
        inquiry.notices.append("stopped_early")
    found_more = False
    if draft.denies and not stopped:
        draft, found_more = await _put_to_a_scan(inquiry, draft)
    return draft, stopped, found_more


async def investigate(inquiry: Inquiry) -> tuple[Draft, ResearchError | None]:
    """Begins again from passages when web fetch has brought in too much, or too little of a pasted source."""
    toolsets, finished = list(TOOLSETS), None
    for attempts_left in reversed(range(_EXCHANGES)):
        exchange = Exchange(inquiry, toolsets)
        try:
            await exchange.run()
        except ClaudeError as error:
            never_began = error.failure in DOWN and not (exchange.blocks or inquiry.used_tools)
            if error.failure not in _RESCUABLE or never_began:
                raise
            return (finished, None) if finished else (await exchange.draft(), error)
        draft, unfinished = await exchange.draft(), exchange.stop_reason in UNFINISHED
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
    """The closing request's answer, if there is something to answer from and it is better than `draft`."""
    conversation, shelf = inquiry.conversation, inquiry.findings.shelf
    read = any(held.passages and (held.asked_for or held not in inquiry.earlier + inquiry.listed) for held in shelf)
    # What was there before can serve a rewording or a summary, but not a new question that the tools were used for.
    before = conversation.quotes or conversation.has_discussion or any(held.passages for held in inquiry.earlier)
    if not (read or draft.footnotes or (before and not inquiry.used_tools)):
        return None
    inquiry.on_progress(Progress(step="citing"))
    try:
        closed = await closing_request(inquiry, draft.footnotes)
    except ResearchError as error:
        if error.failure == "refused" and not draft.answer:
            raise
        return None
    return closed if (closed.footnotes and closed.open_claims <= draft.open_claims) or not draft.answer else None


async def closing_request(inquiry: Inquiry, quoted: Sequence[Footnote]) -> Draft:
    """A fresh conversation without tools, with all that was read as citable documents."""
    conversation, handout = inquiry.conversation, await inquiry.handout(closing=True)
    opening = await in_thread(conversation.opening, handout, inquiry.links(fetchable=False), group_quotes(quoted))
    message = await inquiry.ask(
        {"system": conversation.system(closing=True), "messages": opening.messages}, closing=True
    )
    return await inquiry.draft(unless_refused(message), str(message.stop_reason), opening.documents)
