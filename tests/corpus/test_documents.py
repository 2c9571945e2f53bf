"""Real pages and PDFs."""

import random
from itertools import pairwise

from bot.citations.evidence import Citation, Claim, Document
from bot.citations.locate import fold
from bot.citations.number import add_footnotes
from bot.report import Source
from bot.sources.pdf import read_pdf


async def test_lines_of_real_pdfs_are_found_on_their_page(data):
    rng, count = random.Random(0), 0
    for path in sorted((data / "pdf").glob("*.pdf")):
        text, starts = await read_pdf(path.read_bytes())
        pages = [text[start:end] for start, end in pairwise([*starts, len(text)])]
        document = Document(Source(url="https://example.com/a.pdf", status="read", text=text, page_starts=starts))
        lines = [
            (number, line) for number, page in enumerate(pages, 1) for line in page.splitlines() if len(fold(line)) > 30
        ]
        for number, line in rng.sample(lines, 40):
            # Another extractor spaces and brackets a line differently.
            cited = line.replace("\ufffe", "-\r\n").replace(" ", "  ").translate({40: 41, 41: 40})
            _, (footnote,) = add_footnotes([Claim(line, [Citation(cited, document=0, page=number)])], [document], {})
            assert (footnote.status, footnote.page) == ("found", number), (path.name, line)
            assert f"#page={number}:~:text=" in footnote.link
            count += 1
    print(f"\n{count} PDF lines found on their page")
