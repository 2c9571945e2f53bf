"""Presses of our buttons."""

from contextlib import suppress
from dataclasses import dataclass

from bot.errors import SlackError
from bot.slack.api import Json, SlackApi


@dataclass(frozen=True)
class Press:
    """A press of one of the bot's buttons."""

    action: str
    request_id: str
    user: str
    channel: str
    ts: str  # of the message with the button
    thread_ts: str
    home: str | None  # the presser's workspace
    trigger: str  # opens a dialog, within three seconds
    view: str  # the dialog that the button is in, if any
    page: int

    @property
    def direct(self) -> bool:
        return self.channel.startswith("D")


def read_press(body: Json) -> Press:
    action, message, container = body["actions"][0], body.get("message") or {}, body.get("container") or {}
    view, (request_id, _, page) = body.get("view") or {}, (action.get("value") or "").partition(" ")
    channel = (body.get("channel") or {}).get("id") or container.get("channel_id") or view.get("private_metadata")
    return Press(
        action=action.get("action_id") or "",
        request_id=request_id,
        user=body["user"]["id"],
        channel=channel or "",
        ts=message.get("ts") or container.get("message_ts") or "",
        thread_ts=message.get("thread_ts") or container.get("thread_ts") or "",
        home=body["user"].get("team_id"),
        trigger=body.get("trigger_id") or "",
        view=view.get("id") or "",
        page=int(page) if page.isdecimal() else 0,
    )


async def show_view(api: SlackApi, press: Press, view: Json) -> Json:
    """Opens a dialog, or replaces the one that the button is in. Returns the dialog as Slack now has it."""
    if press.view:
        shown = await api.call("views.update", view_id=press.view, view=view)
    else:
        shown = await api.call("views.open", wait=False, attempts=1, trigger_id=press.trigger, view=view)
    return shown.get("view") or {}


async def update_view(api: SlackApi, shown: Json, view: Json) -> None:
    """Replaces a dialog, unless it has changed since it was `shown`."""
    await api.call("views.update", view_id=shown.get("id"), hash=shown.get("hash"), view=view)


async def delete_pressed_message(api: SlackApi, press: Press) -> None:
    with suppress(SlackError):
        await api.call("chat.delete", channel=press.channel, ts=press.ts)
