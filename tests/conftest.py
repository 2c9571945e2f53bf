import os
import runpy
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from bot.question import Post, Question
from bot.research.agent import reviewed_report
from bot.research.services import research_services
from bot.settings import load_settings
from bot.sources.disk import NamedFiles
from bot.sources.extract.workers.pool import Extractor
from bot.text.urls import find_urls
from bot.transfer import TempFiles
from tests.samples import WEB
from tests.standins.claude import API_KEY, Claude
from tests.standins.process import OUR_PREFIXES, Footnote
from tests.standins.site import Site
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
    monkeypatch.setenv("FOOTNOTE_DOWNLOADS", "false")  # The invented pages' hosts are real names.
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
async def extractor():
    pool = Extractor(TempFiles())
    yield pool
    await pool.close()


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture
def public(site, monkeypatch):
    """The site, with loopback counted as public, and the settings that let the bot download from it."""
    monkeypatch.setattr("bot.sources.addresses.is_public", lambda address: address == "127.0.0.1")
    monkeypatch.setenv("FOOTNOTE_DOWNLOADS", "true")
    for limit in ("bot.sources.reader.PROBE_SECONDS", "bot.research.review.snippet_check._SECONDS"):
        monkeypatch.setattr(limit, 30)  # A busy machine is not a slow site.
    return site


@pytest.fixture
def attach(tmp_path):
    """Makes a file, and gives it as an attachment."""

    def make(name, data):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return make.files.attach(tmp_path / name)

    make.files = NamedFiles()
    return make


@pytest.fixture
def ask(claude, attach, monkeypatch):
    """Research as the command line does it, with the real SDK, in this process."""
    monkeypatch.setattr("bot.research.claude.client._FIRST_WAIT", 0.01)

    async def run(
        question="What is the timeout?",
        history=(),
        on_progress=lambda progress: None,
        files=(),
        mode="answer",
        **changes,
    ):
        chosen = load_settings(**{"ANTHROPIC_API_KEY": API_KEY, "ANTHROPIC_BASE_URL": claude.url, **changes})
        post = question
        if not isinstance(question, Post):
            post = Post(text=question, links=find_urls(question), files=list(files))
        async with research_services(chosen, attach.files.open) as services:
            return await reviewed_report(Question(post=post, history=list(history), mode=mode), services, on_progress)

    return run
