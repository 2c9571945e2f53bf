"""What the bot adds to Claude's and Slack's own time.

`footnote serve` and `footnote ask` run as processes with default settings. The stand-in Slack takes 50 ms a call and
has no rate limits here; the stand-in Claude streams its answer over 3 s.
"""

import itertools
import random
import tempfile
import textwrap
import time
from pathlib import Path
from statistics import median

from tests.samples import pdf
from tests.standins.claude import Claude
from tests.standins.claude_script import Page, Reply, fetch, pdf_quote, say
from tests.standins.process import Footnote
from tests.standins.server import wait_for
from tests.standins.slack import Slack
from tests.standins.slack_payloads import BOT, envelope

LATENCY, STREAM_SECONDS = 0.05, 3
# Sources, the characters of each, footnotes, and whether the sources are PDFs.
SIZES = {
    "small": (1, 5_000, 3, False),
    "usual": (3, 30_000, 10, False),
    "large": (10, 80_000, 60, False),
    "pdf": (1, 600_000, 10, True),
}
ASKERS = itertools.count()  # One person would soon wait at the daily cap.
PDF_LINES = 20  # sentences on a page


def stage(claude, pages, characters, footnotes, as_pdf):
    """Script the answer, and return its question."""
    rng = random.Random(characters)
    vocabulary = ["".join(rng.choices("abcdefghiklmnoprstu", k=rng.randint(2, 9))) for _ in range(3000)]

    def sentence():
        words = rng.choices(vocabulary, k=rng.randint(12, 26))
        words[5] = f"[{words[5]}](https://example.org/{words[6]})" if rng.random() < 0.4 and not as_pdf else words[5]
        return " ".join(words).capitalize() + ". "

    texts = {
        f"https://example.org/{characters}/{n}": [sentence() for _ in range(characters // 135)] for n in range(pages)
    }
    for url, sentences in texts.items():
        claude.web[url] = Page("".join(text + "\n\n" * (n % 4 == 3) for n, text in enumerate(sentences)), "A page")
    cited = [rng.choice(rng.choice(list(texts.values()))) for _ in range(footnotes)]
    if as_pdf:
        ((url, sentences),) = texts.items()
        lines = [textwrap.fill(text, 90) for text in sentences]
        claude.web[url] = Page(pdf(*("\n".join(lines[at : at + PDF_LINES]) for at in range(0, len(lines), PDF_LINES))))
        cited = [pdf_quote(text, sentences.index(text) // PDF_LINES + 1) for text in cited]
    claims = [say(" ".join(rng.choices(vocabulary, k=20)) + ". ", passage) for passage in cited]
    claude.otherwise = Reply([*map(fetch, texts), *claims], seconds=STREAM_SECONDS)
    return "Compare " + " ".join(texts)


def mention_all(slack, claude, text, count):
    """For each of `count` simultaneous mentions, the seconds until its first feedback and until its answer."""
    slack.calls.clear()
    events = [slack.write(f"<@{BOT}> {text}", f"C{number}", user=f"U{next(ASKERS)}") for number in range(count)]
    started = time.monotonic()
    for event in events:
        slack.send(envelope({**event, "type": "app_mention"}), wait=False)
    wait_for(lambda: time.sleep(0.1) or len(slack.calls_to("chat.delete")) == count, 120)
    assert not claude.mistakes, claude.mistakes

    def times(part):
        posts = slack.calls_to("chat.postMessage")
        return sorted(
            call.at - started for call in posts if call.arguments["metadata"]["event_payload"]["part"] == part
        )

    return times("progress"), times("report-0"), claude.finished_at[-1] - started


def main():
    with tempfile.TemporaryDirectory() as folder, Slack(LATENCY, rates={}) as slack, Claude() as claude:
        footnote = Footnote(Path(folder), slack, claude).serve()
        try:
            print("One mention, median of 5: ms to first feedback, ms from last byte to answer, s in all")
            for name, size in SIZES.items():
                text = stage(claude, *size)
                runs = [mention_all(slack, claude, text, 1) for _ in range(5)]
                rows = [(feedback[0] * 1000, (answers[0] - end) * 1000, answers[0]) for feedback, answers, end in runs]
                print("  {:6} {:5.0f} {:5.0f} {:6.2f}".format(name, *map(median, zip(*rows, strict=True))))
            feedback, answers, _ = mention_all(slack, claude, stage(claude, *SIZES["usual"]), 50)
            print(f"50 at once: first feedback p95 {feedback[47] * 1000:.0f} ms, all answered {answers[-1]:.2f} s")
        finally:
            footnote.kill()
        for name in (*SIZES, None):
            arguments = ["ask", stage(claude, *SIZES[name])] if name else ["--help"]
            started = time.monotonic()
            footnote.run(*arguments).check_returncode()
            print(f"footnote {arguments[0]} {name or '':6} {time.monotonic() - started:.2f} s")


if __name__ == "__main__":
    main()
