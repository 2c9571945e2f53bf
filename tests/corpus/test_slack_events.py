"""`footnote serve`, as a process, against recorded Slack payloads."""

import json

from tests.standins.claude_rules import user_text
from tests.standins.slack_rules import shown

ANSWERED = {"mention_as_app_mention", "mention_as_message", "mention_with_file", "dm"}


def test_each_payload_is_acknowledged_and_answered_or_ignored(data, bot, slack, claude):
    payloads = {path.stem: json.loads(path.read_bytes()) for path in sorted((data / "slack-events").glob("*.json"))}
    for name, payload in payloads.items():
        slack.send(payload)
        if name in ANSWERED:
            slack.answer(payload["event"])
    slack.answer(slack.mention("The last question"))

    assert len(claude.requests) == 4  # The two mention events are one question.
    assert sum(map(len, slack.messages.values())) == 4 + 1
    assert "I couldn't read image.png" in shown(slack.answer(payloads["mention_with_file"]["event"])[0])
    print(f"\n{len(payloads)} payloads acknowledged: {len(ANSWERED)} got 3 answers, the others were ignored")


def test_pasted_table_reaches_claude_when_the_bot_is_mentioned(data, bot, slack, claude):
    payload = json.loads((data / "slack-events/pasted_table.json").read_bytes())
    payload["event"]["text"] += " <@U0TEST00005>"
    slack.send(payload)
    slack.answer(payload["event"])
    assert "Manufacturer | Identifier Listed | Units\nSamsung | QB55C | 3" in user_text(claude.requests[0])


def test_external_mention_is_declined_once_its_trimmed_fields_are_restored(data, bot, slack, claude):
    payload = json.loads((data / "slack-events/slack_connect_grid_mention.json").read_bytes())
    payload["event"] |= {"ts": "1700000000.000100", "text": "<@U0TEST00045> Why?"}
    slack.send(payload)
    assert "only answer people from the organisation" in shown(slack.answer(payload["event"])[0])
    assert not claude.requests
