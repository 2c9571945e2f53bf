"""From a question to a report. The bot and the command line both call `research`, and then `review`."""

from contextlib import closing
from datetime import UTC, datetime

from bot.citations.quoted_words import looked_for, may_quote, misquotes
from bot.errors import ResearchError
from bot.question import Progress, Question
from bot.report import Notice, Report, SecondReading
from bot.research.claude.cost import Meter
from bot.research.inquiry import Inquiry, OnProgress
from bot.research.modes.answer import DOWN, best_draft
from bot.research.modes.deep import deep_draft
from bot.research.modes.fact_check import checked_draft
from bot.research.modes.passages_only import best_passages
from bot.research.reply.draft import Draft
from bot.research.review.second_reader import Fund, read_again
from bot.research.review.snippet_check import check_snippets
from bot.research.services import Services
from bot.threads import in_thread

_DRAFTS = {"answer": best_draft, "check": checked_draft, "deep": deep_draft}


async def research(question: Question, services: Services, on_progress: OnProgress, meter: Meter) -> Report:
    """Raises ResearchError if there is nothing worth reporting."""
    inquiry = Inquiry(question, services, on_progress, meter)
    with closing(inquiry.findings):
        report = _report(inquiry, await _draft(inquiry))
    if report.footnotes and may_quote(report.answer):
        report.doubts = await in_thread(misquotes, report)
    return report


async def review(report: Report, services: Services, fund: Fund, *, private: bool) -> Report:
    """Once the report is posted. In this order, so that the reader sees a snippet's whole sentences."""
    checked = await check_snippets(report, services, private=private)
    if checked is not report and (open_ones := [doubt for doubt in report.doubts if doubt.kind == "words_unchecked"]):
        settled = [doubt for doubt in report.doubts if doubt not in open_ones]
        checked.doubts = settled + await in_thread(looked_for, open_ones, checked)
    return await read_again(checked, services, fund) if checked.awaits_reading else checked


async def reviewed_report(question: Question, services: Services, on_progress: OnProgress) -> Report:
    """Both steps, within the one cap, for a caller that shows nothing between them."""
    meter = Meter(services.settings, services.settings.cap_of(question.mode))

    async def fund(need: float) -> Meter | None:
        on_progress(Progress(step="reviewing"))
        return meter if need <= meter.left else None

    return await review(await research(question, services, on_progress, meter), services, fund, private=True)


async def _draft(inquiry: Inquiry) -> Draft:
    has_key, mode = bool(inquiry.settings.anthropic_api_key), inquiry.question.mode
    await inquiry.gather(probing=has_key)
    try:
        if not has_key:
            raise ResearchError("no_key")
        return await _DRAFTS[mode](inquiry)
    except ResearchError as error:
        if mode == "deep" and error.failure == "question_cap":
            raise ResearchError("deep_cap") from None
        # The passages that best match a draft's claims would be the draft's own.
        if mode == "check" or error.failure not in ("no_key", *DOWN):
            raise
        draft = await best_passages(inquiry, error.failure)
        # Without a key, why a source could not be read is worth a report too.
        if not (draft.footnotes or (draft.sources and not has_key)):
            raise
        return draft


def _report(inquiry: Inquiry, draft: Draft) -> Report:
    question, failure = inquiry.question, draft.failure
    makes_claims = bool(draft.answer) and not (failure or draft.chat)
    flags: dict[Notice, object] = {
        "passages_only": failure and draft.footnotes,
        "no_passages": failure and not draft.footnotes,
        "unsourced": makes_claims and not (draft.footnotes or draft.verdicts),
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
        mode=question.mode,
        answer=draft.answer,
        footnotes=draft.footnotes,
        sources=draft.sources,
        notices=list(dict.fromkeys(notices)),
        failure=failure,
        cost_usd=round(inquiry.meter.dollars, 6),
        seconds=round(inquiry.seconds, 2),
        written_at=datetime.now(UTC).replace(microsecond=0),
        second_reading=SecondReading(status="pending") if makes_claims else None,
        verdicts=list(draft.verdicts),
        parts=inquiry.parts,
    )
