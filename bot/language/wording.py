"""The bot's own wording, loaded from one TOML catalogue for each language."""

import tomllib
from datetime import datetime
from functools import cache
from importlib.resources import files

DEFAULT_LANGUAGE = "en"


@cache
def catalogues() -> dict[str, dict[str, str]]:
    """Load every catalogue: a map from language code to its entries, which are keyed "section.name"."""
    found = {}
    for file in sorted(files("bot.language").joinpath("catalogues").iterdir(), key=lambda file: file.name):
        if file.name.endswith(".toml"):
            sections = tomllib.loads(file.read_text(encoding="utf-8-sig"))
            entries = {f"{section}.{name}": text for section in sections for name, text in sections[section].items()}
            found[file.name.removesuffix(".toml")] = entries
    return found


class Words:
    """The catalogue of one language. An entry that it lacks falls back to English."""

    def __init__(self, language: str) -> None:
        self._entries = catalogues()[DEFAULT_LANGUAGE] | catalogues().get(language, {})
        self.right_to_left = self._entries["language.direction"] == "rtl"

    def __call__(self, key: str, **values: object) -> str:
        """The entry for `key`, with its placeholders filled in."""
        return self._entries[key].format(**values)

    def get(self, key: str) -> str | None:
        """The entry for `key` with its placeholders unfilled, or None if there is no such entry."""
        return self._entries.get(key)

    def date(self, moment: datetime) -> str:
        """A date as this language writes it."""
        month = self("language.months").split()[moment.month - 1]
        return self("language.date", day=moment.day, month=month, year=moment.year)
