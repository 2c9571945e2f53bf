"""Real pages and PDFs."""

import json
import os
import random
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pypdfium2
import pytest

from benchmarks.evidence import share_held
from bot.citations.evidence import Citation, Claim, Document
from bot.citations.locate import fold
from bot.citations.number import add_footnotes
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
            _, (footnote,) = add_footnotes([Claim(line, [Citation(cited, document=0, page=number)])], [document], {})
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
