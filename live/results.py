"""What a run has found so far, kept on disk as it goes."""

import json
from datetime import UTC, datetime
from pathlib import Path

from pydantic import SecretStr

from bot.text.urls import host_of

_REAL = {"Claude": ("api.anthropic.com",), "Slack": ("slack.com", "slack-gov.com")}


def stand_in_warning(settings):
    """A warning if Claude or Slack is not at its real address. A gateway looks the same, so it gets one too."""
    hosts = {"Claude": host_of(settings.anthropic_base_url), "Slack": host_of(settings.slack_api_url)}
    if not (others := [f"{name} is at {host}" for name, host in hosts.items() if host not in _REAL[name]]):
        return ""
    return (
        f"NOT THE REAL SERVICE: {' and '.join(others)}.\n"
        "These verdicts and figures are a stand-in's and mean nothing about quality. Do not publish them."
    )


class Results:
    """The verdicts and answers of a run, saved as one JSON file."""

    def __init__(self, settings, budget):
        self.path = Path("build/live") / f"{datetime.now(UTC):%Y-%m-%d-%H%M%S-%f}.json"
        self.checks, self.questions = [], []
        self._settings, self._budget = settings, budget

    def without_secrets(self, text):
        """Removes tokens and keys, since a gateway's error can repeat the request's headers."""
        for _, value in self._settings:
            if isinstance(value, SecretStr):
                text = text.replace(value.get_secret_value(), "[secret]")
        return text

    def add_check(self, check, verdict, seen):
        seen = self.without_secrets(seen)
        self.checks.append({"name": check.name, "assumption": check.assumption, "verdict": verdict, "seen": seen})
        self.save()
        print(f"{verdict:<14} {check.name}: {check.assumption}\n{'':<14} {seen}", flush=True)

    def save(self):
        found = {
            "warning": stand_in_warning(self._settings),
            "settings": self._settings.model_dump(include={"model", "fast_model", "question_cap", "downloads"}),
            "budget": self._budget.limit,
            "spent": self._budget.spent,
            "checks": self.checks,
            "questions": self.questions,
        }
        self.path.parent.mkdir(parents=True, exist_ok=True)
        temporary = self.path.with_suffix(".part")
        temporary.write_text(self.without_secrets(json.dumps(found, ensure_ascii=False, indent=2)), "utf-8", "replace")
        temporary.replace(self.path)
