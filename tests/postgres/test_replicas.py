import json
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import yaml

from tests.jobs.test_caps import costing
from tests.jobs.test_report_buttons import files_in
from tests.samples import IDLE, SPEC, pass_the_doctor
from tests.standins.claude_script import say
from tests.standins.process import COMMAND
from tests.standins.server import free_port, wait_for
from tests.standins.slack_payloads import BOT, envelope
from tests.standins.slack_rules import shown

PROJECT = Path(__file__).parents[2]


def running_on_the_first(replicas, slack, claude, **reply):
    """Then the second is started, and gets whatever Slack sends."""
    replicas[0].serve()
    claude.will(say("From the first."), **reply)
    question = slack.mention("Why?")
    wait_for(lambda: claude.streaming)
    replicas[1].serve()
    return question


def test_dead_replicas_job_moves_to_a_live_one(replicas, slack, claude):
    question = running_on_the_first(replicas, slack, claude, fault="stalled")
    slack.send(envelope(question), retry=1)
    replicas[0].kill()
    wait_for(replicas[1].is_idle, 60)
    assert ["An answer." in shown(reply) for reply in slack.replies(question)] == [True]


def test_replica_that_was_wrongly_declared_dead_posts_nothing_and_works_on(replicas, slack, claude):
    done = threading.Event()
    question = running_on_the_first(replicas, slack, claude, hold=done)
    replicas[0].process.send_signal(signal.SIGSTOP)
    wait_for(replicas[1].is_idle, 60)
    done.set()
    replicas[0].process.send_signal(signal.SIGCONT)
    wait_for(lambda: "has taken the question over" in replicas[0].log)
    assert ["An answer." in shown(reply) for reply in slack.replies(question)] == [True]

    replicas[1].kill()
    wait_for(lambda: len(slack.sockets) == 1)
    assert len(slack.answer(slack.mention("Still there?", "C2"))) == 1


def test_replica_that_froze_during_an_export_uploads_no_second_file(replicas, slack, claude):
    replicas[0].serve()
    claude.will(say("It is 25 s", IDLE))
    question = slack.mention("How long?", files=[slack.upload("limits.txt", IDLE.encode())])
    (report,) = slack.answer(question)

    def freeze(method):
        if method == "files.getUploadURLExternal" and not frozen.is_set():
            replicas[0].process.send_signal(signal.SIGSTOP)
            frozen.set()

    frozen, slack.mischief = threading.Event(), freeze
    slack.press(report, "export")
    wait_for(frozen.is_set)
    wait_for(replicas[1].serve().is_idle, 60)
    replicas[0].process.send_signal(signal.SIGCONT)
    wait_for(lambda: "has taken the question over" in replicas[0].log)
    assert len(files_in(slack, question)) == 1


def test_replica_that_is_told_to_stop_hands_its_job_over_without_a_crash_counted(replicas, slack, claude):
    question = running_on_the_first(replicas, slack, claude, fault="stalled")
    replicas[0].process.terminate()
    assert replicas[0].process.wait(30) == 0
    assert len(slack.answer(question)) == 1
    assert replicas[1].rows("select crashes from questions") == [(0,)]
    assert "ERROR" not in replicas[0].log + replicas[1].log


def test_stop_edit_and_deletion_reach_the_replica_that_has_the_job(replicas, slack, claude):
    question = running_on_the_first(replicas, slack, claude, fault="stalled")
    claude.will(fault="stalled")
    question = slack.edit(question, f"<@{BOT}> Zanzibar?")
    wait_for(lambda: len(claude.requests) == 2 and claude.streaming == 1)
    slack.press(slack.progress(question))
    assert ([shown(reply) for reply in slack.answer(question)], claude.streaming) == (["Stopped."], 0)
    slack.delete(question)
    assert "Zanzibar" not in str(replicas[1].rows("select * from questions"))


def test_replicas_share_one_daily_cap(replicas, slack, claude):
    slack.rates.clear()
    claude.otherwise = costing(0.8, seconds=0.3)
    for bot in replicas:
        bot.serve()
    questions = [slack.write(f"<@{BOT}> Why? <{SPEC}>", f"C{number}") for number in range(50)]
    for number, question in enumerate(questions):
        slack.send(envelope(question), wait=False, socket=slack.sockets[number % 2])
    assert sum("daily spending cap" in shown(slack.answer(question)[0]) for question in questions) == 50 - len(
        claude.requests
    )
    assert 9 <= json.loads(replicas[0].run("usage", "--json").stdout)["usd"] <= 11


def test_questions_outlast_a_restart_of_the_database(replicas, postgres, slack, claude):
    bot, done = replicas[0].serve(), threading.Event()
    claude.will(say("25 s", IDLE), hold=done)
    running = slack.mention("Why?", files=[slack.upload("a.txt", IDLE.encode())])
    wait_for(lambda: claude.streaming)
    postgres.stop()
    try:
        done.set()
        unheard = slack.write(f"<@{BOT}> How?", "C2")
        first = slack.send(envelope(unheard), wait=False)
        wait_for(lambda: "Slack will send it again" in bot.log)
    finally:
        postgres.start()
    slack.send(envelope(unheard), retry=1)
    wait_for(bot.is_idle, 90)
    assert (len(slack.replies(running)), len(slack.replies(unheard)), len(claude.requests)) == (1, 1, 2)
    assert first not in slack.acknowledged


def test_database_that_is_out_of_reach_is_named_without_its_password(footnote):
    result = footnote.run("serve", FOOTNOTE_DATABASE_URL=f"postgres://me:hunter2@127.0.0.1:{free_port()}/x")
    assert (result.returncode, "cannot be opened" in result.stderr, "hunter2" in result.stderr) == (2, True, False)


def test_commands_of_the_image_and_the_compose_file_work_without_a_container(replicas, slack):
    """The replicas start at the same moment on an empty database, as under compose."""
    dockerfile, compose = (PROJECT / "Dockerfile").read_text(), yaml.safe_load((PROJECT / "compose.yml").read_text())
    (_, *command), (_, *health) = (
        json.loads(re.search(rf"^{line}.*?(\[.*)", dockerfile, re.M)[1]) for line in ("CMD", "HEALTHCHECK")
    )
    assert re.search(r"^USER [1-9]", dockerfile, re.M)
    assert compose["services"]["bot"]["deploy"]["replicas"] == len(replicas)

    def healthy(bot):
        return subprocess.run([sys.executable, *health], capture_output=True, **bot.options()).returncode == 0

    for bot in replicas:
        bot.settings |= {"FOOTNOTE_PORT": str(free_port()), "FOOTNOTE_HOST": "127.0.0.1"}
        assert not healthy(bot)
    for bot in replicas:
        bot.start([COMMAND, *command])
    wait_for(lambda: all(map(healthy, replicas)), 60)
    assert len(slack.answer(slack.mention("Why?"))) == 1


def test_database_that_takes_no_write_is_named_by_doctor_and_serve(replicas, claude):
    pass_the_doctor(claude)
    bot = replicas[0]
    assert bot.run("doctor").returncode == 0
    name = bot.settings["FOOTNOTE_DATABASE_URL"].rpartition("/")[2]
    bot.rows(f"alter database {name} set default_transaction_read_only = on")
    assert "cannot be written: read-only" in bot.run("doctor").stdout
    assert "cannot be written: read-only" in bot.run("serve").stderr


def test_password_with_a_bare_at_sign_is_refused_unseen(footnote):
    result = footnote.run("usage", FOOTNOTE_DATABASE_URL="postgresql://me:hun@ter2@127.0.0.1/x")
    assert ("Escape any @" in result.stderr, "ter2" in result.stderr) == (True, False)
