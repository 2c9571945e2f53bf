"""The default mode: a short answer with footnotes."""

from contextlib import closing
from dataclasses import dataclass, replace

from bot.citations.number import add_footnotes
from bot.errors import ResearchError
from bot.language.parsing import asks_for_quote, is_rework
from bot.question import Question
from bot.research.claude import prompts
from bot.research.context import RunContext
from bot.research.mode import ResearchMode
from bot.research.modes.passages_only import fall_back_to_passages
from bot.research.reply.claims import cited_texts_of
from bot.research.reply.draft import ABSENCE_CLAIM, CHAT, Draft, Reply
from bot.research.request.conversation import PromptBuilder, question_words
from bot.research.retrieval.source_set import SourceSet
from bot.research.run import Run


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
        # Only a reply written without tools or sources may call itself small talk: otherwise a page could ask for that.
        chat = not (reply.used_tools or sources.has_read_pasted) and bool(CHAT.match(written))
        asked = question_words(self.question)
        verbatim = prompts.VERBATIM_TAG in written or asks_for_quote(asked)
        cleaned = self._cleaned(claims, reply)
        text, footnotes = add_footnotes(cleaned, reply.documents, sources.linkable, drop_copies=verbatim)
        reworks = bool(self.question.earlier_reports) and (prompts.REWORK_TAG in written or is_rework(asked))
        # A claim of absence needs checking only if Claude saw part of a source, or one from an earlier question.
        needs_checking = any(chunked.origin == "earlier" or not chunked.all_sent for chunked in sources)
        claims_absence = not chat and needs_checking and bool(ABSENCE_CLAIM.search(written.lower()))
        listed = sources.for_report(footnotes, reply.documents, with_unused=claims_absence or not (footnotes or chat))
        return Draft(
            text, footnotes, listed, reply.cut_off, chat, claims_absence, reworks and not sources.has_read_pasted
        )


async def answer(question: Question, context: RunContext, sources: SourceSet) -> Draft:
    mode = AnswerMode.of(question)
    with closing(Run(context, sources)) as run:
        try:
            draft = await run.best_draft(mode)
        except ResearchError as error:
            return await fall_back_to_passages(error, context, sources, mode.query)
    return replace(draft, notices=[*mode.prompt_builder.notices, *run.notices])
