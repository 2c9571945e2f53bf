"""The run context: who a question is researched for, and within what budget and deadline."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from anthropic.types import ContentBlock, Message

from bot.content import Content
from bot.errors import Failure
from bot.question import Attachment, Progress, Question
from bot.report import Source, Step
from bot.research.claude.client import RequestHooks
from bot.research.claude.cost import Meter
from bot.research.claude.errors import ClaudeError
from bot.research.claude.structured import Shape, StructuredRequest
from bot.research.services import Services
from bot.settings import Settings

OnProgress = Callable[[Progress], None]

_RESEARCH_SHARE = 0.8  # of the time allowed. The rest is kept for an answer from what was read by then.


@dataclass(frozen=True)
class Audience:
    """Who asked a question, and whether people from another organisation will see the reply."""

    asker: str
    outsiders_see: bool

    @classmethod
    def of(cls, question: Question) -> "Audience":
        return cls(question.asker, question.outsiders_see)

    @property
    def allows_private_hosts(self) -> bool:
        return not self.outsiders_see


@dataclass(frozen=True)
class Deadline:
    """The times, on the event loop's clock, by which research and then the closing request must end."""

    research: float
    closing: float

    @classmethod
    def after(cls, seconds: float) -> "Deadline":
        now = asyncio.get_running_loop().time()
        return cls(now + _RESEARCH_SHARE * seconds, now + seconds)


@dataclass(frozen=True)
class RunContext:
    """The audience, budget and deadline of one question's research.

    Research calls Claude and downloads sources only through these methods, so no step can leave one of the three out.
    A part of deep research gets a copy made with `dataclasses.replace`, and so inherits every field.
    """

    services: Services
    audience: Audience
    meter: Meter
    deadline: Deadline
    on_progress: OnProgress
    fallback_model: str | None = None  # which takes the main model's place, once that has refused
    on_start: Callable[[], None] = lambda: None  # called once Claude has read a request, and so has cached it

    @property
    def settings(self) -> Settings:
        return self.services.settings

    @property
    def model(self) -> str:
        return self.fallback_model or self.settings.model

    async def ask(
        self,
        request: dict[str, Any],
        *,
        step: Step = "research",
        on_block: Callable[[ContentBlock], bool] = lambda block: False,
    ) -> Message:
        """Sends a request to Claude. Only the closing request may exceed the spending cap."""
        request = {"model": self.model, "max_tokens": self.meter.max_tokens()} | request
        if step != "closing" and not self.meter.allows(request):
            raise ClaudeError("question_cap")
        hooks = RequestHooks(self.meter, step, self.on_start, on_block, self._on_retry)
        deadline = self.deadline.closing if step == "closing" else self.deadline.research
        return await self.services.claude.ask(request, hooks, deadline)

    async def ask_for(self, kind: StructuredRequest[Shape], request: dict[str, Any]) -> Shape | None:
        """Sends a request for structured output. Returns None if Claude gives no usable reply."""
        return await kind.reply(partial(self.ask, step=kind.step), request, self.settings)

    def _on_retry(self, failure: Failure) -> None:
        self.on_progress(Progress(step="rate_limited" if failure == "rate_limited" else "retrying"))

    async def read_file(self, file: Attachment) -> Source:
        return await self.services.reader.file(file, asker=self.audience.asker)

    async def read_link(self, url: str, *, probing: bool, begun: Callable[[], None]) -> Source:
        private, asker = self.audience.allows_private_hosts, self.audience.asker
        return await self.services.reader.link(url, private=private, asker=asker, probing=probing, begun=begun)

    async def read_pdf(self, data: bytes) -> Content:
        return await self.services.reader.pdf(data, asker=self.audience.asker)
