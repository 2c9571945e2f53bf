"""The stand-in Slack, with what people do and see in it."""

from tests.standins.server import wait_for
from tests.standins.slack_payloads import BOT, BOT_ID, PERSON, TEAM, edited, envelope, pressed, shortcut
from tests.standins.slack_rules import buttons, shown
from tests.standins.slack_service import Service


class Slack(Service):
    def say(self, text, channel="C1", **fields):
        """Write a message and send its events: a mention in a channel comes as two."""
        event = self.write(text, channel, **fields)
        self.send(envelope(event))
        if f"<@{BOT}>" in text and channel[0] != "D":  # ASSUMED(dm-mention): no app_mention in direct messages.
            self.send(envelope({**event, "type": "app_mention"}))
        return event

    def mention(self, text, channel="C1", **fields):
        return self.say(f"<@{BOT}> {text}".strip(), channel, **fields)

    def edit(self, event, text, *, tell=True):
        """Slack sends message_changed, and for a mention app_mention again."""
        change = edited(event, text, self.new_ts())
        self._find(event).update(change["message"])
        if tell:
            self.send(envelope(change))
        if tell and f"<@{BOT}>" in text and event["channel"][0] != "D":
            self.send(envelope({**event, **change["message"], "type": "app_mention"}))
        return {**event, "text": text}

    def delete(self, event, *, tell=True):
        """Returns the event. A message that has replies leaves a tombstone."""
        message, channel = self._find(event), self.messages[event["channel"]]
        change = {
            "type": "message",
            "channel": event["channel"],
            "ts": self.new_ts(),
            "previous_message": dict(message),
        }
        if any(other.get("thread_ts") == event["ts"] for other in channel):
            message.clear()
            message.update(type="message", subtype="tombstone", ts=event["ts"], user="USLACKBOT", text="Deleted.")
            change |= {"subtype": "message_changed", "message": message}
        else:
            channel.remove(message)
            self._removed.add((event["channel"], event["ts"]))
            change |= {"subtype": "message_deleted", "deleted_ts": event["ts"]}
        if tell:
            self.send(envelope(change))
        return change

    def press(self, message, action=None, user=PERSON, team=TEAM, **options):
        self.send(pressed(message, action, user, team), **options)

    def fact_check(self, event, user=PERSON, team=TEAM):
        self.send(shortcut(event, user, team))

    def send(self, payload, *, retry=0, wait=True, socket=None):
        envelope_id = f"envelope-{next(self._numbers)}"
        kind = "events_api" if "event" in payload else "interactive"
        frame = {"type": kind, "envelope_id": envelope_id, "payload": payload, "accepts_response_payload": False}
        frame |= {"retry_attempt": retry, "retry_reason": "timeout" if retry else ""}
        self.run((socket or wait_for(lambda: self.sockets)[-1]).send_json(frame))
        if wait:
            wait_for(lambda: envelope_id in self.acknowledged)
        return envelope_id

    def replies(self, event):
        """The bot's messages that follow this one in its thread."""
        thread = event.get("thread_ts", event["ts"])
        messages = list(self.messages[event["channel"]])
        return [
            m for m in messages if m.get("bot_id") == BOT_ID and m.get("thread_ts") == thread and m["ts"] > event["ts"]
        ]

    def answer(self, event):
        """The replies, once there are some and neither research nor a second reading can be stopped any more."""

        def settled():
            replies = self.replies(event)
            return not any("stop" in buttons(message) for message in replies) and replies

        return wait_for(settled)

    def report(self, event):
        """The first message of the latest report, as soon as it is posted."""
        return wait_for(lambda: [message for message in self.replies(event) if part_of(message) == "report-0"])[-1]

    def ephemeral(self):
        """The words of the next message that only one person sees."""
        return shown(wait_for(lambda: self.ephemerals).pop(0))

    def progress(self, event):
        return wait_for(lambda: self.replies(event))[0]

    def calls_to(self, method):
        return [call for call in self.calls if call.method == method]


def part_of(message):
    return message.get("metadata", {}).get("event_payload", {}).get("part")
