"""A question's first feedback: the progress message, which is posted at once and does not wait for the queue."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from bot.errors import SlackError
from bot.jobs.engine import wake_queue
from bot.jobs.tasks import Tasks, retry
from bot.question import Progress
from bot.request import ResearchRequest
from bot.slack.api import Identity, SlackApi
from bot.slack.progress import ProgressMessages
from bot.slack.replies import PROGRESS, Replies
from bot.store.changes import Changes
from bot.store.requests import Requests
from bot.store.rows import StoredRequest

_TRIES_WHILE_BEHIND = 5  # at posting the progress message. They delay nothing, as the question is queued anyway.
_POLLS, _POLL_SECONDS = 60, 0.05


@dataclass(frozen=True)
class FirstFeedback:
    """The replica that stores a question posts its progress message. The job, on any replica, waits for that."""

    api: SlackApi
    me: Identity
    requests: Requests
    changes: Changes
    progress: ProgressMessages
    tasks: Tasks
    _under_way: dict[str, asyncio.Task[None]] = field(default_factory=dict)

    def start(self, stored: StoredRequest) -> None:
        """For a request that has just been stored. It also has the queue start the request's job."""
        if stored.posted is None:
            task = self._under_way[stored.id] = self.tasks.start(stored.id, self._give(stored, in_doubt=False))
            task.add_done_callback(lambda _: self._under_way.pop(stored.id))
        else:
            wake_queue()

    async def wait_for_local(self, request_id: str) -> None:
        if task := self._under_way.get(request_id):
            await asyncio.wait([task])

    async def ensure_given(self, stored: StoredRequest) -> None:
        """Waits for another replica's feedback, and gives it here if that replica seems to have died."""
        for _ in range(_POLLS):
            await asyncio.sleep(_POLL_SECONDS)
            current = await retry(partial(self.requests.get, stored.id))
            if not current or current.posted is not None:
                return
        await self._give(stored, in_doubt=True)

    async def _give(self, stored: StoredRequest, *, in_doubt: bool) -> None:
        request = stored.request
        assert isinstance(request, ResearchRequest)
        replies = Replies(self.api, self.me, request, in_doubt=in_doubt)
        if in_doubt or request.late:
            await retry(partial(replies.read_back, retry_transient=in_doubt))
        can_post = await self._show(stored, replies)
        if replies.question_deleted:
            await retry(partial(self.changes.delete_message, request.channel, request.ts))
        elif not can_post:
            await retry(partial(self.changes.cannot_post, stored.id))
        recorded = await retry(
            partial(self.requests.record_feedback, stored.id, replies.posted, in_doubt=replies.had_doubt)
        )
        wake_queue()
        if replies.posted.get(PROGRESS) not in (None, recorded.get(PROGRESS)):  # Another replica was quicker.
            with suppress(SlackError):
                await replies.delete(PROGRESS)

    async def _show(self, stored: StoredRequest, replies: Replies) -> bool:
        """Returns False if nothing can ever be posted there."""
        steps = [Progress(step=stored.waits_for or "started")]
        for attempt in range(_TRIES_WHILE_BEHIND if stored.waits_for == "behind" else 1):
            if attempt:
                await asyncio.sleep(1)
            if not await self.progress.show(replies, steps):
                return False
            if PROGRESS in replies.posted:
                break
        return True
