import asyncio

import pytest

from live.checks import FAILS, HOLDS, UNSETTLED
from tests.standins import slack_service
from tests.standins.server import wait_for
from tests.standins.slack_payloads import BOT, PERSON, envelope, pressed, shortcut

IN_C1 = "--channel C1 --yes"


def obliging(slack):
    def newest():
        wait_for(lambda: slack.sockets)
        return {"thread_ts": "", **slack.messages["C1"][-1]}

    return {
        "direct message": lambda: wait_for(lambda: slack.sockets) and slack.mention("hello", "D1"),
        "Fact-check": lambda: slack.fact_check(newest()),
        "Press Open": lambda: slack.send(pressed(newest())),
        "the dialog": "y",
        "member ID": PERSON,
        "your mentions": "n",
        "example.com": "y",
        "example.org": "n",
    }


def verdicts(done):
    return {name: verdict for name, (verdict, _) in done.checks.items()}


async def test_every_check_holds_on_the_stand_in_and_leaves_nothing_behind(live, slack, claude):
    done = await live(IN_C1, obliging(slack), ANTHROPIC_API_KEY=None)
    assert list(verdicts(done).values()) == [UNSETTLED] * 11 + [HOLDS] * 13, done.out
    assert {call.arguments["channel"] for call in slack.calls_to("chat.postMessage")} == {"C1"}
    assert 130 < len(slack.calls_to("chat.delete")) < 150
    assert not slack.messages["C1"]
    assert not claude.requests
    assert done.out.index("compete for Slack's events") < done.out.index("direct message that mentions")
    assert "standin-secret" not in done.out + str(done.saved)


async def test_checks_do_not_hold_on_a_slack_with_other_rules(live, slack, monkeypatch):
    replies = slack._conversations_replies

    def parent_once(arguments):
        page = replies(arguments)
        return page | {"messages": page["messages"]["cursor" in arguments :]}

    monkeypatch.setattr(slack, "_conversations_replies", parent_once)
    monkeypatch.setattr(slack_service, "PAGE", 1_000)
    monkeypatch.setattr(
        slack_service, "message_error", lambda sent: "msg_blocks_too_long" if len(str(sent)) > 9_000 else ""
    )
    slack.faults["chat.postMessage"].extend([None] * 20 + ["429"])
    done = await live(f"--only slack {IN_C1}")
    assert list(verdicts(done).values()) == [UNSETTLED] * 6 + [FAILS] * 7, done.out
    assert done.checks["list-indent"][1] == "indent 8: accepted; indent 9: accepted, unlike the stand-in"
    assert not slack.messages["C1"]


async def test_checks_do_not_hold_when_the_person_meets_something_else(live, slack, monkeypatch):
    def mention():
        wait_for(lambda: slack.sockets)
        slack.send(envelope(slack.write(f"<@{BOT}>", "D1") | {"type": "app_mention"}))

    def fact_check():
        wait_for(lambda: slack.sockets)
        slack.send(shortcut(slack.messages["C1"][-1]) | {"user": {"id": PERSON}})

    monkeypatch.setattr(slack_service, "view_error", lambda view: "invalid_arguments")
    changes = {"direct message": mention, "Fact-check": fact_check, "your mentions": "y", "example.org": "y"}
    names = "dm-mention shortcut-payload dialog-rich-text dialog-picture no-ping bare-domain"
    done = await live(f"--only {names} {IN_C1}", obliging(slack) | changes)
    assert list(verdicts(done).values()) == [FAILS] * 6, done.out
    assert done.checks["shortcut-payload"][1] == "it lacks user.team_id"


async def test_each_check_that_needs_a_person_can_be_skipped(live, slack):
    done = await live(
        f"--only dm-mention shortcut-payload dialog-rich-text dialog-picture no-ping bare-domain {IN_C1}", {}
    )
    assert list(done.checks.values()) == [(UNSETTLED, "skipped")] * 6
    assert not slack.messages["C1"]


async def test_a_closed_channel_is_not_taken_for_a_refusal(live, slack):
    slack.closed["C1"] = "not_in_channel"
    assert (await live(f"--only list-indent {IN_C1}")).checks == {"list-indent": (UNSETTLED, "not_in_channel")}


async def test_a_message_that_cannot_be_removed_is_reported(live, slack):
    slack.faults["chat.delete"].append("cant_delete_message")
    assert "may be left in C1: 1." in (await live(f"--only list-indent {IN_C1}")).out


async def test_an_interruption_removes_what_was_posted(live, slack):
    slack.latency = 0.02
    running = asyncio.ensure_future(live(f"--only short-pages {IN_C1}"))
    await asyncio.to_thread(wait_for, lambda: len(slack.messages["C1"]) > 2)
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert not slack.messages["C1"]
