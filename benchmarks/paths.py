"""Footnote's other paths, small and large, with the full stand-in Claude answering at once."""

import time
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import pairwise
from statistics import median

from benchmarks.rig import running
from benchmarks.targets import MANUAL, Row
from benchmarks.workload import LAST_WORD, Prose, Size, paragraphs
from tests.samples import pdf
from tests.standins.claude import Claude
from tests.standins.claude_billing import CHARS_PER_TOKEN, paid_in_full
from tests.standins.claude_rules import cached_part, source_texts, user_text
from tests.standins.claude_script import Page, Reply, fetch, fill, read, say, search, verdict
from tests.standins.server import wait_for

SIZES = {"small": Size(1, 5_000, 3, 100), "usual": Size(), "large": Size(4, 70_000, 60, 2_000)}
QUESTION = "How are native routines registered, and how are missing values handled?"
ROOMY = {"FOOTNOTE_DAILY_CAP_USD": "1000"}


@contextmanager
def footnote():
    with Claude() as claude, running(claude, **ROOMY) as rig:
        claude.otherwise = Reply([say(LAST_WORD)])
        asked(rig)
        yield rig
        assert not claude.mistakes, claude.mistakes


def staged(rig, prose, size):
    pages, steps, _ = prose.research(size)
    rig.claude.web |= pages
    rig.claude.otherwise = Reply(steps)


def cite_the_last_passage(turn):
    texts = [text for title, text in source_texts(turn.request) if title and title.startswith("Source")]
    say(f"{LAST_WORD}.", *(text[:40] for text in texts[-1:]))(turn)


def asked(rig, text=QUESTION, **fields):
    """The question, and the seconds to its report."""
    rig.claude.requests.clear()
    started, before = time.monotonic(), len(rig.slack.calls)
    question = rig.slack.mention(text, **fields)
    posted = wait_for(
        lambda: next((call for call in rig.slack.calls[before:] if LAST_WORD in str(call.arguments)), None), 120
    )
    rig.rest()
    return question, posted.at - started


def typical(rig, text=QUESTION, fields=dict):
    return median(asked(rig, text, **fields())[1] for _ in range(3))


def command_seconds(rig, *arguments):
    started = time.monotonic()
    rig.bot.run("ask", *arguments, binary=True).check_returncode()
    return time.monotonic() - started


def scaling(options):
    """Each case in a fresh process."""

    def thread(rig, count):
        prose, first = Prose(options.seed), rig.slack.write("A thread")
        for _ in range(count):
            rig.slack.write(" ".join(prose.sentences(300)), thread_ts=first["ts"])
        return lambda: {"thread_ts": first["ts"]}

    def source(rig, characters):
        data = Prose(options.seed).files(characters)["txt"]
        rig.claude.otherwise = Reply([cite_the_last_passage])
        return lambda: {"files": [rig.slack.upload("notes.txt", data)]}

    def footnotes(rig, count):
        staged(rig, Prose(options.seed), replace(Size(), footnotes=count, words=40 * count))
        return dict

    for name, stage, usual in (("thread", thread, 20), ("source", source, 100_000), ("footnotes", footnotes, 10)):
        figures = []
        for size in (usual * 10, usual):
            with footnote() as rig:
                figures.append((typical(rig, fields=stage(rig, size)), max(rig.megabytes, rig.peak_megabytes)))
        yield Row(f"Ten times the {name} ({usual * 10:,}): answered", figures[0][0], "s", figures[1][0], 10)
        yield Row(f"Ten times the {name} ({usual * 10:,}): memory", figures[0][1], "MB", figures[1][1], 10)


def reports(options):
    with footnote() as rig:
        for name, size in SIZES.items():
            staged(rig, Prose(options.seed), size)
            label = f"{name.capitalize()} report"
            yield Row(f"{label}: answered", typical(rig), "s")
            for form in ("text", "html", "docx"):
                yield Row(f"{label}: ask --format {form}", command_seconds(rig, QUESTION, "--format", form), "s")
            question, _ = asked(rig)
            for action, method in (("context", "views.open"), ("export", "files.completeUploadExternal")):
                rig.slack.calls.clear()
                started = time.monotonic()
                rig.slack.press([reply for reply in rig.slack.replies(question) if "blocks" in reply][-1], action)
                yield Row(
                    f"{label}: {action} button", wait_for(partial(rig.slack.calls_to, method))[0].at - started, "s"
                )
            rig.claude.otherwise = Reply([say(LAST_WORD)])
            yield Row(f"{label}: follow-up", asked(rig, "Shorter", thread_ts=question["ts"])[1], "s")


def files(options):
    sizes = {"5 kB": 5_000, "2 MB": 2_000_000}
    attached = {
        f"{size} {suffix}": data for size, n in sizes.items() for suffix, data in Prose(options.seed).files(n).items()
    }
    manuals = {"236-page pdf": MANUAL.with_name("R-exts.pdf"), "2,415-page pdf": MANUAL}
    attached |= {name: path.read_bytes() for name, path in manuals.items() if path.exists()}
    with footnote() as rig:
        rig.claude.otherwise = Reply([cite_the_last_passage])
        for label, data in attached.items():
            name = f"file.{label.split()[-1]}"
            runs = [asked(rig, files=[rig.slack.upload(name, data)]) for _ in range(3)]
            sent = sum(len(text) for request in rig.claude.requests for _, text in source_texts(request))
            (rig.bot.folder / name).write_bytes(data)
            yield Row(f"{label}: answered", median(seconds for _, seconds in runs), "s")
            yield Row(f"{label}: follow-up", asked(rig, thread_ts=runs[0][0]["ts"])[1], "s")
            yield Row(f"{label}: ask", command_seconds(rig, QUESTION, name), "s")
            yield Row(f"{label}: text sent to Claude", sent, "characters")


def deep(options):
    """The plan and the report take no time, and each part 3 s."""
    prose = Prose(options.seed)
    parts = {f"Part {number}?": prose.research(Size()) for number in range(5)}
    seconds = {}
    with footnote() as rig:
        rig.claude.web = {url: page for pages, _, _ in parts.values() for url, page in pages.items()}
        for count in (1, 3, 5):
            chosen = dict(list(parts.items())[:count])

            def reply(request, chosen=chosen):
                if "format" in request.get("output_config", {}):
                    return Reply([fill(parts=list(chosen))])
                if "tools" in request:
                    return Reply(
                        next(steps for part, (_, steps, _) in chosen.items() if part in user_text(request)), seconds=3
                    )
                return Reply(
                    prose.claims([passage[:25] for _, _, cited in chosen.values() for passage in cited[:4]], 700)
                )

            rig.claude.otherwise = reply
            seconds[count] = typical(rig, f"deep: {QUESTION}")
    yield Row("Deep research, three parts against one", seconds[3], "s", seconds[1], 1.5)
    yield Row("Deep research, five parts against one", seconds[5], "s", seconds[1])


def fact_check(options):
    prose = Prose(options.seed)
    with footnote() as rig:
        for count in (2, 20):
            pages, steps, cited = prose.research(replace(Size(), footnotes=count))
            claims = prose.sentences(135 * count)
            said = [
                step
                for n, passage in enumerate(cited, 1)
                for step in (verdict(n, "supported"), say(LAST_WORD, passage))
            ]
            rig.claude.web |= pages
            split, verdicts = (
                Reply([fill(texts=[1], evidence=[], claims=claims, more=False)]),
                Reply([*steps[:4], *said]),
            )
            rig.claude.otherwise = lambda request, replies=(split, verdicts): replies["tools" in request]
            yield Row(f"Fact-check of {count} claims: answered", typical(rig, f"check: {' '.join(claims)}"), "s")


def prefix(options):
    """A turn that is paused twice, and then reads on in a long file."""
    prose = Prose(options.seed)
    with footnote() as rig:
        pages, steps, _ = prose.research(Size())
        rig.claude.web |= pages
        rig.claude.will(*steps[:2], stop="pause_turn")
        rig.claude.will(*steps[2:4], stop="pause_turn")
        rig.claude.will(read(1, passages="900-905"))
        rig.claude.will(cite_the_last_passage)
        asked(rig, files=[rig.slack.upload("notes.txt", prose.files(1_000_000)["txt"])])
        requests = list(map(cached_part, rig.claude.requests))
    changed = sum(later[: len(earlier)] != earlier for earlier, later in pairwise(requests))
    yield Row(f"Of {len(requests) - 1} later requests, those that change the one before", changed, "", most=0)


def paying_once(options):
    """Input tokens that the stand-in bills at the full price, for three documents of 70,000 to 265,000 characters."""
    prose = Prose(options.seed)
    texts = [paragraphs(prose.sentences(characters)).encode() for characters in (70_000, 167_000, 265_000)]

    def paid(rig, text, **fields):
        rig.claude.bills.clear()
        question, _ = asked(rig, text, **fields)
        return question, [paid_in_full(usage) for request, usage in rig.claude.bills if "haiku" not in request["model"]]

    with footnote() as rig:
        rig.claude.otherwise = Reply([cite_the_last_passage])
        question, first = paid(
            rig, prose.words(8), files=[rig.slack.upload(f"{n}.txt", text) for n, text in enumerate(texts)]
        )
        for name, text in (("shorter", "shorter"), ("another question, by another person", prose.words(8))):
            _, later = paid(rig, text, thread_ts=question["ts"], user=f"U{len(name)}")
            yield Row(f"Tokens paid in full, against the first question: {name}", sum(later), "", sum(first), 0.1)

        plan = Reply([fill(parts=[f"Part {n}: {prose.words(6)}?" for n in range(5)])])
        rig.claude.otherwise = lambda request: (
            plan if "format" in request.get("output_config", {}) else Reply([cite_the_last_passage])
        )
        rig.claude.seconds_to_start = 0.2
        text = paragraphs(prose.sentences(90_000))
        _, deep = paid(rig, f"deep: {prose.words(8)}", files=[rig.slack.upload("shared.txt", text.encode())])
        times = sum(tokens > len(text) / CHARS_PER_TOKEN / 2 for tokens in deep)
        yield Row("Deep research of five parts: times that a shared document is paid in full", times, "", most=2)


def long_pdf_by_search(options):
    """What the stand-in bills when each conversation that lacks a 450-page PDF finds and fetches it."""
    prose, url = Prose(options.seed), "https://example.org/manual"
    manual = pdf(*("\n".join(line[:110] for line in prose.sentences(5_000)) for _ in range(450)))
    plan = Reply([fill(parts=[f"Part {n}: {prose.words(6)}?" for n in range(5)])])

    def reply(request):
        if "format" in request.get("output_config", {}):
            return plan
        return Reply(
            [cite_the_last_passage] if source_texts(request) else [search("manual", url), fetch(url), say(LAST_WORD)]
        )

    for name, prefix, cap in (("a question", "", 1), ("deep research", "deep: ", 5)):
        with footnote() as rig:
            rig.claude.web[url], rig.claude.otherwise = Page(manual), reply
            rig.claude.bills.clear()
            asked(rig, prefix + prose.words(8))
            yield Row(
                f"A 450-page PDF found by search, against the cap: {name}",
                rig.claude.dollars * 100,
                "¢",
                cap * 100,
                1.25,
            )
