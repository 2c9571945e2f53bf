"""Checking Slack's two tokens, with errors that say what to do."""

from bot.errors import SettingsError, SlackError
from bot.settings import Settings
from bot.slack.api import UNREACHABLE, Identity, slack_api
from bot.slack.manifest import scopes

BOT_TOKEN_PLACE = "Copy the Bot User OAuth Token (xoxb-...) from the app's OAuth & Permissions page."
APP_TOKEN_PLACE = "Generate one (xapp-...) with the connections:write scope under Basic Information > App-Level Tokens."


async def check_bot_token(token: str, url: str) -> Identity:
    try:
        async with slack_api(token, url) as api:
            me = await api.identity()
    except SlackError as error:
        raise _refusal("SLACK_BOT_TOKEN", error, BOT_TOKEN_PLACE) from None
    if not me.bot_id:
        raise SettingsError(f"SLACK_BOT_TOKEN is not a bot's token. {BOT_TOKEN_PLACE}")
    return me


def check_scopes(me: Identity) -> None:
    if missing := [scope for scope in scopes() if me.scopes is not None and scope not in me.scopes]:
        raise SettingsError(
            f"The Slack app lacks these scopes: {', '.join(missing)}. "
            "Add them under OAuth & Permissions > Bot Token Scopes, and reinstall the app."
        )


async def check_event_transport(settings: Settings) -> str:
    if settings.slack_signing_secret and not settings.slack_app_token:
        return "HTTP mode. SLACK_SIGNING_SECRET is set; only a request from Slack can show whether it is right."
    if not settings.slack_app_token:
        raise SettingsError(
            "Not set: SLACK_APP_TOKEN. Run `footnote setup`, or for HTTP mode set SLACK_SIGNING_SECRET."
        )
    await check_app_token(settings.require("slack_app_token")[0], settings.slack_api_url)
    return "SLACK_APP_TOKEN may open a Socket Mode connection."


async def check_app_token(token: str, url: str) -> None:
    """The Socket Mode client would retry a wrong token for ever."""
    try:
        async with slack_api(token, url) as api:
            await api.call("apps.connections.open")
    except SlackError as error:
        raise _refusal("SLACK_APP_TOKEN", error, APP_TOKEN_PLACE) from None


def _refusal(name: str, error: SlackError, remedy: str) -> SettingsError:
    if error.code == UNREACHABLE:
        return SettingsError(f"Slack could not be reached to check {name}. Check the network and SLACK_API_URL.")
    return SettingsError(f"Slack refused {name} ({error.code}). {remedy}")
