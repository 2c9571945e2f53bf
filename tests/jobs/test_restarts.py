import signal
import sqlite3
from contextlib import closing

import pytest

from tests.standins.claude_script import say
from tests.standins.server import wait_for
from tests.standins.slack import envelope
from tests.standins.slack_rules import shown


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_question_in_hand_is_answered_once_after_a_restart(bot, slack, claude, stop):
    claude.will(say("Never finished"), fault="stalled")
    question = slack.mention("Why?")
    wait_for(lambda: claude.requests)
    bot.process.send_signal(stop)
    assert bot.process.wait(30) in (0, -signal.SIGKILL)
    assert "Traceback" not in bot.log
    assert "ERROR" not in bot.log

    bot.serve()
    slack.send(envelope(question), retry=1)
    (report,) = slack.answer(question)
    assert "An answer." in shown(report)
    assert len(claude.requests) == 2


def test_stored_report_is_delivered_after_a_restart_without_new_research(bot, slack, claude):
    slack.faults["chat.postMessage"].extend([None] + ["429"] * 100)
    question = slack.mention("Why?")
    wait_for(lambda: len(slack.calls_to("chat.postMessage")) > 1)
    bot.kill()
    slack.faults.clear()
    bot.serve()
    assert len(slack.answer(question)) == len(claude.requests) == 1


def test_question_that_cannot_be_stored_is_not_acknowledged(bot, slack):
    def rename(old, new):
        with closing(sqlite3.connect(bot.database)) as database:
            database.execute(f"alter table {old} rename to {new}")

    question = slack.write("The zanzibar merger?", "D1")
    rename("questions", "away")
    first = slack.send(envelope(question), wait=False)
    wait_for(lambda: "Slack will send it again" in bot.log)
    rename("away", "questions")
    slack.send(envelope(question), retry=1)
    assert slack.answer(question)
    assert first not in slack.acknowledged
    assert "zanzibar" not in bot.log


def test_database_may_be_in_a_folder_with_any_name(footnote, slack):
    footnote.serve(FOOTNOTE_DATABASE_URL="sqlite:///My%20data/נתונים #1/bot.db")
    assert slack.answer(slack.mention("Why?"))
    assert (footnote.folder / "My%20data/נתונים #1/bot.jobs.db").stat().st_size
