"""What every workflow does around its step: loading its request, checking that it still owns it, and failing."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from bot.errors import OwnershipLostError, SlackError
from bot.jobs.delivery import ignoring_permanent_errors, post_failure
from bot.jobs.feedback import FirstFeedback
from bot.jobs.tasks import retry
from bot.logs import current_request_id
from bot.request import ExportRequest, ResearchRequest
from bot.settings import Settings
from bot.slack.api import Identity, SlackApi
from bot.slack.progress import ProgressMessages
from bot.slack.replies import QUESTION_DELETED, Replies
from bot.store.jobs import Job
from bot.store.reports import message_item
from bot.store.requests import Requests
from bot.store.rows import StoredRequest

logger = logging.getLogger(__name__)


@dataclass
class Attempt:
    """One execution of a workflow, with its request and the messages posted for it."""

    job: Job
    number: int  # More than 1 after a crash or a restart.
    stored: StoredRequest
    replies: Replies

    @property
    def is_action(self) -> bool:
        """Whether a button or the shortcut made the request. If such a request fails, it may be repeated."""
        request = self.stored.request
        return isinstance(request, ExportRequest) or (isinstance(request, ResearchRequest) and bool(request.action))


Step = Callable[[Attempt], Awaitable[None]]


@dataclass(frozen=True)
class Attempts:
    """Opens attempts, and runs their steps."""

    settings: Settings
    api: SlackApi
    me: Identity
    requests: Requests
    feedback: FirstFeedback
    progress: ProgressMessages

    async def run(self, job: Job, step: Step) -> None:
        """Runs a workflow's step. It lets none of the step's errors out, since DBOS would store their text."""
        current_request_id.set(job.request_id)
        attempt = None
        try:
            try:
                if attempt := await self._open(job):
                    await step(attempt)
            except OwnershipLostError:
                raise
            except Exception:
                logger.exception("A request could not be handled, and is given up")
                await self._give_up(job, attempt)
        except OwnershipLostError:
            logger.warning("Another replica has taken the question over")
            with suppress(SlackError):
                if attempt:
                    await attempt.replies.delete_own_duplicates()

    async def _open(self, job: Job) -> Attempt | None:
        """Returns None if the request has passed to another job."""
        await self.feedback.wait_for_local(job.request_id)
        opened = await retry(partial(self.requests.open, job))
        if opened and opened[0].posted is None:
            await self.feedback.ensure_given(opened[0])
            opened = await retry(partial(self.requests.open, job))
        if not opened:
            return None
        stored, number = opened
        replies = Replies(
            self.api,
            self.me,
            stored.request,
            stored.posted or {},
            in_doubt=stored.in_doubt or number > 1,
            before_post=partial(self._check_may_post, job),
            before_delete=lambda ts: self.requests.remove_reference(
                stored.id, message_item(stored.request.channel, ts)
            ),
        )
        return Attempt(job, number, stored, replies)

    async def _check_may_post(self, job: Job) -> None:
        """Raises if the job has been given to another replica, or if its request's message has been deleted."""
        signals = await retry(partial(self.requests.signals, [job]))
        if job not in signals:
            raise OwnershipLostError
        if signals[job] == "deleted":
            raise SlackError(QUESTION_DELETED)

    async def _give_up(self, job: Job, attempt: Attempt | None) -> None:
        """Posts a failure and finishes the request. Another try would hit the same bug, and block later questions."""
        if attempt:
            with suppress(Exception):  # The bug may lie in the posting itself.
                await retry(partial(self._post_failure, attempt.replies))
        await retry(partial(self.requests.finish, job, forget=bool(attempt and attempt.is_action)))

    async def _post_failure(self, replies: Replies) -> None:
        with ignoring_permanent_errors():
            await replies.read_back()
            await post_failure("internal", replies, self.settings)
        await self.progress.remove(replies)
