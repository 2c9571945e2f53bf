import os
import runpy
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from bot.report import Post, Question
from bot.research.agent import research
from bot.research.claude import Claude as Client
from bot.settings import load_settings
from bot.text.urls import find_urls
from tests.samples import WEB
from tests.standins.claude import API_KEY, Claude
from tests.standins.process import OUR_PREFIXES, Footnote
from tests.standins.slack import Slack

GUARD = Path(__file__).parent / "guard"
runpy.run_path(str(GUARD / "sitecustomize.py"))

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("seeded"), derandomize=False, max_examples=10_000)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def outside_connections(monkeypatch, tmp_path):
    """No test sees this machine's credentials or .env, or gets beyond loopback."""
    for name in list(os.environ):
        if name.startswith(OUR_PREFIXES) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    record = tmp_path / "outside-connections"
    monkeypatch.setenv("OUTSIDE_CONNECTIONS", str(record))
    monkeypatch.setenv("PYTHONPATH", str(GUARD))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    monkeypatch.chdir(tmp_path)
    yield record
    assert not record.exists(), record.read_text()


@pytest.fixture
def claude():
    with Claude() as server:
        server.web.update(WEB)
        yield server
    assert not server.mistakes


@pytest.fixture
def slack():
    with Slack() as server:
        yield server


@pytest.fixture
def footnote(tmp_path, slack, claude):
    command = Footnote(tmp_path, slack, claude)
    yield command
    command.kill()


@pytest.fixture
def bot(footnote):
    return footnote.serve()


@pytest.fixture
def ask(claude, monkeypatch):
    """The research function and the real SDK, in this process."""
    monkeypatch.setattr("bot.research.claude._FIRST_WAIT", 0.01)

    async def run(question="What is the timeout?", history=(), on_progress=lambda progress: None, **overrides):
        chosen = load_settings(ANTHROPIC_API_KEY=API_KEY, ANTHROPIC_BASE_URL=claude.url, **overrides)
        post = question if isinstance(question, Post) else Post(text=question, links=find_urls(question))
        client = Client(chosen)
        try:
            return await research(Question(post=post, history=list(history)), client, chosen, on_progress)
        finally:
            await client.close()

    return run
