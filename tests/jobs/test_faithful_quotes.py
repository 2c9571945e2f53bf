"""A quote is true to its source as it stands, from a Slack payload to the thread."""

import json
from importlib.metadata import files

import pytest

from tests.samples import GUIDE, IDLE, READS, SPEC, pdf
from tests.standins.claude_rules import tool
from tests.standins.claude_script import Page, fetch, read, say
from tests.standins.server import wait_for
from tests.standins.slack_payloads import BOT
from tests.standins.slack_rules import shown

SECRET = "The staging password is hunter2."
OWN_SITE = {"FOOTNOTE_DOWNLOADS": "true", "FOOTNOTE_PRIVATE_HOSTS": "127.0.0.1"}


def follow_up(bot, slack, thread, *steps, text="And?"):
    """What the reply shows, and all that Claude was sent for it."""
    claude = bot.claude
    claude.requests.clear()
    claude.will(*steps or [say("Fine.")])
    place = {"channel": "D1"} if thread["channel"] == "D1" else {"thread_ts": thread["ts"]}
    replies = slack.answer(slack.mention(text, **place))
    wait_for(bot.is_idle)
    return "\n".join(map(shown, replies)), json.dumps(claude.requests)


@pytest.mark.parametrize("attached", [False, True])
def test_apache_licence_is_quoted_with_its_negation(bot, slack, claude, attached):
    licence = next(file for file in files("yarl") if file.name == "LICENSE").read_text()
    section = licence[licence.index("8. Limitation") : licence.index("9. Accepting")].strip()
    claude.web[SPEC] = Page(licence, "Apache License")
    claude.will(*[fetch(SPEC)] * (not attached), say("Contributors are not liable for indirect damages", section))
    given = {"files": [slack.upload("LICENSE.txt", licence.encode())]} if attached else {}
    replies = slack.answer(slack.mention(f"Are contributors liable? {'' if attached else SPEC}", **given))
    sentence = " ".join(section[section.index("In no event") :].split())
    assert f"[1] {sentence}\n" in "\n".join(map(shown, replies))


def test_two_copies_of_a_page_are_two_entries_each_under_its_own_date(bot, slack, claude):
    old, new = "A seat costs $6.99 a month.", "A seat costs $7.99 a month."
    claude.web[SPEC] = Page(old, "Prices", retrieved_at="2026-11-03T09:00:00+00:00")
    claude.will(fetch(SPEC), say("It is $6.99", old))
    slack.answer(question := slack.mention(f"The price? <{SPEC}>"))
    claude.web[SPEC] = Page(new, "Prices")
    text, sent = follow_up(
        bot, slack, question, fetch(SPEC), say("It was $6.99", old), say(", now $7.99", new), text=SPEC
    )
    assert f"copy of 3 Nov 2026\n[1] {old}\nPrices  example.org · copy of 2 Jan 2027\n[2] {new}" in text
    assert (tool(claude.requests[0], "web_fetch")["use_cache"], "read on 2026-11-03" in sent) == (False, True)
    report = json.loads(bot.rows("select report from reports order by question_id")[1][0])
    dates = [[each["retrieved_at"][:10] for each in report[name]] for name in ("footnotes", "sources")]
    assert dates == [["2026-11-03", "2027-01-02"], ["2027-01-02", "2026-11-03"]]
    text, _ = follow_up(bot, slack, question, say("It was $6.99", old))
    assert f"copy of 3 Nov 2026\n[1] {old}" in text


def test_pdf_that_is_pasted_again_is_read_again(footnote, slack, claude, site):
    footnote.serve(**OWN_SITE)
    url = site.serve("/prices.pdf", pdf("It costs $6.99."), "application/pdf")
    claude.will(say("$6.99", "It costs $6.99."))
    slack.answer(question := slack.mention(f"The price? <{url}>"))
    site.serve("/prices.pdf", pdf("It costs $7.99."), "application/pdf")
    assert "$7.99" not in follow_up(footnote, slack, question)[1]
    assert "$7.99" in follow_up(footnote, slack, question, text=f"And now? <{url}>")[1]


@pytest.fixture
def quoted(bot, slack, claude):
    """A thread whose second message a report has quoted, beside a page."""
    root = slack.write("About staging.")
    remark = slack.write(f"{SECRET} It is reset weekly.", thread_ts=root["ts"])
    steps = fetch(SPEC), say("**It is hunter2.** They said so", SECRET), say(". Idling is short", IDLE)
    assert SECRET in follow_up(bot, slack, root, *steps, text=f"The password? <{SPEC}>")[0]
    return root, remark


@pytest.mark.parametrize("change", ["edited", "edited unheard", "deleted unheard"])
def test_words_that_were_edited_away_or_deleted_are_not_sent_and_leave_the_store(bot, slack, quoted, change):
    root, remark = quoted
    if change == "deleted unheard":
        slack.delete(remark, tell=False)
    else:
        slack.edit(remark, "The password is in the vault.", tell=change == "edited")
    if change == "edited":
        assert b"hunter2" not in bot.on_disk()
        slack.press(slack.replies(root)[-1], "export")
        assert "edited, deleted or blocked" in slack.ephemeral()
    text, sent = follow_up(bot, slack, root, say("Idling is short", IDLE))
    assert ("hunter2" in sent, b"hunter2" in bot.on_disk(), f"[1] {IDLE}" in text) == (False, False, True)
    assert ("in the vault" in sent) == change.startswith("edited")


def test_message_that_stands_is_quoted_again_and_one_that_cannot_be_compared_is_kept_but_not_sent(bot, slack, quoted):
    root, _ = quoted
    slack.faults["conversations.replies"].append("missing_scope")
    assert "hunter2" not in follow_up(bot, slack, root)[1]
    assert "It is hunter2." in follow_up(bot, slack, root)[1]


@pytest.mark.parametrize("channel", ["C1", "D1"])
@pytest.mark.parametrize("change", ["edit", "delete"])
def test_quoted_question_that_changed_unheard_is_not_sent_from_the_store(bot, slack, claude, channel, change):
    slack.answer(question := slack.mention(f"{SECRET} Is that safe?", channel))
    follow_up(bot, slack, question, say("You said so", SECRET))
    assert "hunter2" in follow_up(bot, slack, question)[1]
    if change == "edit":
        slack.edit(question, f"<@{BOT}> Is our password safe?", tell=False)
    else:
        slack.delete(question, tell=False)
    assert ("hunter2" in follow_up(bot, slack, question)[1], b"hunter2" in bot.on_disk()) == (False, False)


@pytest.mark.parametrize("heard", [True, False])
@pytest.mark.parametrize("asks", [True, False])
def test_file_goes_with_the_message_that_carried_it(bot, slack, claude, heard, asks):
    root = slack.write("About staging.")
    send = slack.mention if asks else slack.write
    parent_url = send("What is this?", thread_ts=root["ts"], files=[slack.upload("notes.txt", SECRET.encode())])
    for _ in range(2):
        wait_for(bot.is_idle)
        assert SECRET in follow_up(bot, slack, root, say("It says so", SECRET))[0]
    slack.delete(parent_url, tell=heard)
    assert not heard or b"hunter2" not in bot.on_disk()
    assert ("hunter2" in follow_up(bot, slack, root)[1], b"hunter2" in bot.on_disk()) == (False, False)


def test_file_of_another_direct_question_is_not_taken_for_deleted(bot, slack, claude):
    slack.answer(first := slack.say("What is this?", "D1", files=[slack.upload("notes.txt", SECRET.encode())]))
    claude.will(read(1, words="password"))
    claude.will(say("It says so", SECRET))
    slack.answer(second := slack.say("The password?", "D1"))
    for gone in (False, True):
        claude.requests.clear()
        slack.answer(slack.say("Sure?", "D1", thread_ts=second["ts"]))
        assert ("hunter2" in json.dumps(claude.requests)) != gone
        gone or slack.delete(first, tell=False)


def test_quotes_of_a_domain_that_has_been_blocked_are_no_longer_sent(bot, slack, claude):
    claude.will(fetch(SPEC), fetch(GUIDE), say(IDLE, IDLE), say(" Twice", READS))
    slack.answer(question := slack.mention(f"Why? <{SPEC}> <{GUIDE}>"))
    wait_for(bot.is_idle)
    bot.kill()
    bot.serve(FOOTNOTE_BLOCKED_DOMAINS="example.org")
    text, sent = follow_up(bot, slack, question, say("Twice", READS))
    assert ("25 seconds" in sent, b"25 seconds" in bot.on_disk(), f"[1] {READS}" in text) == (False, False, True)


def test_change_that_slack_does_not_mark_as_an_edit_is_noticed_and_a_new_name_is_no_change(bot, slack, claude):
    root = slack.write("About staging.")
    remark = slack.write(f"{SECRET} Ask <@UASKER>.", thread_ts=root["ts"])
    slack.edit(remark, f"{SECRET} Do ask <@UASKER>.", tell=False)
    follow_up(bot, slack, root, say("It is hunter2", SECRET))
    slack.people["UASKER"] = "Another Name"
    bot.kill()
    assert "It is hunter2" in follow_up(bot.serve(), slack, root)[1]

    stored = next(message for message in slack.messages["C1"] if message["ts"] == remark["ts"])
    stored.update(text="Redacted. Do ask <@UASKER>.", edited=None)
    assert "hunter2" not in follow_up(bot, slack, root)[1]
