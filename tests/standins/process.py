"""The real `footnote` command, pointed at the stand-ins."""

import os
import subprocess
import sys
from pathlib import Path

import sqlalchemy as sa

from tests.standins.claude import API_KEY
from tests.standins.server import wait_for
from tests.standins.slack_service import APP_TOKEN, BOT_TOKEN

OUR_PREFIXES = ("ANTHROPIC_", "SLACK_", "FOOTNOTE_")
# `make installed` names a copy outside the checkout.
COMMAND = os.environ.get("TESTED_COMMAND") or str(Path(sys.executable).with_name("footnote"))


class Footnote:
    def __init__(self, folder, slack, claude):
        self.folder, self.slack, self.claude = folder, slack, claude
        self.database = folder / "data" / "footnote.sqlite"
        self.process = None
        self.settings = {
            "SLACK_BOT_TOKEN": BOT_TOKEN,
            "SLACK_APP_TOKEN": APP_TOKEN,
            "ANTHROPIC_API_KEY": API_KEY,
            "SLACK_API_URL": f"{slack.url}/api/",
            "ANTHROPIC_BASE_URL": claude.url,
            "FOOTNOTE_DOWNLOADS": "false",  # The invented pages' hosts are real names.
            "FOOTNOTE_DATABASE_URL": f"sqlite:///{self.database}",
        }

    def options(self, **settings):
        """For subprocess. A setting of None is left out."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(OUR_PREFIXES)}
        ours = {name: value for name, value in (self.settings | settings).items() if value is not None}
        return {"env": inherited | ours, "cwd": self.folder}

    def run(self, *arguments, binary=False, **settings):
        streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "encoding": None if binary else "utf-8"}
        return subprocess.run([COMMAND, *arguments], timeout=60, check=False, **streams, **self.options(**settings))

    def start(self, command=(COMMAND, "serve"), **settings):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **self.options(**settings))

    def serve(self, command=(COMMAND, "serve"), **settings):
        """Returns once it listens."""
        started = self.log.count("Listening as")
        self.start(command, **settings)
        wait_for(lambda: self.log.count("Listening as") > started or self.process.poll() is not None, 60)
        assert self.process.poll() is None, self.log
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    @property
    def log(self):
        return path.read_text() if (path := self.folder / "log").exists() else ""

    def rows(self, query):
        url = self.settings["FOOTNOTE_DATABASE_URL"].replace("postgresql:", "postgresql+psycopg:")
        with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
            result = connection.exec_driver_sql(query)
            return list(map(tuple, result)) if result.returns_rows else []  # A Row's repr cuts long values short.

    def on_disk(self):
        return b"".join(path.read_bytes() for path in self.database.parent.iterdir())

    def is_idle(self):
        return not self.rows("select 1 from questions where finished_at is null")
