"""Writes the two files that list the settings. `make docs` runs it, and a test fails when they are stale."""

from pathlib import Path

from bot.settings import Settings

PROJECT = Path(__file__).parent.parent
_NEEDED = ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "ANTHROPIC_API_KEY")
_EXAMPLE = (
    "# Copy to .env, or let `footnote setup` write it. The environment wins over this file. "
    "Values shown are the defaults.\n"
)
_PAGE = """\
<!-- Written by `make docs` from bot/settings.py. -->
# Settings

Settings come from the environment, then from `.env` (UTF-8) in the working folder. `footnote setup` writes the three
tokens there, and [`.env.example`](../.env.example) has them all. A wrong value stops the command with its reason.

| Setting | Default | Meaning |
|---|---|---|
"""


def _settings():
    for field in Settings.model_fields.values():
        default = str(field.default).lower() if isinstance(field.default, bool) else str(field.default or "")
        yield field.validation_alias, default, field.description


def generated():
    entries = (f"\n# {about}\n{'# ' * (name not in _NEEDED)}{name}={default}\n" for name, default, about in _settings())
    rows = (f"| `{name}` | {default and f'`{default}`'} | {about} |\n" for name, default, about in _settings())
    return {PROJECT / ".env.example": _EXAMPLE + "".join(entries), PROJECT / "docs/settings.md": _PAGE + "".join(rows)}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
