"""What becomes of a question in a channel where the bot cannot post."""

from dataclasses import dataclass
from functools import partial

from bot.jobs.delivery import ignoring_permanent_errors
from bot.jobs.feedback import FirstFeedback
from bot.jobs.tasks import retry
from bot.render.slack.messages import direct_fallback_message, reply_message
from bot.request import ResearchRequest
from bot.slack.api import Identity, SlackApi
from bot.slack.private import begin_thread, tell_asker
from bot.store.actions import Actions
from bot.store.rows import StoredRequest


@dataclass(frozen=True)
class DirectMessageFallback:
    """Moves a fact-check to the asker's direct messages. Whoever pressed a button is only told that it failed."""

    api: SlackApi
    me: Identity
    actions: Actions
    feedback: FirstFeedback

    async def fall_back(self, stored: StoredRequest) -> None:
        request = stored.request
        if not isinstance(request, ResearchRequest) or request.action == "diverted":
            return
        if request.question.mode == "check":
            await retry(partial(self._move, stored, request))
        elif request.action:
            await tell_asker(self.api, request, reply_message("reply.shut_out", request.language))

    async def _move(self, stored: StoredRequest, request: ResearchRequest) -> None:
        with ignoring_permanent_errors():
            channel, ts = await begin_thread(self.api, self.me, request, direct_fallback_message(request))
            successor = ResearchRequest(
                channel=channel,
                ts=ts,
                thread_ts=ts,
                user=request.user,
                direct=True,
                question=request.question,
                action="diverted",
            )
            if added := await self.actions.move_to_direct_message(stored, successor):
                self.feedback.start(added)
