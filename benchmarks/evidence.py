"""How often the first request to Claude holds the passage that a data set marks as the evidence.

Each document is a text file that goes through extraction, the research function and the SDK. The evidence counts as
held if 90% of its span lies in the text that the stand-in Claude received.
"""

import asyncio
import gzip
import json
import re
import sys
from contextlib import suppress
from pathlib import Path

from bot.errors import ResearchError
from bot.logs import start_logging
from bot.question import Attachment, Post, Question
from bot.research.agent import reviewed_report
from bot.research.services import research_services
from bot.settings import load_settings
from tests.standins.claude import API_KEY, Claude
from tests.standins.claude_rules import source_texts
from tests.standins.claude_script import Refusal

SOURCE_CHARS = 24_000


async def share_held(path, most=None):
    """Of the questions in one file, how many had their evidence sent, how many there are, and the most text sent."""
    documents = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
    held = total = largest = 0

    async def open_file(file, destination):
        await destination.write(documents[int(file.id)]["text"].encode())

    with Claude() as claude:
        claude.otherwise = Refusal(402, "billing_error")  # One request is all that is needed.
        settings = load_settings(
            ANTHROPIC_API_KEY=API_KEY,
            ANTHROPIC_BASE_URL=claude.url,
            FOOTNOTE_SOURCE_CHARS=SOURCE_CHARS,
            FOOTNOTE_DOWNLOADS=False,
        )
        async with research_services(settings, open_file) as services:
            for index, document in enumerate(documents):
                file = Attachment(name="document.txt", url="file:///document.txt", id=str(index))
                for asked in document["qas"][:: len(document["qas"]) // most + 1 if most else 1]:
                    with suppress(ResearchError):
                        await reviewed_report(
                            Question(post=Post(text=asked["q"], files=[file])), services, lambda _: None
                        )
                    sent = [text for _, text in source_texts(claude.requests.pop())]
                    covered = _covered(document["text"], sent)
                    held += all(sum(covered[start:end]) >= 0.9 * (end - start) for start, end in asked["spans"])
                    total, largest = total + 1, max(largest, sum(map(len, sent)))
    return held, total, largest


def _covered(text, sent):
    """For each character, whether it was sent. A URL is not. Extraction drops stray byte order marks."""
    marks = [mark.start() for mark in re.finditer("\ufeff", text)]
    text = text.replace("\ufeff", "")
    covered, done = bytearray(len(text)), 0
    for piece in (piece for extract in sent for piece in re.split(r"\[link\]|\[\.\]", extract)):
        if len(piece) > 20 and (start := text.find(piece, done)) >= 0:
            done = start + len(piece)
            covered[start:done] = b"\1" * len(piece)
    for mark in marks:
        covered.insert(mark, 0)
    return covered


async def main(data):
    for path in sorted((data / "long-documents").glob("*.jsonl.gz")):
        held, total, largest = await share_held(path)
        print(
            f"{path.name:24} {held:5} of {total:5} {held / total:6.1%}   at most {largest} characters sent", flush=True
        )


if __name__ == "__main__":
    start_logging("ERROR")
    asyncio.run(main(Path(sys.argv[1])))
