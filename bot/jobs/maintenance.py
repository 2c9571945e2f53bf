"""What every replica does every few seconds: record its heartbeat, and have DBOS recover the jobs of dead replicas."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from bot import metrics
from bot.errors import StoreError
from bot.jobs.engine import recover_jobs
from bot.slack.progress import ProgressMessages
from bot.store.replicas import SILENCE_SECONDS, Replicas
from bot.store.requests import Requests

logger = logging.getLogger(__name__)

_SECONDS = 2


@dataclass
class Maintenance:
    """The heartbeat and the look for dead replicas. They cannot be jobs, since jobs depend on them."""

    replicas: Replicas
    requests: Requests
    progress: ProgressMessages
    _recovery_paused_until: float = 0

    async def run(self) -> None:
        await asyncio.gather(_repeat(self._beat), _repeat(self._recover))

    async def _beat(self) -> None:
        try:
            await self.replicas.beat()
        except StoreError:  # When the database comes back, every replica will look as if it had been silent.
            self._recovery_paused_until = asyncio.get_running_loop().time() + SILENCE_SECONDS
            raise

    async def _recover(self) -> None:
        if asyncio.get_running_loop().time() < self._recovery_paused_until:
            return
        census = await self.replicas.census()
        self.progress.share_budget(census.alive)
        if census.dead_with_jobs:
            count = await recover_jobs(census.dead_with_jobs)
            metrics.RECOVERED.inc(count)
            logger.info("Took over the jobs of a process that had stopped", extra={"jobs": count})
        metrics.UNFINISHED.set(await self.requests.count_unfinished())


async def _repeat(chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await chore()
        except StoreError as error:
            logger.error("The database cannot be used: %s", error)
        except Exception:
            logger.exception("Maintenance failed")
        await asyncio.sleep(_SECONDS)
