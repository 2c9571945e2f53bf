import json
import threading
from collections import Counter

import pytest

from tests.samples import IDLE, SPEC
from tests.standins.claude_script import Reply, fetch, say
from tests.standins.server import wait_for
from tests.standins.slack_rules import shown


def costing(dollars, **options):
    usage = {"input_tokens": round(dollars / 2e-6), "output_tokens": 0}
    return Reply([fetch(SPEC), say("25 s", IDLE)], usage=usage, **options)


def test_fifty_questions_at_once_from_one_person_spend_about_the_daily_cap(bot, slack, claude):
    slack.rates.clear()
    claude.otherwise = costing(0.8, seconds=0.3)
    questions = [slack.mention(f"Why? <{SPEC}>", f"C{number}") for number in range(50)]
    replies = Counter(shown(slack.answer(question)[0])[:44] for question in questions)

    spent = json.loads(bot.run("usage", "--json").stdout)["usd"]
    assert spent == pytest.approx(0.8 * len(claude.requests))
    assert 9 <= spent <= 11
    assert replies["⚠ You've reached your daily spending cap of "] == 50 - len(claude.requests)
    assert "25 s [1]" in shown(slack.answer(slack.mention(f"Why? <{SPEC}>", user="UOTHER"))[0])


def test_question_that_fits_only_once_another_ends_waits_for_it_and_says_so(footnote, slack, claude):
    footnote.serve(FOOTNOTE_MONTHLY_CAP_USD="1.5")
    done = threading.Event()
    claude.script.extend([costing(0.2, hold=done), costing(1.25)])
    slack.mention(f"Why? <{SPEC}>")
    wait_for(lambda: claude.streaming)
    second = slack.mention(f"Why? <{SPEC}>", "C2", user="U2")
    wait_for(lambda: "to stay within the spending cap" in shown(slack.progress(second)))
    assert len(claude.requests) == 1
    done.set()
    assert "25 s [1]" in shown(slack.answer(second)[0])
    assert "monthly spending cap of $1.50" in shown(slack.answer(slack.mention("Why?", "C3", user="U3"))[0])

    lines = [line.split() for line in footnote.run("usage").stdout.splitlines()]
    assert lines[0][3] == "$1.45,"
    assert lines[2:9] == [
        ["Person", "Questions", "Spent"],
        ["U2", "1", "$1.25"],
        ["UASKER", "1", "$0.20"],
        [],
        ["Channel", "Questions", "Spent"],
        ["C2", "1", "$1.25"],
        ["C1", "1", "$0.20"],
    ]
    assert lines[-5][1:] == ["2", "$1.45"]
    assert lines[-3:] == [["Step", "Cached", "Spent"], ["research", "0%", "$1.45"], ["all", "0%", "$1.45"]]
    printed = json.loads(footnote.run("usage", "--json").stdout)
    assert ([(step["step"], step["usd"]) for step in printed["by_step"]], printed["cached_share"]) == (
        [("research", 1.45)],
        0,
    )


def test_yesterdays_spending_does_not_count_for_today(bot, slack, claude):
    claude.script.append(costing(10))
    slack.answer(slack.mention(f"Why? <{SPEC}>"))
    assert "daily spending cap" in shown(slack.answer(slack.mention("Why?"))[0])
    bot.rows("update spending set day = date('now', '-1 day')")
    assert "An answer." in shown(slack.answer(slack.mention("Why?"))[0])


@pytest.mark.parametrize("command", [["serve"], ["ask", "Why?"]])
def test_model_without_a_price_is_refused(footnote, claude, command):
    result = footnote.run(*command, FOOTNOTE_FAST_MODEL="a-gateway-model")
    assert (result.returncode, claude.requests) == (2, [])
    assert "Set FOOTNOTE_PRICES=a-gateway-model=IN/OUT" in result.stderr


def test_those_who_wait_for_money_keep_nobody_else_waiting(footnote, slack, claude):
    footnote.serve(FOOTNOTE_CONCURRENCY="2", FOOTNOTE_DAILY_CAP_USD="1")
    claude.will(fault="stalled")
    for number in range(4):
        slack.mention("Why?", f"C{number}")
    wait_for(lambda: claude.streaming)
    assert "An answer." in shown(slack.answer(slack.mention("How?", "C9", user="U2"))[0])
