"""Real pages and PDFs."""

import random
from itertools import pairwise

import pytest

from benchmarks.evidence import share_held
from bot.citations.evidence import Citation, Claim, Document
from bot.citations.locate import fold
from bot.citations.number import add_footnotes
from bot.report import Source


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
