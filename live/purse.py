"""The budget, which every request to Claude passes."""

from dataclasses import replace

from bot.errors import FootnoteError


class OverBudget(FootnoteError):
    def __init__(self):
        super().__init__("the budget does not cover it")


class Purse:
    def __init__(self, budget):
        self.budget = budget
        self._taps = []

    @property
    def spent(self):
        return sum(tap.dollars for tap in self._taps)

    def require(self, dollars):
        if round(self.spent + dollars - self.budget, 6) > 0:
            raise OverBudget

    def tapped(self, services):
        """For one piece of work. Its `claude` then tells what that cost, even if it failed."""
        self._taps.append(Tap(services.claude, self))
        return replace(services, claude=self._taps[-1])


class Tap:
    def __init__(self, claude, purse):
        self._claude, self._purse, self._meters = claude, purse, set()
        self.replies = []

    @property
    def dollars(self):
        return sum(meter.dollars for meter in self._meters)

    async def ask(self, request, watcher, *arguments, **options):
        self._purse.require(watcher.meter.estimate(request))
        self._meters.add(watcher.meter)
        reply = await self._claude.ask(request, watcher, *arguments, **options)
        self.replies.append(reply)
        return reply
