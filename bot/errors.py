"""Every error that Footnote raises on purpose. A dependency's errors become one of these where it is called."""

from typing import Literal

# Why a source was not read, or only in part. Each has a catalogue entry. Stored reports hold these codes.
Problem = Literal[
    "invalid_url",
    "url_too_long",
    "not_allowed",
    "not_pasted",
    "not_accessible",
    "unsupported_type",
    "too_large",
    "rate_limited",
    "fetch_limit",
    "unavailable",
    "sign_in",
    "paywall",
    "video",
    "empty",
    "domain_rule",
    "slack_link",
    "too_many_links",
    "not_opened",
    "cut",
    "no_text",
    "unsupported_file",
    "too_many_pages",
    "unpacks_too_large",
    "too_much_text",
    "too_slow",
    "no_space",
    "encrypted",
    "damaged",
    "empty_file",
    "long_scan",
    "too_many_files",
    "too_many_bytes",
    "too_many_pictures",
    "file_access",
    "file_gone",
    "robots",
    "private_address",
    "one_time_link",
    "downloads_off",
    "passages",
    "picture",
    "needs_claude",
    "picture_pages",
    "unread_parts",
]

# Why there is no answer.
Failure = Literal[
    "no_key",
    "bad_key",
    "forbidden",
    "no_credit",
    "no_model",
    "no_workspace",
    "no_region",
    "on_hold",
    "busy",
    "rate_limited",
    "unreachable",
    "timeout",
    "too_large",
    "rejected",
    "tool_rejected",
    "domains_closed",
    "refused",
    "empty",
    "unfinished",
    "question_cap",
    "deep_cap",
    "daily_cap",
    "monthly_cap",
    "stopped",
    "crashed",
    "undelivered",
    "internal",
]


class FootnoteError(Exception):
    """The base of these errors. Their messages hold no text from users or pages, so they may be logged."""


class SettingsError(FootnoteError):
    """The settings or the command line are wrong. The message is written for the person who can fix them."""


class ResearchError(FootnoteError):
    """No report could be made. `failure` names the catalogue entry that explains why."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure)
        self.failure: Failure = failure


class SourceError(FootnoteError):
    """One source cannot be read. `problem` names the catalogue entry that explains why."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem: Problem = problem


class SlackError(FootnoteError):
    """A Slack call failed. `code` is Slack's error name, or "unreachable" when the outcome is unknown."""

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.code = code


class StoreError(FootnoteError):
    """The database could not be read or written. It may work later."""


class StoreFullError(StoreError):
    """The database has no room for what was to be written. A smaller write may work."""


class OwnershipLostError(FootnoteError):
    """This process was declared dead, and its job has been given to another replica."""
