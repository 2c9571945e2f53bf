"""Fact-checks, from a shortcut or a mention to the thread."""

import threading

import pytest

from tests.samples import IDLE, SPEC
from tests.standins.claude_rules import user_text
from tests.standins.claude_script import Reply, fetch, fill, say, verdict
from tests.standins.server import wait_for
from tests.standins.slack_payloads import BOT, PERSON
from tests.standins.slack_rules import buttons, links, shown

CLAIM = "Connections may idle for a minute."
VERDICT = f"✗ Contradicted: {CLAIM}\nIt is 25 s [1]"
DIRECT = f"D{PERSON}"


def script(texts=(1,), **options):
    def reply(request):
        if "format" in request.get("output_config", {}):
            return Reply([fill(evidence=[], texts=list(texts), claims=[CLAIM], more=False)])
        return Reply([fetch(SPEC), verdict(1, "contradicted"), say("It is 25 s", IDLE)], **options)

    return reply


@pytest.fixture
def message(slack, claude):
    claude.otherwise = script()
    return slack.write(f"{CLAIM} <{SPEC}>", user="UAUTHOR")


def direct_thread(slack):
    return {**wait_for(lambda: slack.messages[DIRECT])[0], "channel": DIRECT}


def test_shortcut_checks_a_message_in_its_thread_once_at_the_askers_cost(bot, slack, claude, message):
    slack.fact_check(message)
    slack.fact_check(message, "UOTHER")
    assert slack.ephemeral().startswith("I've already checked this message")
    (report,) = slack.answer(message)
    assert VERDICT in shown(report)
    assert (list(buttons(report)), len(claude.requests)) == (["context", "export"], 2)
    assert bot.rows("select person, dollars > 0 from spending") == [(PERSON, 1)]

    slack.fact_check(slack.edit(message, f"{CLAIM} Really. <{SPEC}>"))
    wait_for(bot.is_idle)
    assert len(slack.replies(message)) == 2


@pytest.mark.parametrize("words", ["check:", "*Check:*", ": CHECK : please", "בדוק:"])
def test_prefix_checks_an_attached_draft(bot, slack, claude, words):
    claude.otherwise = script(texts=[2])
    (report,) = slack.answer(slack.mention(words, files=[slack.upload("draft.md", f"{CLAIM} {SPEC}".encode())]))
    assert ("✗ המקורות סותרים" if words == "בדוק:" else VERDICT) in shown(report)


def test_bare_prefix_gets_help_and_an_edit_that_adds_the_prefix_is_heard(bot, slack, claude):
    assert "fact-check a text" in shown(slack.answer(slack.mention("check:"))[0])
    claude.will(fault="stalled")
    claude.otherwise = script()
    question = slack.mention(f"{CLAIM} <{SPEC}>")
    wait_for(lambda: claude.streaming)
    slack.edit(question, f"<@{BOT}> check: {CLAIM} <{SPEC}>")
    assert VERDICT in shown(slack.answer(question)[0])


@pytest.mark.parametrize("error", ["not_in_channel", "channel_not_found", "restricted_action_read_only_channel"])
def test_where_the_bot_cannot_post_the_asker_gets_it_by_direct_message(bot, slack, claude, message, error):
    slack.closed["C1"] = error
    slack.fact_check(message)
    opening = direct_thread(slack)
    assert VERDICT in shown(slack.answer(opening)[0])
    assert shown(opening).startswith("I can't post where you asked")
    assert links(opening) == [f"https://stand-in.slack.com/archives/C1/p{message['ts'].replace('.', '')}"]
    slack.fact_check(message)
    wait_for(lambda: "already checked" in shown(slack.messages[DIRECT][-1]))
    assert len(claude.requests) == 2

    slack.fact_check(message, "UOTHER")
    wait_for(bot.is_idle)
    assert VERDICT in shown(slack.messages["DUOTHER"][-1])
    slack.delete(message)
    assert ("minute" in str(bot.rows("select request from questions")), bot.rows("select 1 from reports")) == (
        False,
        [],
    )


def test_report_that_was_written_before_the_bot_was_shut_out_is_not_paid_for_again(bot, slack, claude, message):
    claude.otherwise = script(hold=(done := threading.Event()))
    slack.fact_check(message)
    wait_for(lambda: len(claude.requests) == 2)
    slack.closed["C1"] = "not_in_channel"
    slack.faults["chat.postMessage"].extend([None, None, "lost"])
    done.set()
    assert VERDICT in shown(slack.answer(direct_thread(slack))[0])
    wait_for(bot.is_idle)
    assert (len(slack.messages[DIRECT]), len(claude.requests), len(claude.readings)) == (2, 2, 1)
    assert bot.rows("select url from sources") == [(SPEC,)]


@pytest.mark.parametrize("closed", [{}, {"C1": "not_in_channel"}])
def test_fact_check_survives_a_crash_and_obeys_stop(footnote, slack, claude, message, closed):
    slack.closed |= closed
    claude.otherwise = script(fault="stalled")
    footnote.serve()
    slack.fact_check(message)
    wait_for(lambda: len(claude.requests) == 2)
    thread = direct_thread(slack) if closed else message
    slack.press(slack.progress(thread))
    assert ([shown(reply) for reply in slack.answer(thread)], claude.streaming) == (["Stopped."], 0)

    slack.fact_check(message)
    wait_for(lambda: len(claude.requests) == 4)
    footnote.kill()
    claude.otherwise = script()
    footnote.serve()
    wait_for(footnote.is_idle)
    assert sum(VERDICT in shown(each) for each in slack.messages[thread["channel"]]) == 1
    assert not any("stop" in buttons(each) for each in slack.messages[thread["channel"]])


def test_fact_check_is_refused_at_the_daily_cap(footnote, slack, claude, message):
    footnote.serve(FOOTNOTE_DAILY_CAP_USD="0.5")
    claude.otherwise = script(usage={"input_tokens": 250_000})
    slack.fact_check(message)
    slack.answer(message)
    slack.fact_check(slack.write(CLAIM))
    assert ("your daily spending cap" in slack.ephemeral(), len(claude.requests)) == (True, 2)


def test_shortcut_that_cannot_be_followed_gets_a_private_reply(footnote, slack, claude, message):
    footnote.serve(FOOTNOTE_ALLOWED_CHANNELS="C1")
    slack.fact_check(message, team="TOTHER")
    assert slack.ephemeral().startswith("I only answer people from the organisation")
    slack.fact_check(slack.write(":tada:"))
    assert slack.ephemeral() == "This message has no text or file to check."
    slack.fact_check(slack.write("My report", user=BOT))
    assert slack.ephemeral().startswith("I don't fact-check my own messages")
    slack.closed["C2"] = "channel_not_found"
    slack.fact_check(slack.write(CLAIM, "C2"))
    assert shown(direct_thread(slack)).startswith("An admin has limited")
    assert (claude.requests, footnote.rows("select * from questions")) == ([], [])


def test_follow_up_knows_the_fact_check_and_deleting_the_message_deletes_it(bot, slack, claude, message):
    slack.fact_check(message)
    slack.answer(message)
    claude.will(say("It is 25 s", IDLE))
    slack.answer(slack.mention("Shorter", thread_ts=message["ts"]))
    assert IDLE in user_text(claude.requests[2])
    wait_for(bot.is_idle)
    slack.delete(message)
    assert not bot.rows(f"select 1 from reports where question_id like '{message['ts']}%'")


def test_check_that_had_no_result_can_be_asked_for_again(bot, slack, claude):
    claude.otherwise = script(texts=[2])
    message = slack.write("", files=[slack.upload("draft.md", f"{CLAIM} {SPEC}".encode())])
    slack.scopes.remove("files:read")
    slack.fact_check(message)
    assert "files:read" in shown(slack.answer(message)[0])
    slack.scopes.add("files:read")
    slack.faults["chat.postMessage"].extend([None, "too_many_attachments"])
    for ending in ("Slack wouldn't take all of it", VERDICT):
        slack.fact_check(message)
        wait_for(bot.is_idle)
        assert ending in shown(slack.replies(message)[-1])


def test_check_after_an_expired_one_has_its_whole_cap(bot, slack, message):
    slack.fact_check(message)
    wait_for(bot.is_idle)
    bot.rows("update spending set dollars = 0.95")
    for table in ("reports", "sources", "slack_references", "questions"):
        bot.rows(f"delete from {table}")
    slack.fact_check(message)
    wait_for(bot.is_idle)
    assert VERDICT in shown(slack.replies(message)[1])


def test_in_an_enterprise_a_sibling_workspace_may_use_the_shortcut_and_another_organisation_may_not(
    footnote, slack, message
):
    slack.enterprise = "EHOME"
    footnote.serve()
    slack.fact_check(message, "USTRANGER", "TOTHER")
    assert slack.ephemeral().startswith("I only answer people from the organisation")
    slack.fact_check(message, team="TSIBLING")
    assert VERDICT in shown(slack.answer(message)[0])


@pytest.mark.parametrize("deleted", [0, 1], ids=["opening", "report"])
def test_checked_words_leave_the_store_with_the_direct_message(bot, slack, claude, message, deleted):
    slack.closed["C1"] = "not_in_channel"
    slack.fact_check(message)
    opening = direct_thread(slack)
    posted = [opening, *slack.answer(opening)]
    wait_for(bot.is_idle)
    slack.delete(posted[deleted])
    wait_for(lambda: b"minute" not in bot.on_disk(), 5)
    slack.fact_check(message)
    wait_for(lambda: len(claude.requests) == 4)
