"""Temporary files, and how the reader spends their budget."""

import asyncio
import gzip
import os
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

import pytest

from bot import transfer
from bot.errors import SourceError
from bot.question import Attachment
from bot.settings import load_settings
from bot.sources.reader import Reader
from bot.transfer import MOST_BYTES, TempFiles

TEXT = "The gateway closes idle connections.\n"
LONG_TEXT = TEXT * 130_000  # more than is reserved for a page of unknown length


@pytest.fixture
def temp_files(monkeypatch):
    """The reader's budget, with room for one file of the largest size."""
    for name in ("TOTAL_BYTES", "BYTES_PER_PERSON"):
        monkeypatch.setattr(transfer, name, MOST_BYTES)
    files = TempFiles()
    monkeypatch.setattr("bot.sources.reader.TempFiles", lambda: files)
    return files


@pytest.fixture
async def reader(temp_files, public):
    async def open_file(file, destination):
        await destination.write((LONG_TEXT if file.name == "long.txt" else TEXT).encode())

    reader = Reader(load_settings(), open_file)
    yield reader
    await reader.close()


def attachment(name, size=None):
    return Attachment(name=name, url=f"https://t.slack.com/files/U/{name}", size=size)


async def test_file_is_owner_only_and_has_no_name_that_could_outlive_the_process(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    async with TempFiles().create("U1", None) as file:
        await file.write(b"secret")
        status = os.fstat(file.stream.fileno())
        assert (status.st_mode & 0o077, status.st_nlink, status.st_size, os.listdir(tmp_path)) == (0, 0, 6, [])
    assert file.stream.closed


async def test_one_person_cannot_fill_the_budget():
    def refuse():
        raise BlockingIOError

    files = TempFiles()
    async with AsyncExitStack() as stack:
        for _ in range(transfer.BYTES_PER_PERSON // MOST_BYTES):
            await stack.enter_async_context(files.create("UHEAVY", None, refuse))
        with pytest.raises(BlockingIOError):
            await stack.enter_async_context(files.create("UHEAVY", 1, refuse))
        await stack.enter_async_context(files.create("UOTHER", None, refuse))


async def test_files_of_unknown_or_understated_size_are_all_read(reader):
    sources = await asyncio.gather(*(reader.file(attachment("long.txt", size)) for size in (1, 0, None)))
    assert [source.text == LONG_TEXT for source in sources] == [True] * 3


async def test_compressed_link_that_outgrows_its_reservation_is_read(reader, public):
    url = public.serve("/a.txt", gzip.compress(LONG_TEXT.encode()), "text/plain", headers={"Content-Encoding": "gzip"})
    sources = await asyncio.gather(*(reader.link(url, private=False) for _ in range(2)))
    assert [source.text == LONG_TEXT for source in sources] == [True] * 2


async def test_waiting_for_space_does_not_count_against_a_download(reader, temp_files, public, monkeypatch):
    url, connected = public.serve("/a.txt", TEXT, "text/plain"), asyncio.Event()
    async with temp_files.create("UHEAVY", None):
        file = asyncio.create_task(reader.file(attachment("a.txt"), asker="U1"))
        link = asyncio.create_task(reader.link(url, private=False, asker="U1", begun=connected.set))
        await connected.wait()
        loop = asyncio.get_running_loop()
        monkeypatch.setattr(loop, "time", lambda clock=loop.time: clock() + 3600)
        await asyncio.sleep(0.01)
        assert not file.done()
        assert not link.done()
    assert [(await job).text for job in (file, link)] == [TEXT, TEXT]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="Only Linux has a device that is always full.")
async def test_full_disk_is_named_and_its_space_is_given_back(reader, public, monkeypatch):
    url = public.serve("/a.txt", TEXT, "text/plain")
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "TemporaryFile", lambda **_: Path("/dev/full").open("w+b"))  # noqa: SIM115
        for job in (reader.file(attachment("a.txt")), reader.link(url, private=False), reader.pdf(b"a")):
            with pytest.raises(SourceError, match="no_space"):
                await job
    assert (await reader.file(attachment("a.txt"))).text == TEXT
