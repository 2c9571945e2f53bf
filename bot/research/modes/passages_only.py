"""Without Claude: the passages that best match the question's words, as footnotes."""

import re

from bot.citations.evidence import Document
from bot.citations.sentences import sentences_in
from bot.content import Range
from bot.errors import Failure
from bot.report import Footnote, Source
from bot.research.inquiry import Inquiry
from bot.research.library.shelf import Held
from bot.research.reply.draft import Draft
from bot.sources.passages import scores_of
from bot.threads import in_thread

_ROW = re.compile(r"^.* \| .*$", re.MULTILINE)
_SHORTEST_CHARS = 60
_SHOWN = 5
_CONSIDERED = 20
_WORTH_SHOWING = 0.4  # of the best score


async def best_passages(inquiry: Inquiry, failure: Failure) -> Draft:
    await inquiry.intake.take_in([], inquiry.unopened, probing=False)
    shelf = [held for held in inquiry.findings.shelf if held not in inquiry.listed]
    has_words = any(map(str.isalnum, inquiry.words))
    footnotes = await _matching(shelf, inquiry.words) if has_words else await in_thread(_openings, shelf)
    for held in shelf:  # Every passage was weighed.
        held.given = set(range(len(held.passages)))
    sources = [
        s.fail("needs_claude") if s.content.pictures and not s.text else s
        for s in inquiry.findings.sources(footnotes, idle=True)
    ]
    return only_passages(footnotes, sources, failure)


def only_passages(footnotes: list[Footnote], sources: list[Source], failure: Failure) -> Draft:
    urls = [footnote.url for footnote in footnotes]
    shown = sorted(footnotes, key=lambda footnote: urls.index(footnote.url))
    numbered = [footnote.model_copy(update={"number": number}) for number, footnote in enumerate(shown, 1)]
    return Draft(" ".join(f"[{footnote.number}]" for footnote in numbered), numbered, sources, failure=failure)


async def _matching(shelf: list[Held], words: str) -> list[Footnote]:
    """A quote is shorter than a passage, so the best passages' quotes are ranked again."""
    passages = [(held, index) for held in shelf for index in range(len(held.passages))]
    scores = await scores_of((held.text_of(index) for held, index in passages), words)
    best = sorted(filter(scores.__getitem__, range(len(scores))), key=lambda at: -scores[at])[:_CONSIDERED]
    documents = {at: Document(passages[at][0].source, passages[at][0].passages[passages[at][1]]) for at in best}
    quotes = await in_thread(lambda: [(at, span) for at in best for span in _quotable(documents[at])])
    own = await scores_of((documents[at].readable.text[slice(*span)] for at, span in quotes), words)
    worth = [
        score / max(own) + scores[at] / scores[best[0]] if score else 0
        for score, (at, _) in zip(own, quotes, strict=True)
    ]
    footnotes: dict[int, Footnote] = {}
    for value, (at, span) in sorted(zip(worth, quotes, strict=True), key=lambda pair: -pair[0]):
        if len(footnotes) < _SHOWN and at not in footnotes and value > _WORTH_SHOWING * max(worth):
            footnotes[at] = await in_thread(documents[at].footnote, [documents[at].in_source(span)], [words])
    return list({(footnote.url, footnote.quote): footnote for footnote in footnotes.values()}.values())


def _openings(shelf: list[Held]) -> list[Footnote]:
    documents = [Document(held.source, held.passages[0]) for held in shelf if held.passages]
    return [each.footnote([each.in_source(span)], [""]) for each in documents for span in _quotable(each)[:1]]


def _quotable(document: Document) -> list[Range]:
    """A table's row, or a sentence with as many after it as make it worth reading."""
    text = document.readable.text
    spans = [row.span() for row in _ROW.finditer(text)]
    sentences = [span for span in sentences_in(text, 0, len(text)) if not any(a <= span[0] < b for a, b in spans)]
    for index, (start, end) in enumerate(sentences):
        for first, last in sentences[index + 1 :]:
            if end - start >= _SHORTEST_CHARS or text[end:first].strip() or document.readable.is_heading(first):
                break
            end = last
        spans.append((start, end))
    return sorted(spans)
