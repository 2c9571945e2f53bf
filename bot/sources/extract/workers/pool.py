"""Extraction in worker processes, which can be killed when a file takes too long."""

import asyncio
from contextlib import nullcontext

from bot.content import Content
from bot.errors import SourceError
from bot.sources.extract import limits
from bot.sources.extract.workers.process import WorkerProcess


class Extractor:
    def __init__(self) -> None:
        self._workers: set[WorkerProcess] = set()
        self._idle: dict[WorkerProcess, asyncio.TimerHandle] = {}
        self._slots = asyncio.Semaphore(limits.WORKERS)
        self._large_slots = asyncio.Semaphore(limits.WORKERS_FOR_LARGE_FILES)
        self._closed = False

    def warm(self) -> None:
        """Starts a worker, if there is none, without waiting for it."""
        if not self._closed and not any(worker.alive for worker in self._workers):
            self._rest(self._start())

    async def extract(self, data: bytes, *, name: str = "", media_type: str = "", verbatim: bool = False) -> Content:
        """`name` and `media_type` are hints. With `verbatim`, any kind of text comes back line for line."""
        async with self._large_slots if len(data) > limits.LARGE_FILE_BYTES else nullcontext(), self._slots:
            if self._closed:
                raise SourceError("unavailable")
            worker = self._take()
            try:
                async with asyncio.timeout(limits.SECONDS):
                    return await worker.ask(data, {"name": name, "media_type": media_type, "verbatim": verbatim})
            except TimeoutError:
                raise SourceError("too_slow") from None
            finally:
                if worker.alive:
                    self._rest(worker)

    async def close(self) -> None:
        """Files that are being read, or come later, are "unavailable"."""
        self._closed = True
        for worker in self._workers:
            self._retire(worker)
        if self._workers:
            await asyncio.wait([worker.life for worker in self._workers])

    def _start(self) -> WorkerProcess:
        worker = WorkerProcess()
        self._workers.add(worker)
        worker.life.add_done_callback(lambda _: self._workers.discard(worker))
        return worker

    def _take(self) -> WorkerProcess:
        while self._idle:
            worker, retirement = self._idle.popitem()  # the last used, so that the others can retire
            retirement.cancel()
            if worker.alive:
                return worker
        return self._start()

    def _rest(self, worker: WorkerProcess) -> None:
        self._idle[worker] = asyncio.get_running_loop().call_later(limits.IDLE_SECONDS, self._retire, worker)

    def _retire(self, worker: WorkerProcess) -> None:
        if retirement := self._idle.pop(worker, None):
            retirement.cancel()
        worker.kill()
