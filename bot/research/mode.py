"""The base class of the modes in `modes/`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from anthropic.types import TextBlockParam

from bot.citations.evidence import CitedText
from bot.question import Question
from bot.research.claude import prompts
from bot.research.reply.draft import TAGS, Draft, Reply
from bot.research.request.blocks import text_block
from bot.research.request.conversation import PromptBuilder, restore_addresses
from bot.research.retrieval.source_set import SourceSet


@dataclass(frozen=True)
class ResearchMode(ABC):
    """One kind of task for Claude: its system prompt, its conversation, and the parser of its reply."""

    writing_prompt: ClassVar[str]  # the part of the system prompt that says what to write
    searches: ClassVar[int] = 5  # the most in one conversation

    question: Question  # as it was asked
    prompt_builder: PromptBuilder  # as it is put to Claude

    @property
    @abstractmethod
    def query(self) -> str:
        """The words by which passages are ranked."""

    @abstractmethod
    def parse(self, reply: Reply, sources: SourceSet) -> Draft:
        """Turns Claude's reply into a draft. It searches whole sources for quotes, so it is called in a thread."""

    @property
    def scan_query(self) -> str:
        """The query with the previous question, without which a follow-up may make no sense."""
        earlier = [prompts.AFTER.format(question=report.question) for report in self.question.earlier_reports[-1:]]
        return " ".join([self.query, *earlier])

    def system(self, *, closing: bool = False, filtering: bool = False) -> list[TextBlockParam]:
        prompt = prompts.system(self.writing_prompt, closing=closing, filtering=filtering)
        return [{**text_block(prompt), "cache_control": {"type": "ephemeral"}}]

    def _cleaned(self, claims: Sequence[CitedText], reply: Reply) -> list[CitedText]:
        """Removes our tags from Claude's text, and restores defanged URLs."""
        return [
            replace(claim, text=restore_addresses(TAGS.sub("", claim.text), reply.documents, self.question))
            for claim in claims
        ]
