"""Uploading files: into a question's thread, or privately."""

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
        file_id = await _send(self.api, self.name, data)
        arguments: Json = {
            "files": json.dumps([{"id": file_id, "title": self.name}]),
            "channel_id": self.request.channel,
            "thread_ts": self.request.thread_ts,
        }
        await self.api.call("files.completeUploadExternal", attempts=1, before=self.before_sharing, **arguments)
        return file_id


async def upload_privately(api: SlackApi, name: str, data: bytes) -> str:
    """Uploads a file that is shared with nobody, for a block to show. Returns its id."""
    file_id = await _send(api, name, data)
    await api.call("files.completeUploadExternal", attempts=1, files=json.dumps([{"id": file_id}]))
    return file_id


async def delete_file(api: SlackApi, file_id: str) -> bool:
    """Deletes one of the bot's own files. Returns whether it is gone."""
    try:
        await api.call("files.delete", file=file_id)
    except SlackError as error:
        return error.code in ("file_not_found", "file_deleted")
    return True


async def _send(api: SlackApi, name: str, data: bytes) -> str:
    """Sends a file's bytes, and returns its id. Slack discards it unless the upload is then completed."""
    ticket = await api.call("files.getUploadURLExternal", filename=name, length=len(data))
    session, proxy = api.client.session, api.client.proxy
    assert session
    try:  # The upload address needs no token, so none is sent.
        async with session.post(ticket["upload_url"], data=data, proxy=proxy, timeout=TIMEOUT) as sent:
            sent.raise_for_status()
    except (aiohttp.ClientError, TimeoutError):
        raise SlackError(UNREACHABLE) from None
    return str(ticket["file_id"])
