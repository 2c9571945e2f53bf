"""How often a footnote's link opens its passage in a real Chromium.

Each saved page becomes Markdown twice, whole (markdownify) and article only (trafilatura), as web fetch may return it.
Random sentences of that Markdown stand for cited text. They are not filtered by whether the page shows them.
"""

import argparse
import gzip
import json
import random
import re
import subprocess
import sys
from difflib import SequenceMatcher
from pathlib import Path
from statistics import median

import trafilatura
from bs4 import BeautifulSoup
from markdownify import markdownify

from bot.citations.evidence import Citation, CitedText, Document
from bot.citations.number import add_footnotes
from bot.content import Content
from bot.report import Source

SENTENCE = re.compile(r"[^\n]+?(?:[.!?؟] |[.!?؟]$|[。！？])", re.MULTILINE)
LINK_TARGET = re.compile(r"!\[[^\]]*\]|\]\([^)]*\)?")


def conversions(html):
    page = BeautifulSoup(html, "lxml")
    for unseen in page(["script", "style", "noscript", "template", "head"]):
        unseen.decompose()
    yield markdownify(str(page), heading_style="ATX")
    yield trafilatura.extract(html, output_format="markdown", include_links=True) or ""


def cited_part(quote, sentence):
    """What the reader is shown. Where an ellipsis divides it, the part that holds most of the cited sentence."""

    def shared(part):
        return SequenceMatcher(None, part, sentence, autojunk=False).find_longest_match().size, len(part)

    return max(re.split("^… | … | …$", quote), key=shared)


def cases(path, rng, count):
    for text in conversions(gzip.decompress(path.read_bytes()).decode()):
        document = Document(Source(url="https://example.com/", status="read", content=Content(text=text)))
        sentences = [m for m in SENTENCE.finditer(text) if len(LINK_TARGET.sub("", m[0]).encode()) >= 60]
        for sentence in rng.sample(sentences, min(count, len(sentences))):
            claim = CitedText(
                LINK_TARGET.sub("", sentence[0]), [Citation(sentence[0], document=0, chars=sentence.span())]
            )
            _, (footnote,) = add_footnotes([claim], [document], {})
            quote = cited_part(footnote.quote, claim.text)
            yield {"html_path": str(path), "fragment": "#" + footnote.link.partition("#")[2], "quote": quote}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds pages/*.html.gz, with tools/link_oracle.py beside it")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--per-text", type=int, default=4)
    parser.add_argument("--misses", type=Path, help="write the links that missed to this file")
    options = parser.parse_args()

    rng = random.Random(options.seed)
    asked = [case for path in sorted(options.data.glob("pages/*.gz")) for case in cases(path, rng, options.per_text)]
    oracle = [sys.executable, str(options.data.parent / "tools/link_oracle.py")]
    output = subprocess.run(
        oracle, input="\n".join(map(json.dumps, asked)), stdout=subprocess.PIPE, text=True, check=True
    )
    results = [json.loads(line) for line in output.stdout.split("\n") if line]
    if options.misses:
        options.misses.write_text(json.dumps([r for r in results if not r["right_passage"]], ensure_ascii=False))

    right = sum(bool(result["right_passage"]) for result in results)
    wrong = sum(bool(result["landed"]) and not result["right_passage"] for result in results)
    hidden = sum(not result["landed"] and not result.get("quote_visible") for result in results)
    total, lengths = len(results), [len(case["fragment"]) for case in asked]
    print(f"{total} links: {right} right ({right / total:.1%}), {wrong} wrong ({wrong / total:.1%}),", end=" ")
    print(f"{total - right - wrong} open the top of the page ({hidden} of them quote text that the page does not show)")
    print(f"fragment length: median {median(lengths):.0f}, longest {max(lengths)}")
    sys.exit(right < 0.96 * total or wrong > 0.01 * total)


if __name__ == "__main__":
    main()
