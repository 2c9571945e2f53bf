"""In context and Export, and what every button of a report says when it cannot be followed."""

import threading
from dataclasses import replace

import pytest

from tests.samples import IDLE, SPEC, filler, word_text
from tests.standins.claude_script import Page, fetch, say
from tests.standins.server import wait_for
from tests.standins.slack_payloads import BOT, envelope, pressed
from tests.standins.slack_rules import buttons, pings, shown, walk

ALL = ("context", "export", "deeper")


@pytest.fixture
def asked(slack, claude):
    def ask(text="How long?", answer="It is 25 s"):
        claude.will(fetch(SPEC), say(answer, IDLE))
        question = slack.mention(f"{text} <{SPEC}>")
        return question, slack.answer(question)[0]

    return ask


def bold(view):
    return [part["text"] for part in walk(view) if part.get("type") == "text" and "bold" in part.get("style", ())]


def files_in(slack, question):
    return [slack.files[file["id"]] for reply in slack.replies(question) for file in reply.get("files", ())]


def test_quote_is_shown_in_its_paragraph_as_it_was_read_with_its_date_and_translation(bot, slack, claude, asked):
    claude.translate = lambda quote: "השער סוגר חיבור אחרי 25 שניות."
    _, report = asked("כמה זמן?", "25 שניות")
    claude.web[SPEC] = Page("Gone.")
    slack.press(report, "context", "UOTHER")
    (view,) = wait_for(lambda: slack.views)
    assert "עותק מיום 2 בינואר 2027" in shown(view)
    assert f"It sits before every service. {IDLE} Pings count as traffic.\nתרגום מכונה: השער סוגר" in shown(view)
    assert (bold(view), len(claude.requests)) == ([IDLE], 1)
    assert "תרגום מכונה: השער סוגר" in shown(report)


def test_attached_files_quotes_are_shown_page_by_page_and_stay_text(bot, slack, claude):
    paragraphs = [f"<!channel> {filler(number)}".replace("\n", " ") for number in range(30)]
    quotes = [filler(number).splitlines()[5] for number in range(30)]
    claude.will(*(say(f"Lot {number}. ", quote) for number, quote in enumerate(quotes)))
    question = slack.mention("Which lots?", files=[slack.upload("lots.txt", "\n\n".join(paragraphs).encode())])
    slack.press(slack.answer(question)[-1], "context")
    views = [wait_for(lambda: slack.views)[0]]
    while "next" in buttons(views[-1]):
        slack.press(views[-1], "next")
        views.append(wait_for(lambda: slack.views[0] is not views[-1] and slack.views[0]))
    assert [text for view in views for text in bold(view)] == quotes
    assert all("lots.txt  copy of " in shown(view) and not pings(view) for view in views)
    assert (len(views) > 1, list(buttons(views[-1]))) == (True, ["previous"])

    slack.delete(question)
    slack.press(views[-1], "previous")
    wait_for(lambda: "I no longer have this report" in shown(slack.views[0]))


def test_dialog_that_slack_will_not_open_is_explained(bot, slack, asked):
    slack.send(pressed(asked()[1], "context") | {"trigger_id": "trigger-0"})
    assert slack.ephemeral() == "I couldn't open the quotes. Please press the button again."


def test_export_waits_for_the_second_reading_and_gives_one_file_even_through_a_crash(footnote, slack, claude):
    footnote.serve()
    claude.will(say("It is 60 s", IDLE))
    claude.judge = lambda statement: ("beyond", "It says 25")
    claude.reading_faults.append(lambda usual: replace(usual, hold=threading.Event()))
    question = slack.mention("How long?", files=[slack.upload("limits.txt", IDLE.encode())])
    report = slack.report(question)
    wait_for(lambda: claude.readings)
    slack.press(report, "export")
    slack.press(report, "export", "UOTHER")
    assert {slack.ephemeral()[:22], slack.ephemeral()[:22]} == {"I'll put the Word file", "The Word file is alrea"}
    footnote.kill()
    assert not files_in(slack, question)

    footnote.serve()
    wait_for(footnote.is_idle)
    ((file, data),) = files_in(slack, question)
    assert (file["name"][:11], file["name"][-5:]) == ("How long 20", ".docx")
    text = word_text(data)
    assert all(part in text for part in ("How long?", "goes beyond its source: It says 25", IDLE, "private Slack file"))
    assert "$" not in text


@pytest.mark.parametrize("fault", ["lost", "dropped", "late", "429"])
def test_file_is_shared_once_whatever_becomes_of_slacks_response(bot, slack, asked, fault):
    question, report = asked()
    slack.faults["files.completeUploadExternal"].append(fault)
    slack.press(report, "export")
    wait_for(bot.is_idle)
    assert len(files_in(slack, question)) == 1


def test_export_can_be_had_again_after_a_failure_or_once_its_file_is_deleted(bot, slack, claude, asked):
    question, report = asked()
    slack.scopes.remove("files:write")
    slack.press(report, "export")
    assert "add the files:write scope" in slack.ephemeral()
    slack.scopes.add("files:write")
    for count in (1, 2):
        slack.press(report, "export")
        wait_for(bot.is_idle)
        files = files_in(slack, question)
        assert len(files) == count
        slack.send(envelope({"type": "file_deleted", "file_id": files[-1][0]["id"]}))

    slack.answer(slack.mention("And?", thread_ts=question["ts"]))
    assert ("docx" in str(claude.requests[1]), "How long?" in str(claude.requests[1])) == (False, True)


def test_buttons_are_refused_to_those_who_may_not_and_on_an_expired_report(footnote, slack, claude, asked):
    footnote.serve(FOOTNOTE_ALLOWED_USERS="UASKER, UGUEST")
    question, report = asked()
    for action in ALL:
        slack.press(report, action, "UOTHER")
        assert slack.ephemeral().startswith("An admin has limited")
        slack.press(report, action, "UGUEST", "TOTHER")
        assert slack.ephemeral().startswith("I only answer people from the organisation")
        slack.press({**report, "channel": "C2"}, action)
        assert slack.ephemeral().startswith("I no longer have this report")
    wait_for(footnote.is_idle)
    footnote.kill()
    footnote.serve(FOOTNOTE_RETENTION_DAYS="0.000000001")
    wait_for(lambda: not footnote.rows("select 1 from questions"))
    for action in ALL:
        slack.press(report, action)
        assert slack.ephemeral().startswith("I no longer have this report")
    assert (slack.views, slack.replies(question), len(claude.requests)) == ([], [report], 1)


def test_small_talk_has_no_buttons(bot, slack, claude):
    claude.will(say("<chat/>Hello."))
    assert not buttons(slack.answer(slack.mention("Hi"))[0])


@pytest.mark.parametrize("words", ["Never mind", f"<@{BOT}> Never mind"])
def test_words_that_were_edited_away_are_sent_out_again_only_by_their_author(bot, slack, asked, words):
    question, report = asked("Is Zanzibar safe?")
    slack.edit(question, words)
    for action in ("export", "deeper"):
        slack.press(report, action, "UOTHER")
        assert slack.ephemeral().startswith("The question has been edited since this report")
    slack.press(report, "export")
    wait_for(lambda: files_in(slack, question))


def test_file_that_is_deleted_while_the_export_waits_is_not_quoted_in_it(bot, slack, claude):
    claude.will(say("It is 25 s", IDLE))
    claude.reading_faults.append(lambda usual: replace(usual, hold=threading.Event()))
    question = slack.mention("How long?", files=[file := slack.upload("limits.txt", IDLE.encode())])
    slack.press(slack.report(question), "export")
    slack.ephemeral()
    slack.send(envelope({"type": "file_deleted", "file_id": file["id"]}))
    assert (slack.ephemeral()[:28], files_in(slack, question)) == ("I no longer have this report", [])
