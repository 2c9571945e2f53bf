import json
import os
import pty
import subprocess

import pytest
import yaml

from tests.samples import IDLE, SPEC, WIKI, word_text
from tests.standins.claude_script import fetch, fill, say, verdict
from tests.standins.process import COMMAND
from tests.standins.slack_rules import message_error, shown

LINK = f"{SPEC}#:~:text=The%20gateway%20closes%20any,idle%20for%2025%20seconds."


@pytest.fixture
def asked(footnote, claude):
    claude.will(fetch(SPEC), fetch(WIKI), say("**It is 25 s**\x1b[2J", IDLE), say("."))

    def run(*options):
        result = footnote.run("ask", "What is the timeout?", SPEC, WIKI, *options, SLACK_BOT_TOKEN=None)
        assert result.returncode == 0
        assert result.stderr.startswith("Reading example.org\nReading wiki.example.com\nA second reader is")
        assert "\x1b" not in result.stdout
        return result.stdout

    return run


def test_text_is_the_default(asked):
    assert f"\n  [1] {IDLE}\n      {LINK}\n" in asked()


def test_markdown_links_each_marker(asked):
    assert f"\n> [[1]]({LINK}) {IDLE}\n" in asked("--format", "markdown")


def test_json_is_the_report(asked, claude):
    report = json.loads(asked("--format", "json"))
    start = claude.web[SPEC].text.index(IDLE)
    where = {"url": SPEC, "link": LINK, "page": None, "start": start, "end": start + len(IDLE)}
    where |= {"unit": "page", "page_label": None, "columns": None, "translation": None}
    where["context"] = {
        "text": f"Gateway\nIt sits before every service. {IDLE} Pings count as traffic.",
        "quoted": [[38, 106]],
    }
    where["retrieved_at"] = report["sources"][0]["retrieved_at"]
    assert report["footnotes"] == [
        {"number": 1, "quote": IDLE, "title": "Gateway specification", "status": "found", **where}
    ]
    assert [(s["url"], s["status"], s["reason"]) for s in report["sources"]] == [
        (SPEC, "read", None),
        (WIKI, "failed", "it needs a sign-in"),
    ]
    assert report["answer"].endswith(" [1].")
    assert report["cost_usd"] > 0


def test_slack_format_is_what_the_bot_would_post(asked):
    (message,) = json.loads(asked("--format", "slack"))
    assert message_error(message) is None
    assert f"[1] {IDLE}" in shown(message)


def test_failed_research_exits_1_with_nothing_on_standard_output(footnote, claude):
    claude.will(stop="refusal")
    result = footnote.run("ask", "Why?", FOOTNOTE_FALLBACK_MODEL="off")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr == "Claude declined to answer this question. Rewording it may help.\n"


@pytest.mark.parametrize(
    ("arguments", "settings", "complaint"),
    [
        (["ask", " "], {}, "The question is empty"),
        (["ask", "Why", "not"], {}, "needs quotation marks"),
        (["ask", "Why?", "--format", "rtf"], {}, "rtf"),
        (["ask", "Why?"], {"ANTHROPIC_API_KEY": None}, "Not set: ANTHROPIC_API_KEY"),
        (["serve"], {"SLACK_APP_TOKEN": None}, "Not set: SLACK_APP_TOKEN"),
        (["serve"], {"SLACK_APP_TOKEN": "xapp-wrong"}, "Slack refused SLACK_APP_TOKEN"),
        (["serve"], {"FOOTNOTE_ALLOWED_DOMAINS": "a.com", "FOOTNOTE_BLOCKED_DOMAINS": "b.com"}, "not both"),
    ],
)
def test_wrong_usage_or_settings_exit_2(footnote, claude, arguments, settings, complaint):
    result = footnote.run(*arguments, **settings)
    assert (result.returncode, result.stdout, claude.requests) == (2, "", [])
    assert complaint in result.stderr


def test_manifest_is_printed_whatever_the_settings(footnote):
    manifest = yaml.safe_load(footnote.run("manifest", FOOTNOTE_CONCURRENCY="many").stdout)
    assert manifest["settings"]["socket_mode_enabled"]
    assert "app_mention" in manifest["settings"]["event_subscriptions"]["bot_events"]


def test_named_file_gives_passages_without_a_key_and_a_folder_is_refused(footnote):
    (footnote.folder / "my notes.txt").write_text(IDLE, encoding="utf-16")
    result = footnote.run("ask", "idle?", "my notes.txt", "--format", "json", ANTHROPIC_API_KEY=None)
    (note,) = json.loads(result.stdout)["footnotes"]
    assert (result.returncode, note["quote"], note["url"]) == (0, IDLE, (footnote.folder / "my notes.txt").as_uri())
    assert "is a folder" in footnote.run("ask", "idle?", ".").stderr


def test_html_is_one_page_with_the_quote_in_its_paragraph(asked):
    page = asked("--format", "html")
    assert page.lower().startswith("<!doctype html>")
    assert f"It sits before every service. <mark>{IDLE}</mark>" in page


def test_docx_goes_to_standard_output_whole(footnote, claude):
    claude.will(fetch(SPEC), say("It is 25 s", IDLE))
    printed = footnote.run("ask", "What is the timeout?", SPEC, "--format", "docx", binary=True).stdout
    assert IDLE in word_text(printed)


def test_docx_is_refused_in_a_terminal_before_anything_is_spent(footnote, claude):
    leader, follower = pty.openpty()
    command = [COMMAND, "ask", "Why?", "--format", "docx"]
    result = subprocess.run(command, stdout=follower, stderr=subprocess.PIPE, check=False, **footnote.options())
    os.close(leader)
    os.close(follower)
    assert (result.returncode, b"> report.docx" in result.stderr, claude.requests) == (2, True, [])


@pytest.mark.parametrize("arguments", [("--check", "draft.txt"), ("check:", "draft.txt"), ("", "draft.txt", "--check")])
def test_check_takes_a_draft(footnote, claude, tmp_path, arguments):
    (tmp_path / "draft.txt").write_text(f"Connections may idle for a minute, says {SPEC}")
    claude.will(fill(evidence=[], texts=[2], claims=["Connections may idle for a minute."], more=False))
    claude.will(fetch(SPEC), verdict(1, "contradicted"), say("The limit is 25 seconds", IDLE))
    report = json.loads(footnote.run("ask", *arguments, "--format", "json").stdout)
    assert report["verdicts"] == [
        {"claim": "Connections may idle for a minute.", "verdict": "contradicted", "reached": True, "footnotes": [1]}
    ]
    assert "### ✗ Contradicted: Connections may idle for a minute." in report["answer"]


def test_deep_says_its_cap_first_and_numbers_its_parts(footnote, claude):
    claude.will(fill(parts=["How long may it idle?"]))
    claude.will(fetch(SPEC), say("25 s", IDLE))
    claude.will(say("It is 25 s", IDLE))
    result = footnote.run("ask", "--deep", "What is the timeout?", SPEC, FOOTNOTE_DEEP_CAP_USD="3")
    assert result.stderr.splitlines()[:5] == [
        "Deep research, for up to $3.00.",
        "Planning the parts…",
        "1. How long may it idle?",
        "1. Reading example.org",
        "1. done",
    ]
    assert result.stdout.startswith("It is 25 s [1]")


def test_check_and_deep_together_are_wrong_usage(footnote):
    result = footnote.run("ask", "Why?", "--check", "--deep")
    assert (result.returncode, "not both" in result.stderr) == (2, True)
