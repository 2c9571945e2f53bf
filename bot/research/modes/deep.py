"""Deep research: a plan, the usual research for each of its parts at once, and one closing request.

What a part's researcher writes is dropped. Only the passages that it read and cited go on to the report.
"""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace

from bot.errors import Failure, ResearchError
from bot.question import Post, Progress
from bot.report import Footnote, Part, Report
from bot.research.claude import forms, prompts
from bot.research.claude.tags import tagged
from bot.research.inquiry import Inquiry, unless_refused
from bot.research.library.shelf import Held
from bot.research.modes.answer import closing_request, first_draft
from bot.research.modes.passages_only import only_passages
from bot.research.reply.draft import Draft
from bot.research.request.conversation import Conversation, as_said, group_quotes
from bot.sources.links import ReadingList
from bot.text.characters import one_line
from bot.text.urls import strip_urls

logger = logging.getLogger(__name__)

_PARTS_SHARE = 0.8  # of the money. The rest is for the closing request and the second reading.
_PART_CHARS = 400
_EARLIER_ENTRIES, _GLIMPSE_CHARS, _QUESTION_CHARS = 20, 2_000, 20_000


@dataclass(frozen=True)
class _Result:
    inquiry: Inquiry
    footnotes: list[Footnote]
    failure: Failure | None = None


async def deep_draft(lead: Inquiry) -> Draft:
    planned = await _plan(lead)
    dollars = lead.meter.left * _PARTS_SHARE / len(planned)
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(_research(lead, part, number, dollars)) for number, part in enumerate(planned, 1)]
    results = [task.result() for task in tasks]
    lead.parts = [Part(question=part, failure=result.failure) for part, result in zip(planned, results, strict=True)]
    quoted = await _brought_together(lead, results)
    failures = [result.failure for result in results if result.failure and result.failure != "empty"]
    if failures and all(result.failure for result in results):
        raise ResearchError(failures[0])
    return await _write(lead, results, quoted)


async def _plan(lead: Inquiry) -> list[str]:
    """The parts are a model's words, and so lose their URLs before any researcher sees them."""
    lead.on_progress(Progress(step="planning"))
    message = await lead.ask(forms.PLAN.request(_brief(lead), lead.settings.model))
    unless_refused(message)
    plan = forms.PLAN.read(message)
    parts = (one_line(strip_urls(one_line(part)), _PART_CHARS) for part in (plan.parts if plan else ()))
    whole = one_line(strip_urls(lead.words), _PART_CHARS) or prompts.ONLY_LINKS
    return list(dict.fromkeys(filter(None, parts)))[: forms.MOST_PARTS] or [whole]


def _brief(lead: Inquiry) -> str:
    question = lead.question
    lines = [
        tagged("message", (as_said(entry) if isinstance(entry, Report) else entry.text)[:_GLIMPSE_CHARS])
        for entry in (*question.history[-_EARLIER_ENTRIES:], *question.post.forwards)
    ]
    lines += [tagged("source", held.source.text[:_GLIMPSE_CHARS], name=held.name) for held in lead.findings.shelf]
    lines += [tagged("source", "", name=url) for url in lead.unopened]
    asked = lead.conversation.asked().text[:_QUESTION_CHARS]
    return "\n".join([*lines, lead.conversation.today, tagged("question", asked)])


async def _research(lead: Inquiry, part: str, number: int, dollars: float) -> _Result:
    def tell(progress: Progress) -> None:
        lead.on_progress(progress.model_copy(update={"part": number}))

    # One part accounts for the pasted links. The others fetch one only at need.
    due, optional = (lead.unopened, []) if number == 1 else ([], lead.unopened)
    text = prompts.PART.format(part=part, question=one_line(lead.words, _GLIMPSE_CHARS))
    reading = ReadingList(due, [*optional, *lead.reading.optional], rereads=lead.reading.rereads)
    inquiry = lead.branch(Post(text=text, from_bot=True), reading, lead.meter.share(dollars), tell)
    tell(Progress(step="part", subject=part))
    try:
        with closing(inquiry.findings):
            draft, stopped, _ = await first_draft(inquiry)
        found = draft.footnotes or any(_found_by(inquiry))
        result = _Result(inquiry, draft.footnotes, None if found else stopped.failure if stopped else "empty")
    except ResearchError as error:
        result = _Result(inquiry, [], error.failure)
    except Exception:
        logger.exception("A part of the research failed")
        result = _Result(inquiry, [], "internal")
    finally:
        await inquiry.meter.record()
    tell(Progress(step="part_failed" if result.failure else "part_done"))
    return result


def _found_by(part: Inquiry) -> Iterator[Held]:
    """What it fetched or asked for, as against what every part was handed."""
    return (held for held in part.findings.shelf if held.asked_for or held not in part.earlier + part.listed)


async def _brought_together(lead: Inquiry, results: list[_Result]) -> list[Footnote]:
    """Puts the parts' sources on one shelf, with the passages that they cited first in line. Returns their quotes."""
    for result in results:
        await lead.findings.take_over(result.inquiry.findings)
        # A part that failed is named as such.
        lead.notices += [
            notice for notice in result.inquiry.notices if not (result.failure and notice == "stopped_early")
        ]
        lead.meter.capped |= result.inquiry.meter.capped
    quoted = []
    for result in results:
        for footnote in result.footnotes:
            held = _same_copy(lead, result.inquiry.findings.shelf.find(footnote.url))
            if held and footnote.start is not None and footnote.end:
                held.asked_for += held.indices_in((footnote.start, footnote.end - 1))
            # A quote from another copy of the page has offsets into a text that is not kept.
            if held or footnote.status == "snippet":
                date = held.source.retrieved_at if held and footnote.retrieved_at else None
                quoted.append(footnote.model_copy(update={"retrieved_at": date}))
    for theirs in (held for result in results for held in result.inquiry.findings.shelf):
        if held := _same_copy(lead, theirs):
            held.asked_for += theirs.asked_for
    if lead.settings.downloads:  # The part that was to fetch them may have failed.
        await lead.intake.take_in([], lead.unopened, probing=False)
    return quoted


def _same_copy(lead: Inquiry, theirs: Held | None) -> Held | None:
    held = theirs and lead.findings.shelf.find(theirs.source.url)
    return held if held and theirs and held.source.text == theirs.source.text else None


async def _write(lead: Inquiry, results: list[_Result], quoted: list[Footnote]) -> Draft:
    lead.on_progress(Progress(step="writing"))
    parts = (f"- {part.question} {prompts.FAILED_PART * bool(part.failure)}".strip() for part in lead.parts)
    lead.conversation = Conversation(lead.question, "\n".join([prompts.PARTS, *parts]))
    try:
        draft = await closing_request(lead, quoted)
        if not draft.answer:
            raise ResearchError("empty")
    except ResearchError as error:
        passages = [footnote for quotes in group_quotes(quoted) for footnote in quotes.footnotes]
        if error.failure == "refused" or not passages:
            raise
        draft = only_passages(passages, [], error.failure)  # They have been paid for.
    for theirs in (held for result in results for held in result.inquiry.findings.shelf if held.given):
        if held := _same_copy(lead, theirs):  # What a part read has been read.
            held.given |= theirs.given
            held.scanned |= theirs.scanned
            held.picked |= theirs.picked
    messages = [source for source in draft.sources if source.kind == "message"]
    sources = {
        source.copy_key: source for source in (*lead.findings.sources(draft.footnotes, idle=draft.denies), *messages)
    }
    return replace(draft, sources=list(sources.values()))
