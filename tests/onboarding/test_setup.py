import json
import os
import pty
import re
import select
import stat
import subprocess
from urllib.parse import unquote

import yaml

from tests.samples import pass_the_doctor
from tests.standins.claude import API_KEY
from tests.standins.process import COMMAND
from tests.standins.slack_service import APP_TOKEN, BOT_TOKEN

NO_TOKENS = {"SLACK_BOT_TOKEN": None, "SLACK_APP_TOKEN": None, "ANTHROPIC_API_KEY": None}


def test_without_a_terminal_the_steps_are_printed(footnote):
    result = footnote.run("setup", "--if-needed", **NO_TOKENS)
    assert result.returncode == 2
    assert all(word in result.stdout for word in (*NO_TOKENS, "/invite @Footnote"))
    linked = json.loads(unquote(re.search(r"manifest_json=(\S+)", result.stdout)[1]))
    assert linked == yaml.safe_load(footnote.run("manifest").stdout)


def test_with_all_tokens_there_is_nothing_to_do(footnote):
    result = footnote.run("setup", "--if-needed")
    assert (result.returncode, result.stdout) == (0, "")


def test_each_token_is_checked_and_saved_privately(footnote, claude):
    claude.workspace = "wrkspc_1"
    pass_the_doctor(claude)
    env = footnote.folder / ".env"
    env.write_text("# Mine\nFOOTNOTE_CONCURRENCY=7\nSLACK_APP_TOKEN=<your token here>")
    terminal, inside = pty.openpty()
    streams = {"stdin": inside, "stdout": inside, "stderr": inside, "start_new_session": True}
    footnote.process = subprocess.Popen([COMMAND, "setup"], **streams, **footnote.options(**NO_TOKENS))
    screen = ""

    def read_until(words, times=1):
        nonlocal screen
        while screen.count(words) < times:
            assert select.select([terminal], [], [], 30)[0], screen
            screen += os.read(terminal, 4096).decode()

    for prompts, typed in enumerate([APP_TOKEN, f" {BOT_TOKEN} ", APP_TOKEN, "sk-ant-wrong", API_KEY], 1):
        read_until("(hidden): ", prompts)
        os.write(terminal, f"{typed}\n".encode())
    for prompts, typed in enumerate(["wrkspc_wrong", "wrkspc_1"], 1):
        read_until("ANTHROPIC_WORKSPACE_ID: ", prompts)
        os.write(terminal, f"{typed}\n".encode())
    read_until("/invite @Footnote")
    assert footnote.process.wait(30) == 0
    os.close(terminal)
    os.close(inside)

    assert "is not a bot's token" in screen
    assert "Claude refused ANTHROPIC_API_KEY" in screen
    assert "standin-secret" not in screen
    assert stat.S_IMODE(env.stat().st_mode) == 0o600
    assert env.read_text().startswith("# Mine\nFOOTNOTE_CONCURRENCY=7\n")
    assert footnote.run("doctor", **NO_TOKENS).returncode == 0
