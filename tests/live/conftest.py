import asyncio
import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from bot.settings import load_settings
from live.person import Person
from live.plan import read_options
from live.run import run


class Scripted(Person):
    """A person whose `answers` map words of a prompt to what they type or do in Slack. Other prompts are skipped."""

    def __init__(self, answers):
        self.present, self._answers = answers is not None, answers

    async def ask(self, prompt):
        print(prompt)
        answer = next((answer for words, answer in self._answers.items() if words in prompt), "")
        if callable(answer):
            await asyncio.to_thread(answer)
            await asyncio.Event().wait()
        return answer


@pytest.fixture
def live(footnote, claude, slack, capsys, monkeypatch):
    """Runs the command in this process, against the stand-ins."""
    monkeypatch.setattr("live.slack_checks.RATES", {"chat.postMessage": (10, 0)})
    monkeypatch.setattr("live.person_checks._SECOND_EVENT_SECONDS", 0.2)
    slack.rates.clear()

    async def command(arguments, answers=None, **changes):
        settings = load_settings(**footnote.settings | changes)
        status = await run(read_options(arguments.split()), settings, Scripted(answers))
        saved = saved_results()
        checks = {check["name"]: (check["verdict"], check["seen"]) for check in saved.get("checks", [])}
        return SimpleNamespace(status=status, out=capsys.readouterr().out, saved=saved, checks=checks)

    def saved_results():
        files = sorted(Path("build/live").glob("*.json"))
        return json.loads(files[-1].read_text("utf-8")) if files else {}

    command.saved = saved_results
    return command
