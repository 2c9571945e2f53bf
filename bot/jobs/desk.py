"""What the bot does with each thing that happens in Slack. Each is stored before Slack is told that it arrived."""

import logging
from dataclasses import dataclass

from bot.jobs.answer import Answerer
from bot.jobs.queue import Queue
from bot.render.slack import AGAIN, STOP
from bot.report import Request
from bot.settings import Settings
from bot.slack.buttons import Press, take_away, whisper
from bot.slack.events import Deletion, FileDeletion, Retraction
from bot.slack.listener import Happening
from bot.store.changes import Change
from bot.store.questions import Stored

logger = logging.getLogger(__name__)


@dataclass
class Desk:
    settings: Settings
    answerer: Answerer
    queue: Queue

    async def submit(self, happening: Happening) -> None:
        changes = self.answerer.changes
        match happening:
            case Request():
                if not await self._add(happening) and happening.edited_at and happening.kind == "question":
                    self._follow_up(await changes.edit(happening))
            case Deletion():
                for change in await changes.delete_message(happening.channel, happening.ts, happening.asked):
                    self._follow_up(change)
            case FileDeletion():
                await changes.delete_file(happening.file_id)
            case Retraction():
                self._follow_up(await changes.stop(happening.request_id))
            case Press():
                await self._press(happening)

    def take_up(self, held: Stored) -> None:
        """A request that is this replica's, outside the queue."""
        self.answerer.tasks.start(held.id, self._see_through(held))

    async def _add(self, request: Request) -> bool:
        if held := await self.answerer.store.add(request, self.settings.concurrency):
            logger.info("A request arrived", extra={"question": held.id, "kind": request.kind})
            self.take_up(held)
        return bool(held)

    async def _see_through(self, held: Stored) -> None:
        queued = False
        async with self.answerer.unless_broken(held):
            if held.state == "new":
                queued = await self.answerer.greet(held)
            else:
                await self.answerer.close(held)
        # Enqueueing first would make a burst wait four times as long for a sign of life.
        if queued and not self.queue.paused:
            await self.queue.enqueue(held.id, held.request.conversation)

    def _follow_up(self, change: Change | None) -> None:
        if change and change.adopted:
            self.take_up(change.stored)
        elif change and change.stored.state == "running":
            self.answerer.tasks.start(change.stored.id, self.answerer.researcher.heed_signals())

    async def _press(self, press: Press) -> None:
        if press.action not in (STOP, AGAIN):
            return
        stored = await self.answerer.store.get(press.request_id)
        if reply := await self._refusal(press, stored):
            language = stored.request.question.language if stored else "en"
            self.answerer.tasks.start(press.request_id, whisper(self.answerer.api, press, f"reply.{reply}", language))

    async def _refusal(self, press: Press, stored: Stored | None) -> str | None:
        """Does what the button says, or returns why not."""
        if not self.settings.allows(press.user, press.channel, direct=press.direct):
            return "not_allowed"
        if not stored or stored.signal == "deleted" or stored.request.channel != press.channel:
            return "expired"
        if stored.request.user != press.user:
            return "not_yours"
        if press.action == STOP:
            self._follow_up(change := await self.answerer.changes.stop(stored.id))
            return None if change else "too_late"
        if not await self._add(stored.request.model_copy(update={"kind": "question", "late": True})):
            return "asked_again"
        self.answerer.tasks.start(stored.id, take_away(self.answerer.api, press))
        return None
