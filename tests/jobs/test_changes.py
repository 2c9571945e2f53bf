"""Stopping, editing and deleting a question, and the lists of who may ask."""

import json
import threading

import pytest

from tests.samples import IDLE, SPEC
from tests.standins.claude_rules import user_text
from tests.standins.claude_script import fetch, say
from tests.standins.server import wait_for
from tests.standins.slack_payloads import BOT, BOT_ID, envelope
from tests.standins.slack_rules import buttons, shown


def stalled(slack, claude, text="Why?", **fields):
    claude.will(fetch(SPEC), say("Half"), fault="stalled")
    question = slack.mention(f"{text} <{SPEC}>", **fields)
    wait_for(lambda: claude.streaming)
    return question


def test_stop_ends_the_stream_and_counts_an_estimate_but_only_for_the_asker(bot, slack, claude):
    question = stalled(slack, claude)
    progress = slack.progress(question)
    slack.press(progress, user="UOTHER")
    assert (slack.ephemeral(), claude.streaming) == ("Only the person who asked can do that.", 1)

    slack.press(progress)
    assert [shown(reply) for reply in slack.answer(question)] == ["Stopped."]
    assert (claude.streaming, len(claude.requests)) == (0, 1)
    ((dollars, ceiling),) = bot.rows("select dollars, ceiling from spending")
    assert (dollars > 0.01, ceiling) == (True, 0)
    slack.press(progress)
    assert slack.ephemeral() == "The research has already ended."


def test_waiting_question_is_told_so_and_can_be_stopped_before_its_turn(bot, slack, claude):
    first = stalled(slack, claude)
    second, third = (slack.mention(text, thread_ts=first["ts"]) for text in ("And?", "Then?"))
    waiting = [slack.progress(second), slack.progress(third)]
    assert all(shown(message).startswith("Waiting for the question before") for message in waiting)
    slack.press(
        next(m for m in slack.replies(second) if m["metadata"]["event_payload"]["request"].startswith(second["ts"]))
    )
    wait_for(lambda: "Stopped." in map(shown, slack.replies(second)))
    assert claude.streaming == 1

    slack.press(slack.progress(first))
    wait_for(bot.is_idle)
    assert [shown(reply).partition("\n")[0][-8:] for reply in slack.replies(first)][:2] == ["Stopped."] * 2
    assert all("Then?</question>" in user_text(request) for request in claude.requests[1:])
    assert "An answer." in shown(slack.replies(first)[2])


def test_question_beyond_the_concurrency_is_told_that_it_waits_and_then_that_it_runs(footnote, slack, claude):
    footnote.serve(FOOTNOTE_CONCURRENCY="1")
    first = stalled(slack, claude)
    claude.will(fault="stalled")
    progress = slack.progress(slack.mention("Why?", "C2"))
    assert shown(progress).startswith("Waiting for my turn")
    slack.press(slack.progress(first))
    wait_for(lambda: shown(progress).startswith("Researching"))


def test_edit_restarts_the_research_once_and_a_second_is_offered(bot, slack, claude):
    question, done = stalled(slack, claude, "Wy?"), threading.Event()
    claude.will(say("Because."), hold=done)
    question = slack.edit(question, f"<@{BOT}> Why?")
    wait_for(lambda: len(claude.requests) == 2)
    slack.edit(question, f"<@{BOT}> Why not?")
    wait_for(lambda: len(slack.replies(question)) == 2)
    done.set()

    offer, report = slack.answer(question)
    assert (list(buttons(offer)), "Because." in shown(report)) == (["again"], True)
    assert ["Why?</question>" in user_text(request) for request in claude.requests] == [False, True]


def test_edits_while_waiting_for_a_turn_use_up_no_restart(footnote, slack, claude):
    footnote.serve(FOOTNOTE_CONCURRENCY="1")
    first = stalled(slack, claude)
    question = slack.mention("Wy?", "C2")
    for words in ("Why?", "Why not?"):
        wait_for(lambda: not footnote.rows("select 1 from workflow_status where status = 'ENQUEUED'"))
        question = slack.edit(question, f"<@{BOT}> {words}")
        wait_for(lambda: any(words in row[0] for row in footnote.rows("select request from questions")))  # noqa: B023
        wait_for(lambda: not footnote.rows("select 1 from questions where signal is not null"))
    slack.press(slack.progress(first))
    assert len(slack.answer(question)) == 1
    assert "Why not?</question>" in user_text(claude.requests[-1])


def test_edit_after_the_answer_offers_once_to_answer_the_latest_words(bot, slack, claude):
    question = slack.mention("Why?")
    slack.answer(question)
    slack.edit(slack.edit(question, f"<@{BOT}> How?"), f"<@{BOT}> How much?")
    wait_for(bot.is_idle)
    _, offer = slack.replies(question)
    assert len(claude.requests) == 1

    slack.press(offer, user="UOTHER")
    assert "Only the person" in slack.ephemeral()
    slack.press(offer)
    slack.press(offer)
    assert "already taken up" in slack.ephemeral()
    wait_for(lambda: bot.is_idle() and offer not in slack.replies(question))
    assert (len(slack.replies(question)), len(claude.requests)) == (2, 2)
    assert user_text(claude.requests[1]).endswith("How much?</question>")


def test_edit_that_takes_the_mention_away_stops_the_research(bot, slack, claude):
    question = slack.edit(stalled(slack, claude), "Never mind")
    assert ([shown(reply) for reply in slack.answer(question)], claude.streaming) == (["Stopped."], 0)


def test_edit_when_too_little_money_is_left_for_a_restart_is_offered_instead(bot, slack, claude):
    claude.will(fetch(SPEC), stop="pause_turn", usage={"input_tokens": 300_000})
    claude.will(fault="stalled")
    question = slack.mention(f"Why? <{SPEC}>")
    wait_for(lambda: len(claude.requests) == 2)
    slack.edit(question, f"<@{BOT}> How?")
    wait_for(lambda: "again" in buttons(slack.replies(question)[-1]))
    assert len(claude.requests) == 2


def test_waiting_question_is_told_so_although_slack_refuses_at_first(bot, slack, claude):
    first = stalled(slack, claude)
    slack.faults["chat.postMessage"].append("429")
    assert shown(slack.progress(slack.mention("And?", thread_ts=first["ts"]))).startswith("Waiting")


def test_reply_that_landed_in_the_channel_is_found_although_its_response_was_lost(bot, slack):
    question = slack.write(f"<@{BOT}> Why?")
    slack.delete(question, tell=False)
    slack.faults["chat.postMessage"].append("lost")
    slack.send(envelope(question))
    wait_for(bot.is_idle)
    assert slack.messages["C1"] == []


def test_question_in_a_thread_that_was_deleted_while_the_bot_was_down_is_dropped(bot, slack, claude):
    question = stalled(slack, claude, thread_ts=slack.write("A thread")["ts"])
    bot.kill()
    slack.delete(question, tell=False)
    wait_for(bot.serve().is_idle)
    assert (slack.replies(question), len(claude.requests)) == ([], 1)


def test_deleting_the_question_stops_it_and_leaves_nothing(bot, slack, claude):
    question = stalled(slack, claude, "The zanzibar merger?")
    slack.delete(question)
    wait_for(bot.is_idle)
    slack.send(envelope(question), retry=1)
    assert (claude.streaming, len(claude.requests), bot.is_idle()) == (0, 1, True)
    assert [message.get("subtype") for message in slack.messages["C1"]] == ["tombstone"]
    assert b"zanzibar" not in bot.on_disk()


@pytest.mark.parametrize("order", ["deletion first", "retry without the deletion", "first delivery"])
def test_no_reply_to_a_deleted_question_stays_in_the_channel(bot, slack, claude, order):
    question = slack.write(f"<@{BOT}> Why?")
    slack.delete(question, tell=order == "deletion first")
    slack.send(envelope(question), retry=int(order != "first delivery"))
    wait_for(bot.is_idle)
    assert (slack.messages["C1"], claude.requests) == ([], [])
    # Only a deletion in the very moment of asking cannot be known before the progress message is posted.
    assert len(slack.calls_to("chat.postMessage")) == (order == "first delivery")


@pytest.mark.parametrize("deleted", ["question", "file", "quoted message", "report"])
def test_what_was_stored_goes_when_its_message_or_file_is_deleted(bot, slack, claude, deleted):
    file = slack.upload("Zanzibar.txt", f"Zanzibar is secret. {IDLE}".encode())
    remark = slack.write("Mombasa agrees.")
    aside = slack.write("Lunch?", thread_ts=remark["ts"])
    claude.will(say("Idle", IDLE), say(" agreed", "Mombasa agrees."))
    question = slack.mention("Why?", files=[file], thread_ts=remark["ts"])
    (report,) = slack.answer(question)
    wait_for(bot.is_idle)
    slack.delete(aside)
    assert all(word in bot.on_disk() for word in (b"Zanzibar", b"Mombasa"))
    assert b"Lunch" not in bot.on_disk()

    if deleted == "file":
        slack.send(envelope({"type": "file_deleted", "file_id": file["id"]}))
    else:
        slack.delete({"question": question, "quoted message": remark, "report": report}[deleted])
    assert not any(word in bot.on_disk() for word in (b"Zanzibar is", b"Mombasa"))
    assert (b"Zanzibar" in bot.on_disk()) == (deleted not in ("question", "file"))  # The question names its file.
    assert bot.rows("select count(*) from spending") == [(1,)]


def test_file_deleted_during_the_research_is_not_kept(bot, slack, claude):
    file, done = slack.upload("Zanzibar.txt", f"Zanzibar. {IDLE}".encode()), threading.Event()
    claude.will(say("Idle", IDLE), hold=done)
    question = slack.mention("Why?", files=[file])
    wait_for(lambda: claude.streaming)
    slack.send(envelope({"type": "file_deleted", "file_id": file["id"]}))
    done.set()
    slack.answer(question)
    wait_for(bot.is_idle)
    assert bot.rows("select * from sources") == []
    assert "Zanzibar" not in str(bot.rows("select * from questions"))


def test_old_questions_are_deleted_and_chatter_is_never_stored(bot, slack):
    question = slack.mention("The zanzibar merger?")
    slack.answer(question)
    slack.delete(slack.say("Mombasa, between us."))
    wait_for(bot.is_idle)
    assert bot.rows("select count(*) from questions") == [(1,)]

    bot.rows("update questions set finished_at = datetime(finished_at, '-31 days')")
    bot.kill()
    bot.serve()
    wait_for(lambda: b"zanzibar" not in bot.on_disk())
    assert b"Mombasa" not in bot.on_disk()


def test_lists_bind_questions_and_buttons(footnote, slack, claude):
    footnote.serve(FOOTNOTE_ALLOWED_CHANNELS="C1", FOOTNOTE_ALLOWED_USERS="UASKER")
    for refused in (
        slack.mention("Zanzibar?", "C2"),
        slack.say("Zanzibar?", "D1"),
        slack.mention("Zanzibar?", user="U2"),
    ):
        assert "An admin has limited" in shown(slack.answer(refused)[0])
    assert not claude.requests
    assert b"Zanzibar" not in footnote.on_disk()

    question = slack.mention("Why?")
    slack.answer(question)
    slack.edit(question, f"<@{BOT}> How?")
    wait_for(footnote.is_idle)
    footnote.kill()
    footnote.serve(FOOTNOTE_ALLOWED_CHANNELS="dm")
    slack.press(slack.replies(question)[1])
    assert "An admin has limited" in slack.ephemeral()
    assert "An answer." in shown(slack.answer(slack.say("Why?", "D1"))[0])
    assert "How?" not in json.dumps(claude.requests)


def test_nothing_is_spent_where_the_bot_cannot_post(bot, slack, claude):
    slack.faults["chat.postMessage"].append("not_in_channel")
    slack.mention("Why?")
    wait_for(bot.is_idle)
    assert not claude.requests
    assert not any(message.get("bot_id") == BOT_ID for message in slack.messages["C1"])


def test_taking_the_mention_away_stops_a_second_answer_and_putting_it_back_is_offered(bot, slack, claude):
    slack.answer(question := slack.mention("Why?"))
    question = slack.edit(question, f"<@{BOT}> How?")
    wait_for(bot.is_idle)
    claude.will(fault="stalled")
    slack.press(slack.replies(question)[-1])
    wait_for(lambda: claude.streaming)
    question = slack.edit(question, "How?")
    wait_for(bot.is_idle)
    assert (shown(slack.replies(question)[-1]), claude.streaming) == ("Stopped.", 0)

    slack.edit(question, f"<@{BOT}> How?")
    wait_for(lambda: "again" in buttons(slack.replies(question)[-1]))


def test_request_that_cannot_be_loaded_is_given_up_unseen_and_holds_up_nothing(bot, slack, claude):
    first = stalled(slack, claude)
    second = slack.mention("Zanzibar?", thread_ts=first["ts"])
    wait_for(lambda: not bot.rows("select 1 from questions where posted is null"))
    bot.rows(f"""update questions set request = '{{"kind": "Zanzibar"}}' where ts = '{second["ts"]}'""")
    slack.press(slack.progress(first))
    wait_for(bot.is_idle)
    assert "Zanzibar" not in bot.log + str(bot.rows("select * from workflow_status"))
