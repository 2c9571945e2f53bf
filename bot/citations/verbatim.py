"""A passage that was asked for word for word. It is shown once, uncut, as footnotes, and Claude's copy is dropped."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from bot.citations.attribute import Passage, attribute
from bot.citations.evidence import CitedText, Document, Quotes
from bot.citations.excerpt import as_shown
from bot.citations.signs import fold
from bot.content import Content, Range
from bot.report import Footnote, Source

Sections = Callable[[Content], Iterable[Range]]  # gives the sections of a source that the question names

_GAP_CHARS = 200  # Cited passages that are closer than this are shown as one.
_MOST_CHARS = 30_000
_OPENING_CHARS = 60


def without_copies(
    texts: Sequence[CitedText], documents: Sequence[Document | Quotes], linkable: Container[str], sections: Sections
) -> list[CitedText]:
    """The answer without its copies of cited passages. The words before each copy get its footnotes."""
    kept: list[CitedText] = []
    for may_be_copy, group in groupby(texts, lambda text: _is_copy(text) or not fold(text.text)):
        run = list(group)
        found = [
            each
            for text in run
            for cited in text.citations
            for each in attribute(cited, text.text, documents, linkable)
        ]
        passages = [each for each in found if isinstance(each, Passage)]
        if may_be_copy and kept and passages and len(passages) == len(found):
            lead = kept.pop()
            kept += [
                replace(lead, text=lead.text.rstrip(' \n>"“'), quotes=list(_uncut(passages, sections))),
                CitedText("\n\n"),
            ]
        else:
            kept += run
    return kept


def _is_copy(text: CitedText) -> bool:
    return bool(text.citations) and fold(text.text) in fold("".join(cited.text for cited in text.citations))


def _uncut(passages: Sequence[Passage], sections: Sections) -> Iterator[Footnote]:
    """Footnotes for the passages, each grown to its named section, or else to its usual quote."""
    sources = {id(passage.document.source): passage.document.source for passage in passages}
    for source in sources.values():
        named, spans = list(sections(source.content)), list[Range]()
        own = (passage for passage in passages if passage.document.source is source)
        for start, end in sorted(_span_of(passage, named) for passage in own):
            if spans and start <= spans[-1][1] + _GAP_CHARS:
                spans[-1] = spans[-1][0], max(spans[-1][1], end)
            else:
                spans.append((start, end))
        for span in spans:
            yield from _page_by_page(source, span)


def _span_of(passage: Passage, sections: Sequence[Range]) -> Range:
    first, last = passage.place
    if section := next((each for each in sections if each[0] <= (first + last) // 2 < each[1]), None):
        return section
    usual = passage.document.footnote([passage.place], [""])
    return min(first, usual.start or 0), max(last, usual.end or 0)


def _page_by_page(source: Source, span: Range) -> Iterator[Footnote]:
    """A footnote for each page of the range. One that is too long ends at a line's end, with an ellipsis."""
    first, last = span
    if is_cut := last - first > _MOST_CHARS:
        last = source.text.rfind("\n", first, first + _MOST_CHARS) + 1 or first + _MOST_CHARS
    for start, end in pairwise([first, *(top for top in source.content.page_starts if first < top < last), last]):
        document = Document(source, (start, end))
        if words := as_shown(document.readable.text):
            opening = document.in_source((0, min(_OPENING_CHARS, len(document.readable.text))))
            whole = {
                "quote": f"{words} …" if is_cut and end == last else words,
                "start": start,
                "end": end,
                "status": document.status_of(start, end),
            }
            yield document.footnote([opening], [words[:_OPENING_CHARS]]).model_copy(update=whole | {"context": None})
