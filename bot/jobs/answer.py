"""What the bot does for one request, from its progress message to its last reply."""

import asyncio
import logging
from dataclasses import dataclass, field

from bot.errors import Failure, ResearchError, SlackError
from bot.render.slack import reply_message, report_messages
from bot.report import Report, Request
from bot.research.agent import research
from bot.research.services import Services
from bot.research.snippet_check import check_snippets
from bot.slack.api import Identity, SlackApi
from bot.slack.history import with_history
from bot.slack.people import People
from bot.slack.progress import ProgressMessages
from bot.slack.replies import Replies
from bot.store.questions import Store

logger = logging.getLogger(__name__)


@dataclass
class Answerer:
    services: Services
    store: Store
    api: SlackApi
    me: Identity
    people: People
    _progress: ProgressMessages = field(default_factory=ProgressMessages)
    # Requests first seen by this process. For any other, the thread must be read to learn what was posted.
    _fresh: dict[str, Replies] = field(default_factory=dict)

    async def greet(self, request: Request) -> None:
        """Show that a new question has been heard."""
        replies = self._fresh[request.id] = Replies(self.api, self.me, request)
        if request.kind == "question":
            await self._progress.show(replies, request.question.language)

    async def respond(self, request_id: str) -> None:
        """Safe to run again after a crash: neither the research nor a message is repeated."""
        stored = await self.store.get(request_id)
        if stored.finished:
            return
        request = stored.request
        replies = self._fresh.pop(request_id, None) or await self._resumed(request)
        posted: Report | None = None
        try:
            if request.kind == "thanks":
                await replies.react("+1")
            elif request.kind == "question":
                posted = await self._deliver(request, stored.outcome or await self._research(request, replies), replies)
            else:
                await replies.post_all([reply_message(f"reply.{request.kind}", request.question.language)], "reply")
        except SlackError as error:
            logger.error("%s: nothing could be posted: %s", request_id, error.code)
        await asyncio.gather(
            self._progress.remove(replies), self._revise(request, posted, replies, bool(stored.outcome))
        )
        await self.store.finish(request_id)

    async def _resumed(self, request: Request) -> Replies:
        replies = Replies(self.api, self.me, request)
        await replies.read_back()
        return replies

    async def _research(self, request: Request, replies: Replies) -> Report | Failure:
        failure: Failure
        try:
            question = await with_history(
                request, await self.store.answered_before(request), self.api, self.me, self.people
            )
            request.question.language = question.language
            async with self._progress.following(replies, question.language) as on_progress:
                report = await research(question, self.services, on_progress)
            await self.store.save_report(request.id, report)
        except ResearchError as error:
            failure = error.failure
            logger.warning("%s: research failed: %s", request.id, failure)
        except Exception:
            failure = "internal"
            logger.exception("%s: research failed", request.id)
        else:
            logger.info(
                "%s: %d footnotes, %.1f s, $%s", request.id, len(report.footnotes), report.seconds, report.cost_usd
            )
            return report
        try:
            await self.store.save_failure(request.id, failure)
        except Exception:  # The store may be what failed, and the asker is still owed a reply.
            logger.exception("%s: the failure could not be stored", request.id)
        return failure

    async def _deliver(self, request: Request, outcome: Report | Failure, replies: Replies) -> Report | None:
        """Returns the report, if one was posted."""
        if isinstance(outcome, Report):
            try:
                await replies.post_all(report_messages(outcome, follow_up=not request.direct), "report")
                return outcome
            except Exception as error:
                logger.exception("%s: the report could not be posted", request.id)
                outcome = "undelivered" if isinstance(error, SlackError) else "internal"
        await replies.post_all([reply_message(f"failure.{outcome}", request.question.language)], "failure")
        return None

    async def _revise(self, request: Request, report: Report | None, replies: Replies, resumed: bool) -> None:
        """The check of the snippets. If it fails, the report stands as it was posted."""
        if not report:
            return
        try:
            checked = await check_snippets(report, self.services, private=not request.question.outsiders_see)
            if checked is not report:
                await self.store.save_report(request.id, checked)
            if checked is not report or resumed:  # A crash may have come between the saving and the edit.
                now, before = (report_messages(each, follow_up=not request.direct) for each in (checked, report))
                await replies.revise(now, "report", [] if resumed else before)
        except Exception:
            logger.exception("%s: the report could not be revised", request.id)
