"""The spending limit of a live run, checked before every request to Claude."""

from dataclasses import replace

from bot.errors import FootnoteError


class OverBudget(FootnoteError):
    """Raised instead of spending more than the budget."""

    def __init__(self):
        super().__init__("the budget does not cover it")


class Budget:
    """The dollars that a run may spend, and what its clients have spent."""

    def __init__(self, limit):
        self.limit = limit
        self._clients = []

    @property
    def spent(self):
        return sum(client.dollars for client in self._clients)

    def require(self, dollars):
        if round(self.spent + dollars - self.limit, 6) > 0:
            raise OverBudget

    def metered(self, services):
        """Services for one piece of work, whose `claude.dollars` gives that work's cost even if it fails."""
        self._clients.append(MeteredClaude(services.claude, self))
        return replace(services, claude=self._clients[-1])


class MeteredClaude:
    """A Claude client that enforces the budget, and keeps the cost and the replies of its requests."""

    def __init__(self, claude, budget):
        self._claude, self._budget, self._meters = claude, budget, set()
        self.replies = []

    @property
    def dollars(self):
        return sum(meter.dollars for meter in self._meters)

    async def ask(self, request, hooks, *arguments, **options):
        self._budget.require(hooks.meter.estimate(request))
        self._meters.add(hooks.meter)
        reply = await self._claude.ask(request, hooks, *arguments, **options)
        self.replies.append(reply)
        return reply
