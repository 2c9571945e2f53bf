"""The bot as a process, from a Slack payload to the thread."""

import sqlite3
import sys
import threading
import time
from contextlib import closing
from itertools import pairwise
from pathlib import Path

from tests.samples import FORUM, GUIDE, IDLE, READS, SPEC, STREAMS, WIKI, WRITES
from tests.standins.claude_rules import user_text
from tests.standins.claude_script import fetch, say, search, snippet
from tests.standins.server import wait_for
from tests.standins.slack_payloads import BOT, edited, envelope
from tests.standins.slack_rules import links, pings, shown


def test_mention_gets_a_cited_report_in_its_thread(bot, slack, claude):
    claude.will(
        say("Let me look."),
        fetch(WIKI),
        search("gateway idle timeout", SPEC, GUIDE, FORUM),
        fetch(SPEC),
        fetch(GUIDE),
        say("**Raise the timeout.** "),
        say("Idle connections close after 25 seconds", IDLE),
        say(", and "),
        say("writes are not retried", WRITES),
        say(".\n- "),
        say("Reads are retried twice", READS),
        say(".\n- "),
        say("One user measured 60 seconds", snippet(FORUM, STREAMS, "Streams drop after a minute")),
        say("."),
    )
    (report,) = slack.answer(slack.mention(f"Why do we time out? <{WIKI}|our notes>"))

    *lines, summary = filter(None, shown(report).split("\n"))
    assert lines == [
        "⚠ I couldn't read wiki.example.com/timeouts: it needs a sign-in. Paste its text and ask again. "
        "This answer uses other sources.",
        "Raise the timeout. Idle connections close after 25 seconds [1], and writes are not retried [2].",
        "Reads are retried twice [3].",
        "One user measured 60 seconds [4].",
        "Gateway specification  example.org · copy of 2 Jan 2027",
        f"[1] {IDLE}",
        "Client guide: retries  docs.example.com · copy of 2 Jan 2027",
        f"[2] {WRITES}",
        f"[3] {READS}",
        "Streams drop after a minute  forum.example.net · search snippet",
        f"[4] {STREAMS[: STREAMS.index(' vendor')]} vendor …",
        "A second reader, which is a model and can be wrong, marked no statement.",
    ]
    assert summary.startswith("3 of 4 quotes found in their source; 1 search snippet not checked · ")
    assert f"{SPEC}#:~:text=The%20gateway%20closes%20any,idle%20for%2025%20seconds." in links(report)
    writes = [call.method for call in slack.calls if call.method.startswith("chat.") and call.method != "chat.update"]
    assert writes == ["chat.postMessage", "chat.postMessage", "chat.delete"]
    with closing(sqlite3.connect(bot.database)) as database:
        stored = dict(database.execute("select url, text from sources"))
        assert IDLE in stored[SPEC]
        assert database.execute("select count(*) from reports").fetchone() == (1,)


def test_one_answer_whatever_slack_repeats(bot, slack, claude):
    question = slack.mention("What is the timeout?")
    slack.send(envelope({**question, "type": "app_mention"}), retry=1)
    slack.answer(question)
    slack.send(envelope({**question, "type": "app_mention", "edited": {"ts": "9.9"}}))
    slack.send(envelope(edited(question, question["text"])))
    slack.answer(slack.mention("A later question", "C2"))
    assert len(slack.replies(question)) == 1
    assert len(claude.requests) == 2


def test_retry_of_an_event_that_never_arrived_is_answered(bot, slack):
    question = slack.write(f"<@{BOT}> What is the timeout?")
    slack.send(envelope({**question, "type": "app_mention"}), retry=2)
    assert "An answer." in shown(slack.answer(question)[0])


def test_edit_that_first_adds_the_mention_is_answered_once(bot, slack, claude):
    message = slack.say("What is the timeout?")
    text = f"<@{BOT}> What is the timeout?"
    slack.send(envelope(edited(message, text)))
    slack.send(envelope({**message, "type": "app_mention", "text": text, "edited": {"ts": "9.9"}}))
    assert len(slack.answer(message)) == len(claude.requests) == 1


def test_help_thanks_and_outsiders_need_no_model(bot, slack, claude):
    assert "Mention me with a question" in shown(slack.answer(slack.mention(""))[0])
    assert "תייגו אותי" in shown(slack.answer(slack.mention("עזרה"))[0])
    (declined,) = slack.answer(slack.mention("What is the timeout?", user_team="TOTHER"))
    assert "only answer people from the organisation" in shown(declined)
    thanks = slack.mention("Thanks! :pray:")
    wait_for(lambda: slack.messages["C1"][-1].get("reactions") == ["+1"])
    assert not slack.replies(thanks)
    assert not claude.requests


def test_outsiders_are_answered_when_allowed(footnote, slack):
    footnote.serve(FOOTNOTE_ALLOW_EXTERNAL="true")
    assert "An answer." in shown(slack.answer(slack.mention("Why?", user_team="TOTHER"))[0])


def test_empty_mention_reads_the_links_of_a_long_thread(bot, slack, claude):
    root = slack.write(f"See <{SPEC}>")
    slack.write("<https://alerts.example.com/1|Alert> fired", thread_ts=root["ts"], bot_id="BOTHER", user="UOTHER")
    for number in range(250):
        slack.write(f"Remark {number}", thread_ts=root["ts"])
    slack.write(f"And <{GUIDE}|docs.example.com/re…>", thread_ts=root["ts"])
    claude.will(fetch(GUIDE), fetch(SPEC), say("25 seconds", IDLE), say(", twice", READS))
    question = slack.mention("", thread_ts=root["ts"])

    assert "2 of 2 quotes found" in shown(slack.answer(question)[0])
    sent = user_text(claude.requests[0])
    assert sent.endswith(f"Read these links:\n{GUIDE}\n{SPEC}")
    assert sent.count("See ") == 1
    assert "Remark 249" in sent
    assert "Alert <[link]> fired" in sent


def test_follow_up_keeps_its_footnotes_without_research(bot, slack, claude):
    claude.will(fetch(SPEC), fetch(GUIDE), say("Idle for 25 seconds", IDLE), say(" and reads twice", READS))
    claude.will(say("קריאות נשלחות שוב פעמיים", READS), say("."))
    question = slack.mention(f"Compare <{SPEC}> and <{GUIDE}>")
    follow_up = slack.mention("בקיצור, בעברית", thread_ts=question["ts"])  # before the first is answered

    first, second = wait_for(lambda: len(claude.finished_at) == 2 and slack.answer(follow_up))
    assert shown(second).startswith("קריאות נשלחות שוב פעמיים [1].")
    assert f"[1] {READS}" in shown(second)
    assert "עותק מיום 2 בינואר 2027" in shown(second)
    assert "⚠" not in shown(second)
    assert set(links(second)) < set(links(first))


def test_consecutive_direct_messages_share_context(bot, slack, claude):
    claude.will(fetch(SPEC), say("Idle for 25 seconds", IDLE))
    claude.will(say("25 s", IDLE))
    slack.answer(slack.say(f"Read <{SPEC}>", "D1"))
    (report,) = slack.answer(slack.say("shorter", "D1"))
    assert f"[1] {IDLE}" in shown(report)
    slack.answer(slack.say("Something else", "D2"))
    assert IDLE not in user_text(claude.requests[2])


def test_unreadable_thread_is_said_and_the_question_still_answered(bot, slack):
    slack.scopes.remove("channels:history")
    (report,) = slack.answer(slack.mention("Why?", thread_ts=slack.write("Earlier")["ts"]))
    assert "I couldn't read this thread's earlier messages" in shown(report)


def test_progress_shows_the_steps_without_links(bot, slack, claude):
    done = threading.Event()
    claude.will(search("<!here> timeout https://evil.example/x", SPEC), fetch(SPEC), say("25 s", IDLE), hold=done)
    question = slack.mention("What is the timeout?")
    (edit,) = wait_for(lambda: slack.calls_to("chat.update"))
    done.set()
    assert shown(edit.arguments) == "Researching…\nSearching: <!here> timeout [link]\nReading example.org"
    assert not links(edit.arguments)
    assert not pings(edit.arguments)
    assert len(slack.answer(question)) == 1


def test_long_research_edits_sparingly_and_ends_in_a_message_that_everyone_sees(bot, slack, claude):
    claude.will(*(search(f"query {number}") for number in range(5)), say("Done."), seconds=7)
    slack.answer(slack.mention("What is the timeout?"))
    shows = [slack.calls_to("chat.postMessage")[0], *slack.calls_to("chat.update")[:-1]]  # The last is the report's.
    assert len(shows) > 1
    assert all(later.at - earlier.at >= 2.99 for earlier, later in pairwise(shows))
    assert not [call for call in slack.calls if "Stream" in call.method or call.error]


def test_failure_gets_one_clear_reply(bot, slack, claude):
    claude.will_refuse(402, "billing_error", "Traceback: secret detail")
    (reply,) = slack.answer(slack.mention("מה קורה עם השער?"))
    assert shown(reply).startswith("⚠ בחשבון Claude נגמרה היתרה")
    assert "secret detail" not in str(reply) + bot.log


def test_without_a_key_the_thread_is_told(footnote, slack, claude):
    footnote.serve(ANTHROPIC_API_KEY=None, ANTHROPIC_AUTH_TOKEN="sk-ant-standin-secret")
    assert "I have no Claude API key" in shown(slack.answer(slack.mention("Why?"))[0])
    assert not claude.requests


def test_secrets_and_message_text_stay_out_of_the_log(footnote, slack, claude):
    footnote.serve(FOOTNOTE_LOG_LEVEL="debug")
    slack.faults["chat.postMessage"].extend([None, "invalid_blocks", "is_archived"])
    claude.will(search("zanzibar"), say("The zanzibar answer."))
    (reply,) = slack.answer(slack.mention("The zanzibar merger?"))
    assert "Slack wouldn't take all of it" in shown(reply)
    assert "is_archived" in footnote.log
    assert "zanzibar" not in footnote.log
    assert "standin-" not in footnote.log


def test_bot_reconnects_when_slack_asks_or_drops_the_socket(bot, slack):
    for interrupt in (lambda socket: socket.send_json({"type": "disconnect"}), lambda socket: socket.close()):
        old = slack.sockets[-1]
        slack.run(interrupt(old))
        wait_for(lambda old=old: slack.sockets and old not in slack.sockets)
        assert slack.answer(slack.mention("Still there?"))


def test_bot_asks_for_a_new_address_after_a_failed_handshake(bot, slack):
    old, slack.failing_handshakes = slack.sockets[-1], 1
    slack.run(old.send_json({"type": "disconnect"}))
    wait_for(lambda: slack.sockets and old not in slack.sockets)
    assert slack.answer(slack.mention("Still there?"))
    assert not slack.failing_handshakes
    assert "standin-ticket" not in bot.log


def test_app_py_serves_and_ignores_oauth_variables(footnote, slack):
    script = Path(__file__).parents[2] / "app.py"
    footnote.serve([sys.executable, script], SLACK_CLIENT_ID="1.2", SLACK_CLIENT_SECRET="x")
    assert slack.answer(slack.mention("Why?"))
    assert "WARNING" not in footnote.log


def test_questions_beyond_the_concurrency_wait_their_turn(footnote, slack, claude):
    footnote.serve(FOOTNOTE_CONCURRENCY="2")
    done = threading.Event()
    claude.otherwise.hold = done
    questions = [slack.mention("Why?", f"C{number}") for number in range(4)]
    wait_for(lambda: len(claude.requests) == 2 and all(map(slack.replies, questions)))
    time.sleep(0.3)
    assert len(claude.requests) == 2
    done.set()
    assert all(len(slack.answer(question)) == 1 for question in questions)
