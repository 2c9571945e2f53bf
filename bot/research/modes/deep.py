"""Deep research: a plan, the usual research for each of its parts at once, and one closing request.

The prose that Claude writes for a part is dropped. Only the passages that it read and cited go on to the report.
"""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from bot.citations.readable import SENTENCE_END, Readable
from bot.errors import Failure, ResearchError
from bot.question import Post, Progress, Question
from bot.report import Footnote, Notice, Part, Report, Source
from bot.research.claude import prompts, structured
from bot.research.claude.tags import tagged
from bot.research.context import RunContext
from bot.research.modes.answer import AnswerMode
from bot.research.modes.passages_only import fall_back_to_passages, passages_draft
from bot.research.reply.draft import Draft
from bot.research.request.conversation import PromptBuilder, answer_for_history, group_quotes, question_words
from bot.research.retrieval.loader import load_sources
from bot.research.retrieval.prompt_context import build_prompt_context
from bot.research.retrieval.source_set import SourceSet
from bot.research.run import Run
from bot.text.characters import one_line
from bot.text.urls import strip_urls

logger = logging.getLogger(__name__)

_PARTS_SHARE = 0.8  # of the money. The rest is for the closing request and the second reading.
_PART_CHARS = 400
_PREVIEWED_CHARS, _MENU_CHARS = 40_000, 40
_EARLIER_ENTRIES, _PREVIEW_CHARS, _QUESTION_CHARS = 20, 2_000, 20_000


@dataclass(frozen=True)
class DeepMode(AnswerMode):
    """The mode in which Claude writes one long report from the passages that the parts found."""

    writing_prompt = prompts.WRITE_DEEP_REPORT

    parts: Sequence[Part]

    @property
    def query(self) -> str:
        return " ".join([question_words(self.question), *(part.question for part in self.parts)])


@dataclass(frozen=True)
class _PartResult:
    part: Part
    sources: SourceSet
    footnotes: list[Footnote]
    notices: list[Notice]


async def deep_research(question: Question, context: RunContext, sources: SourceSet) -> Draft:
    question = _with_its_subject(question)
    mode = _report_mode(question, [])
    try:
        planned = await _plan(question, context, sources)
        whole = one_line(strip_urls(question_words(question)), _PART_CHARS) or prompts.ONLY_LINKS
        results = await _research_parts(question, planned or [whole], context, sources)
        mode = _report_mode(question, [result.part for result in results])
        quoted = await _merge(context, sources, results)
        failures = [part.failure for part in mode.parts if part.failure and part.failure != "empty"]
        if failures and all(part.failure for part in mode.parts):
            raise ResearchError(failures[0])
        draft = await _write(context, sources, mode, quoted)
        draft = _with_parts_coverage(draft, sources, results)
    except ResearchError as error:
        if error.failure == "question_cap":
            raise ResearchError("deep_cap") from None
        return replace(await fall_back_to_passages(error, context, sources, mode.query), parts=mode.parts)
    notices = [
        *mode.prompt_builder.notices,
        *draft.notices,
        *(notice for result in results for notice in result.notices),
    ]
    notices += [] if planned else ["no_plan"]
    return replace(draft, notices=notices, parts=mode.parts, reworks=False)


def _with_its_subject(question: Question) -> Question:
    """For Go deeper on a report that "shorter" or "in Hebrew" made: the question which that report answers."""
    if not (question.reworked_into and (subject := question.subject)):
        return question
    text = f"{subject.text}\n{prompts.LANGUAGE.format(language=question.reworked_into)}"
    return question.model_copy(update={"post": question.post.model_copy(update={"text": text})})


def _report_mode(question: Question, parts: list[Part]) -> DeepMode:
    lines = (f"- {part.question} {prompts.FAILED_PART if part.failure else ''}".strip() for part in parts)
    return DeepMode(question, PromptBuilder(question, "\n".join([prompts.PARTS, *lines])), parts)


async def _plan(question: Question, context: RunContext, sources: SourceSet) -> list[str]:
    """Asks Claude for sub-questions, of which there may be none. A model wrote them, so their URLs are removed."""
    context.on_progress(Progress(step="planning"))
    plan = await context.ask_for(
        structured.PLAN, structured.PLAN.request(_planning_input(question, sources), context.model)
    )
    parts = (one_line(strip_urls(one_line(part)), _PART_CHARS) for part in (plan.parts if plan else ()))
    return list(dict.fromkeys(filter(None, parts)))[: structured.MOST_PARTS]


def _planning_input(question: Question, sources: SourceSet) -> str:
    prompt_builder = PromptBuilder(question)
    lines = [
        tagged("message", (answer_for_history(entry) if isinstance(entry, Report) else entry.text)[:_PREVIEW_CHARS])
        for entry in (*question.history[-_EARLIER_ENTRIES:], *question.post.forwards)
    ]
    lines += [tagged("source", _preview(chunked.source), name=chunked.name) for chunked in sources]
    lines += [tagged("source", "", name=url) for url in sources.unopened_links]
    asked = prompt_builder.question_post().text[:_QUESTION_CHARS]
    return "\n".join([*lines, prompt_builder.today, tagged("question", asked)])


def _preview(source: Source) -> str:
    """The start of a source's prose. A web page's short lines are left out, since it opens with its menus."""
    if source.content.form != "markdown":
        return source.text[:_PREVIEW_CHARS]
    text = Readable(source.text[:_PREVIEWED_CHARS]).text
    prose = "\n".join(line for line in text.splitlines() if len(line) > _MENU_CHARS and SENTENCE_END.search(line[-20:]))
    return (prose or text)[:_PREVIEW_CHARS]


async def _research_parts(
    question: Question, planned: list[str], context: RunContext, sources: SourceSet
) -> list[_PartResult]:
    dollars = context.meter.left * _PARTS_SHARE / len(planned)
    # The passages are chosen once for all the parts, so that the cache serves them to all but the first.
    query = " ".join([question_words(question), *planned])
    shared = await build_prompt_context(_part_context(context, 0, dollars), sources, query, closing=False)
    tasks, cached = [], asyncio.Event()
    async with asyncio.TaskGroup() as group:
        for number, part in enumerate(planned, 1):
            # The first part must read the pasted links. The others may, if they need them.
            own_sources = sources.for_part(links_required=number == 1)
            own_context = replace(_part_context(context, number, dollars), on_start=cached.set)
            tasks.append(group.create_task(_research_part(question, part, own_context, own_sources)))
            tasks[-1].add_done_callback(lambda _: cached.set())
            if shared.size:
                await cached.wait()
    return [task.result() for task in tasks]


def _part_context(context: RunContext, number: int, dollars: float) -> RunContext:
    """The question's context, with a share of its budget and with progress labelled by the part's number."""

    def on_progress(progress: Progress) -> None:
        context.on_progress(progress.model_copy(update={"part": number}))

    return replace(context, meter=context.meter.share(dollars), on_progress=on_progress)


async def _research_part(question: Question, part: str, context: RunContext, sources: SourceSet) -> _PartResult:
    text = prompts.PART.format(part=part, question=one_line(question_words(question), _PREVIEW_CHARS))
    asked = question.model_copy(update={"post": Post(text=text, from_bot=True), "mode": "answer", "history": []})
    footnotes: list[Footnote] = []
    failure: Failure | None = None
    context.on_progress(Progress(step="part", subject=part))
    run = Run(context, sources)
    try:
        first = await run.first_draft(AnswerMode.of(asked))
        footnotes = first.draft.footnotes
        if not (footnotes or any(chunked.was_sought for chunked in sources)):
            failure = first.stopped_by.failure if first.stopped_by else "empty"
    except ResearchError as error:
        failure = error.failure
    except Exception:
        logger.exception("A part of the research failed")
        failure = "internal"
    finally:
        run.close()
        await context.meter.record()
    context.on_progress(Progress(step="part_failed" if failure else "part_done"))
    # The report names a failed part, so it need not also say that research stopped early.
    notices = [notice for notice in run.notices if not (failure and notice == "stopped_early")]
    return _PartResult(Part(question=part, failure=failure), sources, footnotes, notices)


async def _merge(context: RunContext, sources: SourceSet, results: list[_PartResult]) -> list[Footnote]:
    """Adds the parts' sources to `sources`, with the cited passages to be sent first. Returns the parts' quotes."""
    for result in results:
        await sources.merge(result.sources)
    quoted = []
    for result in results:
        for footnote in result.footnotes:
            chunked = sources.same_copy(result.sources.find(footnote.url))
            if chunked and footnote.start is not None and footnote.end:
                chunked.requested += chunked.indices_in((footnote.start, footnote.end - 1))
            # A quote from another copy of the page is dropped, since its offsets are into a text that is not kept.
            if chunked or footnote.status == "snippet":
                date = chunked.source.retrieved_at if chunked and footnote.retrieved_at else None
                quoted.append(footnote.model_copy(update={"retrieved_at": date}))
    for theirs in (each for result in results for each in result.sources):
        if chunked := sources.same_copy(theirs):
            chunked.requested += theirs.requested
    if context.settings.downloads:  # The part that had to fetch the pasted links may have failed.
        await load_sources(context, sources, links=sources.unopened_links, probing=False)
    return quoted


async def _write(context: RunContext, sources: SourceSet, mode: DeepMode, quoted: list[Footnote]) -> Draft:
    """Asks for the report. If Claude cannot write it, the parts' quotes are delivered, since they are paid for."""
    context.on_progress(Progress(step="writing"))
    try:
        with closing(Run(context, sources)) as run:
            draft = replace(await run.closing_request(mode, quoted), notices=run.notices)
        if not draft.answer:
            raise ResearchError("empty")
    except ResearchError as error:
        passages = [footnote for quotes in group_quotes(quoted) for footnote in quotes.footnotes]
        if error.failure == "refused" or not passages:
            raise
        return passages_draft(passages, [], error.failure)
    return draft


def _with_parts_coverage(draft: Draft, sources: SourceSet, results: list[_PartResult]) -> Draft:
    """Lists the draft's sources again, counting what any part read or scanned."""
    for theirs in (each for result in results for each in result.sources if each.sent):
        if chunked := sources.same_copy(theirs):
            chunked.sent |= theirs.sent
            chunked.scanned |= theirs.scanned
            chunked.scan_hits |= theirs.scan_hits
    messages = [source for source in draft.sources if source.kind == "message"]
    listed = [*sources.for_report(draft.footnotes, with_unused=draft.claims_absence), *messages]
    return replace(draft, sources=list({source.copy_key: source for source in listed}.values()))
