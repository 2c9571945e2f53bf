"""Extraction in worker processes, which can be killed when a file takes too long."""

import asyncio
from contextlib import nullcontext

from bot.content import Content, Picture
from bot.errors import SourceError
from bot.sources.extract import limits
from bot.sources.extract.workers.process import WorkerProcess
from bot.sources.extract.workers.protocol import HINT_CHARS, QUOTE_CHARS, Excerpt, Hints, Request
from bot.transfer import TempFile, TempFiles
from bot.turns import FairLimiter

_PDF_HEADER_BYTES = 1_100


class Extractor:
    """A pool of worker processes that turn files into `Content`. People get the workers in turn."""

    def __init__(self, temp_files: TempFiles) -> None:
        self._temp_files = temp_files
        self._workers: set[WorkerProcess] = set()
        self._idle: dict[WorkerProcess, asyncio.TimerHandle] = {}
        self._slots = FairLimiter(limits.WORKERS, per_person=limits.WORKERS_PER_PERSON)
        self._large_slots = FairLimiter(limits.WORKERS_FOR_LARGE_FILES)
        self._closed = False

    def warm(self) -> None:
        """Start a worker, if there is none, without waiting for it."""
        if not self._closed and not any(worker.alive for worker in self._workers):
            self._keep_idle(self._start())

    async def extract(
        self, data: bytes, *, asker: str = "", name: str = "", media_type: str = "", verbatim: bool = False
    ) -> Content:
        """Like `extract_file`, for bytes that are already in memory, such as a PDF that web fetch returned."""
        async with self._temp_files.create(asker, len(data)) as file:
            await file.write(data)
            return await self.extract_file(file, asker=asker, name=name, media_type=media_type, verbatim=verbatim)

    async def extract_file(
        self, file: TempFile, *, asker: str = "", name: str = "", media_type: str = "", verbatim: bool = False
    ) -> Content:
        """Wait for a worker, and have it parse the file. The time limit starts when the worker is free.

        `name` and `media_type` are hints. With `verbatim`, any kind of text comes back line for line.
        """
        hints = Hints(name=name[-HINT_CHARS:], media_type=media_type[:HINT_CHARS], verbatim=verbatim)
        content = await self._run(file, asker, hints)
        if content.unit == "page" and b"%PDF-" in file.head(_PDF_HEADER_BYTES):
            content.digest = await file.digest()
        return content

    async def draw_page(self, pdf: TempFile, asker: str, page: int, quote: str) -> Picture:
        """Have a worker draw a page of a PDF, cropped around a quote."""
        content = await self._run(pdf, asker, Excerpt(page=page, quote=quote[:QUOTE_CHARS]))
        return content.pictures[0]

    async def _run(self, file: TempFile, asker: str, request: Request) -> Content:
        is_large = file.size > limits.LARGE_FILE_BYTES
        async with self._large_slots.turn(asker) if is_large else nullcontext(), self._slots.turn(asker):
            if self._closed:
                raise SourceError("unavailable")
            worker = self._take()
            try:
                async with asyncio.timeout(limits.SECONDS):
                    return await worker.extract(file.stream, request)
            except TimeoutError:
                raise SourceError("too_slow") from None
            finally:
                if worker.alive:
                    self._keep_idle(worker)

    async def close(self) -> None:
        """Kill the workers. Files that are being read, or come later, fail as "unavailable"."""
        self._closed = True
        for worker in self._workers:
            self._retire(worker)
        if self._workers:
            await asyncio.wait([worker.lifetime for worker in self._workers])

    def _start(self) -> WorkerProcess:
        worker = WorkerProcess()
        self._workers.add(worker)
        worker.lifetime.add_done_callback(lambda _: self._workers.discard(worker))
        return worker

    def _take(self) -> WorkerProcess:
        while self._idle:
            worker, retirement = self._idle.popitem()  # the last used, so that the others can retire
            retirement.cancel()
            if worker.alive:
                return worker
        return self._start()

    def _keep_idle(self, worker: WorkerProcess) -> None:
        self._idle[worker] = asyncio.get_running_loop().call_later(limits.IDLE_SECONDS, self._retire, worker)

    def _retire(self, worker: WorkerProcess) -> None:
        if retirement := self._idle.pop(worker, None):
            retirement.cancel()
        worker.kill()
