"""The DBOS workflows. Each but the expiry schedule serves one request, and takes only its id.

A job in flight resumes by the names of its workflow and its step, so changing either needs a migration.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextvars import Context
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

from dbos import DBOS, ScheduleInput
from dbos._context import assert_current_dbos_context  # DBOS has no public way to an execution's token.

from bot.jobs.answer import Answerer
from bot.jobs.attempt import Attempts, Step
from bot.jobs.context_dialog import ContextDialog
from bot.jobs.engine import EXPIRY, delete_ended_jobs, expire_now, wake_queue
from bot.jobs.export import Exporter
from bot.jobs.tasks import Tasks, retry
from bot.store.changes import Changes
from bot.store.jobs import QUEUE, Job, Workflow

_EVERY_TEN_MINUTES = "*/10 * * * *"


@dataclass
class Workflows:
    """Registers the workflows with DBOS, and runs their steps."""

    attempts: Attempts
    answerer: Answerer
    exporter: Exporter
    changes: Changes
    context_dialog: ContextDialog
    tasks: Tasks
    retention_days: float
    _stopping: bool = False
    _loop: asyncio.AbstractEventLoop = field(default_factory=asyncio.get_running_loop)

    def register(self) -> None:
        """To be called before the engine starts."""
        self._register("answer", self.answerer.research_and_post)
        self._register("review", self.answerer.review)  # follows a report
        self._register("tidy", self.answerer.tidy)  # follows any other reply
        self._register("export", self.exporter.export)

        @DBOS.workflow(name=EXPIRY)
        async def expire(scheduled_for: datetime, context: None) -> None:
            await self._run_step(EXPIRY, self._expire)

        self._expiry_workflow = expire

    async def schedule(self) -> None:
        """To be called once the engine runs. Expiry also runs now, for a bot that is seldom up for long."""
        expiry: ScheduleInput = {
            "schedule_name": EXPIRY,
            "workflow_fn": self._expiry_workflow,
            "schedule": _EVERY_TEN_MINUTES,
            "queue_name": QUEUE,
            "queue_partition_key": EXPIRY,
        }
        await asyncio.to_thread(DBOS.apply_schedules, [expiry])
        await expire_now()

    def stop_answering(self) -> None:
        """Questions that DBOS hands over from now on are left for the next start, or for another replica."""
        self._stopping = True

    def _register(self, name: Workflow, step: Step) -> None:
        @DBOS.workflow(name=name, max_recovery_attempts=None)  # The limiter decides when to give a question up.
        async def workflow(request_id: str) -> None:
            if self._stopping and name == "answer":
                raise asyncio.CancelledError  # DBOS keeps a cancelled task's job as it is, to be recovered.
            context, task = assert_current_dbos_context(), asyncio.current_task()
            if task and name == "answer":  # Its review, and the next question of its conversation, can follow.
                task.add_done_callback(lambda ended: None if ended.cancelled() else wake_queue())
            job = Job(context.workflow_id, request_id, context.owner_xid or "")
            await self._run_step(name, partial(self.attempts.run, job, step))

    async def _run_step(self, name: str, work: Callable[[], Awaitable[None]]) -> None:
        """Workflows run on DBOS's event loop, and their steps' work on the bot's."""

        async def as_task() -> None:
            self.tasks.add_current()
            await work()

        async def step() -> None:
            # In an empty context, since DBOS restricts what may be called from within a workflow.
            await asyncio.wrap_future(Context().run(asyncio.run_coroutine_threadsafe, as_task(), self._loop))

        await DBOS.run_step_async({"name": name}, step)

    async def _expire(self) -> None:
        await retry(partial(self.changes.expire, self.retention_days))
        await retry(self.context_dialog.delete_orphans)
        await delete_ended_jobs()
