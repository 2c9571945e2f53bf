"""Putting a file in a question's thread, once."""

import asyncio
import json

import aiohttp

from bot.errors import SlackError
from bot.question import Request
from bot.slack.api import UNREACHABLE, Identity, SlackApi
from bot.slack.posts import is_own
from bot.slack.replies import LATE_SECONDS
from bot.transfer import TIMEOUT

_ATTEMPTS = 3


async def share_file(api: SlackApi, me: Identity, request: Request, name: str, data: bytes, *, in_doubt: bool) -> str:
    """Returns the file's id. A file's message takes no marker, so it is known by its name."""
    for attempt in range(_ATTEMPTS):
        if in_doubt or attempt:
            await asyncio.sleep(LATE_SECONDS)  # Slack shares a file some time after it says that it has.
            if file_id := await _shared(api, me, request, name):
                return file_id
        try:
            return await _upload(api, request, name, data)
        except SlackError as error:
            if error.code != UNREACHABLE:
                raise
    raise SlackError("upload_failed")


async def _shared(api: SlackApi, me: Identity, request: Request, name: str) -> str | None:
    messages = await api.replies(request.channel, request.thread_ts, oldest=request.ts)
    files = (file for message in messages if is_own(message, me) for file in message.get("files") or [])
    return next((file["id"] for file in files if name in (file.get("name"), file.get("title"))), None)


async def _upload(api: SlackApi, request: Request, name: str, data: bytes) -> str:
    ticket, client = await api.call("files.getUploadURLExternal", filename=name, length=len(data)), api.client
    assert client.session
    try:  # The address is its own permission, so the token stays here.
        async with client.session.post(ticket["upload_url"], data=data, proxy=client.proxy, timeout=TIMEOUT) as sent:
            sent.raise_for_status()
    except (aiohttp.ClientError, TimeoutError):
        raise SlackError(UNREACHABLE) from None
    files = json.dumps([{"id": ticket["file_id"], "title": name}])
    await api.call(
        "files.completeUploadExternal", attempts=1, files=files, channel_id=request.channel, thread_ts=request.thread_ts
    )
    return str(ticket["file_id"])
