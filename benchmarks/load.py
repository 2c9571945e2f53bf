"""Heavy use: the bot's memory under many large PDFs, and one person's wait behind another's files or questions."""

import itertools
import random
import re
import time

from benchmarks.rig import Model, running
from benchmarks.targets import NEVER, Row
from benchmarks.workload import Prose
from tests.samples import pdf
from tests.standins.server import wait_for

_FILES = 10  # the most that one question may have
_PAGE_CHARS = 12 * 135
_PATIENCE_SECONDS = 900
_NUMBERS = itertools.count()


class _CountingModel(Model):
    """A stand-in for Claude that counts the files of which it was given passages."""

    def __init__(self, seed):
        super().__init__(seed)
        self.files_read = set()

    async def _messages(self, http):
        self.files_read.update(re.findall(rb'"title": ?"Source \d+: (file-\d+)', await http.read()))
        return await super()._messages(http)


def _large_pdf(seed, megabytes):
    """300 pages of text. The rest is a stream of noise, where a real file of this size has pictures."""
    document = Prose(seed).files(300 * _PAGE_CHARS)["pdf"]
    noise = random.Random(seed).randbytes(megabytes * 10**6 - len(document))
    stream = b"9999 0 obj\n<< /Length %d >>\nstream\n%b\nendstream\nendobj\n" % (len(noise), noise)
    return document.replace(b"trailer\n", stream + b"trailer\n")


def _large_csv(seed, megabytes):
    prose = Prose(seed)
    rows = (f"{n},2024-03-{n % 28 + 1:02},{prose.words(2)},{n * 37 % 9973}.50,{prose.words(8)}" for n in range(10**7))
    table = bytearray(b"order,date,customer,amount,note\n")
    while len(table) < megabytes * 10**6:
        table += next(rows).encode() + b"\n"
    return bytes(table)


def _ask(slack, suffix, data, count=_FILES, **fields):
    files = [slack.upload(f"file-{next(_NUMBERS)}.{suffix}", data) for _ in range(count)]
    (mention,) = slack.ask(1, files=files, **fields)
    return mention


def large_pdfs(options, questions=20, megabytes=35):
    data = _large_pdf(options.seed, megabytes)
    with _CountingModel(options.seed) as model, running(model) as rig:
        mentions = [_ask(rig.slack, "pdf", data) for _ in range(questions)]
        rig.until(lambda: all(mention.answered for mention in mentions))
        rig.rest()
        label = f"{questions} questions with ten {megabytes} MB PDFs each"
        yield Row(f"{label}: files not read", questions * _FILES - len(model.files_read), "", most=0)
        yield Row(f"{label}: peak memory", rig.peak_megabytes, "MB", most=700)
        yield Row(f"{label}: all answered", max((each.answered or NEVER) - each.sent for each in mentions), "s")


def behind_csvs(options, questions=6, megabytes=11):
    """Other people ask one after another for as long as the CSVs take, and the slowest answer counts."""
    data, small = _large_csv(options.seed, megabytes), pdf(*Prose(options.seed).sentences(3 * 135))
    with _CountingModel(options.seed) as model, running(model) as rig:
        heavy = [_ask(rig.slack, "csv", data, user="UHEAVY") for _ in range(questions)]
        wait_for(lambda: len(rig.slack.downloads) >= _FILES, 60)
        others = []
        while not all(mention.answered for mention in heavy) and time.monotonic() < heavy[0].sent + _PATIENCE_SECONDS:
            others.append(_ask(rig.slack, "pdf", small, count=1))
            rig.until(lambda: others[-1].answered)
        label = f"Behind one person's {questions * _FILES} CSVs of {megabytes} MB"
        slowest = max((mention.answered or NEVER) - mention.sent for mention in others)
        yield Row(f"{label}: another's small PDF, slowest", slowest, "s", most=15)
        yield Row(f"{label}: files not read", questions * _FILES + len(others) - len(model.files_read), "", most=0)
        yield Row(f"{label}: peak memory", rig.peak_megabytes, "MB")
        yield Row(f"{label}: all answered", max((each.answered or NEVER) - each.sent for each in heavy), "s")


def behind_questions(options, questions=300):
    """Each answer takes 20 s, so no slot falls free in time. Under the default daily cap, most wait for money."""
    for name, caps in (("", {}), (", no daily cap", {"FOOTNOTE_DAILY_CAP_USD": "1000"})):
        with Model(options.seed) as model, running(model, **caps) as rig:
            model.seconds = 20
            rig.slack.ask(questions, user="UHEAVY")
            others = []
            for _ in range(5):  # The first comes on the heels of the burst.
                others += rig.slack.ask(1)
                time.sleep(1)
            rig.until(lambda: all(mention.number in model.started for mention in others), 60)  # noqa: B023
        slowest = max(model.started.get(mention.number, NEVER) - mention.sent for mention in others)
        yield Row(f"Behind one person's {questions} questions{name}: another's starts", slowest, "s", most=5)
