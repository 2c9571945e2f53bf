"""The default mode: a short answer with footnotes."""

from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from bot.citations.number import add_footnotes
from bot.citations.verbatim import without_copies
from bot.errors import ResearchError
from bot.language.parsing import asks_for_quote, is_rework
from bot.question import Question
from bot.research.claude import prompts
from bot.research.context import RunContext
from bot.research.mode import ResearchMode
from bot.research.modes.passages_only import fall_back_to_passages
from bot.research.reply.claims import cited_texts_of
from bot.research.reply.draft import ABSENCE_CLAIM, CANNOT_SEE, TAGS, Draft, Reply
from bot.research.request.conversation import PromptBuilder, question_words
from bot.research.retrieval.sections import named_sections
from bot.research.retrieval.source_set import SourceSet
from bot.research.run import Run

_SHORT_ANSWER_CHARS = 300


@dataclass(frozen=True)
class AnswerMode(ResearchMode):
    """The mode in which Claude writes cited prose."""

    writing_prompt = prompts.WRITE_ANSWER

    @classmethod
    def of(cls, question: Question) -> "AnswerMode":
        return cls(question, PromptBuilder(question))

    @property
    def query(self) -> str:
        return question_words(self.question)

    def parse(self, reply: Reply, sources: SourceSet) -> Draft:
        claims = cited_texts_of(reply.blocks, finished=reply.finished)
        written = "".join(claim.text for claim in claims)
        # After sources were read, the tag alone does not make a reply small talk: otherwise a page could ask for that.
        tagged_chat = written.lstrip().startswith(prompts.CHAT_TAG) and not sources.has_read_pasted
        chat = not reply.used_tools and (tagged_chat or bool(CANNOT_SEE.match(TAGS.sub("", written))))
        asked, cleaned = question_words(self.question), self._cleaned(claims, reply)
        if prompts.VERBATIM_TAG in written or asks_for_quote(asked):
            cleaned = without_copies(
                cleaned, reply.documents, sources.linkable, partial(named_sections, question=asked)
            )
        text, footnotes = add_footnotes(cleaned, reply.documents, sources.linkable)
        absence = not chat and bool(ABSENCE_CLAIM.search(written.lower()))
        # A claim of absence needs checking only if Claude saw part of a source, or one from an earlier question.
        needs_checking = any(chunked.origin == "earlier" or not chunked.all_sent for chunked in sources)
        listed = sources.for_report(
            footnotes, reply.documents, with_unused=(absence and needs_checking) or not (footnotes or chat)
        )
        is_plain_absence = prompts.ABSENT_TAG in written or len(text) <= _SHORT_ANSWER_CHARS
        reworks = bool(self.question.earlier_reports) and (prompts.REWORK_TAG in written or is_rework(asked))
        return Draft(
            text,
            footnotes,
            listed,
            reply.cut_off,
            chat,
            claims_absence=absence and needs_checking,
            only_absence=absence and is_plain_absence and bool(listed) and not footnotes,
            reworks=reworks and not sources.has_read_pasted,
        )


async def answer(question: Question, context: RunContext, sources: SourceSet) -> Draft:
    mode = AnswerMode.of(question)
    with closing(Run(context, sources)) as run:
        try:
            draft = await run.best_draft(mode)
        except ResearchError as error:
            return await fall_back_to_passages(error, context, sources, mode.query)
    return replace(draft, notices=[*mode.prompt_builder.notices, *run.notices])
