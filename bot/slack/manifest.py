"""The app's manifest: the one source of its scopes and events."""

import json
from pathlib import Path
from urllib.parse import quote, urlsplit

import yaml

from bot.errors import SettingsError
from bot.text.urls import is_web_url

EVENTS_PATH = "/slack/events"


def manifest_text() -> str:
    # A wheel carries it inside the package; a checkout has it beside the package.
    package = Path(__file__).parent.parent
    path = next(path for path in (package / "manifest.yml", package.parent / "manifest.yml") if path.exists())
    return path.read_text(encoding="utf-8")


def http_manifest(url: str) -> str:
    """For a bot that Slack reaches at this address."""
    parts = urlsplit(url) if is_web_url(url) else None
    if not parts or parts.scheme != "https" or parts.query or parts.fragment:
        raise SettingsError("--url must be the https:// address at which Slack can reach the bot.")
    address = {"request_url": url.rstrip("/").removesuffix(EVENTS_PATH) + EVENTS_PATH}
    manifest = yaml.safe_load(manifest_text())
    manifest["settings"]["socket_mode_enabled"] = False
    for section in ("event_subscriptions", "interactivity"):
        manifest["settings"][section] |= address
    return yaml.safe_dump(manifest, sort_keys=False)


def scopes() -> list[str]:
    return list(yaml.safe_load(manifest_text())["oauth_config"]["scopes"]["bot"])


def create_app_link() -> str:
    manifest = json.dumps(yaml.safe_load(manifest_text()), separators=(",", ":"))
    return f"https://api.slack.com/apps?new_app=1&manifest_json={quote(manifest, safe='')}"
