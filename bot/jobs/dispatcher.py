"""What the bot does with each event from Slack. The event's effect is stored before Slack gets its acknowledgement."""

import logging
from dataclasses import dataclass

from bot.jobs.buttons import Buttons
from bot.jobs.engine import expire_now, wake_queue
from bot.jobs.feedback import FirstFeedback
from bot.jobs.signals import SignalWatcher
from bot.request import ResearchRequest, ShortReply
from bot.slack.buttons import Press
from bot.slack.events import Deletion, Edit, FileDeletion, Retraction, Shortcut
from bot.slack.listener import Event
from bot.store.changes import Changes
from bot.store.requests import Requests
from bot.store.uploads import Uploads

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Dispatcher:
    """Routes each event to the store, or to the buttons."""

    requests: Requests
    changes: Changes
    buttons: Buttons
    feedback: FirstFeedback
    signals: SignalWatcher
    uploads: Uploads

    async def dispatch(self, event: Event) -> None:
        match event:
            case ResearchRequest() | ShortReply():
                if stored := await self.requests.add(event):
                    logger.info("A request arrived", extra={"question": stored.id, "kind": event.kind})
                    self.feedback.start(stored)
                    return
                if not (isinstance(event, ResearchRequest) and event.edited_at):
                    return  # Slack has repeated itself.
                await self.changes.edit_question(event)
            case Deletion():
                await self.changes.delete_message(event.channel, event.ts, event.asked)
            case Edit():
                await self.changes.edit_message(event.channel, event.ts, event.post)
            case FileDeletion():
                await self.changes.delete_file(event.file_id)
            case Retraction():
                await self.changes.retract(event.channel, event.ts)
            case Press():
                await self.buttons.press(event)
            case Shortcut():
                await self.buttons.shortcut(event)
        await self._after_change()

    async def _after_change(self) -> None:
        """A change may have signalled a running job, enqueued one, or deleted a report that has pictures in Slack."""
        self.signals.look_now()
        wake_queue()
        if await self.uploads.orphans():
            await expire_now()
