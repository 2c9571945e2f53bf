"""Real pages and PDFs."""

import gzip
import json
import os
import random
import re
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pypdfium2
import pytest

from benchmarks.evidence import share_held
from bot.citations.evidence import Citation, CitedText, Document
from bot.citations.number import add_footnotes
from bot.citations.signs import fold
from bot.content import Content
from bot.report import Source
from tests.standins.claude_script import say


async def test_lines_of_real_pdfs_are_found_on_their_page(data, extractor):
    rng, count = random.Random(0), 0
    for path in sorted((data / "pdf").glob("*.pdf")):
        content = await extractor.extract(path.read_bytes())
        text, starts = content.text, content.page_starts
        pages = [text[start:end] for start, end in pairwise([*starts, len(text)])]
        document = Document(Source(url="https://example.com/a.pdf", status="read", content=content))
        lines = [
            (number, line) for number, page in enumerate(pages, 1) for line in page.splitlines() if len(fold(line)) > 30
        ]
        for number, line in rng.sample(lines, 40):
            # Another extractor spaces and brackets a line differently.
            cited = line.replace(" ", "  ").translate({40: 41, 41: 40})
            _, (footnote,) = add_footnotes(
                [CitedText(line, [Citation(cited, document=0, page=number)])], [document], {}
            )
            assert (footnote.status, footnote.page) == ("found", number), (path.name, line)
            assert f"#page={number}:~:text=" in footnote.link
            count += 1
    print(f"\n{count} PDF lines found on their page")


@pytest.mark.parametrize(("name", "least"), [("contracts_en", 0.88), ("xquad_ar", 0.97), ("xquad_zh", 0.97)])
async def test_first_request_holds_the_evidence(data, name, least):
    """A sample of the questions. `make evidence` asks them all."""
    held, total, largest = await share_held(data / "long-documents" / f"{name}.jsonl.gz", most=100)
    assert held / total >= least
    assert largest <= 24_000


async def test_question_about_a_manual_sends_under_a_fifth_of_it_and_cites_the_right_page(ask, claude, attach):
    path = Path("/usr/share/R/doc/manual/R-exts.pdf")
    if not os.access(path, os.R_OK):
        pytest.skip(f"{path} is not installed")
    with closing(pypdfium2.PdfDocument(path)) as document:
        line = max(filter(str.isascii, document[199].get_textpage().get_text_range().splitlines()), key=len)
    words = " ".join(line.split()[2:-2])
    claude.will(say("So it says", words))
    report = await ask(f"Where does it say: {words}?", files=[attach.files.attach(path)])

    sent, whole = len(json.dumps(claude.requests, ensure_ascii=False)), len(report.sources[0].text)
    print(f"\nR-exts.pdf: a request of {sent} characters, for {whole} of text")
    assert sent <= whole / 5
    assert (report.footnotes[0].page, report.footnotes[0].page_label) == (200, "193")


def contracts(data):
    lines = gzip.decompress((data / "long-documents/contracts_en.jsonl.gz").read_bytes()).splitlines()
    return [json.loads(line)["text"] for line in lines]


def quote_of(document, start, end):
    """For a claim made of the middle words of what is cited."""
    words = document.text[start:end].split()
    claim = " ".join(words[len(words) // 2 - 6 : len(words) // 2 + 6])
    citation = Citation(document.text[start:end], document=0, chars=(start, end))
    return add_footnotes([CitedText(claim, [citation])], [document], {})[1][0].quote


@pytest.mark.parametrize("form", ["markdown", "wrapped"])
def test_every_long_sentence_of_the_contracts_is_shown_whole(data, form):
    """A sentence is whatever lies between two full stops here, so the code's own splitter is not its judge."""
    count, cut = 0, []
    for text in contracts(data):
        document = Document(Source(url="https://example.com/", status="read", content=Content(text=text, form=form)))
        edges = [0, *(edge for stop in re.finditer(r'[.!?]["”)]*(\s+)', text) for edge in stop.span(1)), len(text)]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            if 340 <= end - start <= 1_200:
                count += 1
                cut += [] if fold(text[start:end]) in fold(quote_of(document, start, end)) else [text[start:end]]
    print(f"\n{count - len(cut)} of {count} sentences of 340 to 1,200 characters are shown whole ({form})")
    assert (cut, count > 800) == ([], True)


def test_liability_caps_keep_what_turns_them_round_whichever_of_their_words_are_cited(data):
    count = 0
    for text in contracts(data):
        document = Document(Source(url="https://example.com/", status="read", content=Content(text=text)))
        for cap in re.finditer(r"(?i)(?<=\. )(in no event|except)\b[^.]{20,600}?(\bliab[^.]{100,})\.", text):
            count += 1
            assert text[cap.start() : cap.start() + 20] in quote_of(document, *cap.span(2))
    assert count >= 9
