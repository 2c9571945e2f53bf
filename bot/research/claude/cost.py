"""What a question's requests cost, at list prices, and whether it can afford the next."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import genai_prices
from anthropic.types import ContentBlock, Message, Usage
from pydantic import BaseModel

from bot.errors import SettingsError
from bot.report import Step, StepCost
from bot.settings import Settings
from bot.text.tokens import CHARS_PER_TOKEN, tokens_in

_SEARCH_DOLLARS = 0.01
_CACHE_WRITE, _CACHE_READ = 1.25, 0.1  # of the price of input
_PICTURE_TOKENS = 4_784  # at the largest size that Claude reads
_PAGE_TOKENS = 3_000  # of a PDF, which is read as text and as a picture
_ANSWER_TOKENS = 1_500  # with its thinking
_MOST_TOKENS, _LEAST_TOKENS = 16_000, 8_000  # of output. With less, thinking can leave no room for an answer.
_SOURCE_SHARE = 0.75  # of the money to spare. The rest is for the conversation, and for further reading.
_CLOSING_TOKENS = 8_000  # of passages: what is kept back for an answer from what was read


@dataclass(frozen=True)
class Price:
    """A model's price, in dollars for one token."""

    input: float
    output: float


def price_of(model: str, settings: Settings) -> Price:
    if own := settings.prices.get(model):
        return Price(own[0] / 1e6, own[1] / 1e6)
    if listed := _listed_price(model):
        return listed
    raise SettingsError(
        f"The price of {model} is not known, and the spending caps need it. "
        f"Set FOOTNOTE_PRICES={model}=IN/OUT, in dollars for a million tokens."
    )


def check_prices(settings: Settings) -> None:
    """Raises SettingsError if a model's price is unknown, since it would otherwise count as free."""
    for model in filter(None, (settings.model, settings.fast_model, settings.fallback_for(""))):
        price_of(model, settings)


@cache
def _listed_price(model: str) -> Price | None:
    usages = genai_prices.Usage(input_tokens=1000), genai_prices.Usage(output_tokens=1000)
    try:
        each = [genai_prices.calc_price(usage, model, provider_id="anthropic").total_price for usage in usages]
    except LookupError:
        return None
    return Price(float(each[0]) / 1000, float(each[1]) / 1000) if all(each) else None


# Given the change in spending, and the costs of the requests that have ended since the last call.
Charge = Callable[[float, Sequence[StepCost]], Awaitable[None]]


async def _no_charge(dollars: float, costs: Sequence[StepCost]) -> None:
    pass


class Meter:
    """A question's budget: what it has spent, and what it can still afford under its `ceiling`.

    `dollars` sums each request's real cost, or an estimate for one that is under way or broke off.
    """

    def __init__(
        self,
        settings: Settings,
        ceiling: float | None = None,
        spent: float = 0,
        charge: Charge = _no_charge,
    ) -> None:
        """`charge` is called with each change in spending, so that the caller can store it before a crash."""
        self._settings = settings
        self._ceiling = settings.question_cap if ceiling is None else ceiling
        self._charge = charge
        self._recorded = self.dollars = spent
        self.costs: list[StepCost] = []  # of each request that has ended
        self._recorded_costs = 0
        self._capped = False
        self._shares: list[Meter] = []
        self._pdf_pages: dict[int, int] = {}  # by the hash of a PDF's base64, so that the PDF is not kept in memory
        self._counted: tuple[object, float] = None, 0  # the latest request's messages, and its tokens
        self._cached: object = None  # the first message of the conversation that the cache holds

    @property
    def _price(self) -> Price:
        return price_of(self._settings.model, self._settings)

    @property
    def _closing_dollars(self) -> float:
        return _CLOSING_TOKENS * self._price.input + _ANSWER_TOKENS * self._price.output

    @property
    def left(self) -> float:
        return self._ceiling - self.dollars

    @property
    def capped(self) -> bool:
        """Whether something was left undone for lack of money, here or in a share."""
        return self._capped or any(share.capped for share in self._shares)

    def note_capped(self) -> None:
        self._capped = True

    def note_pdf_pages(self, encoded: str, pages: int) -> None:
        """Improves the estimate for requests that hold this base64 PDF. Until then it counts as one page."""
        self._pdf_pages[hash(encoded)] = max(pages, 1)

    def share(self, dollars: float) -> "Meter":
        """A meter with its own ceiling, for one part of deep research. Its spending is added to this meter's."""

        async def charge(change: float, costs: Sequence[StepCost]) -> None:
            self.dollars += change
            self.costs += costs
            await self.record()

        self._shares.append(Meter(self._settings, dollars, charge=charge))
        return self._shares[-1]

    def source_bytes(self, *, closing: bool) -> int:
        """How much source text a new conversation can begin with, but never too little to answer from."""
        spare = self.left - _ANSWER_TOKENS * self._price.output - (0 if closing else self._closing_dollars)
        tokens = _SOURCE_SHARE * spare / (self._price.input * _CACHE_WRITE)
        return int(max(tokens, _CLOSING_TOKENS) * CHARS_PER_TOKEN)

    def max_tokens(self) -> int:
        """The output limit for a request. The API has no limit in dollars, so this is worth half of what is left."""
        tokens = self.left / 2 / self._price.output
        return round(min(max(tokens, _LEAST_TOKENS), _MOST_TOKENS))

    def allows(self, request: dict[str, Any] | None = None) -> bool:
        """Whether there is money for `request` and then a closing request. If not, `capped` becomes true."""
        enough = (self.estimate(request) if request else 0) + self._closing_dollars <= self.left
        self._capped |= not enough
        return enough

    def fits_in_half(self, request: dict[str, Any]) -> bool:
        """Whether half of the ceiling would still be left after `request`. If not, `capped` becomes true."""
        enough = self.left - self.estimate(request) >= self._ceiling / 2 and self.allows(request)
        self._capped |= not enough
        return enough

    def affords(self, request: dict[str, Any], blocks: Sequence[ContentBlock]) -> bool:
        """Whether Claude may read these blocks of a request under way, with a closing request still paid for."""
        enough = self._cost_of_blocks(blocks, request) + self._closing_dollars <= self.left
        self._capped |= not enough
        return enough

    def reserve(self, request: dict[str, Any]) -> float:
        """Adds a request's estimated cost and returns it, for `settle`. Call `record` before sending the request."""
        self.dollars += (estimate := self.estimate(request))
        return estimate

    def settle(
        self,
        request: dict[str, Any],
        step: Step,
        estimate: float,
        message: Message | None,
        read: Sequence[ContentBlock] | None,
    ) -> None:
        """Replaces the estimate with the real cost.

        A `message` that broke off has no final usage, so the blocks that Claude had `read` or written are estimated.
        Those are None if the request never began.
        """
        model, usage = self._model_of(request), message.usage if message else Usage(input_tokens=0, output_tokens=0)
        dollars = self._cost(usage, model) if message else 0.0
        if read is not None and not (message and message.stop_reason):
            # The first event gives the input's real cost, which the cache may have made far less than its estimate.
            answer = _ANSWER_TOKENS * price_of(model, self._settings).output
            dollars = (dollars + answer if message else estimate) + self._cost_of_blocks(read, request)
        if message and "cache_control" in request:
            self._cached = request["messages"][0]
        self.dollars = round(self.dollars - estimate + dollars, 9)
        if dollars:
            cached = usage.cache_read_input_tokens or 0
            tokens = (usage.input_tokens or 0) + (usage.cache_creation_input_tokens or 0) + cached
            self.costs.append(StepCost(step=step, usd=dollars, input_tokens=tokens, cached_tokens=cached))

    async def record(self) -> None:
        """Passes the change in spending since the last call to `charge`."""
        change, self._recorded = self.dollars - self._recorded, self.dollars
        costs, self._recorded_costs = self.costs[self._recorded_costs :], len(self.costs)
        if change or costs:
            await self._charge(change, costs)

    def _model_of(self, request: dict[str, Any]) -> str:
        return str(request.get("model", self._settings.model))

    def estimate(self, request: dict[str, Any]) -> float:
        price = price_of(self._model_of(request), self._settings)
        tokens = new = self._input_tokens(request)
        if request["messages"][0] is self._cached:  # The server has cached its own tools' results too.
            last = request["messages"][-1]
            new = self._tokens_in(last) if last["role"] == "user" else 0
        return (new * _CACHE_WRITE + (tokens - new) * _CACHE_READ) * price.input + _ANSWER_TOKENS * price.output

    def _cost(self, usage: Usage, model: str) -> float:
        if model not in self._settings.prices:  # The list has tiers for long prompts, and each model's cache prices.
            response = {"model": model, "usage": usage.model_dump(exclude_none=True, warnings=False)}
            with suppress(LookupError, ValueError):
                return float(genai_prices.extract_usage(response, provider_id="anthropic").calc_price().total_price)
        price = price_of(model, self._settings)
        cached = (usage.cache_creation_input_tokens or 0) * _CACHE_WRITE + (
            usage.cache_read_input_tokens or 0
        ) * _CACHE_READ
        searches = usage.server_tool_use.web_search_requests if usage.server_tool_use else 0
        tokens = ((usage.input_tokens or 0) + cached) * price.input + (usage.output_tokens or 0) * price.output
        return tokens + (searches or 0) * _SEARCH_DOLLARS

    def _cost_of_blocks(self, blocks: Iterable[ContentBlock], request: dict[str, Any]) -> float:
        """With each tool result, Claude also reads all that came before it again, from the cache."""
        price, dollars, earlier = price_of(self._model_of(request), self._settings), 0.0, self._input_tokens(request)
        for block in blocks:
            tokens = self._tokens_in(block)
            if block.type.endswith("_tool_result"):
                dollars += (tokens * _CACHE_WRITE + earlier * _CACHE_READ) * price.input
                dollars += _SEARCH_DOLLARS if block.type == "web_search_tool_result" else 0
                earlier += tokens
            else:
                dollars += tokens * price.output
        return dollars

    def _input_tokens(self, request: dict[str, Any]) -> float:
        """The count is kept, since it is needed again with each tool result."""
        if self._counted[0] is not request["messages"]:
            self._counted = request["messages"], self._tokens_in(request)
        return self._counted[1]

    def _tokens_in(self, value: object) -> float:
        if isinstance(value, str):
            return tokens_in(value)
        fields = vars(value) if isinstance(value, BaseModel) else value
        if isinstance(fields, dict):
            if fields.get("type") == "base64":
                is_pdf = "pdf" in fields["media_type"]
                return _PAGE_TOKENS * self._pdf_pages.get(hash(fields["data"]), 1) if is_pdf else _PICTURE_TOKENS
            return sum(self._tokens_in(part) for name, part in fields.items() if name != "citations")
        return sum(map(self._tokens_in, fields)) if isinstance(fields, list) else 0
