"""The command line. Each command imports what it needs when it runs, which keeps --help quick."""

import atexit
import gc
import io
import sys
from collections.abc import Awaitable, Callable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from bot.errors import SettingsError

if TYPE_CHECKING:
    from bot.settings import Settings

# Allocations between garbage collections. At Python's default of 700, collecting takes a tenth of the time of start-up
# and of a burst of questions.
GARBAGE_THRESHOLD = 50_000

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


class Format(StrEnum):
    """The output formats of `footnote ask`."""

    TEXT = "text"
    MARKDOWN = "markdown"
    JSON = "json"
    SLACK = "slack"
    HTML = "html"
    DOCX = "docx"


@app.callback()
def main() -> None:
    """Footnote: research answers that you can check sentence by sentence.

    Settings come from the environment, and from .env in the working folder.
    """
    gc.set_threshold(GARBAGE_THRESHOLD)
    atexit.register(gc.freeze)  # Skips the collection at exit, which would walk all of the SDKs' classes.
    if isinstance(sys.stdout, io.TextIOWrapper):  # A redirect on Windows would otherwise refuse Hebrew.
        sys.stdout.reconfigure(encoding="utf-8")


@app.command()
def serve() -> None:
    """Run the Slack bot."""
    from bot.serve import serve

    _run(serve, log=True)


@app.command()
def ask(
    question: Annotated[str, typer.Argument(help="The question, in quotation marks.")],
    names: Annotated[
        list[str] | None, typer.Argument(help="Links and files to read.", metavar="[URL_OR_FILE]...")
    ] = None,
    format_name: Annotated[Format, typer.Option("--format", help="How to print the report.")] = Format.TEXT,
    check: Annotated[bool, typer.Option("--check", help="Fact-check the text, or the draft that is named.")] = False,
    deep: Annotated[
        bool, typer.Option("--deep", help="Research up to five parts, within FOOTNOTE_DEEP_CAP_USD.")
    ] = False,
) -> None:
    """Research one question and print its report.

    Progress goes to standard error. Exit status: 0 a report, 1 research failed, 2 wrong usage or settings.
    """
    from bot.ask import ask

    if check and deep:
        raise typer.BadParameter("Give --check or --deep, not both.")
    _run(
        lambda settings: ask(
            question, names or [], format_name, "check" if check else "deep" if deep else None, settings
        )
    )


@app.command()
def setup(
    if_needed: Annotated[bool, typer.Option("--if-needed", help="Do nothing if all three tokens are set.")] = False,
) -> None:
    """Create the Slack app, check each token, and save them in .env."""
    from bot.onboarding.setup import setup

    _exit_with(lambda: setup(if_needed=if_needed))


@app.command()
def doctor() -> None:
    """Check the tokens, scopes, database and model, and say how to fix what is wrong.

    Sends each of the two models one small request.
    """
    from bot.onboarding.doctor import doctor

    _run(doctor)


@app.command()
def manifest(
    url: Annotated[str | None, typer.Option(help="For HTTP mode: the address at which Slack reaches the bot.")] = None,
) -> None:
    """Print the Slack app's manifest."""
    from bot.slack.manifest import http_manifest, manifest_text

    _exit_with(lambda: print(manifest_text() if url is None else http_manifest(url), end=""))


@app.command()
def usage(
    days: Annotated[
        int | None, typer.Option(min=1, max=3650, help="The last so many days, in place of this month.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show what the bot has spent, by person, channel and day."""
    from bot.usage import usage

    _run(lambda settings: usage(settings, days, as_json))


def _run(command: "Callable[[Settings], Awaitable[int | None]]", *, log: bool = False) -> None:
    """Load the settings, start logging, run an async command, and exit with its status."""
    import asyncio

    from bot.logs import start_logging
    from bot.settings import load_settings

    async def with_settings() -> int | None:
        settings = load_settings()
        # The other commands tell the user what happened; their log is for debugging.
        start_logging(
            settings.log_level if log or settings.log_level == "DEBUG" else "ERROR",
            settings.log_format if log else "text",
        )
        return await command(settings)

    _exit_with(lambda: asyncio.run(with_settings()))


def _exit_with(command: Callable[[], int | None]) -> None:
    """Run a command and exit with its status. A SettingsError is printed, and gives status 2."""
    try:
        raise typer.Exit(command() or 0)
    except SettingsError as error:
        print(error, file=sys.stderr)
        raise typer.Exit(2) from None
