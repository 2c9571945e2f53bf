"""What Slack sends to an app."""

import hmac
import json
import time
from urllib.parse import urlencode

from tests.standins.server import http
from tests.standins.slack_rules import buttons

SIGNING_SECRET = "standin-signing-secret"
BOT, BOT_ID, TEAM, PERSON = "UBOT", "BBOT", "THOME", "UASKER"


def envelope(event, **fields):
    authorization = {"enterprise_id": None, "team_id": TEAM, "user_id": BOT, "is_bot": True}
    return {"type": "event_callback", "team_id": TEAM, "event": event, "authorizations": [authorization], **fields}


def pressed(message, action=None, user=PERSON, team=TEAM):
    """The payload for a press of a button in a message or a dialog. A lone button needs no name."""
    (button,) = [button for name, button in buttons(message).items() if action in (None, name)]
    place = {"view": message, "container": {"type": "view"}}
    if "channel" in message:
        place = {
            "channel": {"id": message["channel"]},
            "message": {name: message[name] for name in ("ts", "thread_ts")},
        }
    return {"type": "block_actions", "actions": [button], **place, **_by(user, team)}


def shortcut(event, user=PERSON, team=TEAM):
    """ASSUMED(shortcut-payload): the shape of a message shortcut's payload, of which there is no recording."""
    message = {key: value for key, value in event.items() if key not in ("channel", "channel_type")}
    place = {"channel": {"id": event["channel"], "name": "a-channel"}, "message": message, "message_ts": event["ts"]}
    return {"type": "message_action", "callback_id": "fact_check", **place, **_by(user, team)}


def _by(user, team):
    return {"team": {"id": TEAM}, "user": {"id": user, "team_id": team}, "trigger_id": f"trigger-{time.time()}"}


def edited(event, text, at="9.9"):
    """The message_changed event for an edit, or with the same text, for an unfurl."""
    before = {key: value for key, value in event.items() if key not in ("channel", "channel_type")}
    after = {**before, "text": text} | ({"edited": {"ts": at}} if text != event["text"] else {})
    change = {"subtype": "message_changed", "message": after, "previous_message": before}
    return {
        "type": "message",
        "channel": event["channel"],
        "channel_type": event["channel_type"],
        "ts": at,
        **change,
    }


def post_signed(url, payload, secret=SIGNING_SECRET, age=0, **changes):
    """As Slack sends a request in HTTP mode. Returns the status and the body."""
    form = payload.get("type") in ("block_actions", "message_action")
    body = (urlencode({"payload": json.dumps(payload)}) if form else json.dumps(payload)).encode()
    moment = str(int(time.time() - age))
    signature = hmac.new(secret.encode(), f"v0:{moment}:".encode() + body, "sha256").hexdigest()
    headers = {"X-Slack-Request-Timestamp": moment, "X-Slack-Signature": f"v0={signature}"}
    headers["Content-Type"] = "application/x-www-form-urlencoded" if form else "application/json"
    return http(f"{url}/slack/events", changes.get("body", body), headers | changes.get("headers", {}))
