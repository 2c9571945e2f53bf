"""Putting a file in a question's thread, once."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import aiohttp

from bot.errors import SlackError
from bot.request import Request
from bot.slack.api import LATE_SECONDS, UNREACHABLE, Identity, Json, SlackApi
from bot.slack.posts import is_own
from bot.transfer import TIMEOUT

_ATTEMPTS = 3


@dataclass(frozen=True)
class Upload:
    """One file for a request's thread. A file's message takes no marker, so the file is known by its name."""

    api: SlackApi
    me: Identity
    request: Request
    name: str
    before_sharing: Callable[[], Awaitable[None]] | None  # raises to prevent it

    async def share(self, data: bytes, *, in_doubt: bool) -> str:
        """Returns the file's id. With `in_doubt`, an earlier attempt may have shared it already."""
        for attempt in range(_ATTEMPTS):
            if in_doubt or attempt:
                await asyncio.sleep(LATE_SECONDS)
                if file_id := await self._already_shared():
                    return file_id
            try:
                return await self._upload(data)
            except SlackError as error:
                if error.code != UNREACHABLE:
                    raise
        raise SlackError("upload_failed")

    async def _already_shared(self) -> str | None:
        messages = await self.api.replies(self.request.channel, self.request.thread_ts, oldest=self.request.ts)
        files = (file for message in messages if is_own(message, self.me) for file in message.get("files") or [])
        return next((file["id"] for file in files if self.name in (file.get("name"), file.get("title"))), None)

    async def _upload(self, data: bytes) -> str:
        ticket = await self.api.call("files.getUploadURLExternal", filename=self.name, length=len(data))
        session, proxy = self.api.client.session, self.api.client.proxy
        assert session
        try:  # The upload address needs no token, so none is sent.
            async with session.post(ticket["upload_url"], data=data, proxy=proxy, timeout=TIMEOUT) as sent:
                sent.raise_for_status()
        except (aiohttp.ClientError, TimeoutError):
            raise SlackError(UNREACHABLE) from None
        arguments: Json = {
            "files": json.dumps([{"id": ticket["file_id"], "title": self.name}]),
            "channel_id": self.request.channel,
            "thread_ts": self.request.thread_ts,
        }
        await self.api.call("files.completeUploadExternal", attempts=1, before=self.before_sharing, **arguments)
        return str(ticket["file_id"])
