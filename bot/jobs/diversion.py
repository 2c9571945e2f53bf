"""What becomes of a request where the bot cannot post."""

from bot.jobs.delivery import unless_passing
from bot.render.slack.messages import diversion_message, reply_message
from bot.slack.api import Identity, SlackApi
from bot.slack.private import begin_thread, tell_asker
from bot.store.errands import Errands
from bot.store.rows import Stored

_DIVERTED = "diverted"


async def divert(held: Stored, errands: Errands, api: SlackApi, me: Identity) -> Stored | None:
    """A fact-check becomes a request of its own, in the asker's direct messages. Whoever pressed a button is told."""
    request = held.request
    if request.kind != "question" or request.errand == _DIVERTED:
        return None
    if request.question.mode == "check":
        with unless_passing():
            channel, ts = await begin_thread(api, me, request, diversion_message(request))
            place = {"channel": channel, "ts": ts, "thread_ts": ts, "direct": True}
            fresh = {"errand": _DIVERTED, "run": 0, "repeat": 0, "late": False, "successor": ""}
            return await errands.hand_over(held, request.model_copy(update=place | fresh))
    elif request.errand:
        await tell_asker(api, request, reply_message("reply.shut_out", request.question.language))
    return None
