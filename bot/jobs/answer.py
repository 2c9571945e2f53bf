"""The steps that answer a request: research, posting, review and tidying up.

Each is safe to run again after a crash: the store tells what has been researched, and the thread what has been posted.
"""

import asyncio
import logging
from dataclasses import dataclass, replace
from functools import partial

from bot.errors import OwnershipLostError
from bot.jobs.attempt import Attempt
from bot.jobs.delivery import deliver, post_contradictions, revise
from bot.jobs.fallback import DirectMessageFallback
from bot.jobs.researcher import Researcher
from bot.jobs.tasks import retry
from bot.report import Report
from bot.request import ResearchRequest
from bot.settings import Settings
from bot.slack.progress import ProgressMessages
from bot.slack.replies import PROGRESS, Replies
from bot.store.changes import Changes
from bot.store.jobs import Workflow
from bot.store.reports import message_item
from bot.store.requests import Posts, Requests

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Answerer:
    """Its public methods are the steps of the `answer`, `review` and `tidy` workflows."""

    settings: Settings
    researcher: Researcher
    requests: Requests
    changes: Changes
    progress: ProgressMessages
    fallback: DirectMessageFallback

    async def research_and_post(self, attempt: Attempt) -> None:
        """Researches the question and posts the reply. A second DBOS step between them would only delay the post."""
        await self._research(attempt)
        await self._post(attempt)

    async def review(self, attempt: Attempt) -> None:
        """Edits the checked snippets and the second reading into the posted report, and tidies up."""
        attempt.replies.posting_stopped = attempt.stored.forgotten
        if attempt.replies.in_doubt:
            await retry(attempt.replies.read_back)
        if report := attempt.stored.report:
            removal = asyncio.ensure_future(retry(partial(self.progress.remove, attempt.replies)))
            try:
                await self._revise(attempt, report)
                await removal
            finally:
                removal.cancel()
        await self.tidy(attempt)

    async def tidy(self, attempt: Attempt) -> None:
        """Removes the progress message and any second copy of a message, and marks the request as finished."""
        replies = attempt.replies
        await retry(partial(self.progress.remove, replies))
        if replies.had_doubt:
            await retry(replies.delete_copies)
            await retry(partial(self.progress.remove, replies))
        await retry(partial(self.requests.finish, attempt.job, _showing_report(replies)))

    async def _research(self, attempt: Attempt) -> None:
        """Gives a question its outcome, while its progress message follows the work."""
        stored, replies = attempt.stored, attempt.replies
        if not isinstance(stored.request, ResearchRequest) or not stored.blocks_conversation:
            return
        if replies.in_doubt:
            await retry(replies.read_back)
        if replies.question_deleted:
            await self._record_deletion(attempt)
            return
        async with self.progress.following(
            replies, needs_refresh=replies.had_doubt or bool(stored.waits_for)
        ) as on_progress:
            attempt.stored = await self.researcher.research(attempt.job, stored, on_progress)

    async def _post(self, attempt: Attempt) -> None:
        """Posts the reply, and leaves what remains to a job that does not hold up the conversation."""
        stored, replies = attempt.stored, attempt.replies
        delivered = await retry(partial(deliver, stored, replies, self.settings))
        if replies.question_deleted and stored.signal != "deleted":
            await self._record_deletion(attempt)
        elif stored.signal == "cannot_post" or (replies.posting_refused and not delivered and not stored.signal):
            await self.fallback.fall_back(stored)
        await self.progress.settle(replies)
        forget = attempt.is_action and not delivered
        if delivered or replies.had_doubt or PROGRESS in replies.posted:
            workflow: Workflow = "review" if delivered else "tidy"
            posts = Posts(replies.posted, _showing_report(replies), replies.had_doubt)
            await retry(partial(self.requests.enqueue_next_job, attempt.job, workflow, posts, forget=forget))
        else:
            await retry(partial(self.requests.finish, attempt.job, forget=forget))

    async def _revise(self, attempt: Attempt, report: Report) -> None:
        replies = attempt.replies
        reviewed = await self.researcher.review(attempt.job, attempt.stored, report, attempt.number)
        if reviewed is not report:
            replies.posting_stopped = await self.researcher.save_review(attempt.job, reviewed)
        shown = None if replies.had_doubt else report  # A crash may have come between the saving and the edit.
        try:
            await asyncio.gather(
                retry(partial(revise, reviewed, shown, replies, self.settings)),
                retry(partial(post_contradictions, reviewed, replies)),
            )
        except OwnershipLostError:
            raise
        except Exception:
            logger.exception("The report could not be revised")

    async def _record_deletion(self, attempt: Attempt) -> None:
        """For a question that the thread shows to be deleted, although no event said so."""
        request = attempt.stored.request
        await retry(partial(self.changes.delete_message, request.channel, request.ts))
        attempt.stored = replace(attempt.stored, signal="deleted")


def _showing_report(replies: Replies) -> list[str]:
    """The Slack items of the messages that hold words of the report."""
    parts = (ts for part, ts in replies.posted.items() if part.startswith(("report", "contradiction")))
    return [message_item(replies.request.channel, ts) for ts in parts]
