"""The app's manifest: the one source of its scopes and events."""

import json
from pathlib import Path
from urllib.parse import quote

import yaml


def manifest_text() -> str:
    # A wheel carries it inside the package; a checkout has it beside the package.
    package = Path(__file__).parent.parent
    path = next(path for path in (package / "manifest.yml", package.parent / "manifest.yml") if path.exists())
    return path.read_text(encoding="utf-8")


def scopes() -> list[str]:
    return list(yaml.safe_load(manifest_text())["oauth_config"]["scopes"]["bot"])


def create_app_link() -> str:
    manifest = json.dumps(yaml.safe_load(manifest_text()), separators=(",", ":"))
    return f"https://api.slack.com/apps?new_app=1&manifest_json={quote(manifest, safe='')}"
