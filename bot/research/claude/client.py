"""One request to Claude: streamed, retried until a deadline, and with the SDK's errors translated."""

import asyncio
import logging
import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import anthropic
from anthropic.types import ContentBlock, Message

from bot.errors import Failure, ResearchError
from bot.research.claude.cost import Meter
from bot.settings import Settings

logger = logging.getLogger(__name__)

UNAVAILABLE = ("timeout", "busy", "unreachable")  # the failures that mean that Claude is down

_ATTEMPTS = 5
_FIRST_WAIT = 0.5
_SILENCE_SECONDS = 120  # Claude pings while it works, so this much silence is a dead connection.
_OUT_OF_MONEY = re.compile(r"credit balance|spend(?:ing)? limit|usage limit|usage threshold", re.IGNORECASE)
# An error in mid-stream has status 200, so its type decides. A gateway's has no type, so its status does.
_STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
}
_FAILURE_OF_STATUS: dict[int, Failure] = {
    401: "bad_key",
    402: "no_credit",
    403: "forbidden",
    404: "no_model",
    408: "busy",
    409: "busy",
    413: "too_large",
    429: "busy",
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


@dataclass
class RequestHooks:
    """The meter that a request is charged to, and the callbacks for its progress."""

    meter: Meter | None = None
    on_block: Callable[[ContentBlock], None] = lambda block: None
    on_retry: Callable[[], None] = lambda: None


class Claude:
    """The client for the Messages API."""

    def __init__(self, settings: Settings) -> None:
        self._model = settings.model
        key = settings.anthropic_api_key
        # Left alone, the SDK would look for credentials in the environment and in profiles on disk.
        self._client = key and anthropic.AsyncAnthropic(
            api_key=key.get_secret_value(),
            base_url=settings.anthropic_base_url,
            max_retries=0,
            timeout=anthropic.Timeout(_SILENCE_SECONDS, connect=10),
            http_client=anthropic.DefaultAioHttpClient(),
        )

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    async def ask(
        self, request: dict[str, Any], hooks: RequestHooks, deadline: float, attempts: int = _ATTEMPTS
    ) -> Message:
        """Retries until `deadline`, on the event loop's clock. A failed attempt is charged and its output dropped."""
        attempt, spent = 0, hooks.meter.dollars if hooks.meter else 0
        finished: Sequence[ContentBlock] = ()
        while True:
            try:
                return await self._attempt(request, hooks, deadline)
            except ClaudeError as error:
                attempt += 1
                error.finished_blocks = finished = max(error.finished_blocks, finished, key=len)
                wait = error.retry_after or _FIRST_WAIT * 2 ** (attempt - 1) * random.uniform(0.75, 1.25)
                in_time = asyncio.get_running_loop().time() + wait < deadline
                if error.failure not in ("busy", "unreachable") or attempt == attempts or not in_time:
                    raise
                if hooks.meter and hooks.meter.dollars > spent and not hooks.meter.allows(request):
                    raise ClaudeError("question_cap", finished_blocks=finished) from None
                logger.warning("Claude was %s; trying again in %.1f s", error.failure, wait)
            hooks.on_retry()
            await asyncio.sleep(wait)

    async def _attempt(self, request: dict[str, Any], hooks: RequestHooks, deadline: float) -> Message:
        if not self._client:
            raise ClaudeError("no_key")
        request, meter = {"model": self._model} | request, hooks.meter
        message: Message | None = None
        finished: list[ContentBlock] = []
        estimate, begun = meter.reserve(request) if meter else 0, False
        try:
            if meter:
                await meter.record()
            begun = True
            async with (
                asyncio.timeout_at(deadline),
                self._client.messages.stream(**request) as stream,
            ):
                async for event in stream:
                    message = stream.current_message_snapshot
                    if event.type == "content_block_stop":
                        finished.append(event.content_block)
                        hooks.on_block(event.content_block)
            if message and message.stop_reason:
                return message
            error = ClaudeError("unreachable", "The stream ended early.")
        except anthropic.APIStatusError as refusal:
            error, begun = _translated(refusal), bool(message)
        except (anthropic.APIError, ValueError):  # The SDK raises ValueError for a frame that is cut in mid-JSON.
            error, begun = ClaudeError("unreachable"), bool(message)
        except TimeoutError:
            error = ClaudeError("timeout")
        finally:
            if meter:
                meter.settle(request, estimate, message, begun=begun)
        error.finished_blocks = finished
        raise error


def raise_if_refused(message: Message) -> None:
    if message.stop_reason == "refusal":
        raise ResearchError("refused")


def _translated(error: anthropic.APIStatusError) -> ClaudeError:
    status = _STATUS_OF_TYPE.get(error.type or "", 500) if error.status_code == 200 else error.status_code
    detail, code = str(error.api_message or ""), error.error_code or ""
    failure = _FAILURE_OF_STATUS.get(status, "busy" if status >= 500 else "rejected")
    wait = error.response.headers.get("retry-after", "")
    retry_after = float(wait) if re.fullmatch(r"\d+(\.\d+)?", wait) else None
    if "spend_limit" in code or (status in (400, 429) and not retry_after and _OUT_OF_MONEY.search(detail)):
        failure = "no_credit"
    elif code == "organization_url_fetch_disabled":
        failure = "rejected"
    logger.warning("Claude answered %s %s %s (request %s)", status, error.type, code, error.request_id)
    return ClaudeError(failure, detail, retry_after)
