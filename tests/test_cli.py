import json

import pytest
import yaml

from tests.samples import IDLE, SPEC, WIKI
from tests.standins.claude_script import fetch, say
from tests.standins.slack_rules import message_error, shown

LINK = f"{SPEC}#:~:text=The%20gateway%20closes%20any,idle%20for%2025%20seconds."


@pytest.fixture
def asked(footnote, claude):
    claude.will(fetch(SPEC), fetch(WIKI), say("**It is 25 s**\x1b[2J", IDLE), say("."))

    def run(*options):
        result = footnote.run("ask", "What is the timeout?", SPEC, WIKI, *options, SLACK_BOT_TOKEN=None)
        assert (result.returncode, result.stderr) == (0, "Reading example.org\nReading wiki.example.com\n")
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
    where |= {"unit": "page", "page_label": None, "columns": None}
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
    result = footnote.run("ask", "Why?")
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
