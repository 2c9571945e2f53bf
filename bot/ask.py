"""`footnote ask`: one question from the command line."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from rich.console import Console
from rich.text import Text

from bot.errors import ResearchError, SettingsError
from bot.language.parsing import language_of, split_mode
from bot.language.wording import Words
from bot.question import Post, Progress, Question
from bot.render.formats import render
from bot.render.slack.progress import progress_line
from bot.report import Mode, Report
from bot.research.agent import reviewed_report
from bot.research.services import research_services
from bot.settings import Settings
from bot.sources.disk import NamedFiles
from bot.text.characters import encodable, one_line
from bot.text.urls import find_urls, is_web_url


async def ask(text: str, names: Sequence[str], format_name: str, mode: Mode | None, settings: Settings) -> int:
    """Print the report, and return the exit status. Without a `mode`, the question's first word may give one."""
    files = NamedFiles()
    question = _question(encodable(text).strip(), names, mode, files)
    words, console = Words(question.language), Console(stderr=True, soft_wrap=True)
    if not settings.anthropic_api_key and (
        question.mode == "check" or not (question.post.links or question.post.files)
    ):
        passages = ", or name a link or a file to get its best passages" if question.mode != "check" else ""
        raise SettingsError(f"Not set: ANTHROPIC_API_KEY. Run `footnote setup`{passages}.")
    if format_name == "docx" and sys.stdout.isatty():
        raise SettingsError("A Word file cannot be shown in a terminal. Add: > report.docx")
    if question.mode == "deep" and settings.anthropic_api_key:
        console.print(Text(words("progress.deep", **settings.formatted_caps)))

    def show(progress: Progress) -> None:
        console.print(Text(progress_line(progress, words), style="dim"))

    async with research_services(settings, files.open) as services:
        try:
            with console.status(words("progress.started")):
                report = await reviewed_report(question, services, show, with_pictures=format_name in ("html", "docx"))
        except ResearchError as error:
            console.print(Text(words(f"failure.{error.failure}", **settings.formatted_caps)))
            return 1
        _print(report, format_name)
    return 0


def _print(report: Report, format_name: str) -> None:
    if format_name == "docx":
        from bot.render.export.word import write_word  # python-docx is slow to import.

        sys.stdout.buffer.write(write_word(report))
        sys.stdout.buffer.flush()
    else:
        print(render(report, format_name), flush=True)


def _question(written: str, names: Sequence[str], mode: Mode | None, files: NamedFiles) -> Question:
    """Build a question from the command line's text and the links and files named after it."""
    prefixed, text = split_mode(written)
    mode = mode or prefixed
    if mode == "check" and os.path.isfile(text):  # as in: footnote ask --check draft.docx
        text, names = "", [text, *names]
    urls = [name for name in names if is_web_url(name)]
    attached = [files.attach(_path(name)) for name in names if name not in urls]
    if not text and not names:
        raise SettingsError("The question is empty. Give a question, a link or a file.")
    post = Post(text=text or " ".join(urls), links=[*find_urls(text), *urls], files=attached)
    return Question(post=post, language=language_of(text, written), mode=mode)


def _path(name: str) -> Path:
    path = Path(url2pathname(urlsplit(name).path) if name.startswith("file:/") else name)
    if os.path.isdir(path):
        raise SettingsError(f'"{one_line(name)}" is a folder. Name the files in it.')
    if not os.path.exists(path):
        raise SettingsError(
            f'"{one_line(name)}" is neither a file nor an http:// or https:// link. '
            "A question of several words needs quotation marks."
        )
    return path
