"""`footnote ask`: one question from the command line."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from bot.errors import ResearchError, SettingsError
from bot.render.formats import render
from bot.render.text import progress_line
from bot.render.wording import Words, language_of
from bot.report import Post, Progress, Question
from bot.research.agent import research
from bot.research.claude import Claude
from bot.settings import Settings
from bot.text.characters import encodable, one_line
from bot.text.urls import find_urls, is_web_url


async def ask(text: str, urls: Sequence[str], format_name: str, settings: Settings) -> int:
    """Print the report, and return the exit status."""
    question = _question(encodable(text).strip(), urls)
    settings.require("anthropic_api_key")
    words, console = Words(question.language), Console(stderr=True, soft_wrap=True)

    def show(progress: Progress) -> None:
        console.print(Text(progress_line(progress, words), style="dim"))

    claude = Claude(settings)
    try:
        with console.status(words("progress.started")):
            report = await research(question, claude, settings, show)
    except ResearchError as error:
        console.print(Text(words(f"failure.{error.failure}")))
        return 1
    finally:
        await claude.close()
    print(render(report, format_name))
    return 0


def _question(text: str, urls: Sequence[str]) -> Question:
    for url in urls:
        if not is_web_url(url):
            raise SettingsError(
                f'"{one_line(url)}" is not an http:// or https:// link. '
                "Files cannot be read, and a question of several words needs quotation marks."
            )
    if not text and not urls:
        raise SettingsError("The question is empty. Give a question, a link or both.")
    post = Post(text=text or " ".join(urls), links=[*find_urls(text), *urls])
    return Question(post=post, language=language_of(text))
