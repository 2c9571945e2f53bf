"""One request to Claude: streamed, charged to a meter, and retried until a deadline."""

import asyncio
import logging
import random
from collections import defaultdict
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Any

import anthropic
from anthropic.types import ContentBlock, Message

from bot.errors import Failure
from bot.report import Step
from bot.research.claude.cost import Meter
from bot.research.claude.errors import ClaudeError, StreamClosed, translated
from bot.settings import Settings

logger = logging.getLogger(__name__)

_WAITED_OUT = ("busy", "rate_limited")  # until the deadline
_CONNECTION_ATTEMPTS = 5
_FIRST_WAIT, _LONGEST_WAIT = 0.5, 20
# After a 429, all of a model's requests wait. Then, for some seconds, they start one by one, this far apart.
_LONGEST_PAUSE, _SLOW_SECONDS, _PACE_SECONDS = 60, 10, 0.2
_SILENCE_SECONDS = 120  # Claude pings while it works, so this much silence is a dead connection.


@dataclass
class RequestHooks:
    """The meter and step that a request is charged to, and the callbacks for its progress."""

    meter: Meter | None = None
    step: Step = "research"
    on_start: Callable[[], None] = lambda: None  # Claude has read the request, so its cache holds it.
    on_block: Callable[[ContentBlock], bool] = lambda block: False  # True closes the stream, as too large.
    on_retry: Callable[[Failure], None] = lambda failure: None


class _Pace:
    """When one model's requests may start, by the event loop's clock."""

    def __init__(self) -> None:
        self._next_start = self._slow_until = 0.0

    def pause(self, seconds: float) -> None:
        self._next_start = max(self._next_start, asyncio.get_running_loop().time() + seconds)
        self._slow_until = self._next_start + _SLOW_SECONDS

    async def wait_for_turn(self, deadline: float) -> None:
        if (now := asyncio.get_running_loop().time()) < self._slow_until:
            if (start := max(self._next_start, now)) > deadline:
                raise ClaudeError("rate_limited", retry_after=start - now)
            self._next_start = start + _PACE_SECONDS
            await asyncio.sleep(start - now)


class Claude:
    """The client for the Messages API."""

    def __init__(self, settings: Settings) -> None:
        self._model = settings.model
        self._paces: defaultdict[str, _Pace] = defaultdict(_Pace)  # by model
        self._without_effort: set[str] = set()  # older models, which reject the setting
        key, workspace = settings.anthropic_api_key, settings.anthropic_workspace_id
        # Left alone, the SDK would look for credentials in the environment and in profiles on disk.
        self._client = key and anthropic.AsyncAnthropic(
            api_key=key.get_secret_value(),
            base_url=settings.anthropic_base_url,
            default_headers={"anthropic-workspace-id": workspace} if workspace else None,
            max_retries=0,
            timeout=anthropic.Timeout(_SILENCE_SECONDS, connect=10),
            http_client=anthropic.DefaultAioHttpClient(),
        )

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    async def ask(
        self, request: dict[str, Any], hooks: RequestHooks, deadline: float, *, retry: bool = True
    ) -> Message:
        """Retries until `deadline`, on the event loop's clock. A failed attempt is charged and its output dropped."""
        request, clock = {"model": self._model} | request, asyncio.get_running_loop().time
        failures: list[Failure] = []
        spent = hooks.meter.dollars if hooks.meter else 0
        finished: Sequence[ContentBlock] = ()
        while True:
            try:
                return await self._with_effort_if_taken(request, hooks, deadline)
            except ClaudeError as error:
                failures.append(error.failure)
                if not isinstance(error, StreamClosed):
                    error.finished_blocks = finished = max(error.finished_blocks, finished, key=len)
                backoff = min(_FIRST_WAIT * 2 ** min(len(failures) - 1, 16), _LONGEST_WAIT)
                wait = error.retry_after or backoff * random.uniform(0.75, 1.25)
                if error.failure == "rate_limited" and wait <= _LONGEST_PAUSE:
                    self._paces[request["model"]].pause(wait)
                if not (retry and _is_worth_retrying(failures) and clock() + wait < deadline):
                    raise
                if hooks.meter and hooks.meter.dollars > spent and not hooks.meter.allows(request):
                    raise ClaudeError("question_cap", finished_blocks=finished) from None
            logger.warning("Claude was %s; trying again in %.1f s", failures[-1], wait)
            hooks.on_retry(failures[-1])
            await asyncio.sleep(wait)

    async def _with_effort_if_taken(self, request: dict[str, Any], hooks: RequestHooks, deadline: float) -> Message:
        config = request.get("output_config", {})
        if request["model"] not in self._without_effort:
            try:
                return await self._attempt(request, hooks, deadline)
            except ClaudeError as error:
                if not (error.failure == "rejected" and "effort" in config and "effort" in error.detail):
                    raise
                self._without_effort.add(request["model"])
        rest = {name: value for name, value in config.items() if name != "effort"}
        return await self._attempt(request | {"output_config": rest or anthropic.omit}, hooks, deadline)

    async def _attempt(self, request: dict[str, Any], hooks: RequestHooks, deadline: float) -> Message:
        if not self._client:
            raise ClaudeError("no_key")
        meter, message, finished = hooks.meter, None, list[ContentBlock]()
        estimate, begun, unread = meter.reserve(request) if meter else 0, False, False
        try:
            await self._paces[request["model"]].wait_for_turn(deadline)
            if meter:
                await meter.record()
            begun = True
            async with asyncio.timeout_at(deadline), aclosing(_stream(self._client, request)) as stream:
                async for message, block in stream:  # noqa: B007 - the last snapshot is the reply
                    if block:
                        finished.append(block)
                        _check_block(request, finished, hooks)
                    else:
                        hooks.on_start()
            if not (message and message.stop_reason):
                raise ClaudeError("unreachable", "The stream ended early.")
            return message
        except TimeoutError:
            raise ClaudeError("timeout", finished_blocks=finished) from None
        except ClaudeError as error:
            error.finished_blocks, begun, unread = finished, bool(message), isinstance(error, StreamClosed)
            raise
        finally:
            if meter:
                read = finished[:-1] if unread else message.content if message else []
                meter.settle(request, hooks.step, estimate, message, read if begun else None)


async def _stream(
    client: anthropic.AsyncAnthropic, request: dict[str, Any]
) -> AsyncGenerator[tuple[Message, ContentBlock | None], None]:
    """Yields the reply so far at its start and its end, and with each block once that is whole."""
    try:
        async with client.messages.stream(**request) as stream:
            try:
                async for event in stream:
                    if event.type == "content_block_stop":
                        yield _copy_of(stream.current_message_snapshot), event.content_block
                    elif event.type in ("message_start", "message_delta"):
                        yield _copy_of(stream.current_message_snapshot), None
            except GeneratorExit:
                # The SDK's nested generators end cleanly only by running into the closed connection.
                await stream.close()
                with suppress(Exception):
                    await stream.until_done()
                raise
    except anthropic.APIStatusError as error:
        raise translated(error) from None
    except (anthropic.APIError, ValueError):  # The SDK raises ValueError for a frame that is cut in mid-JSON.
        raise ClaudeError("unreachable") from None


def _copy_of(snapshot: Message) -> Message:
    """The SDK goes on changing its snapshot."""
    return snapshot.model_copy(update={"usage": snapshot.usage.model_copy()})


def _check_block(request: dict[str, Any], blocks: Sequence[ContentBlock], hooks: RequestHooks) -> None:
    """Raises StreamClosed if Claude is not to read the newest block: it is too large, or would break the cap."""
    if hooks.on_block(blocks[-1]):
        raise StreamClosed("too_large")
    if hooks.meter and blocks[-1].type.endswith("_tool_result") and not hooks.meter.affords(request, blocks):
        raise StreamClosed("question_cap")


def _is_worth_retrying(failures: Sequence[Failure]) -> bool:
    last = failures[-1]
    return last in _WAITED_OUT or (last == "unreachable" and failures.count(last) < _CONNECTION_ATTEMPTS)
