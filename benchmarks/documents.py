"""Time and text spent on attached documents, through Slack and through the command line.

The stand-ins are those of `benchmarks.timings`. The PDFs are the R manuals of Debian's r-doc-pdf package, and the
other files are generated.
"""

import json
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

import pypdfium2

from benchmarks.timings import LATENCY
from tests.samples import filler, html_page
from tests.sources.extract.files import docx, paragraph, pptx, row, shape, xlsx
from tests.standins.claude import Claude
from tests.standins.claude_rules import source_texts
from tests.standins.claude_script import Reply, say
from tests.standins.process import Footnote
from tests.standins.slack import Slack
from tests.standins.slack_payloads import BOT, envelope

MANUALS = Path("/usr/share/R/doc/manual")
QUESTION = "How are native routines registered, and how are missing values handled?"


def generated(count):
    lines = [line for number in range(count) for line in filler(number).splitlines()]
    rows = [(f"lot-{number}", number, line) for number, line in enumerate(lines)]
    return {
        "txt": "\n".join(lines).encode(),
        "html": html_page(*lines).encode(),
        "csv": "\n".join(f'{name},{number},"{line}"' for name, number, line in rows).encode(),
        "docx": docx("".join(map(paragraph, lines))),
        "pptx": pptx(*(shape(filler(number).replace("\n", " ")) for number in range(count))),
        "xlsx": xlsx({"Lots": "".join(row(*cells) for cells in rows)}),
    }


def cite_the_last_passage(turn):
    texts = [text for title, text in source_texts(turn.request) if title.startswith("Source")]
    say("A claim.", *(text[:40] for text in texts[-1:]))(turn)


def bare_seconds(data):
    started = time.monotonic()
    with closing(pypdfium2.PdfDocument(data)) as document:
        characters = sum(len(page.get_textpage().get_text_range()) for page in document)
    return time.monotonic() - started, characters


def answered(slack, claude, **fields):
    """Seconds from the mention to the report, and the characters of the request. Claude takes no time here."""
    claude.requests.clear()
    started = time.monotonic()
    question = slack.mention(QUESTION, **fields)
    slack.answer(question)
    assert not claude.mistakes, claude.mistakes
    report = [
        call
        for call in slack.calls_to("chat.postMessage")
        if call.arguments["thread_ts"] == question.get("thread_ts", question["ts"])
    ][-1]
    sent = sum(len(text) for request in claude.requests for _, text in source_texts(request))
    return report.at - started, sent, len(json.dumps(claude.requests, ensure_ascii=False)), question["ts"]


def is_in_hand(slack, question):
    return not any(reply["metadata"]["event_payload"]["part"] == "report-0" for reply in slack.replies(question))


def others_feedback(slack, files):
    """The ms until first feedback, and until the answer, of mentions sent one by one while these files are read."""
    busy, times = slack.mention(QUESTION, files=files), []
    while is_in_hand(slack, busy) if files else len(times) < 20:
        event = slack.write(f"<@{BOT}> Why?", "C2")
        started = time.monotonic()
        slack.send(envelope({**event, "type": "app_mention"}), wait=False)
        slack.answer(event)
        posts = [call.at for call in slack.calls_to("chat.postMessage") if call.arguments["thread_ts"] == event["ts"]]
        times.append([(at - started) * 1000 for at in posts])
    return times


def main():
    files = {name: (MANUALS / name).read_bytes() for name in ("R-data.pdf", "R-exts.pdf", "refman.pdf")}
    for size, count in (("small", 5), ("large", 2_500)):
        files |= {f"{size}.{suffix}": data for suffix, data in generated(count).items()}
    with tempfile.TemporaryDirectory() as folder, Slack(LATENCY, rates={}) as slack, Claude() as claude:
        claude.otherwise = Reply([cite_the_last_passage])
        footnote = Footnote(Path(folder), slack, claude).serve()
        try:
            print("file            kB  Slack s  follow-up s  ask s  source chars sent  request chars  bare s  text")
            for name, data in files.items():
                runs = [answered(slack, claude, files=[slack.upload(name, data)]) for _ in range(3)]
                follow_up = answered(slack, claude, thread_ts=runs[0][3])[0]
                (Path(folder) / name).write_bytes(data)
                started = time.monotonic()
                footnote.run("ask", QUESTION, name).check_returncode()
                figures = f"{median(run[0] for run in runs):8.2f} {follow_up:12.2f} {time.monotonic() - started:6.2f}"
                bare = "{:7.2f} {}".format(*sorted(bare_seconds(data) for _ in range(3))[1]) if "pdf" in name else ""
                print(f"{name:12} {len(data) // 1000:5} {figures} {runs[0][1]:18} {runs[0][2]:14} {bare}", flush=True)
            for label, attached in (
                ("idle", []),
                ("during refman.pdf", [slack.upload("refman.pdf", files["refman.pdf"])]),
            ):
                feedback, answer = zip(*others_feedback(slack, attached), strict=True)
                print(
                    f"{len(feedback)} other mentions, {label}: first feedback median {median(feedback):.0f} ms, "
                    f"worst {max(feedback):.0f} ms; answer median {median(answer):.0f} ms, worst {max(answer):.0f} ms"
                )
        finally:
            footnote.kill()


if __name__ == "__main__":
    main()
