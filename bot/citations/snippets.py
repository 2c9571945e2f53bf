"""Search snippets: cut at 150 characters, HTML-escaped, and often stitched from several parts of a page."""

import html
import re
from collections.abc import Sequence

from bot.citations.clauses import SENTENCE_CHARS
from bot.citations.evidence import Citation, Document
from bot.citations.link import Linker, with_fragment
from bot.citations.readable import Readable
from bot.citations.sentences import sentences_in, whole_sentences
from bot.citations.signs import fold
from bot.citations.terms import figures_in, terms_of
from bot.content import Range
from bot.report import Footnote
from bot.text.characters import one_line

_SEPARATOR = re.compile(r"(?:^|\s)(?:\.\.\.|…|·)(?:\s|$)")
_MARKDOWN = re.compile(r"\]\(|\*\*\w[^*]*\*\*|^##+ ")
_FEWEST_LETTERS = 20  # A shorter part, such as a date, could be found anywhere.
_FOUND_SHARE = 0.3
_NEIGHBOUR_CHARS = 300
_GROWN_CHARS = 700
_STITCHED_CHARS = 20_000


def _words(snippet: str) -> tuple[str, bool]:
    """The snippet's text, and whether it was cut."""
    text = one_line(html.unescape(snippet))
    text = one_line(Readable(text).text) if _MARKDOWN.search(text) else text
    whole = text.removesuffix("...").removesuffix("…")
    if whole == text:
        return text, False
    if text.endswith(" …"):  # as `snippet_footnote` shows it, without its half word
        return whole.rstrip(), True
    # The last word may be half of one, and 15 half of 150.
    return re.sub(r"\s\S{0,25}[\w&#]$", "", whole).removesuffix("...").rstrip(" ·"), True


def find_snippet(snippet: str, claim: str, document: Document) -> list[Range]:
    """The whole sentences of the page that the snippet was taken from; none if a part that matters is not there."""
    text, cut = _words(snippet)
    if whole := document.locator.find(text, cut=cut):
        return [_grown(document.readable, whole)]
    parts = [part for part in _SEPARATOR.split(text) if len(fold(part)) >= _FEWEST_LETTERS]
    spans: list[Range] = []
    for part in parts:
        if span := document.locator.find(part, near=spans[-1][1] if spans else 0, cut=cut and part is parts[-1]):
            start, end = _grown(document.readable, span)
            if spans and spans[-1][0] <= start <= spans[-1][1] + _NEIGHBOUR_CHARS:
                start = spans.pop()[0]
            spans.append((start, end))
    found = " ".join(document.readable.text[start:end] for start, end in spans)
    lost = (terms_of(text) - terms_of(found)) & terms_of(claim)
    return spans if not lost and len(fold(found)) >= _FOUND_SHARE * len(fold(text)) else []


def checked_snippet(footnote: Footnote, claims: Sequence[str], document: Document) -> Footnote | None:
    """The snippet as a quote from its page, with the sentences after it that its claims draw on."""
    text, wanted = document.readable.text, terms_of(" ".join(claims))
    spans = find_snippet(footnote.quote, " ".join(claims), document)
    if not spans:
        return None
    start, end = max(spans, key=lambda span: len(terms_of(text[slice(*span)]) & wanted))
    near = [span for span in spans if abs(span[0] - start) <= _STITCHED_CHARS]
    start, end = min(span[0] for span in near), max(span[1] for span in near)
    # A snippet is only the first 150 characters of what Claude cited.
    for first, last in list(sentences_in(text, end, end + _GROWN_CHARS))[
        : -1 if end + _GROWN_CHARS < len(text) else None
    ]:
        added = (terms_of(text[first:last]) & wanted) - terms_of(text[start:end])
        if len(added) > 1 or figures_in(added):
            end = last
    # Beyond the snippet's cut, the page may since have changed the very figure that the claim gives.
    claimed, stated = figures_in(wanted), figures_in(terms_of(text[start:end]))
    if claimed - stated and stated - claimed - terms_of(footnote.quote):
        return None
    kept = {"number": footnote.number, "title": footnote.title or document.title}
    return document.footnote([document.in_source((start, end))], claims).model_copy(update=kept)


def _grown(page: Readable, span: Range) -> Range:
    """The span extended to the ends of its sentences, unless they are too long to quote whole."""
    sentences = whole_sentences(page, span)
    start, end = sentences[0][0], sentences[-1][1]
    return (start, end) if end - start <= span[1] - span[0] + SENTENCE_CHARS else span


def snippet_footnote(citation: Citation, *, linkable: bool) -> Footnote:
    text, cut = _words(citation.text)
    longest = max(_SEPARATOR.split(text), key=len)
    link = with_fragment(citation.url, directive=Linker(longest).directive((0, len(longest))))
    return Footnote(
        quote=re.sub(r"(?<!\S)\.\.\.(?!\S)", "…", text) + (" …" if cut and text else ""),
        title=citation.title,
        url=citation.url,
        link=link if linkable else None,
        status="snippet",
    )
