"""Messages that one person sees: an ephemeral message in the thread, or else a direct message."""

import logging

from bot.errors import SlackError
from bot.render.slack.messages import Message
from bot.request import Request, ResearchRequest
from bot.slack.api import Identity, Json, SlackApi, is_transient
from bot.slack.markers import marked_for, marker_of

logger = logging.getLogger(__name__)

_LOOKED_BACK = 50  # messages


async def send_ephemeral(api: SlackApi, message: Message, *, user: str, channel: str, thread_ts: str) -> None:
    """Falls back to a direct message, since a shortcut can be used in a channel that the bot is not in."""
    place: Json = {"channel": channel, "user": user} | ({"thread_ts": thread_ts} if thread_ts else {})
    try:
        try:
            await api.call("chat.postEphemeral", **place, **message.shown())
        except SlackError as error:
            if is_transient(error):
                raise
            await api.call("chat.postMessage", attempts=1, channel=await _channel_with(api, user), **message.payload())
    except SlackError as error:
        logger.warning("A private reply could not be given: %s", error.code)


async def tell_asker(api: SlackApi, request: Request, message: Message) -> None:
    """Slack shows no ephemeral message in a thread that does not exist yet, as under a shortcut's message."""
    by_shortcut = isinstance(request, ResearchRequest) and request.action == "check"
    thread_ts = "" if by_shortcut and not request.in_thread else request.thread_ts
    await send_ephemeral(api, message, user=request.user, channel=request.channel, thread_ts=thread_ts)


async def begin_thread(api: SlackApi, me: Identity, request: Request, message: Message) -> tuple[str, str]:
    """Sends the asker a direct message, once, and returns its channel and ts."""
    channel = await _channel_with(api, request.user)
    recent = await api.call("conversations.history", channel=channel, limit=_LOOKED_BACK, include_all_metadata="true")
    if sent := next(marked_for(request, recent.get("messages") or [], me), None):
        return channel, sent[1]
    metadata = marker_of(request, "opening")
    posted = await api.call("chat.postMessage", attempts=1, channel=channel, metadata=metadata, **message.payload())
    return channel, posted["ts"]


async def _channel_with(api: SlackApi, user: str) -> str:
    return str((await api.call("conversations.open", users=user))["channel"]["id"])
