"""Deciding which passage of which source a citation means."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass

from bot.citations.clauses import SHORT_CHARS
from bot.citations.evidence import Citation, Document, Quotes
from bot.citations.excerpt import choose_excerpt
from bot.citations.link import with_fragment
from bot.citations.readable import Readable
from bot.citations.snippets import find_snippet, snippet_footnote
from bot.content import Range
from bot.report import Footnote
from bot.text.characters import one_line
from bot.text.urls import is_web_url, page_key


@dataclass(frozen=True)
class Passage:
    """Cited words that were found in a document."""

    document: Document
    place: Range  # in the source's text


def attribute(
    citation: Citation, claim: str, documents: Sequence[Document | Quotes], linkable: Container[str]
) -> Sequence[Passage | Footnote]:
    """The passages that a citation means. Words that are in no document come back as a footnote that says so.

    `documents` are in Claude's order. `linkable` holds the page keys that may be linked.
    """
    if citation.from_search:
        return _from_search(citation, claim, documents, linkable)
    likely = _by_likelihood(citation, documents)
    for exact in (True, False):
        for document in likely:
            found = document.confirm(citation) if exact else document.search(citation)
            if isinstance(found, list) and found:
                return found
            if isinstance(found, tuple) and isinstance(document, Document):
                return [Passage(document, document.in_source(found))]
    for document in likely:
        # In the source but not among its readable words, such as a picture's description.
        if isinstance(document, Document) and citation.text and citation.text in document.text:
            start = document.offset + document.text.index(citation.text)
            end = start + len(citation.text)
            place = {"status": document.status_of(start, end), "start": start, "end": end}
            return [_as_cited(citation, claim, document).model_copy(update=place)]
    named = likely and any(_names_document(citation, likely[0], documents.index(likely[0])))
    return [_as_cited(citation, claim, likely[0] if named else None)]


def _names_document(citation: Citation, document: Document | Quotes, index: int) -> tuple[bool, bool, bool]:
    """Whether the citation has the document's URL, its title and its index."""
    return (
        bool(citation.url) and page_key(citation.url) == page_key(document.url),
        bool(citation.title) and one_line(citation.title) == document.title,
        index == citation.document,
    )


def _by_likelihood(citation: Citation, documents: Sequence[Document | Quotes]) -> list[Document | Quotes]:
    order = sorted(enumerate(documents), key=lambda pair: _names_document(citation, pair[1], pair[0]), reverse=True)
    return [document for _, document in order]


def _from_search(
    citation: Citation, claim: str, documents: Sequence[Document | Quotes], linkable: Container[str]
) -> Sequence[Passage | Footnote]:
    key = page_key(citation.url)
    copies = [copy for copy in documents if isinstance(copy, Document) and page_key(copy.url) == key]
    for copy in copies:
        if spans := find_snippet(citation.text, claim, copy):
            return [Passage(copy, copy.in_source(span)) for span in spans]
    footnote = snippet_footnote(citation, linkable=key in linkable)
    if footnote.quote and any(copy.source.status == "read" and copy.text == copy.source.text for copy in copies):
        footnote.status = "missing"
    return [footnote]


def _as_cited(citation: Citation, claim: str, document: Document | Quotes | None) -> Footnote:
    # A picture's description, or a span that stops before the end of the link that it opens.
    cited = Readable(re.sub(r"^\W*?!?\[(?![^\]]*\])|!(?=\[)", "", citation.text))
    excerpt = choose_excerpt(cited, [(0, len(cited.text))], [claim]) if cited.text.strip() else None
    quote = excerpt.quote if excerpt else one_line(citation.text, SHORT_CHARS)
    title, url, linkable, date = citation.title, citation.url if is_web_url(citation.url) else "", False, None
    if isinstance(document, Document):
        source = document.source
        title, url, linkable, date = source.title, source.url, source.linkable, source.retrieved_at
    elif document:
        earlier = document.footnotes[0]
        title, url, linkable, date = earlier.title, earlier.url, bool(earlier.link), earlier.retrieved_at
    link = with_fragment(url, citation.page) if linkable else None
    return Footnote(
        quote=quote, title=title, url=url, link=link, page=citation.page, status="missing", retrieved_at=date
    )
