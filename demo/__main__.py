"""The real bot, mentioned once in the stand-in Slack. `make demo` passes the question and the sources."""

import html
import os
import shlex
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from textwrap import indent

from bot.render.formats import render
from bot.report import Report
from bot.text.characters import printable
from bot.text.urls import is_web_url
from tests.standins.process import COMMAND
from tests.standins.server import wait_for
from tests.standins.slack import Slack
from tests.standins.slack_rules import buttons, shown, walk
from tests.standins.slack_service import APP_TOKEN, BOT_TOKEN

PROJECT = Path(__file__).parent.parent
QUESTION = "Which addresses may be downloaded from, and where does the bot token go?"
DOCS = [PROJECT / "README.md", *(PROJECT / "docs" / f"{name}.md" for name in ("using", "privacy", "architecture"))]
PAGE = Path("build/demo.html")


def main():
    question = os.environ.get("DEMO_QUESTION", "")
    try:
        sources = shlex.split(os.environ.get("DEMO_SOURCES", ""))
    except ValueError:
        sys.exit("SOURCES has a quotation mark that is not closed.")
    question, sources = question or ("" if sources else QUESTION), sources or list(map(str, DOCS))
    urls = [source for source in sources if is_web_url(source)]
    paths = [Path(source).expanduser() for source in sources if source not in urls]
    if missing := [str(path) for path in paths if not path.is_file()]:
        sys.exit(f"Neither a file nor an http:// or https:// link: {', '.join(missing)}")

    with tempfile.TemporaryDirectory() as folder, Slack() as slack:
        database = Path(folder) / "footnote.sqlite"
        bot = start_bot(slack, database)
        try:
            files = [slack.upload(path.name, path.read_bytes()) for path in paths]
            text = " ".join(
                [html.escape(question, quote=False), *(f"<{html.escape(url, quote=False)}>" for url in urls)]
            )
            show("You", " ".join(["@Footnote", question, *urls]) + "".join(f"\n📎 {path.name}" for path in paths))
            mention = slack.mention(text, files=files)
            wait_for(lambda: bot.poll() is not None or is_finished(database), 900)
            for reply in slack.replies(mention):
                markers = {part["text"]: part["url"] for part in walk(reply["blocks"]) if part.get("type") == "link"}
                opened = [f"{name} opens {url}" for name, url in markers.items() if name.startswith("[")]
                labels = " ".join(f"[ {button['text']['text']} ]" for button in buttons(reply).values())
                show("Footnote", "\n".join([shown(reply).strip(), labels, "", *opened]))
            offer_page(database)
            return bot.poll() or 0
        finally:
            bot.kill()  # Its store is thrown away, so it has nothing to finish.
            bot.wait()


def start_bot(slack, database):
    """All other settings, the Claude key among them, are the user's own."""
    settings = {
        "SLACK_BOT_TOKEN": BOT_TOKEN,
        "SLACK_APP_TOKEN": APP_TOKEN,
        "SLACK_API_URL": f"{slack.url}/api/",
        "FOOTNOTE_DATABASE_URL": f"sqlite:///{database}",
        "FOOTNOTE_LOG_LEVEL": "ERROR",
    }
    print("Starting the bot against a stand-in Slack on this machine…", file=sys.stderr)
    bot = subprocess.Popen([COMMAND, "serve"], env=os.environ | settings)
    wait_for(lambda: slack.sockets or bot.poll() is not None, 120)
    if not slack.sockets:
        sys.exit(bot.returncode)
    return bot


def is_finished(database):
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute("select count(finished_at) from questions").fetchone()[0]


def offer_page(database):
    with closing(sqlite3.connect(database)) as connection:
        stored = connection.execute("select report from reports").fetchone()
    if stored:
        PAGE.parent.mkdir(exist_ok=True)
        PAGE.write_text(render(Report.model_validate_json(stored[0]), "html"), encoding="utf-8")
        print(f"\nThe same report as a web page: {PAGE.resolve().as_uri()}")


def show(author, text):
    print(f"\n{author}\n{indent(printable(text).strip(), '  │ ', lambda _: True)}", flush=True)


if __name__ == "__main__":
    sys.exit(main())
