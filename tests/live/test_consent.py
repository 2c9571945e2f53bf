import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

from bot.errors import SettingsError
from bot.settings import load_settings
from live.plan import read_options
from live.results import stand_in_warning

PROJECT = Path(__file__).parent.parent.parent


@pytest.mark.parametrize("answer", ["n", "", "yes, but"])
async def test_nothing_is_spent_or_posted_without_a_yes(live, claude, slack, answer):
    done = await live("--channel C1", {"Go ahead": answer})
    assert done.out.index("up to $55.00") < done.out.index("Go ahead")
    assert claude.requests + claude.scans + claude.readings + slack.calls == []


async def test_without_a_terminal_it_refuses(live, claude, slack):
    with pytest.raises(SettingsError, match="--yes"):
        await live("--channel C1")
    assert claude.requests + slack.calls == []


@pytest.mark.parametrize(
    ("arguments", "changes", "reason"),
    [("", {}, "no --channel is named"), ("--channel C1", {"SLACK_BOT_TOKEN": None}, "SLACK_BOT_TOKEN is not set")],
)
async def test_without_slack_only_claude_is_asked(live, claude, slack, arguments, changes, reason):
    done = await live(f"--only list-indent token-size --yes {arguments}", **changes)
    assert done.checks["list-indent"] == ("not settled", reason)
    assert (len(claude.requests), slack.calls) == (1, [])


async def test_without_any_token_it_names_them(live):
    with pytest.raises(SettingsError, match=r"(?s)SLACK_BOT_TOKEN.*ANTHROPIC_API_KEY"):
        await live("--yes", SLACK_BOT_TOKEN=None, ANTHROPIC_API_KEY=None)


@pytest.mark.parametrize("arguments", ["--questions 0", "--budget nan", "--channel general", "--only nothing"])
def test_wrong_options_are_refused(arguments):
    with pytest.raises(SystemExit, match="2"):
        read_options(arguments.split())


def test_either_endpoint_brings_the_warning():
    assert not stand_in_warning(load_settings())
    for name in ("SLACK_API_URL", "ANTHROPIC_BASE_URL"):
        assert "mean nothing about quality" in stand_in_warning(load_settings(**{name: "http://127.0.0.1:1"}))


def test_the_command_takes_its_answers_from_a_terminal(footnote, slack):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\nperhaps\ny\nn\n")
    options = footnote.options(PYTHONPATH=os.pathsep.join([os.environ["PYTHONPATH"], str(PROJECT)]))
    command = [sys.executable, "-m", "live", "--only", "bare-domain", "--channel", "C1"]
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, timeout=60, check=False, **options)
    os.close(keyboard)
    os.close(terminal)
    assert (done.returncode, done.stderr) == (0, "")
    assert "holds: 1; does not hold: 0" in done.stdout
    assert not slack.messages["C1"]
