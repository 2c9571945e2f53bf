"""What a question's requests cost, at list prices."""

from anthropic.types import Usage
from genai_prices import extract_usage


class Meter:
    def __init__(self) -> None:
        self.dollars: float | None = 0.0

    def add(self, usage: Usage, model: str) -> None:
        """A model without a known price makes the total unknown, never zero."""
        response = {"model": model, "usage": usage.model_dump(exclude_none=True, warnings=False)}
        try:
            price = extract_usage(response, provider_id="anthropic").calc_price().total_price
        except (LookupError, ValueError):
            self.dollars = None
        else:
            self.dollars = None if self.dollars is None else round(self.dollars + float(price), 6)
