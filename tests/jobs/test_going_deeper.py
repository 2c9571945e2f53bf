"""Deep research, from a button or a mention to the thread."""

import json
import threading

import pytest

from tests.samples import GUIDE, PARTS, deep_script, word_text
from tests.standins.claude_rules import user_text
from tests.standins.claude_script import Refusal, Reply, fetch, read, say, search
from tests.standins.server import wait_for
from tests.standins.slack_payloads import BOT, envelope
from tests.standins.slack_rules import buttons, shown

DEEP = "Streams last a minute [1], reads are retried [2] and idling is short [3]"
STALLED = dict.fromkeys(PARTS, Reply([search("x", GUIDE), fetch(GUIDE)], fault="stalled"))


@pytest.fixture
def answered(bot, slack):
    question = slack.mention("How does it behave?")
    return question, slack.answer(question)[0]


def test_button_shows_its_cap_and_gives_one_deep_report_at_the_pressers_cost(bot, slack, claude, answered):
    question, report = answered
    button = buttons(report)["deeper"]
    assert (button["text"]["text"], "up to $5.00" in button["confirm"]["text"]["text"]) == (
        "Go deeper (up to $5.00)",
        True,
    )
    slack.answer(slack.mention("And?", thread_ts=question["ts"]))
    claude.requests.pop()
    claude.otherwise = deep_script()
    slack.press(report, "deeper", "UOTHER")
    slack.press(report, "deeper")
    assert slack.ephemeral().startswith("I've already taken this question deeper")
    wait_for(bot.is_idle)
    deep = slack.replies(question)[2]
    assert (DEEP in shown(deep), list(buttons(deep)), len(claude.requests)) == (True, ["context", "export"], 6)
    assert bot.rows("select person from spending order by question_id") == [("UASKER",), ("UOTHER",), ("UASKER",)]

    claude.otherwise = Reply([])
    slack.answer(slack.mention("Shorter", thread_ts=question["ts"]))
    said = [message["content"] for message in claude.requests[6]["messages"] if message["role"] == "assistant"]
    assert [text[:10] for text in said] == ["An answer.", "An answer.", "Streams la"]


def test_progress_has_the_cap_from_the_start_and_a_line_for_each_part(bot, slack, claude):
    first, second, _ = PARTS
    slow = Reply([search("x", GUIDE), fetch(GUIDE)], hold=(done := threading.Event()))
    claude.otherwise = deep_script({first: Refusal(400, "billing_error"), second: slow}, closing=Reply([]))
    question = slack.mention("deep: How does it behave?")
    progress = slack.progress(question)
    assert shown(slack.calls_to("chat.postMessage")[0].arguments) == "Deep research, for up to $5.00. Researching…"
    assert wait_for(lambda: "failed" in shown(progress) and shown(progress)).splitlines()[1:] == [
        "1. How long may a connection idle? — failed",
        "2. What is retried? — Reading docs.example.com",
        "3. How long do streams last? — done",
    ]
    assert bot.rows("select ceiling from spending") == [(5,)]
    done.set()


def test_stop_ends_every_part_and_the_button_then_works_again(bot, slack, claude, answered):
    question, report = answered
    claude.otherwise = deep_script(STALLED)
    slack.press(report, "deeper")
    wait_for(lambda: claude.streaming == 3)
    slack.press(slack.replies(question)[-1])
    assert (shown(slack.answer(question)[-1]), claude.streaming) == ("Stopped.", 0)
    ((dollars, ceiling),) = bot.rows("select dollars, ceiling from spending where question_id like '%deeper'")
    assert (dollars > 3 * 0.025, ceiling) == (True, 0)

    claude.otherwise = deep_script()
    slack.press(report, "deeper")
    wait_for(bot.is_idle)
    assert DEEP in shown(slack.replies(question)[-1])


def test_deep_research_survives_a_crash_within_its_one_cap(footnote, slack, claude):
    footnote.serve()
    claude.otherwise = deep_script(STALLED)
    question = slack.mention("deep: How does it behave?")
    wait_for(lambda: claude.streaming == 3)
    footnote.kill()
    ((before,),) = footnote.rows("select dollars from spending")
    claude.otherwise = deep_script(usage={"input_tokens": 50_000, "output_tokens": 0})
    footnote.serve()
    (report,) = slack.answer(question)
    assert (DEEP in shown(report), before > 3 * 0.015) == (True, True)
    assert footnote.rows("select dollars from spending") == [(pytest.approx(before + 0.53),)]


def test_deep_research_counts_against_the_daily_cap(footnote, slack, claude):
    footnote.serve(FOOTNOTE_DAILY_CAP_USD="1.1")
    claude.otherwise = deep_script(usage={"input_tokens": 100_000, "output_tokens": 0})
    assert DEEP in shown(slack.answer(slack.mention("deep: How?"))[0])
    assert "daily spending cap of $1.10" in shown(slack.answer(slack.mention("Why?"))[0])


def test_edit_that_asks_for_deep_research_is_only_offered(bot, slack, claude):
    claude.will(fault="stalled")
    question = slack.mention("Why?")
    wait_for(lambda: claude.streaming)
    slack.edit(question, f"<@{BOT}> deep: Why?")
    wait_for(lambda: "again" in buttons(slack.replies(question)[-1]))
    assert bot.rows("select ceiling from spending") == [(1,)]


def test_deep_research_that_takes_what_is_left_starves_no_second_reading(footnote, slack, claude):
    footnote.serve(FOOTNOTE_DAILY_CAP_USD="4")
    claude.will(say("Because."), hold=(done := threading.Event()))
    claude.otherwise = deep_script(STALLED)
    first = slack.mention("Why?")
    wait_for(lambda: claude.streaming)
    slack.progress(slack.mention("deep: How?"))
    slack.faults["chat.postMessage"].append("429")
    done.set()
    assert "marked no statement" in shown(slack.answer(first)[0])


def test_presser_is_told_when_the_bot_can_no_longer_post(bot, slack, claude, answered):
    slack.closed["C1"] = "not_in_channel"
    for action in ("deeper", "export"):
        slack.press(answered[1], action)
        assert shown(wait_for(lambda: slack.messages["DUASKER"]).pop()).startswith("I can't post in that conversation")
    assert len(claude.requests) == 1


@pytest.mark.parametrize("shared", [False, True])
def test_parts_read_a_private_host_only_where_no_outsider_sees_the_reply(footnote, slack, claude, site, shared):
    footnote.serve(FOOTNOTE_DOWNLOADS="true", FOOTNOTE_PRIVATE_HOSTS="127.0.0.1")
    url, (part, *_) = site.serve("/salaries", "The director earns a fortune.", "text/plain"), PARTS
    turns = iter([Reply([search("x", url), fetch(url, "unsupported_content_type"), read(url, words="director")])])
    script = deep_script(parts={part: PARTS[part]}, cited=[], closing=Reply([say("Nothing.")]))
    claude.otherwise = lambda request: next(turns, Reply([say("Done.")])) if "tools" in request else script(request)
    question = slack.write(f"<@{BOT}> deep: Who earns what?")
    slack.send(envelope(question, is_ext_shared_channel=shared))
    slack.answer(question)
    assert (bool(site.paths), "a fortune" in json.dumps(claude.requests)) == (not shared, not shared)


def test_deep_report_of_an_edited_question_is_exported_only_by_the_questions_author(bot, slack, claude, answered):
    question, report = answered
    claude.otherwise = deep_script()
    slack.press(report, "deeper", "UOTHER")
    wait_for(lambda: len(slack.replies(question)) > 1 and bot.is_idle())
    deep = slack.replies(question)[1]
    slack.edit(question, "Never mind")
    slack.press(deep, "export", "UOTHER")
    assert slack.ephemeral().startswith("The question has been edited since this report")
    slack.press(deep, "export")
    wait_for(lambda: any("files" in reply for reply in slack.replies(question)))


def test_report_in_hebrew_keeps_its_question_for_the_export_and_for_going_deeper(bot, slack, claude, answered):
    question, _ = answered
    claude.will(say("<chat/>You are welcome."))
    slack.answer(slack.mention("That helps", thread_ts=question["ts"]))
    claude.requests.pop()
    claude.will(say("הוא מתנהג יפה מאוד."))
    report = slack.answer(slack.mention("in Hebrew", thread_ts=question["ts"]))[0]
    slack.press(report, "export")
    (file,) = wait_for(lambda: [file for reply in slack.replies(question) for file in reply.get("files", ())])
    assert file["name"].startswith("How does it behave ")
    assert "דוח מחקר" in word_text(slack.files[file["id"]][1])

    claude.otherwise = deep_script()
    slack.press(report, "deeper")
    wait_for(lambda: len(claude.requests) > 2 and bot.is_idle())
    assert "<question>How does it behave?\nAnswer in the language with the code he.</question>" in user_text(
        claude.requests[2]
    )
