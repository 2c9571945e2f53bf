"""The floor: a minimal async Bolt bot with no store and no checks. `python baseline.py REQUEST.json`.

It posts a placeholder, streams the request that Footnote would send, and posts the text.
"""

import asyncio
import json
import os
import sys
from pathlib import Path

import aiohttp
import anthropic
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient


async def main(request):
    session = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
    token, url = os.environ.pop("SLACK_BOT_TOKEN"), os.environ["SLACK_API_URL"]
    app = AsyncApp(client=AsyncWebClient(token, url, session=session))
    claude = anthropic.AsyncAnthropic(http_client=anthropic.DefaultAioHttpClient())

    @app.event("message")
    async def ignore():
        pass

    @app.event("app_mention")
    async def answer(event, say):
        await say("Researching…", thread_ts=event["ts"])
        async with claude.messages.stream(**request, messages=[{"role": "user", "content": event["text"]}]) as stream:
            message = await stream.get_final_message()
        await say("".join(block.text for block in message.content if block.type == "text"), thread_ts=event["ts"])

    await AsyncSocketModeHandler(app, os.environ["SLACK_APP_TOKEN"]).start_async()


if __name__ == "__main__":
    asyncio.run(main(json.loads(Path(sys.argv[1]).read_text())))
