"""Posting in a question's thread, each message once."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Any

from bot.errors import SlackError
from bot.render.slack import Message
from bot.report import Request
from bot.slack.api import UNREACHABLE, Identity, SlackApi
from bot.slack.posts import is_own

logger = logging.getLogger(__name__)

_EVENT_TYPE = "footnote_reply"
_ATTEMPTS = 5
_READ_ATTEMPTS = 10
_BLOCKS_REFUSED = (
    "invalid_blocks",
    "invalid_blocks_format",
    "msg_blocks_too_long",
    "msg_too_long",
    "invalid_arguments",
)


class Replies:
    """Every message carries a marker in its metadata, so that the thread itself tells what has been posted."""

    def __init__(self, api: SlackApi, me: Identity, request: Request) -> None:
        self._api = api
        self._me = me
        self._request = request
        self.posted: dict[str, str] = {}  # each part's name, and its ts
        self.in_doubt = False  # whether the thread may hold a message that `posted` does not

    async def read_back(self, *, patient: bool = True) -> None:
        """If the thread cannot be read, a second copy of a message is a smaller harm than none."""
        request = self._request
        effort = {"attempts": _READ_ATTEMPTS} if patient else {"attempts": 1, "wait": False}
        try:
            messages = await self._api.replies(
                request.channel, request.thread_ts, oldest=request.ts, include_all_metadata="true", **effort
            )
        except SlackError as error:
            logger.warning("%s: the thread could not be read back: %s", request.id, error.code)
            self.in_doubt = True
            return
        for message in messages:
            marker = (message.get("metadata") or {}).get("event_payload") or {}
            if marker.get("request") == request.id and is_own(message, self._me):
                self.posted[marker["part"]] = message["ts"]

    async def post_all(self, messages: Sequence[Message], name: str) -> None:
        for index, message in enumerate(messages):
            part = f"{name}-{index}"
            if f"{part}-plain-0" not in self.posted:
                try:
                    await self.post(message, part)
                    continue
                except SlackError as error:
                    if error.code not in _BLOCKS_REFUSED:
                        raise
                    logger.warning("%s: Slack refused the blocks of %s: %s", self._request.id, part, error.code)
            for number, plain in enumerate(message.as_plain_text()):
                await self.post(plain, f"{part}-plain-{number}")

    async def post(self, message: Message, part: str, *, wait: bool = True) -> None:
        """Without `wait` there is one try, for a message that is not worth holding the answer up for."""
        metadata = {"event_type": _EVENT_TYPE, "event_payload": {"request": self._request.id, "part": part}}
        place = {"channel": self._request.channel, "thread_ts": self._request.thread_ts}
        for attempt in range(_ATTEMPTS if wait else 1):
            if part in self.posted:
                return
            try:
                posted = await self._api.call(
                    "chat.postMessage", wait=wait, attempts=1, metadata=metadata, **place, **message.payload()
                )
                self.posted[part] = posted["ts"]
            except SlackError as error:
                if error.code != UNREACHABLE:
                    raise
                # The message may have arrived although its response did not.
                await asyncio.sleep(0.5 * 2**attempt * wait)
                await self.read_back(patient=wait)
        if part not in self.posted:
            raise SlackError(UNREACHABLE)

    async def revise(self, messages: Sequence[Message], name: str, shown: Sequence[Message] = ()) -> None:
        """Bring what `post_all` posted up to date. `shown` is what it is known to say now."""
        parts = [part for part in self.posted if part.startswith(f"{name}-")]
        if any("plain" in part for part in parts):  # Slack would refuse these blocks too.
            return
        wanted = {f"{name}-{index}": message for index, message in enumerate(messages)}
        # From the end, so that what moves on to a later message is never missing from the thread.
        await self.post_all(messages, name)
        for index, (part, message) in reversed(list(enumerate(wanted.items()))):
            if part in parts and message not in shown[index : index + 1]:
                await self.edit(part, message, wait=True)
        for part in parts:
            if part not in wanted:
                await self.delete(part)

    async def edit(self, part: str, message: Message, *, wait: bool = False) -> None:
        shown = {name: value for name, value in message.payload().items() if not name.startswith("unfurl")}
        place = {"channel": self._request.channel, "ts": self.posted[part]}
        await self._api.call("chat.update", wait=wait, attempts=_ATTEMPTS if wait else 1, **place, **shown)

    async def delete(self, part: str) -> None:
        await self._unless("message_not_found", "chat.delete", ts=self.posted[part])

    async def react(self, emoji: str) -> None:
        await self._unless("already_reacted", "reactions.add", timestamp=self._request.ts, name=emoji)

    async def _unless(self, done_already: str, method: str, **arguments: Any) -> None:
        try:
            await self._api.call(method, attempts=_ATTEMPTS, channel=self._request.channel, **arguments)
        except SlackError as error:
            if error.code != done_already:
                raise
