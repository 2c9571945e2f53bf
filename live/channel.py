"""The one Slack channel that the checks post in, and the events that Slack sends meanwhile."""

import asyncio
from contextlib import asynccontextmanager

from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.response import SocketModeResponse

from bot.errors import SlackError
from bot.render.slack.blocks import block_kit
from bot.render.slack.messages import Message
from bot.slack.api import UNREACHABLE
from bot.slack.tokens import check_app_token
from bot.text.spans import Block, Span
from live.checks import Unsettled

_PREVIEW = "A test of Footnote, soon removed."
_ABOUT_THE_CONTENT = ("invalid_blocks", "invalid_arguments", "invalid_metadata", "metadata_", "msg_", "view_too_large")
_CONNECT_SECONDS, _PERSON_SECONDS = 30, 300


def message_of(blocks):
    return Message(_PREVIEW, blocks).payload()


def paragraph(*spans):
    return block_kit([Block("paragraph", list(spans))], False)


async def refusal_of(attempt):
    """Why Slack would not take some content, or None. Any other error says nothing of the content, and is raised."""
    try:
        await attempt
    except SlackError as error:
        if not error.code.startswith(_ABOUT_THE_CONTENT):
            raise
        return error.code
    return None


class Channel:
    """The test channel. It remembers every message posted, so that `clear` can delete them."""

    def __init__(self, channel_id, api, settings, person):
        self.id, self.api, self.person = channel_id, api, person
        self._settings = settings
        self._posts = []

    async def post(self, message, **options):
        """Posts a message and returns its ts. It is shielded, so that `clear` gets the ts after an interruption too."""
        call = self.api.call("chat.postMessage", attempts=1, channel=self.id, **message, **options)
        self._posts.append(asyncio.ensure_future(call))
        return (await asyncio.shield(self._posts[-1]))["ts"]

    async def say(self, text=_PREVIEW, **options):
        return await self.post(message_of(paragraph(Span(text))), **options)

    async def clear(self):
        """Deletes the posts, newest first, since a parent deleted before its replies leaves a tombstone."""
        left = 0
        while self._posts:
            (posted,) = await asyncio.gather(asyncio.shield(self._posts[-1]), return_exceptions=True)
            if isinstance(posted, Exception):
                left += getattr(posted, "code", UNREACHABLE) == UNREACHABLE
            else:
                try:
                    await self.api.call("chat.delete", channel=self.id, ts=posted["ts"])
                except SlackError as error:
                    left += error.code != "message_not_found"
            self._posts.pop()
        if left:
            print(f"Test messages that may be left in {self.id}: {left}. Please delete them.")

    @asynccontextmanager
    async def listening(self, wanted):
        """Yields a queue of the payloads `wanted`. The others go unacknowledged, so Slack sends them again."""
        if not self._settings.slack_app_token:
            raise Unsettled("it needs SLACK_APP_TOKEN, for Socket Mode")
        token, heard = self._settings.slack_app_token.get_secret_value(), asyncio.Queue()
        await check_app_token(token, self._settings.slack_api_url)

        async def hear(client, request):
            if wanted(request.payload):
                await client.send_socket_mode_response(SocketModeResponse(request.envelope_id))
                heard.put_nowait(request.payload)

        client = SocketModeClient(token, web_client=self.api.client)
        client.socket_mode_request_listeners.append(hear)
        try:
            await asyncio.wait_for(client.connect(), _CONNECT_SECONDS)
            yield heard
        finally:
            await client.close()

    async def after(self, instruction, heard):
        """Shows the person an instruction, and returns the payload that Slack sends when they follow it."""
        payload = asyncio.ensure_future(heard.get())
        skip = asyncio.ensure_future(self.person.ask(f"{instruction} [Enter to skip]"))
        try:
            done, _ = await asyncio.wait([payload, skip], timeout=_PERSON_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in (payload, skip):
                task.cancel()
            await asyncio.wait([payload, skip])
        if payload not in done:
            raise Unsettled("skipped" if done else "nothing came from Slack")
        return payload.result()
