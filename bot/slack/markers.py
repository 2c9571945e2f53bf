"""The marker in the metadata of each message that we post, by which Slack itself tells what has been posted."""

from collections.abc import Iterator, Sequence

from bot.request import Request
from bot.slack.api import Identity, Json
from bot.slack.posts import is_own

_EVENT_TYPE = "footnote_reply"


def marker_of(request: Request, part: str) -> Json:
    return {"event_type": _EVENT_TYPE, "event_payload": {"request": request.id, "part": part}}


def marked_for(request: Request, messages: Sequence[Json], me: Identity) -> Iterator[tuple[str, str]]:
    """The name and the ts of each part that is among these."""
    for message in messages:
        marker = (message.get("metadata") or {}).get("event_payload") or {}
        if marker.get("request") == request.id and is_own(message, me):
            yield marker["part"], message["ts"]
