import resource
import signal
import sqlite3
import threading
from contextlib import closing

import pytest

from bot.errors import SettingsError
from bot.research.claude.prompts import CHAT_TAG
from bot.store.replicas import sole_bot
from bot.store.tables import metadata
from tests.samples import IDLE
from tests.standins.claude_rules import user_text
from tests.standins.claude_script import Reply, say
from tests.standins.server import wait_for
from tests.standins.slack_payloads import envelope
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
    assert (footnote.folder / "My%20data/נתונים #1/bot.db").stat().st_size


def test_question_is_not_acknowledged_while_the_database_cannot_be_written(bot, slack):
    question = slack.write("Why?", "D1")
    with closing(sqlite3.connect(bot.database)) as database:
        database.execute("begin exclusive")
        first = slack.send(envelope(question), wait=False)
        wait_for(lambda: "Slack will send it again" in bot.log)
    slack.send(envelope(question), retry=1)
    assert len(slack.answer(question)) == 1
    assert first not in slack.acknowledged


def test_report_that_was_paid_for_outlasts_a_database_and_a_slack_that_are_out_of_reach(bot, slack, claude):
    done = threading.Event()
    claude.will(say("Paid for."), hold=done)
    question = slack.mention("Why?")
    wait_for(lambda: claude.streaming)
    slack.faults["chat.postMessage"].append("invalid_auth")
    slack.faults["chat.delete"].append("invalid_auth")
    with closing(sqlite3.connect(bot.database)) as database:
        database.execute("begin exclusive")
        done.set()
        wait_for(lambda: "SQLITE_BUSY. Trying again" in bot.log)
    (report,) = slack.answer(question)
    assert ("Paid for." in shown(report), len(claude.requests)) == (True, 1)


def test_sigterm_lets_a_question_that_is_nearly_done_finish(bot, slack, claude):
    done = threading.Event()
    claude.will(say("In time."), hold=done)
    question = slack.mention("Why?")
    wait_for(lambda: claude.streaming)
    bot.process.terminate()
    wait_for(lambda: not slack.sockets)
    done.set()
    assert bot.process.wait(30) == 0
    assert [("In time." in shown(reply)) for reply in slack.replies(question)] == [True]
    assert "ERROR" not in bot.log


def test_question_that_keeps_crashing_the_bot_is_given_up_and_its_bystanders_are_not(bot, slack, claude):
    """A bystander's research ends only once it runs without the culprit beside it."""
    quiet = threading.Event()

    def reply(request):
        culprit = "Crash" in user_text(request)
        if culprit and quiet.is_set():
            bot.process.kill()
        return Reply([say("Fine.")], fault="stalled" if culprit or not quiet.is_set() else None)

    claude.otherwise = reply
    questions = [slack.mention(text, f"C{number}") for number, text in enumerate(["Why?", "Crash", "How?"])]
    for crash in range(3):
        wait_for(lambda crash=crash: len(claude.requests) == 3 * (crash + 1))
        bot.kill()
        if crash == 2:
            quiet.set()
        bot.start()
    for _ in range(2):
        bot.process.wait(60)
        bot.start()
    replies = [shown(slack.answer(question)[0]) for question in questions]
    assert ["Fine." in reply for reply in replies] == [True, False, True]
    assert "I have given it up" in replies[1]
    assert sum("Crash" in user_text(request) for request in claude.requests) == 5


def test_job_engine_holds_only_ids_and_its_ended_jobs_are_deleted(bot, slack, claude):
    claude.will(say("Mombasa."))
    slack.answer(slack.mention("Zanzibar?"))
    jobs = "select name, serialization from workflow_status where name != 'expiry' order by name"
    wait_for(lambda: bot.rows(jobs) == [("answer", "portable_json"), ("review", "portable_json")])
    wait_for(lambda: not bot.rows("select 1 from workflow_status where status != 'SUCCESS'"))
    assert ("answer",) in bot.rows("select function_name from operation_outputs")
    tables = {name for (name,) in bot.rows("select name from sqlite_master where type = 'table'")} - set(
        metadata.tables
    )
    records = str([bot.rows(f"select * from {name}") for name in tables])
    assert ("Zanzibar" in records, "Mombasa" in records) == (False, False)

    bot.kill()
    bot.serve()
    wait_for(lambda: not bot.rows(jobs))


def test_question_whose_first_feedback_was_cut_off_by_a_crash_gets_one_reply(bot, slack, claude):
    slack.faults["chat.postMessage"].append("lost")
    question = slack.mention("Why?")
    wait_for(lambda: slack.calls_to("chat.postMessage"))
    bot.kill()
    wait_for(bot.serve().is_idle)
    assert ["An answer." in shown(reply) for reply in slack.replies(question)] == [True]


def test_answer_is_posted_although_the_disk_has_no_room_for_its_sources(footnote, slack, claude):
    footnote.serve()
    limit = 8_000_000  # bytes in any one file
    resource.prlimit(footnote.process.pid, resource.RLIMIT_FSIZE, (limit, limit))
    claude.will(say("It is 25 s", IDLE))
    text = f"{IDLE}\n" + "A line of no interest to anyone at all.\n" * 75_000
    question = slack.mention("How long?", files=[slack.upload(f"{n}.txt", f"{text}{n}".encode()) for n in range(4)])
    (report,) = slack.answer(question)
    assert all(words in shown(report) for words in ("It is 25 s [1]", IDLE, "no room for the text of the sources"))
    assert footnote.rows("select count(*) from sources") == [(0,)]

    slack.press(report, "context")
    assert IDLE in shown(wait_for(lambda: slack.views)[0])
    slack.answer(slack.mention("And?", thread_ts=question["ts"]))
    assert IDLE in user_text(claude.requests[-1])


def test_questions_of_one_second_are_answered_in_order_each_after_the_last_answer(bot, slack, claude):
    slack.rates.clear()
    claude.otherwise = lambda request: Reply([say(f"{CHAT_TAG}Answer {len(request['messages']) // 2}")])
    parent = slack.write("A thread")
    for number in range(12):
        slack.mention(f"Question {number}", thread_ts=parent["ts"])
    wait_for(bot.is_idle)
    assert [shown(reply).partition("\n")[0] for reply in slack.replies(parent)] == [f"Answer {n}" for n in range(12)]


def test_second_bot_is_kept_from_a_sqlite_file(tmp_path, monkeypatch):
    monkeypatch.setattr("bot.store.replicas._HANDOVER_SECONDS", 0)
    with (
        sole_bot(tmp_path / "a.sqlite"),
        pytest.raises(SettingsError, match="Another bot"),
        sole_bot(tmp_path / "a.sqlite"),
    ):
        pass


@pytest.mark.parametrize("faults", [["late"], [None, "late"]])
def test_post_that_appears_after_it_seemed_to_fail_leaves_no_second_message(bot, slack, faults):
    slack.faults["chat.postMessage"].extend(faults)
    question = slack.mention("Why?")
    wait_for(bot.is_idle)
    assert ["An answer." in shown(reply) for reply in slack.replies(question)] == [True]
