"""What the bot does with each thing that happens in Slack. Each is stored before Slack is told that it arrived."""

import logging
from dataclasses import dataclass
from pathlib import Path

from bot.jobs.answer import Answerer
from bot.jobs.presses import Presses
from bot.jobs.queue import Queue
from bot.lull import lull
from bot.question import Request
from bot.settings import Settings
from bot.slack.buttons import Press
from bot.slack.events import Deletion, Edit, FileDeletion, Retraction, Shortcut
from bot.slack.listener import Happening
from bot.store.changes import Change
from bot.store.rows import Stored

logger = logging.getLogger(__name__)

_GREETINGS_SECONDS = 0.1  # the longest wait for a lull


@dataclass
class Desk:
    settings: Settings
    answerer: Answerer
    queue: Queue

    def __post_init__(self) -> None:
        self.answerer.take_up = self.take_up
        self._presses = Presses(self.answerer, self._add, self._follow_up)

    async def submit(self, happening: Happening) -> None:
        changes = self.answerer.changes
        match happening:
            case Request():
                if not await self._add(happening) and happening.edited_at and happening.kind == "question":
                    self._follow_up(await changes.edit(happening))
            case Deletion():
                for change in await changes.delete_message(happening.channel, happening.ts, happening.asked):
                    self._follow_up(change)
            case Edit():
                await changes.edit_message(happening.channel, happening.ts, happening.post)
            case FileDeletion():
                await changes.delete_file(happening.file_id)
            case Retraction():
                self._follow_up(await changes.stop(happening.request_id, reworded=True))
            case Press():
                await self._presses.press(happening)
            case Shortcut():
                await self._presses.shortcut(happening)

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
        if queued:  # Enqueueing first would make a burst wait four times as long for a sign of life.
            await self._start(held)

    async def _start(self, held: Stored) -> None:
        await lull(_GREETINGS_SECONDS)
        if self.queue.paused:
            return
        # A SQLite file has one bot, so a question with none ahead needs no queue. After a crash the sweep finds it.
        if not held.waits_for and isinstance(self.settings.database, Path):
            self.answerer.job(held.id)
        else:
            await self.queue.enqueue(held.id, held.request.conversation)

    def _follow_up(self, change: Change | None) -> None:
        if change and change.adopted:
            self.take_up(change.stored)
        elif change and change.stored.state in ("running", "closing"):
            self.answerer.tasks.start(change.stored.id, self.answerer.researcher.heed_signals())
