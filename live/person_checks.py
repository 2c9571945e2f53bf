"""What the stand-in Slack assumes, where it takes a person to act or to look."""

import asyncio
import re
from contextlib import suppress
from io import BytesIO

from PIL import Image

from bot.render.slack.blocks import block_kit, plain_text
from bot.render.slack.buttons import actions
from bot.render.slack.view import dialog
from bot.slack.buttons import read_press, show_view
from bot.slack.events import read_shortcut
from bot.slack.upload import delete_file, upload_privately
from bot.text.spans import Block, Span
from live.channel import message_of, refusal_of
from live.checks import Check, Unsettled
from tests.standins.slack_payloads import shortcut

_SECOND_EVENT_SECONDS = 5
_ACTION = "live_dialog"


def _in_both_kinds(text):
    return message_of(block_kit([Block("paragraph", [Span(text)]), Block("small", [Span(text)])], False))


def _fields(payload, prefix=""):
    for name, value in payload.items():
        yield from _fields(value, f"{prefix}{name}.") if isinstance(value, dict) else [prefix + name]


async def dm_mention(channel):
    """A mention in a direct message sends no app_mention."""
    me = await channel.api.identity()

    def wanted(payload):
        event = payload.get("event", {})
        return str(event.get("channel")).startswith("D") and f"<@{me.user_id}" in event.get("text", "")

    async with channel.listening(wanted) as heard:
        payloads = [await channel.after(f"Send @{me.name} a direct message that mentions @{me.name}.", heard)]
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECOND_EVENT_SECONDS):
                while True:
                    payloads.append(await heard.get())
    kinds = sorted({payload["event"]["type"] for payload in payloads})
    return kinds == ["message"], f"events within {_SECOND_EVENT_SECONDS} s: {', '.join(kinds)}"


async def shortcut_payload(channel):
    """A message shortcut's payload has the stand-in's fields, and Footnote can read it."""
    me, text = await channel.api.identity(), "Use the Fact-check shortcut on this message."

    def wanted(payload):
        return "callback_id" in payload and ts in str(payload)  # Its shape is what is in question.

    ts = await channel.say(text)
    async with channel.listening(wanted) as heard:
        payload = await channel.after("In the new message's ⋮ menu, choose Fact-check.", heard)
    assumed = shortcut({"channel": channel.id, "ts": ts, "text": text})
    if missing := sorted({*_fields(assumed)} - {*_fields(payload)}):
        return False, f"it lacks {', '.join(missing)}"
    request = read_shortcut(payload, me).request
    read = (payload["type"], payload["callback_id"], request.channel, request.ts)
    holds = read == (assumed["type"], assumed["callback_id"], channel.id, ts)
    return holds, f"it has every field, and reads as: {', '.join(read)}"


async def _open_dialog(channel, blocks):
    """Returns Slack's refusal, if any."""
    await channel.post(message_of([actions([{"type": "button", "action_id": _ACTION, "text": plain_text("Open")}])]))
    async with channel.listening(lambda payload: payload.get("actions", [{}])[0].get("action_id") == _ACTION) as heard:
        press = read_press(await channel.after("Press Open in the new message.", heard))
        return await refusal_of(show_view(channel.api, press, dialog(blocks, "en")))


async def dialog_picture(channel):
    """A dialog shows a picture that the bot has uploaded and shared with nobody."""
    Image.new("RGB", (200, 100), "red").save(picture := BytesIO(), "PNG")
    file_id = await upload_privately(channel.api, "red.png", picture.getvalue())
    try:
        await asyncio.sleep(1)
        blocks = [{"type": "image", "slack_file": {"id": file_id}, "alt_text": "A picture"}]
        if refused := await _open_dialog(channel, blocks):
            return False, f"refused ({refused})"
        shown = await channel.person.confirms("Does the dialog show a red box?")
    finally:
        await delete_file(channel.api, file_id)
    return shown, f"accepted; you {'saw' if shown else 'did not see'} the picture"


async def dialog_rich_text(channel):
    """A dialog takes rich_text, and shows it as a message does."""
    content = [
        Block("paragraph", [Span("A link", "https://example.com/")]),
        Block("quote", [Span("A quote with a "), Span("bold", bold=True), Span(" word")]),
    ]
    if refused := await _open_dialog(channel, block_kit(content, False)):
        return False, f"refused ({refused})"
    shown = await channel.person.confirms("Does the dialog show a link, and a quote with a bold word?")
    return shown, f"accepted; you saw it shown {'rightly' if shown else 'wrongly'}"


async def no_ping(channel):
    """A mention in a rich_text text element or in plain_text notifies nobody."""
    user = await channel.person.ask("Your member ID (Profile > ⋮ > Copy member ID), to try a ping: [Enter to skip]")
    if not re.fullmatch(r"[UW][A-Z0-9]+", user):
        raise Unsettled("that is no member ID" if user else "skipped")
    await channel.post(_in_both_kinds(f"This should not ping <@{user}>"))
    pinged = await channel.person.confirms("Does the new message highlight your name, or show among your mentions?")
    return not pinged, f"you saw {'a' if pinged else 'no'} mention"


async def bare_domain(channel):
    """Slack links a bare domain in `text`, and none in blocks."""
    await channel.post(message_of([]) | {"text": "In text: example.com"})
    await channel.post(_in_both_kinds("In blocks: example.org"))
    in_text = await channel.person.confirms("In the new messages, is example.com a link?")
    in_blocks = await channel.person.confirms("Is either example.org a link?")
    seen = f"you saw {'a' if in_text else 'no'} link in text, and {'a' if in_blocks else 'no'} link in blocks"
    return in_text and not in_blocks, seen


CHECKS = [
    Check(run, "slack", needs_person=True)
    for run in (dm_mention, shortcut_payload, dialog_rich_text, dialog_picture, no_ping, bare_domain)
]
