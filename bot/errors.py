"""Every error that Footnote raises on purpose. A dependency's errors become one of these where it is called."""

from typing import Literal

Failure = Literal[
    "no_key",
    "bad_key",
    "forbidden",
    "no_credit",
    "no_model",
    "busy",
    "unreachable",
    "timeout",
    "too_large",
    "rejected",
    "domains_closed",
    "refused",
    "empty",
    "unfinished",
    "undelivered",
    "internal",
]


class FootnoteError(Exception):
    pass


class SettingsError(FootnoteError):
    """The settings or the command line are wrong. The message is written for the person who can fix them."""


class ResearchError(FootnoteError):
    """No report could be made. `failure` names the catalogue entry that explains why."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure)
        self.failure: Failure = failure


class SlackError(FootnoteError):
    """A Slack call failed. `code` is Slack's error name, or "unreachable" when the outcome is unknown."""

    def __init__(self, code: str, retry_after: float = 0) -> None:
        super().__init__(code)
        self.code = code
        self.retry_after = retry_after
