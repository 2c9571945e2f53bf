"""The DBOS workflows. Each but the expiry schedule serves one request, and takes only its id.

A job in flight resumes by its workflow's name and the order of its steps, so changing either needs a migration.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime

from dbos import DBOS
from dbos._context import assert_current_dbos_context  # DBOS has no public way to an execution's token.

from bot.jobs.answer import Answerer
from bot.jobs.attempt import Attempt, Attempts
from bot.jobs.engine import delete_ended_jobs, wake_queue
from bot.jobs.export import Exporter
from bot.jobs.tasks import Tasks, retry
from bot.logs import current_request_id
from bot.store.changes import Changes
from bot.store.jobs import QUEUE, Job, Workflow

Step = Callable[[Attempt], Awaitable[None]]

_EXPIRY = "expiry"
_EVERY_TEN_MINUTES = "*/10 * * * *"


@dataclass
class Workflows:
    """Registers the workflows with DBOS, and runs their steps."""

    attempts: Attempts
    answerer: Answerer
    exporter: Exporter
    changes: Changes
    tasks: Tasks
    retention_days: float
    _stopping: bool = False

    def register(self) -> None:
        """To be called before the engine starts."""
        self._register("answer", research=self.answerer.research, post=self.answerer.post)
        self._register("review", review=self.answerer.review)  # after a report
        self._register("tidy", tidy=self.answerer.tidy)  # after any other reply
        self._register("export", export=self.exporter.export)

        @DBOS.workflow(name=_EXPIRY)
        async def expire(scheduled_for: datetime, context: None) -> None:
            await DBOS.run_step_async({"name": "expire"}, self._expire)

        self._expiry_workflow = expire

    async def schedule(self) -> None:
        """To be called once the engine runs. Expiry also runs now, for a bot that is seldom up for long."""
        await DBOS.apply_schedules_async(
            [
                {
                    "schedule_name": _EXPIRY,
                    "workflow_fn": self._expiry_workflow,
                    "schedule": _EVERY_TEN_MINUTES,
                    "queue_name": QUEUE,
                    "queue_partition_key": _EXPIRY,
                }
            ]
        )
        await asyncio.to_thread(DBOS.trigger_schedule, _EXPIRY)

    def stop_answering(self) -> None:
        """Questions that DBOS hands over from now on are left for the next start, or for another replica."""
        self._stopping = True

    def _register(self, name: Workflow, **steps: Step) -> None:
        @DBOS.workflow(name=name, max_recovery_attempts=None)  # The limiter decides when to give a question up.
        async def workflow(request_id: str) -> None:
            if self._stopping and name == "answer":
                raise asyncio.CancelledError  # DBOS keeps a cancelled task's job as it is, to be recovered.
            current_request_id.set(request_id)
            task, context = self.tasks.add_current(), assert_current_dbos_context()
            task.add_done_callback(lambda _: wake_queue())  # for the next job of its conversation
            if attempt := await self.attempts.open(Job(context.workflow_id, request_id, context.owner_xid or "")):
                for step_name, step in steps.items():
                    if not await DBOS.run_step_async({"name": step_name}, self.attempts.guarded, step, attempt):
                        break

    async def _expire(self) -> None:
        self.tasks.add_current()
        await retry(lambda: self.changes.expire(self.retention_days))
        await delete_ended_jobs()
