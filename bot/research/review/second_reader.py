"""The second reader: the fast model judges each statement by its quotes, and translates those that need it."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial
from typing import Any

from bot.citations.signs import fold
from bot.citations.statements import Statement, prose_in
from bot.content import NAMED_UNITS
from bot.errors import ResearchError
from bot.report import Doubt, DoubtKind, Footnote, Report, SecondReading, Source, totals_by_step
from bot.research.claude import prompts, structured
from bot.research.claude.client import RequestHooks
from bot.research.claude.cost import Meter
from bot.research.claude.tags import tagged
from bot.research.services import Services
from bot.text.characters import one_line
from bot.text.urls import find_addresses, page_key, site_of, strip_urls, without_links

# Given what a request is expected to cost, returns the meter to count it on, or None if a cap leaves no room for it.
MeterFactory = Callable[[float], Awaitable[Meter | None]]

_SECONDS = 120
_QUESTION_CHARS, _REASON_CHARS, _STATEMENT_CHARS = 2_000, 240, 600
_TOKENS, _STATEMENT_TOKENS, _MOST_TOKENS = 8_000, 240, 64_000
_STATUS_NOTES = {"missing": prompts.NOT_FOUND, "snippet": prompts.SNIPPET, "transcribed": prompts.TRANSCRIBED}


async def read_again(report: Report, services: Services, get_meter: MeterFactory) -> Report:
    """Adds the second reader's doubts and translations to a report. The answer itself is never changed."""
    statements = list(_statements(report))
    if not statements:
        return report.model_copy(update={"second_reading": None})
    request = _request(report, statements, services.settings.fast_model)
    meter = await get_meter(Meter(services.settings).estimate(request))
    if not meter:
        return report.without_second_reading("capped")
    spent = meter.dollars
    deadline = asyncio.get_running_loop().time() + min(_SECONDS, services.settings.deadline_seconds)
    try:
        send = partial(services.claude.ask, hooks=RequestHooks(meter, "review"), deadline=deadline)
        opinion = await structured.OPINION.reply(send, request, services.settings)
    except ResearchError:
        opinion = None
    finally:
        await meter.record()
    costs = totals_by_step([*report.costs, *(cost for cost in meter.costs if cost.step == "review")])
    report = report.model_copy(update={"cost_usd": round(report.cost_usd + meter.dollars - spent, 6), "costs": costs})
    return _with_opinion(report, statements, opinion) if opinion else report.without_second_reading("failed")


def _statements(report: Report) -> Iterator[Statement]:
    """The statements to judge. They include a fact-check's claims that were found supported or contradicted."""
    verdicts = iter(report.verdicts)
    for prose in prose_in(report.answer):
        if not (prose.is_heading and (verdict := next(verdicts, None))):
            yield from prose.statements()
        elif verdict.verdict in ("supported", "contradicted"):
            yield Statement(verdict.claim, verdict.footnotes, prose.offset + len(prose.masked))


def _request(report: Report, statements: Sequence[Statement], model: str) -> dict[str, Any]:
    words = one_line(without_links(report.question), _QUESTION_CHARS)
    lines = [
        tagged("source", _coverage_note(source), name=source.title or site_of(source.url)) for source in report.sources
    ]
    lines += [line for footnote in report.footnotes for line in _evidence(footnote)]
    lines.append(tagged("question", words if fold(words) else prompts.LANGUAGE.format(language=report.language)))
    for number, statement in enumerate(statements, 1):
        lines.append(tagged("statement", statement.text, number=number, cites=" ".join(map(str, statement.footnotes))))
    tokens = _TOKENS + _STATEMENT_TOKENS * len(statements) + sum(len(footnote.quote) for footnote in report.footnotes)
    return structured.OPINION.request("\n".join(lines), model, min(tokens, _MOST_TOKENS))


def _coverage_note(source: Source) -> str:
    if source.status == "failed":
        return prompts.NOT_READ
    if source.status == "read":
        return prompts.ALL_SCANNED if source.coverage else prompts.READ_WHOLE
    if not (coverage := source.coverage):
        return prompts.READ_BEGINNING
    unit = coverage.unit if coverage.unit == "percent" else f"{coverage.unit}s"
    return prompts.READ_IN_PART.format(read=coverage.read, total=coverage.total, unit=unit)


def _evidence(footnote: Footnote) -> Iterator[str]:
    yield tagged(
        "quote",
        footnote.quote,
        footnote=footnote.number,
        source=footnote.title or site_of(footnote.url),
        **{footnote.unit: footnote.page, "name" if footnote.unit in NAMED_UNITS else "printed": footnote.page_label},
        columns=footnote.columns,
        date=footnote.retrieved_at and footnote.retrieved_at.date(),
        note=_STATUS_NOTES.get(footnote.status),
    )
    if footnote.context and footnote.context.text != footnote.quote:
        yield tagged("around", footnote.context.text, footnote=footnote.number)


def _with_opinion(report: Report, statements: Sequence[Statement], opinion: structured.Opinion) -> Report:
    judged = {each.statement: each for each in opinion.judgements if 1 <= each.statement <= len(statements)}
    if not judged:
        return report.without_second_reading("failed")
    found = (_doubt(report, statements[number - 1], judgement) for number, judgement in judged.items())
    doubts = [*report.doubts, *filter(None, found)]
    translations = {each.footnote: each.text for each in opinion.translations}
    return report.model_copy(
        update={
            "second_reading": SecondReading(status="made", statements=len(statements), judged=len(judged)),
            "doubts": sorted(doubts, key=lambda doubt: doubt.position),
            "footnotes": [_translated(note, translations.get(note.number, "")) for note in report.footnotes],
        }
    )


def _doubt(report: Report, statement: Statement, judgement: structured.Judgement) -> Doubt | None:
    # A report without quotes can support only a statement that a fully read source lacks something.
    has_evidence = report.footnotes or any(source.status == "read" for source in report.sources)
    finding = "unsourced" if judgement.finding == "supported" and not has_evidence else judgement.finding
    kind: DoubtKind
    if any((each.claim, each.verdict) == (statement.text, "contradicted") for each in report.verdicts):
        if finding != "supported":
            return None
        kind = "disputed"
    elif finding in ("supported", "no_claim"):
        return None
    elif finding == "contradicted" and report.footnotes:
        kind = "contradicted"
    else:  # Code knows whether the statement cites anything, so the model's choice between these two is ignored.
        kind = "beyond" if statement.footnotes else "unsourced"
    return Doubt(
        kind=kind,
        statement=one_line(statement.text, _STATEMENT_CHARS),
        reason=one_line(strip_urls(one_line(judgement.reason), hosts=False), _REASON_CHARS),
        footnotes=statement.footnotes,
        position=statement.position,
    )


def _translated(footnote: Footnote, text: str) -> Footnote:
    """Adds a translation to a footnote, without any address that is not in the quote itself."""
    own = {page_key(address): None for _, address in find_addresses(footnote.quote)}
    text = one_line(strip_urls(one_line(text), own, hosts=False), 4 * len(footnote.quote) + 100)
    differs = footnote.quote and fold(text) not in ("", fold(footnote.quote))
    return footnote.model_copy(update={"translation": text}) if differs else footnote
