"""The fallback when Claude is unavailable: the passages that best match the question's words, as footnotes."""

import re

from bot.citations.evidence import Document
from bot.citations.sentences import sentences_in
from bot.content import Range
from bot.errors import Failure, ResearchError
from bot.report import Footnote, Source
from bot.research.claude.errors import UNAVAILABLE
from bot.research.context import RunContext
from bot.research.reply.draft import Draft
from bot.research.retrieval.chunked import ChunkedSource
from bot.research.retrieval.loader import load_sources
from bot.research.retrieval.source_set import SourceSet
from bot.sources.passages import scores_of
from bot.threads import in_thread

_ROW = re.compile(r"^.* \| .*$", re.MULTILINE)
_SHORTEST_CHARS = 60
_SHOWN = 5
_CONSIDERED = 20
_WORTH_SHOWING = 0.4  # of the best score


async def fall_back_to_passages(error: ResearchError, context: RunContext, sources: SourceSet, query: str) -> Draft:
    """The best passages in place of an answer. Raises `error` unless Claude is unavailable and there is a result."""
    if error.failure not in ("no_key", *UNAVAILABLE):
        raise error
    await load_sources(context, sources, links=sources.unopened_links, probing=False)
    candidates = [chunked for chunked in sources if chunked.origin != "background"]
    has_words = any(map(str.isalnum, query))
    footnotes = await _matching(candidates, query) if has_words else await in_thread(_openings, candidates)
    for chunked in candidates:  # Every passage was ranked, so the report counts the source as read in full.
        chunked.sent = set(range(len(chunked.passages)))
    listed = [
        source.fail("needs_claude") if source.content.pictures and not source.text.strip() else source
        for source in sources.for_report(footnotes, with_unused=True)
    ]
    # Without a key, the reason why a source could not be read is worth a report too.
    if not (footnotes or (listed and error.failure == "no_key")):
        raise error
    return passages_draft(footnotes, listed, error.failure)


def passages_draft(footnotes: list[Footnote], sources: list[Source], failure: Failure) -> Draft:
    """A draft that holds only footnotes, grouped by source and numbered."""
    urls = [footnote.url for footnote in footnotes]
    shown = sorted(footnotes, key=lambda footnote: urls.index(footnote.url))
    numbered = [footnote.model_copy(update={"number": number}) for number, footnote in enumerate(shown, 1)]
    return Draft(" ".join(f"[{footnote.number}]" for footnote in numbered), numbered, sources, failure=failure)


async def _matching(candidates: list[ChunkedSource], query: str) -> list[Footnote]:
    """Ranks the passages, and then the quotable spans of the best ones, since a quote is shorter than a passage."""
    passages = [(chunked, index) for chunked in candidates for index in range(len(chunked.passages))]
    scores = await scores_of((chunked.text_of(index) for chunked, index in passages), query)
    best = sorted(filter(scores.__getitem__, range(len(scores))), key=lambda at: -scores[at])[:_CONSIDERED]
    documents = {at: Document(passages[at][0].source, passages[at][0].passages[passages[at][1]]) for at in best}
    quotes = await in_thread(lambda: [(at, span) for at in best for span in _quotable(documents[at])])
    own = await scores_of((documents[at].readable.text[slice(*span)] for at, span in quotes), query)
    worth = [
        score / max(own) + scores[at] / scores[best[0]] if score else 0
        for score, (at, _) in zip(own, quotes, strict=True)
    ]
    footnotes: dict[int, Footnote] = {}
    for value, (at, span) in sorted(zip(worth, quotes, strict=True), key=lambda pair: -pair[0]):
        if len(footnotes) < _SHOWN and at not in footnotes and value > _WORTH_SHOWING * max(worth):
            footnotes[at] = await in_thread(documents[at].footnote, [documents[at].in_source(span)], [query])
    return list({(footnote.url, footnote.quote): footnote for footnote in footnotes.values()}.values())


def _openings(candidates: list[ChunkedSource]) -> list[Footnote]:
    documents = [Document(chunked.source, chunked.passages[0]) for chunked in candidates if chunked.passages]
    return [each.footnote([each.in_source(span)], [""]) for each in documents for span in _quotable(each)[:1]]


def _quotable(document: Document) -> list[Range]:
    """The spans that can be quoted: table rows, and sentences, with a short one extended by those after it."""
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
