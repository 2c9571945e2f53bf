"""`footnote setup`: guides a person through creating the Slack app, and saves the checked tokens in .env."""

import asyncio
import sys

import typer
from dotenv import set_key

from bot.errors import SettingsError
from bot.onboarding.claude_check import (
    WHERE_TO_GET_KEY,
    WHERE_TO_GET_WORKSPACE,
    ValidKeyError,
    WorkspaceNeededError,
    check_claude,
)
from bot.settings import ENV_FILE, Settings, load_settings
from bot.slack.manifest import create_app_link
from bot.slack.tokens import APP_TOKEN_PLACE, BOT_TOKEN_PLACE, check_app_token, check_bot_token, check_scopes

_STEPS = {
    "SLACK_BOT_TOKEN": f"2. Choose Install to Workspace. {BOT_TOKEN_PLACE}",
    "SLACK_APP_TOKEN": f"3. The bot needs an app-level token too. {APP_TOKEN_PLACE}",
    "ANTHROPIC_API_KEY": f"4. It needs a Claude API key. {WHERE_TO_GET_KEY}",
}
_WORKSPACE = "ANTHROPIC_WORKSPACE_ID"
_INVITE = """\
5. Start the bot with `make run` or `footnote serve`. Then, in a Slack channel:
     /invite @Footnote
     @Footnote what changed in HTTP/3?"""


def setup(*, if_needed: bool) -> int:
    """Run the setup steps and return the exit status. With `if_needed`, do nothing if every token is set."""
    settings = load_settings(**dict.fromkeys(_STEPS))  # Any other wrong setting is named before the first prompt.
    steps, create = (
        dict(_STEPS),
        f"Open this link, pick your workspace and create the Slack app:\n\n{create_app_link()}\n",
    )
    if settings.slack_signing_secret and not _current_token("SLACK_APP_TOKEN"):
        del steps["SLACK_APP_TOKEN"]
        create = "SLACK_SIGNING_SECRET is set, so create the Slack app from `footnote manifest --url https://…`."
    if if_needed and all(map(_current_token, steps)):
        return 0
    print(f"1. {create}")
    if not sys.stdin.isatty():
        print(*steps.values(), sep="\n")
        print(f"   Put these in {ENV_FILE}, or run `footnote setup` in a terminal, which checks and saves them:")
        print(*(f"     {name}=..." for name in steps), _INVITE, sep="\n")
        return 2
    for name, step in steps.items():
        print(step)
        _prompt_for(name)
    print(f"The tokens are in {ENV_FILE.absolute()}, which only you can read.\n\n{_INVITE}")
    return 0


def _current_token(name: str) -> str | None:
    """The token's current value, or None if it is unset or malformed, so that setup asks for a new one."""
    try:
        return load_settings(**{other: None for other in _STEPS if other != name}).require(name.lower())[0]
    except SettingsError:
        return None


def _prompt_for(name: str) -> None:
    """Prompt for a token until it passes its check, then save it at once, so that stopping halfway loses nothing."""
    current = _current_token(name)
    label = f"   {name} (hidden{'; Enter keeps the present one' if current else ''})"
    while True:
        token = typer.prompt(label, default=current, show_default=False, hide_input=True).strip().strip("\"'")
        try:
            asyncio.run(_check(name, load_settings(**dict.fromkeys(_STEPS) | {name: token})))
        except WorkspaceNeededError:
            _prompt_for_workspace(token)
        except ValidKeyError as error:
            print(f"   The key is valid, but: {error}")
        except SettingsError as error:
            print(f"   {error}")
            continue
        _save(name, token)
        print("   Saved.\n" if _current_token(name) == token else f"   Saved. Unset {name} in your shell: it wins.\n")
        return


def _prompt_for_workspace(key: str) -> None:
    """Prompt for the workspace of a key that is tied to none, until Claude takes the two together."""
    print(f"   This key is tied to no workspace. {WHERE_TO_GET_WORKSPACE}")
    while True:
        workspace = typer.prompt(f"   {_WORKSPACE}").strip().strip("\"'")
        try:
            asyncio.run(
                check_claude(load_settings(**dict.fromkeys(_STEPS) | {"ANTHROPIC_API_KEY": key, _WORKSPACE: workspace}))
            )
        except SettingsError as error:
            print(f"   {error}")
            if not isinstance(error, ValidKeyError) or "workspace" in str(error).lower():
                continue
        _save(_WORKSPACE, workspace)
        return


async def _check(name: str, settings: Settings) -> None:
    (token,) = settings.require(name.lower())
    if name == "SLACK_BOT_TOKEN":
        check_scopes(await check_bot_token(token, settings.slack_api_url))
    elif name == "SLACK_APP_TOKEN":
        await check_app_token(token, settings.slack_api_url)
    else:
        await check_claude(settings)


def _save(name: str, token: str) -> None:
    try:
        ENV_FILE.touch(mode=0o600)
        ENV_FILE.chmod(0o600)
        set_key(ENV_FILE, name, token, quote_mode="never")
    except OSError as error:
        raise SettingsError(f"{ENV_FILE.absolute()} cannot be written: {error.strerror}.") from None
