"""What every replica does now and then: show that it lives, take over from those that do not, and delete the old."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from bot import metrics
from bot.errors import StoreError
from bot.jobs.desk import Desk
from bot.store.replicas import SILENCE_SECONDS, Replicas

logger = logging.getLogger(__name__)

_BEAT_SECONDS = _SWEEP_SECONDS = 2
_EXPIRY_SECONDS = 600


@dataclass
class Upkeep:
    desk: Desk
    replicas: Replicas
    _judging_from: float = 0
    _jobless: set[str] = field(default_factory=set)

    async def run(self) -> None:
        answerer = self.desk.answerer
        await asyncio.gather(
            _every(_BEAT_SECONDS, self._beat),
            _every(_SWEEP_SECONDS, self._sweep),
            _every(_EXPIRY_SECONDS, lambda: answerer.changes.expire(self.desk.settings.retention_days)),
            answerer.researcher.watch(),
        )

    async def _beat(self) -> None:
        try:
            await self.replicas.beat()
        except StoreError:  # When the database comes back, every replica will look as if it had been silent.
            self._judging_from = asyncio.get_running_loop().time() + SILENCE_SECONDS
            raise

    async def _sweep(self) -> None:
        desk, store = self.desk, self.desk.answerer.store
        if desk.queue.paused or asyncio.get_running_loop().time() < self._judging_from:
            return
        # In this order, so that whoever has a job or a request has been seen if it is alive.
        jobs, unfinished = await desk.queue.jobs(), await store.unfinished()
        alive = await self.replicas.alive()
        desk.answerer.progress.replicas = max(len(alive), 1)
        metrics.UNFINISHED.set(len(unfinished))
        if dead := set(filter(None, jobs.values())) - alive:
            count = await desk.queue.recover(dead)
            metrics.RECOVERED.inc(count)
            logger.info("Took over the jobs of a process that had stopped", extra={"jobs": count})
        for request_id, _, state, owner in unfinished:
            if state in ("new", "closing") and owner not in alive and (held := await store.adopt(request_id, owner)):
                desk.take_up(held)
        seen_to = jobs.keys() | desk.answerer.in_hand
        jobless = {row.id: row for row in unfinished if row.state in ("queued", "running") and row.id not in seen_to}
        for row in jobless.values():
            # A live replica may be just about to enqueue it.
            if row.owner not in alive or row.id in self._jobless:
                await desk.queue.enqueue(row.id, row.conversation)
        self._jobless = set(jobless)


async def _every(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await chore()
        except StoreError as error:
            logger.error("The database cannot be used: %s", error)
        except Exception:
            logger.exception("Upkeep failed")
        await asyncio.sleep(seconds)
