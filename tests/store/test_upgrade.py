"""A store that 0.3.0 wrote, and the Slack threads beside it. The bot was killed while one question was running."""

import itertools
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.jobs.test_report_buttons import files_in
from tests.samples import IDLE, deep_script, word_text
from tests.standins.claude_rules import user_text
from tests.standins.claude_script import say
from tests.standins.server import wait_for
from tests.standins.slack_rules import buttons, shown

RELEASE = Path(__file__).with_name("release_0_3")


@pytest.fixture
def old_store(footnote):
    footnote.database.parent.mkdir()
    with closing(sqlite3.connect(footnote.database)) as database:
        database.executescript((RELEASE / "store.sql").read_text(encoding="utf-8"))
    footnote.database.with_name("footnote.jobs.sqlite").write_text("Its jobs")
    return footnote


@pytest.fixture
def upgraded(old_store, slack):
    slack.messages.update(json.loads((RELEASE / "slack.json").read_text(encoding="utf-8")))
    slack.rates.clear()
    slack._numbers = itertools.count(1000)
    old_store.serve(FOOTNOTE_RETENTION_DAYS="36500")
    wait_for(old_store.is_idle, 60)
    yield old_store
    assert "ERROR" not in old_store.log


def first_in(slack, channel):
    return {**slack.messages[channel][0], "channel": channel}


def test_unfinished_questions_are_answered_once_and_in_order(upgraded, slack, claude):
    assert ["An answer." in shown(reply) for reply in slack.replies(first_in(slack, "C2"))] == [True, True]
    assert [user_text(request)[-19:] for request in claude.requests] == ["Running?</question>", "Waiting?</question>"]
    (reviewed,) = slack.replies(first_in(slack, "C3"))
    assert ("Posted, not yet reviewed" in shown(reviewed), "pending" in shown(reviewed)) == (True, False)
    assert len(slack.calls_to("chat.postMessage")) == 2
    assert not upgraded.database.with_name("footnote.jobs.sqlite").exists()


def test_old_reports_keep_their_buttons_files_and_spending(upgraded, slack, claude):
    question = first_in(slack, "C1")
    (report,) = slack.replies(question)
    assert upgraded.rows("select dollars from spending where channel = 'C1'") == [(pytest.approx(0.10002),)]
    slack.press(report, "context")
    assert IDLE in shown(wait_for(lambda: slack.views)[0])
    slack.press(report, "export")
    assert IDLE in word_text(wait_for(lambda: files_in(slack, question))[0][1])

    claude.will(say("It is the test gateway", "Zanzibar is the test gateway."))
    follow_up = slack.mention("And Zanzibar?", thread_ts=question["ts"])
    assert "1 of 1 quote found" in shown(slack.answer(follow_up)[0])
    assert not slack.downloads  # The file's text came from the store.

    exported, _, offer = slack.replies(first_in(slack, "C5"))
    slack.press(exported, "export")
    assert slack.ephemeral().startswith("The Word file is already")
    slack.press(offer)
    wait_for(upgraded.is_idle)
    assert "Really?</question>" in user_text(claude.requests[-1])

    claude.otherwise = deep_script()
    slack.press(report, "deeper")
    wait_for(upgraded.is_idle)
    assert ("Streams last a minute" in shown(deep := slack.replies(question)[-1]), "export" in buttons(deep)) == (
        True,
        True,
    )
