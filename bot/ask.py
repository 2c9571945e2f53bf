"""`footnote ask`: one question from the command line."""

import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from rich.console import Console
from rich.text import Text

from bot.errors import ResearchError, SettingsError
from bot.render.formats import render
from bot.render.text import progress_line
from bot.render.wording import Words, language_of
from bot.report import Post, Progress, Question
from bot.research.agent import research
from bot.research.services import research_services
from bot.research.snippet_check import check_snippets
from bot.settings import Settings
from bot.sources.disk import NamedFiles
from bot.text.characters import encodable, one_line
from bot.text.urls import find_urls, is_web_url


async def ask(text: str, names: Sequence[str], format_name: str, settings: Settings) -> int:
    """Print the report, and return the exit status."""
    files = NamedFiles()
    question = _question(encodable(text).strip(), names, files)
    words, console = Words(question.language), Console(stderr=True, soft_wrap=True)
    if not (settings.anthropic_api_key or question.post.links or question.post.files):
        raise SettingsError(
            "Not set: ANTHROPIC_API_KEY. Run `footnote setup`, or name a link or a file to get its best passages."
        )

    def show(progress: Progress) -> None:
        console.print(Text(progress_line(progress, words), style="dim"))

    async with research_services(settings, files.open) as services:
        try:
            with console.status(words("progress.started")):
                report = await check_snippets(await research(question, services, show), services, private=True)
        except ResearchError as error:
            console.print(Text(words(f"failure.{error.failure}", **settings.caps_in_words)))
            return 1
        print(render(report, format_name), flush=True)
    return 0


def _question(text: str, names: Sequence[str], files: NamedFiles) -> Question:
    urls = [name for name in names if is_web_url(name)]
    attached = [files.attach(_path(name)) for name in names if name not in urls]
    if not text and not names:
        raise SettingsError("The question is empty. Give a question, a link or a file.")
    post = Post(text=text or " ".join(urls), links=[*find_urls(text), *urls], files=attached)
    return Question(post=post, language=language_of(text))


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
