import asyncio
import json
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from bot.errors import SourceError
from bot.sources.extract import limits
from bot.sources.extract.formats import extract
from bot.sources.extract.workers import process
from bot.sources.extract.workers.pool import Extractor
from bot.transfer import TempFiles
from tests.sources.extract.files import image

# The real worker, with a parser that evaluates the file as Python.
EVALUATING_WORKER = """
import os, signal, time
from bot.content import Content
from bot.sources.extract import formats
from bot.sources.extract.workers.main import main
formats._read_text = lambda file: Content(text=repr(eval(file.data)))
main()
"""
HANG = b"open('busy', 'w').close() or time.sleep(600)"


@pytest.fixture
def evaluate(extractor, monkeypatch):
    monkeypatch.setattr(process, "COMMAND", (sys.executable, "-c", EVALUATING_WORKER))

    async def run(code, asker=""):
        return (await extractor.extract(code, asker=asker)).text

    return run


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110 (another process is being watched)
            await asyncio.sleep(0.01)


def is_gone(pid):
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return True
    return False


async def problem_of(job):
    with pytest.raises(SourceError) as refusal:
        await job
    return refusal.value.problem


async def test_content_crosses_from_the_worker_whole(extractor):
    extractor.warm()
    for data in (("# Title\n" + "é😀 word\n" * 200_000).encode(), image((10, 10))):
        assert await extractor.extract(data, name="a.md") == extract(data, name="a.md")
    assert await problem_of(extractor.extract(b"")) == "empty_file"


async def test_worker_does_not_import_from_the_working_folder(extractor, tmp_path):
    for module in ("json", "chardet", "bot"):
        (tmp_path / f"{module}.py").write_text("raise SystemExit")
    assert (await extractor.extract(b"Text")).text == "Text"


async def test_worker_is_used_again_after_a_refusal_and_a_ctrl_c(evaluate):
    pid = await evaluate(b"os.getpid()")
    assert await problem_of(evaluate(b"1 / 0")) == "damaged"
    os.kill(int(pid), signal.SIGINT)
    assert await evaluate(b"os.getpid()") == pid


async def test_worker_is_quiet_and_low_in_priority_and_has_no_secrets(evaluate, monkeypatch, capfd):
    for name in ("SLACK_BOT_TOKEN", "ANTHROPIC_API_KEY", "FOOTNOTE_DATABASE_URL"):
        monkeypatch.setenv(name, "hush")
    environment = await evaluate(b"os.write(1, b'noise'), os.write(2, b'noise'), dict(os.environ)")
    assert ("hush" in environment, "PYTHONPATH" in environment) == (False, True)
    assert int(await evaluate(b"os.nice(0)")) == min(os.nice(0) + 10, 19)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("code", "problem"),
    [
        (b"os.kill(os.getpid(), signal.SIGSEGV)", "damaged"),
        (b"os.kill(os.getpid(), signal.SIGKILL)", "unavailable"),
        (b"os.abort()", "unpacks_too_large"),
        (b"os.write(3, b'not a frame')", "damaged"),
        pytest.param(
            b"len(bytes(2**31))",
            "unpacks_too_large",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="Only Linux caps memory."),
        ),
    ],
)
async def test_broken_worker_costs_only_its_own_file(evaluate, code, problem):
    assert await problem_of(evaluate(code)) == problem
    assert await evaluate(b"1 + 1") == "2"


async def test_slow_file_has_its_worker_killed(evaluate, monkeypatch):
    pid = await evaluate(b"os.getpid()")
    monkeypatch.setattr(limits, "SECONDS", 0.05)
    assert await problem_of(evaluate(HANG)) == "too_slow"
    await until(lambda: is_gone(pid))


async def test_cancelling_kills_the_worker(evaluate):
    pid = await evaluate(b"os.getpid()")
    job = asyncio.create_task(evaluate(HANG))
    await until(Path("busy").exists)
    job.cancel()
    await until(lambda: is_gone(pid))


async def test_idle_worker_retires(evaluate, monkeypatch):
    monkeypatch.setattr(limits, "IDLE_SECONDS", 0)
    pid = await evaluate(b"os.getpid()")
    await until(lambda: is_gone(pid))
    assert await evaluate(b"1") == "1"


async def test_workers_are_bounded_in_number(evaluate):
    assert len(set(await asyncio.gather(*[evaluate(b"os.getpid()", f"U{n}") for n in range(12)]))) == limits.WORKERS


async def test_small_file_passes_large_ones_and_closing_ends_them(evaluate, extractor):
    large = [asyncio.create_task(evaluate(HANG + b" " * limits.LARGE_FILE_BYTES)) for _ in range(limits.WORKERS + 1)]
    await until(Path("busy").exists)
    pid = await evaluate(b"os.getpid()")
    await extractor.close()
    assert is_gone(pid)
    assert {await problem_of(job) for job in large} == {"unavailable"}


async def test_one_person_cannot_occupy_every_worker(evaluate):
    jobs = [asyncio.create_task(evaluate(HANG, "UHEAVY")) for _ in range(limits.WORKERS + 1)]
    await until(Path("busy").exists)
    assert await evaluate(b"1 + 1", "UOTHER") == "2"
    for job in jobs:
        job.cancel()
    await asyncio.wait(jobs)


async def test_large_files_take_people_in_turn(evaluate, monkeypatch):
    monkeypatch.setattr(limits, "LARGE_FILE_BYTES", 0)
    monkeypatch.setattr(limits, "WORKERS_FOR_LARGE_FILES", 1)
    temp_files, finished = TempFiles(), []
    extractor = Extractor(temp_files)

    async def read(file, asker):
        await extractor.extract_file(file, asker=asker)
        finished.append(asker)

    async with temp_files.create("", 1) as file:
        await file.write(b"1")
        await asyncio.gather(*(read(file, asker) for asker in "aaaabb"))
    await extractor.close()
    assert "".join(finished) == "ababaa"


async def test_worker_keeps_no_file_open_after_its_reply(evaluate):
    assert len({await evaluate(b"len(os.listdir('/dev/fd'))") for _ in range(3)}) == 1


async def test_very_long_hints_still_tell_the_format(extractor):
    content = await extractor.extract(b"a,b\n1,2", name="😀" * 50_000 + ".csv", media_type="😀" * 50_000)
    assert content.text == "a | b\n1 | 2\n"


async def test_closing_while_a_worker_starts_leaves_nothing(extractor):
    extractor.warm()
    await extractor.close()
    assert asyncio.all_tasks() == {asyncio.current_task()}


async def test_worker_that_cannot_start_is_reported(extractor, monkeypatch, tmp_path):
    monkeypatch.setattr(process, "COMMAND", (str(tmp_path / "absent"),))
    assert await problem_of(extractor.extract(b"Text")) == "unavailable"


def test_busy_worker_dies_with_a_killed_bot():
    os.mkfifo("pipe")
    bot = f"""
import asyncio, sys
from bot.sources.extract.workers import pool, process
from bot.transfer import TempFiles
process.COMMAND = (sys.executable, "-c", {EVALUATING_WORKER!r})
asyncio.run(pool.Extractor(TempFiles()).extract(b"os.open('pipe', os.O_WRONLY), time.sleep(60)"))
"""
    with subprocess.Popen([sys.executable, "-c", bot]) as parent, open("pipe") as pipe:
        parent.kill()
        assert select.select([pipe], [], [], 30)[0], "the worker still holds the pipe open"


def test_bot_imports_no_parser():
    code = "import json, sys, bot.sources.extract.workers.pool; print(json.dumps(list(sys.modules)))"
    modules = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    assert not {"pypdfium2", "PIL", "chardet", "selectolax", "xlrd"} & set(modules)
