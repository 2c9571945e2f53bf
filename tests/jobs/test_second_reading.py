"""The second reading, from a mention to the edited report."""

import threading
from dataclasses import replace

import pytest

from tests.samples import IDLE, SPEC
from tests.standins.claude_script import Refusal, fetch, say
from tests.standins.server import wait_for
from tests.standins.slack_rules import buttons, links, pings, shown


@pytest.fixture
def pending(slack, claude):
    """Asks, and returns the question and its report while the reading waits for `pending.done`."""

    def ask():
        claude.will(fetch(SPEC), say("It waits 60 seconds", IDLE), say(". Everyone hates it."))
        claude.judge = lambda text: ("contradicted", "<!here> It says 25") if "60" in text else ("unsourced", "Who?")
        claude.reading_faults.append(lambda usual: replace(usual, hold=ask.done))
        question = slack.mention(f"How long? <{SPEC}>")
        wait_for(lambda: claude.readings and claude.streaming)
        return question, slack.report(question)

    ask.done = threading.Event()
    return ask


def test_report_is_posted_as_pending_then_marked_in_one_edit_and_a_contradiction_gets_a_reply(
    bot, slack, claude, pending
):
    claude.reading_usage = {"input_tokens": 90_000, "output_tokens": 22_000}
    question, report = pending()
    assert "Second reading pending" in shown(report)
    assert list(buttons(report)) == ["context", "export", "deeper", "stop"]
    pending.done.set()
    wait_for(bot.is_idle)

    _, reply = slack.replies(question)
    assert shown(report).startswith(
        "It waits 60 seconds [1].\xa0⚠¹ Everyone hates it.\xa0⚠²\n\n"
        "⚠¹ goes against its source: <!here> It says 25\n\n⚠² no source: Who?"
    )
    assert ("pending" in shown(report), list(buttons(report))) == (False, ["context", "export", "deeper"])
    assert [call.arguments["ts"] for call in slack.calls_to("chat.update")].count(report["ts"]) == 1
    assert shown(reply).endswith("in my report:\nIt waits 60 seconds. [1]\n<!here> It says 25")
    assert (links(reply), pings(reply), pings(report)) == (links(report)[:1], [], [])
    ((dollars, ceiling),) = bot.rows("select dollars, ceiling from spending")
    assert (dollars, ceiling, f" ${dollars:.2f} " in shown(report)) == (pytest.approx(claude.dollars), 0, True)


def test_reading_holds_up_no_follow_up(bot, slack, claude, pending):
    question, report = pending()
    assert "An answer." in shown(slack.answer(slack.mention("And?", thread_ts=question["ts"]))[0])
    assert "pending" in shown(report)


def test_reading_is_made_after_a_crash_and_both_attempts_are_counted(footnote, slack, claude, pending):
    footnote.serve()
    question, report = pending()
    footnote.kill()
    ((before,),) = footnote.rows("select dollars from spending")
    claude.reading_usage = {"input_tokens": 10_000, "output_tokens": 0}
    footnote.serve()
    wait_for(footnote.is_idle)
    assert (len(slack.replies(question)), len(claude.requests), len(claude.readings)) == (2, 1, 2)
    assert "marked 2 of 2" in shown(report)
    assert footnote.rows("select dollars from spending") == [(pytest.approx(before + 0.001),)]


def test_crash_after_the_reading_repeats_neither_it_nor_its_reply(footnote, slack, claude, pending):
    footnote.serve()
    question, report = pending()
    slack.faults["chat.update"].extend(["429"] * 30)
    pending.done.set()
    wait_for(lambda: "contradict" in shown(slack.replies(question)[-1]))
    footnote.kill()
    slack.faults.clear()
    footnote.serve()
    wait_for(footnote.is_idle)
    assert (len(slack.replies(question)), len(claude.readings), "marked 2 of 2" in shown(report)) == (2, 1, True)


def test_asker_can_stop_the_reading(bot, slack, claude, pending):
    question, report = pending()
    stale = dict(report)
    slack.press(report, "stop", "UOTHER")
    assert slack.ephemeral().startswith("Only the person who asked")
    slack.press(report, "stop")
    wait_for(lambda: bot.is_idle() and not claude.streaming)
    assert slack.replies(question) == [report]
    assert "The second reading was not made: it was stopped." in shown(report)
    slack.press(stale, "stop")
    assert slack.ephemeral() == "The research has already ended."


def test_deleting_the_question_ends_the_reading_and_stores_nothing_again(bot, slack, claude, pending):
    question, report = pending()
    slack.delete(question)
    wait_for(lambda: bot.is_idle() and not claude.streaming)
    assert (bot.rows("select * from reports"), "pending" in shown(report)) == ([], False)


def test_reading_that_fails_or_that_a_cap_forbids_is_said_not_to_have_been_made(footnote, slack, claude):
    footnote.serve(FOOTNOTE_DAILY_CAP_USD="0.5")
    claude.reading_faults.append(Refusal(400, "invalid_request_error"))
    assert "not made: the model gave no usable reply" in shown(slack.answer(slack.mention("Why?"))[0])
    claude.will(say("Because."), usage={"input_tokens": 250_000})
    assert "not made: a spending cap was reached" in shown(slack.answer(slack.mention("Why?"))[0])
    assert len(claude.readings) == 1


@pytest.mark.parametrize(
    ("method", "faults"),
    [
        ("chat.postMessage", [None, "invalid_blocks"]),
        ("chat.update", ["invalid_blocks"]),
        ("chat.update", ["cant_update_message"]),
    ],
)
def test_marks_arrive_although_slack_refuses_the_blocks_or_the_edit(bot, slack, claude, method, faults):
    claude.judge = lambda statement: ("unsourced", "")
    slack.faults[method].extend(faults)
    question = slack.mention("Why?")
    wait_for(bot.is_idle)
    (report,) = slack.replies(question)
    assert ("An answer.\xa0⚠\n\n⚠ no source" in shown(report), "pending" in shown(report)) == (True, False)
    assert bot.rows("select item from slack_references") == [(f"C1/{report['ts']}",)]


@pytest.mark.parametrize("crash", [False, True])
def test_report_that_is_deleted_while_it_is_read_does_not_come_back(footnote, slack, pending, crash):
    footnote.serve()
    question, report = pending()
    wait_for(lambda: footnote.rows("select 1 from questions where not blocks_conversation"))
    slack.delete(report)
    if crash:
        footnote.kill()
        footnote.serve()
    pending.done.set()
    wait_for(footnote.is_idle)
    assert (slack.replies(question), footnote.rows("select 1 from reports")) == ([], [])
