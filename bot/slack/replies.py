"""Posting in a question's thread, each message once."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from bot.errors import SlackError
from bot.render.slack.messages import Message
from bot.request import Request
from bot.slack.api import LATE_SECONDS, UNREACHABLE, Identity, Json, SlackApi, is_posting_forbidden, is_transient
from bot.slack.markers import marked_for, marker_of
from bot.slack.private import tell_asker
from bot.slack.upload import Upload

logger = logging.getLogger(__name__)

PROGRESS = "progress"  # the name of the progress message among the parts
QUESTION_DELETED = "question_deleted"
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
    """The bot's messages for one request. Each is a named part, and carries a marker with that name in its metadata,
    so that the thread itself tells what has been posted."""

    def __init__(
        self,
        api: SlackApi,
        me: Identity,
        request: Request,
        posted: Mapping[str, str] | None = None,
        *,
        in_doubt: bool = False,
        before_post: Callable[[], Awaitable[None]] | None = None,
        before_delete: Callable[[str], Awaitable[None]] | None = None,
    ) -> None:
        """`before_post` is awaited at the last moment before each post or upload, and raises to prevent it.

        `before_delete` is given the ts of a part of the report that is about to be deleted.
        """
        self._api = api
        self._me = me
        self._before_post = before_post
        self._before_delete = before_delete
        self.request = request
        self.posted = dict(posted or {})  # the ts of each part
        self.in_doubt = in_doubt  # whether the thread may hold a message that `posted` does not
        self.had_doubt = in_doubt  # whether that was ever so
        self.question_deleted = False  # whether the question has been seen to be deleted
        self.posting_refused = False  # whether Slack has said that the bot may not post there
        self.posting_stopped = False  # whether someone has deleted a part of the report, or a source
        self._sent: set[str] = set()  # the parts that this object has posted itself
        self._copies: dict[str, str] = {}  # by its ts, the part of which a message is a second copy

    async def read_back(self, *, retry_transient: bool = True) -> None:
        """Learns from the thread what has been posted. Raises only if `retry_transient`, and the error is transient.

        If the thread can never be read, a second copy of a message is a smaller harm than none.
        """
        request = self.request
        effort = {"attempts": _READ_ATTEMPTS} if retry_transient else {"attempts": 1, "wait": False}
        # From just before the question, so that its absence shows.
        since: Json = {"oldest": f"{int(float(request.ts)) - 1}.000000", "include_all_metadata": "true", **effort}
        try:
            messages = await self._api.replies(request.channel, request.thread_ts, **since)
        except SlackError as error:
            if retry_transient and is_transient(error):
                raise
            logger.warning("The thread could not be read back: %s", error.code)
            if error.code == "thread_not_found":
                self.question_deleted = True
                await self._delete_strays(since)
            return
        self.in_doubt = False
        self.question_deleted |= not any(m["ts"] == request.ts and m.get("subtype") != "tombstone" for m in messages)
        for part, ts in marked_for(self.request, messages, self._me):
            if self.posted.setdefault(part, ts) != ts:
                self._copies[ts] = part

    async def delete_copies(self) -> None:
        """Deletes second copies. A post that seemed to fail can still appear later, when it has been repeated."""
        await asyncio.sleep(LATE_SECONDS)
        await self.read_back()
        for ts in self._copies.keys() - set(self.posted.values()):
            with suppress(SlackError):
                await self._call_ignoring("message_not_found", "chat.delete", ts=ts)

    async def delete_own_duplicates(self) -> None:
        """For a replica that has lost its job: deletes what it posted after the job's new owner had posted the same."""
        if self._sent:
            await self.read_back()
            for part in self._sent & {PROGRESS, *self._copies.values()} & self.posted.keys():
                await self.delete(part)

    async def upload(self, name: str, data: bytes) -> str:
        """Shares a file in the thread, once, and returns its id."""
        upload = Upload(self._api, self._me, self.request, name, self._before_post)
        return await upload.share(data, in_doubt=self.in_doubt)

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
                    logger.warning("Slack refused the blocks of %s: %s", part, error.code)
            await self._post_plainly(message, part)

    async def post(self, message: Message, part: str, *, wait: bool = True) -> None:
        """Without `wait` there is one try, for a message that is not worth holding the answer up for."""
        for attempt in range(_ATTEMPTS if wait else 1):
            if part in self.posted or self.posting_stopped:
                return
            if self.question_deleted:
                raise SlackError(QUESTION_DELETED)
            try:
                await self._send(message, part, wait)
            except SlackError as error:
                self.posting_refused |= is_posting_forbidden(error)
                if error.code != UNREACHABLE:
                    raise
                # The message may have arrived although its response did not.
                self.in_doubt = self.had_doubt = True
                await asyncio.sleep(0.5 * 2**attempt if wait else 0)
                await self.read_back(retry_transient=wait)
        if part not in self.posted:
            raise SlackError(UNREACHABLE)

    async def revise(self, messages: Sequence[Message], name: str, shown: Sequence[Message] = ()) -> None:
        """Bring what `post_all` posted up to date. `shown` is what it is known to say now."""
        parts = [part for part in self.posted if part.startswith(f"{name}-")]
        wanted: dict[str, Message] = {}
        for index, message in enumerate(messages):
            part = f"{name}-{index}"
            wanted |= _plain_parts(message, part) if f"{part}-plain-0" in parts else {part: message}
        current = {f"{name}-{index}" for index, message in enumerate(shown) if message in messages[index : index + 1]}
        # New messages are posted first, and old ones edited last to first, so that moved text is never missing.
        await self.post_all(messages, name)
        for part, message in reversed(wanted.items()):
            if part in parts and part not in current:
                await self._replace(part, message)
        for part in parts:
            if part not in wanted:
                await self._delete_report_part(part)

    async def edit(self, part: str, message: Message, *, wait: bool = False) -> None:
        place: Json = {"channel": self.request.channel, "ts": self.posted[part]}
        await self._api.call("chat.update", wait=wait, attempts=_ATTEMPTS if wait else 1, **place, **message.shown())

    async def delete(self, part: str) -> None:
        await self._call_ignoring("message_not_found", "chat.delete", ts=self.posted[part])
        del self.posted[part]

    async def tell_asker(self, message: Message) -> None:
        await tell_asker(self._api, self.request, message)

    async def react(self, emoji: str) -> None:
        await self._call_ignoring("already_reacted", "reactions.add", timestamp=self.request.ts, name=emoji)

    async def _post_plainly(self, message: Message, part: str) -> None:
        for name, plain in _plain_parts(message, part).items():
            await self.post(plain, name)

    async def _replace(self, part: str, message: Message) -> None:
        try:
            await self.edit(part, message, wait=True)
        except SlackError as error:
            if is_transient(error) or self.posting_stopped or "plain" in part:
                raise
            if error.code != "message_not_found":  # It cannot be edited, so it is posted anew.
                await self._post_plainly(message, part)
                await self._delete_report_part(part)

    async def _delete_report_part(self, part: str) -> None:
        if self._before_delete:
            await self._before_delete(self.posted[part])
        await self.delete(part)

    async def _send(self, message: Message, part: str, wait: bool) -> None:
        request = self.request
        arguments = {
            "channel": request.channel,
            "thread_ts": request.thread_ts,
            "metadata": marker_of(request, part),
            **message.payload(),
        }
        posted = await self._api.call("chat.postMessage", wait=wait, attempts=1, before=self._before_post, **arguments)
        self.posted[part] = posted["ts"]
        self._sent.add(part)
        if posted.get("message") and not posted["message"].get("thread_ts"):
            await self.read_back()
            if self.question_deleted:
                await self.delete(part)
                raise SlackError(QUESTION_DELETED)

    async def _delete_strays(self, since: Json) -> None:
        """Slack puts a reply to a deleted message in the channel itself."""
        with suppress(SlackError):
            found = await self._api.call("conversations.history", channel=self.request.channel, **since)
            for _, ts in marked_for(self.request, found.get("messages") or [], self._me):
                await self._call_ignoring("message_not_found", "chat.delete", ts=ts)

    async def _call_ignoring(self, harmless_error: str, method: str, **arguments: Any) -> None:
        try:
            await self._api.call(method, attempts=_ATTEMPTS, channel=self.request.channel, **arguments)
        except SlackError as error:
            if error.code != harmless_error:
                raise


def _plain_parts(message: Message, part: str) -> dict[str, Message]:
    return {f"{part}-plain-{number}": plain for number, plain in enumerate(message.as_plain_text())}
