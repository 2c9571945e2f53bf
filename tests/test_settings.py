import json
import logging
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from bot.errors import SettingsError
from bot.logs import RedactingFormatter
from bot.settings import load_settings
from docs.generate import generated


@pytest.mark.parametrize(
    "content",
    [
        b"SLACK_BOT_TOKEN=xoxb-1\n",
        b"\xef\xbb\xbfSLACK_BOT_TOKEN=xoxb-1\r\nFOOTNOTE_MODEL=\r\n",
        b'export SLACK_BOT_TOKEN = "xoxb-1 " # the bot\nOTHER=1',
    ],
)
def test_env_file_reads_the_same_however_it_was_saved(content):
    Path(".env").write_bytes(content)
    settings = load_settings()
    assert (settings.require("slack_bot_token"), settings.model) == (["xoxb-1"], "claude-sonnet-5-6")


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("FOOTNOTE_ALLOWED_DOMAINS=https://a.com/x", "FOOTNOTE_ALLOWED_DOMAINS: .* is not a domain"),
        ("FOOTNOTE_CONCURRENCY=0", "FOOTNOTE_CONCURRENCY: .* greater than or equal to 1"),
        ("FOOTNOTE_DATABASE_URL=mysql://u:hunter2@db/x", "must name a SQLite file"),
        ("FOOTNOTE_ALLOWED_CHANNELS=general", "'general' is not an id"),
        ("FOOTNOTE_ALLOWED_USERS=,", "lists nobody"),
        ("FOOTNOTE_PRICES=my-model=0/0", "FOOTNOTE_PRICES: write each like"),
        ("FOOTNOTE_DAILY_CAP_USD=0", "greater than 0"),
        ("SLACK_API_URL=slack.com", "SLACK_API_URL: must be"),
        ("ANTHROPIC_API_KEY=“hunter2”", "ANTHROPIC_API_KEY: holds a space or a character"),
    ],
)
def test_wrong_setting_is_named_without_its_secret(content, complaint):
    Path(".env").write_text(content)
    with pytest.raises(SettingsError, match=complaint) as caught:
        load_settings()
    assert "hunter2" not in str(caught.value)


def test_generated_lists_of_settings_are_current():
    assert [path.name for path, text in generated().items() if path.read_text(encoding="utf-8") != text] == []


def test_example_file_changes_no_setting():
    defaults = load_settings()
    example = (Path(__file__).parents[1] / ".env.example").read_text()
    Path(".env").write_text(
        example.replace("# FOOTNOTE", "FOOTNOTE").replace("# SLACK_", "SLACK_").replace("# ANTHROPIC_", "ANTHROPIC_")
    )
    assert load_settings() == defaults


def test_log_has_no_token_and_no_exception_text():
    error = ValueError("the merger")
    record = logging.LogRecord(
        "sdk", logging.ERROR, "", 0, "xoxb-1-a wss://h/?ticket=t-1 pg://me:hunter2@db", (), (ValueError, error, None)
    )
    assert (
        RedactingFormatter()
        .format(record)
        .endswith(" ERROR sdk: [secret] wss://h/?ticket=[secret] pg://[secret]@db\nValueError")
    )
    assert json.loads(RedactingFormatter(as_json=True).format(record))["exception"] == "ValueError"


def test_guard_refuses_the_outside_in_tests_and_their_processes(outside_connections):
    """Only the audit event is raised: nothing is looked up or contacted."""
    event = ("socket.getaddrinfo", "outside.invalid", 443, int(socket.AF_INET), 0, 0)
    with pytest.raises(PermissionError):
        sys.audit(*event)
    assert subprocess.run([sys.executable, "-c", f"import sys; sys.audit{event}"], capture_output=True).returncode
    assert outside_connections.read_text().split() == ["outside.invalid"] * 2
    outside_connections.unlink()
