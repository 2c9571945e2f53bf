"""Files, the thread and the snippet check, from a Slack payload to the thread."""

import json

from tests.samples import IDLE, READS, STREAMS, WRITES, html_page, long_pdf, pdf
from tests.standins.claude_rules import source_texts, user_text
from tests.standins.claude_script import read, say, search, snippet
from tests.standins.server import wait_for
from tests.standins.slack_payloads import BOT, envelope
from tests.standins.slack_rules import links, shown
from tests.standins.slack_service import WORKSPACE

OWN_SITE = {"FOOTNOTE_DOWNLOADS": "true", "FOOTNOTE_PRIVATE_HOSTS": "127.0.0.1"}


def test_attached_file_serves_its_thread_across_a_restart_and_no_other(footnote, slack, claude):
    footnote.serve(FOOTNOTE_SOURCE_CHARS="6000")
    file = slack.upload("manual.pdf", long_pdf(p40=IDLE, p55=READS))
    claude.will(say("25 s", IDLE))
    question = slack.mention("When is an idle connection closed?", files=[file])
    (report,) = slack.answer(question)
    assert f"[1] {IDLE}  p. 40" in shown(report)
    assert set(links(report)) == {file["permalink"]}

    wait_for(footnote.is_idle)
    footnote.kill()
    footnote.serve(FOOTNOTE_SOURCE_CHARS="6000")
    claude.will(say("Twice", READS))
    slack.files[file["id"]] = file, b"It would no longer read."
    (report,) = slack.answer(slack.mention("Are reads retried?", thread_ts=question["ts"]))
    assert f"[1] {READS}  p. 55" in shown(report)

    claude.will(read(1, pages="55"), read(file["permalink"], pages="55"))
    slack.answer(slack.mention(f"Are reads retried? <{file['permalink']}>"))
    assert "Lot " not in json.dumps(claude.requests[2:])


def test_files_earlier_in_the_thread_in_a_forward_and_known_only_by_id_are_read(bot, slack, claude):
    earlier, forwarded, shared = (
        slack.upload(f"{n}.txt", text.encode()) for n, text in enumerate([IDLE, READS, WRITES])
    )
    ours = slack.upload("ours.txt", b"Our own export.", user=BOT)
    parent = slack.write("", files=[earlier], subtype="file_share", user="UBUILD", bot_id="BBUILD")
    forward = {"is_share": True, "text": "See this", "author_name": "Ops", "files": [forwarded, ours]}
    by_id = {"id": shared["id"], "file_access": "check_file_info"}
    slack.answer(slack.mention("Compare", thread_ts=parent["ts"], files=[by_id], attachments=[forward]))
    assert [pair for pair in source_texts(claude.requests[0]) if pair[0].startswith("Source")] == [
        ("Source 1: 2.txt", WRITES),
        ("Source 2: 1.txt", READS),
        ("Source 3: 0.txt", IDLE),
    ]


def test_login_page_is_never_taken_for_the_file(bot, slack, claude):
    slack.scopes.remove("files:read")
    files = [slack.upload("a.pdf", pdf(IDLE)), slack.upload("b.html", html_page(IDLE).encode())]
    question = slack.mention("Why?", files=files)
    (report,) = slack.answer(question)
    assert "a.pdf, b.html: Slack wouldn't let me open it. An admin can add the files:read scope" in shown(report)
    assert "Sign in" not in json.dumps(claude.requests)

    slack.scopes.add("files:read")
    slack.answer(slack.mention("And now?", thread_ts=question["ts"]))
    assert user_text(claude.requests[-1]).count(IDLE) == 2


def test_token_goes_to_slack_only_and_a_redirect_cannot_reach_a_private_host(footnote, slack, site):
    footnote.serve(**OWN_SITE)
    url = site.serve("/a.txt", IDLE, "text/plain")
    files = [slack.upload("a.txt", url), slack.upload("b.txt", b"x", url_private=url)]
    huge = slack.upload("c.txt", b"x", size=2**30)
    (report,) = slack.answer(slack.mention("Why?", files=[*files, huge]))
    assert "a.txt, b.txt: it is on a private network" in shown(report)
    assert (site.requests, slack.downloads) == ([], [files[0]["id"]])


def test_with_downloads_off_a_file_is_taken_only_from_the_endpoint(bot, slack):
    file = slack.upload("a.txt", b"x", url_private="https://files.slack.com/files-pri/T1-F1/a.txt")
    assert "a.txt: my own downloads are switched off" in shown(slack.answer(slack.mention("Why?", files=[file]))[0])


def test_private_host_is_not_read_in_a_channel_shared_with_outsiders(footnote, slack, claude, site):
    footnote.serve(**OWN_SITE)
    question = slack.write(f"<@{BOT}> <{site.serve('/wiki', html_page(IDLE))}>")
    slack.send(envelope(question, is_ext_shared_channel=True))
    assert "it is on a private network" in shown(slack.answer(question)[0])
    assert not site.requests


def test_summary_of_a_thread_has_footnotes_with_author_time_and_permalink(bot, slack, claude):
    slack.people["UOPS"] = "On-call"
    alert = slack.write("Errors at 9%. See https://evil.example/x now.", user=None, bot_id="BALERT", username="Monitor")
    remark = slack.write(f"<@UASKER> {IDLE} Sorry.", user="UOPS", thread_ts=alert["ts"])
    claude.will(say("Errors rose", "Errors at 9%."), say(" on idle connections", IDLE))
    (report,) = slack.answer(slack.mention("summarise this thread", thread_ts=alert["ts"]))

    assert "Monitor, 2027-01-15 08:00 UTC\n[1] Errors at 9%." in shown(report).replace("\n\n", "\n")
    assert f"On-call, 2027-01-15 08:00 UTC\n[2] @The Asker {IDLE}" in shown(report).replace("\n\n", "\n")
    first, second = (f"{WORKSPACE}archives/C1/p{event['ts'].replace('.', '')}" for event in (alert, remark))
    assert set(links(report)) == {first, f"{second}?thread_ts={alert['ts']}&cid=C1"}
    assert "evil.example" not in json.dumps(claude.requests)


def test_forward_links_to_its_original_unless_a_bot_wrote_that_link(bot, slack, claude):
    original = "https://other.slack.com/archives/C9/p1700000000000100"
    forged = {"is_share": True, "text": READS, "from_url": "https://evil.example/archives/C9/p1"}
    alert = slack.write("Look", user=None, bot_id="BALERT", attachments=[forged])
    claude.will(say("25 s", IDLE), say(" twice", READS))
    forward = {"is_share": True, "text": IDLE, "from_url": original, "author_name": "Ops", "ts": "1700000000.000100"}
    (report,) = slack.answer(slack.mention("True?", thread_ts=alert["ts"], attachments=[forward]))
    assert set(links(report)) == {original, f"{WORKSPACE}archives/C1/p{alert['ts'].replace('.', '')}"}


def test_report_is_posted_with_its_snippet_and_then_edited_even_after_a_crash(footnote, slack, claude, site):
    footnote.serve(**OWN_SITE)
    url = site.serve("/t", html_page(f"Anyone? {STREAMS}"))
    claude.will(search("x", url), say("60 seconds", snippet(url, STREAMS, "Streams")))
    slack.faults["chat.update"].extend(["429"] * 30)
    question = slack.mention("How long?")
    report = slack.report(question)
    assert "1 search snippet not checked" in shown(report)

    wait_for(lambda: any(call.arguments["ts"] == report["ts"] for call in slack.calls_to("chat.update")))
    footnote.kill()
    slack.faults.clear()
    footnote.serve(**OWN_SITE)
    wait_for(footnote.is_idle)
    assert slack.replies(question) == [report]
    assert f"[1] {STREAMS}" in shown(report)
    assert "1 of 1 quote found" in shown(report)
    assert (len(claude.requests), site.paths) == (1, ["/t"])


def test_without_a_key_a_file_gets_passages_and_a_bare_question_a_way_forward(footnote, slack):
    footnote.serve(ANTHROPIC_API_KEY=None)
    (report,) = slack.answer(slack.mention("idle connection?", files=[slack.upload("a.txt", IDLE.encode())]))
    assert shown(report).startswith("⚠ This is not an answer")
    assert f"[1] {IDLE}" in shown(report)
    assert "give me a link or a file" in shown(slack.answer(slack.mention("idle connection?"))[0])
