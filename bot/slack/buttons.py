"""Presses of our buttons, and the replies that only the presser sees."""

import logging
from contextlib import suppress
from dataclasses import dataclass

from bot.errors import SlackError
from bot.render.slack import reply_message
from bot.slack.api import Json, SlackApi

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Press:
    action: str
    request_id: str
    user: str
    channel: str
    ts: str  # of the message with the button
    thread_ts: str

    @property
    def direct(self) -> bool:
        return self.channel.startswith("D")


def read_press(body: Json) -> Press:
    action, message, container = body["actions"][0], body.get("message") or {}, body.get("container") or {}
    return Press(
        action=action.get("action_id") or "",
        request_id=action.get("value") or "",
        user=body["user"]["id"],
        channel=(body.get("channel") or {}).get("id") or container.get("channel_id") or "",
        ts=message.get("ts") or container.get("message_ts") or "",
        thread_ts=message.get("thread_ts") or container.get("thread_ts") or "",
    )


async def whisper(api: SlackApi, press: Press, key: str, language: str) -> None:
    shown = reply_message(key, language).shown()
    place: Json = {"channel": press.channel, "user": press.user} | (
        {"thread_ts": press.thread_ts} if press.thread_ts else {}
    )
    try:
        await api.call("chat.postEphemeral", **place, **shown)
    except SlackError as error:
        logger.warning("A press could not be answered: %s", error.code)


async def take_away(api: SlackApi, press: Press) -> None:
    """The message with a button that has served."""
    with suppress(SlackError):
        await api.call("chat.delete", channel=press.channel, ts=press.ts)
