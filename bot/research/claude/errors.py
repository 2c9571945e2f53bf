"""The errors of a request to Claude, and the translation of the SDK's into them."""

import logging
import re
from collections.abc import Sequence

import anthropic
from anthropic.types import ContentBlock, Message

from bot.errors import Failure, ResearchError

logger = logging.getLogger(__name__)

UNAVAILABLE = ("timeout", "busy", "rate_limited", "unreachable")  # the failures that mean that Claude is down

# An error in mid-stream has status 200, so its type decides. A gateway's has no type, so its status does.
_STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}
_FAILURE_OF_STATUS: dict[int, Failure] = {
    401: "bad_key",
    402: "no_credit",
    403: "forbidden",
    404: "no_model",
    408: "unreachable",
    409: "busy",
    413: "too_large",
    429: "rate_limited",
    503: "busy",
    529: "busy",
}
# An error's code outranks its status. The patterns are searched for in the code.
_FAILURE_OF_CODE: dict[str, Failure] = {
    r"spend_limit|billing": "no_credit",
    r"document_text_limit|json_values_limit|body_too_large": "too_large",
    r"url_fetch_disabled|tool": "tool_rejected",
    r"organization_on_hold": "on_hold",
    r"inference_geo": "no_region",
    r"workspace_(?:id_)?required": "no_workspace",
}
# For a 400 or 429 whose code says nothing, these are searched for in its message, in this order.
_FAILURE_OF_WORDS: dict[str, Failure] = {
    r"credit balance|spend(?:ing)? limit|usage limit|usage threshold": "no_credit",
    r"workspace[- _]id": "no_workspace",
    r"prompt is too long|exceeds? (?:the )?context": "too_large",
    r"\btools?\b|web.?search|fetch|domain|url_sources|allowed_callers|use_cache": "tool_rejected",
}


class ClaudeError(ResearchError):
    """A failed request to Claude, with the content blocks that had arrived whole before it failed."""

    def __init__(
        self,
        failure: Failure,
        detail: str = "",
        retry_after: float | None = None,
        finished_blocks: Sequence[ContentBlock] = (),
    ) -> None:
        super().__init__(failure)
        self.detail = detail  # Claude's own words. They can quote the request, so they are never logged or posted.
        self.retry_after = retry_after
        self.finished_blocks = finished_blocks


class StreamClosed(ClaudeError):
    """Footnote closed the stream on purpose, before Claude could read its last block."""


def raise_if_refused(message: Message) -> None:
    if message.stop_reason == "refusal":
        raise ClaudeError("refused", finished_blocks=[block for block in message.content if block.type != "text"])


def translated(error: anthropic.APIStatusError) -> ClaudeError:
    status = _STATUS_OF_TYPE.get(error.type or "", 500) if error.status_code == 200 else error.status_code
    detail, code = str(error.api_message or ""), error.error_code or ""
    wait = error.response.headers.get("retry-after", "")
    retry_after = float(wait) if re.fullmatch(r"\d+(\.\d+)?", wait) else None
    by_words = _first_match(_FAILURE_OF_WORDS, detail) if status in (400, 429) and not retry_after else None
    failure = (
        _first_match(_FAILURE_OF_CODE, code)
        or (by_words if status == 400 or by_words == "no_credit" else None)
        or _FAILURE_OF_STATUS.get(status, "unreachable" if status >= 500 else "rejected")
    )
    logger.warning("Claude answered %s %s %s (request %s)", status, error.type, code, error.request_id)
    return ClaudeError(failure, detail, retry_after)


def _first_match(failures: dict[str, Failure], text: str) -> Failure | None:
    return next((failure for pattern, failure in failures.items() if re.search(pattern, text, re.IGNORECASE)), None)
