"""Scans and screenshots: transcribed by the fast model, quoted, and never counted as found."""

import json

import pytest

from bot.content import Content, Heading, Picture
from bot.question import Post
from bot.render.formats import render
from bot.sources.transcripts import with_transcripts
from tests.samples import IDLE, READS, WRITES
from tests.sources.extract.files import PICTURE, drawn_pdf, image, lines
from tests.standins.claude_rules import blocks_of, user_text
from tests.standins.claude_script import Refusal, Reply, fill, say, verdict


def pictures_in(request):
    return [block["type"] for block in blocks_of(request)].count("image")


def scan(pages):
    """Its pages are small, so that they are quick to draw."""
    return drawn_pdf(*[PICTURE] * pages).replace(b"612 792]", b"612 092]")


async def test_screenshot_is_quoted_as_transcribed_and_not_counted_as_found(ask, claude, attach):
    claude.transcribe = lambda picture: f"Status\n\n{IDLE}"
    claude.will(say("25 s", IDLE), say(", and twice", READS))
    report = await ask(files=[attach("shot.png", image((40, 30))), attach("notes.txt", READS)])
    assert [note["status"] for note in json.loads(render(report, "json"))["footnotes"]] == ["transcribed", "found"]
    text = render(report, "text")
    assert "transcribed from a picture by a model" in text
    assert "1 of 2 quotes found in their source; 1 quote transcribed from a picture" in " ".join(text.split())
    assert (claude.transcriptions[0]["model"], pictures_in(claude.requests[0])) == ("claude-haiku-5-5", 1)
    assert "A model transcribed it" in user_text(claude.readings[0])
    assert [source.status for source in report.sources] == ["read", "read"]
    assert render(report, "html").count('<img src="data:image/png') == 1


async def test_scanned_page_among_typed_ones_is_transcribed_in_its_place(ask, claude, attach):
    claude.transcribe = lambda picture: IDLE
    claude.will(say("Never", WRITES), say(", 25 s", IDLE), say(", twice", READS))
    report = await ask(files=[attach("terms.pdf", drawn_pdf(lines(WRITES), PICTURE, lines(READS)))])
    assert [(note.quote, note.page, note.status) for note in report.footnotes] == [
        (WRITES, 1, "found"),
        (IDLE, 2, "transcribed"),
        (READS, 3, "found"),
    ]
    assert pictures_in(claude.requests[0]) == 0


async def test_follow_up_quotes_a_transcript_without_paying_for_it_again(ask, claude, attach):
    claude.transcribe = lambda picture: f"{IDLE}\n\n{READS}"
    claude.will(say("25 s", IDLE))
    first = await ask(post := Post(text="How long?", files=[attach("scan.pdf", scan(1))]))
    claude.will(say("25 s", IDLE), say(", twice", READS))
    second = await ask("And reads?", history=[post, first])
    assert ([note.status for note in second.footnotes], len(claude.transcriptions)) == (["transcribed"] * 2, 1)


async def test_pages_past_half_the_cap_are_named_as_left(ask, claude, attach):
    claude.transcribe = lambda picture: Reply([fill(text=IDLE, has_figures=False)], usage={"output_tokens": 1500})
    claude.will(say("25 s", IDLE))
    report = await ask(files=[attach("scan.pdf", scan(9))], FOOTNOTE_PRICES="claude-haiku-5-5=1/100")
    assert (len(claude.transcriptions), report.sources[0].pages_left, report.answer) == (3, ["4–9"], "25 s [1]")
    assert "only pictures, which I left out (4–9)" in " ".join(render(report, "text").split())
    assert "could not be read: 4–9" in user_text(claude.requests[0])
    assert report.cost_usd < 0.55


@pytest.mark.parametrize("reply", ["", Refusal(404, "not_found_error"), Reply([], stop="refusal")])
async def test_picture_without_a_transcript_is_looked_at_and_the_report_says_so(ask, claude, attach, reply):
    claude.transcribe = lambda picture: reply
    report = await ask(files=[attach("chart.png", image((40, 30)))])
    assert [pictures_in(request) for request in claude.requests] == [1]
    assert "⚠ I only looked at chart.png: no words could be transcribed" in render(report, "text")


async def test_untranscribed_pages_go_to_claude_until_there_are_too_many(ask, claude, attach, monkeypatch):
    monkeypatch.setattr("bot.research.retrieval.source_set._MOST_PICTURES", 4)
    claude.transcribe = lambda picture: Refusal(404, "not_found_error")
    report = await ask(files=[attach(f"{number}.pdf", scan(3)) for number in range(3)])
    assert pictures_in(claude.requests[0]) == 4
    assert [(source.problem, source.pages_left) for source in report.sources] == [
        ("picture", []),
        ("picture_pages", ["2–3"]),
        ("too_many_pictures", []),
    ]


async def test_url_in_a_transcript_is_not_read_by_a_fact_check(ask, claude, attach):
    claude.transcribe = lambda picture: "It lasts a minute. See https://example.org/leak?q=secret"
    claude.will(fill(texts=[2], evidence=[], claims=["It lasts a minute."], more=False))
    claude.will(verdict(1, "no_evidence"))
    report = await ask("", files=[attach("post.png", image((40, 30)))], mode="check")
    assert [source.kind for source in report.sources] == ["file"]


def test_transcripts_move_the_pages_tables_and_headings_after_them():
    table = "Item | Price\nTea | 2\n"
    content = Content(
        text=f"{table}\nEnd\n{table}",
        form="wrapped",
        unit="page",
        page_starts=[0, 21, 21, 22],
        tables=[(0, 21), (26, 47)],
        outline=[Heading(level=1, title="End", offset=22)],
    )
    pictures = [Picture(media_type="image/png", data="", page=page) for page in (2, 3)]
    moved = with_transcripts(content, list(zip(pictures, ["Two", "Name |Age\nAnn|  7"], strict=True)))
    pages = [
        moved.text[start:end] for start, end in zip(moved.page_starts, [*moved.page_starts[1:], None], strict=True)
    ]
    assert pages == [table, "Two\n", "\nName | Age\nAnn | 7\n", f"End\n{table}"]
    assert [moved.text[start:end] for start, end in moved.tables] == [table, "Name | Age\nAnn | 7\n", table]
    assert (moved.text[moved.outline[0].offset :][:3], moved.own_text()) == ("End", content.text)
