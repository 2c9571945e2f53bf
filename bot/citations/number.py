"""From cited claims to an answer with numbered footnotes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from bot.citations.answer import write_answer
from bot.citations.attribute import Passage, attribute
from bot.citations.evidence import Claim, Document, Quotes
from bot.citations.locate import fold
from bot.report import Footnote
from bot.text.urls import page_key

_OVERLAP_LETTERS = 30


def add_footnotes(
    claims: Sequence[Claim], documents: Sequence[Document | Quotes], linkable: Mapping[str, str]
) -> tuple[str, list[Footnote]]:
    numbered, footnotes = number_claims(claims, documents, linkable)
    return write_answer(numbered, linkable), footnotes


def number_claims(
    claims: Sequence[Claim], documents: Sequence[Document | Quotes], linkable: Mapping[str, str]
) -> tuple[list[tuple[str, list[int]]], list[Footnote]]:
    """Each claim's text with its numbers: one for each passage, in order of first use."""
    cited = [
        [found for citation in claim.citations for found in attribute(citation, claim.text, documents, linkable)]
        for claim in claims
    ]
    excerpts = _excerpts(claims, cited)
    footnotes: list[Footnote] = []
    by_page: dict[str, list[Footnote]] = defaultdict(list)

    def number_of(found: Passage | Footnote) -> int:
        footnote = excerpts[found] if isinstance(found, Passage) else found
        siblings = by_page[page_key(footnote.url) or footnote.title]
        known = next((sibling for sibling in siblings if _absorb(sibling, footnote)), None)
        if known is None:
            # One from an earlier report was translated for that report's question.
            known = footnote.model_copy(update={"number": len(footnotes) + 1, "translation": None})
            footnotes.append(known)
            siblings.append(known)
        return known.number

    numbers = [sorted(set(map(number_of, found))) for found in cited]
    return [(claim.text, own) for claim, own in zip(claims, numbers, strict=True)], footnotes


def _excerpts(claims: Sequence[Claim], cited: list[list[Passage | Footnote]]) -> dict[Passage, Footnote]:
    """Passages that overlap become one footnote, whose excerpt serves all of their claims."""
    uses: dict[Document, list[tuple[Passage, str]]] = defaultdict(list)
    for claim, found in zip(claims, cited, strict=True):
        for passage in found:
            if isinstance(passage, Passage):
                uses[passage.document].append((passage, claim.text))
    excerpts: dict[Passage, Footnote] = {}
    for document, own in uses.items():
        groups: list[list[tuple[Passage, str]]] = []
        ends: list[int] = []
        for use in sorted(own, key=lambda use: use[0].span):
            start, end = use[0].span
            if not groups or start >= ends[-1]:
                groups.append([])
                ends.append(end)
            groups[-1].append(use)
            ends[-1] = max(ends[-1], end)
        for group, end in zip(groups, ends, strict=True):
            footnote = document.footnote((group[0][0].span[0], end), [claim for _, claim in group])
            excerpts.update((passage, footnote) for passage, _ in group)
    return excerpts


def _absorb(known: Footnote, other: Footnote) -> bool:
    """Whether two footnotes of one page show the same passage. If so, `known` becomes the fuller of them."""
    if (known.status, known.page) != (other.status, other.page):
        return False
    if known.status == "found" and max(known.start or 0, other.start or 0) >= min(known.end or 0, other.end or 0):
        return False
    if known.quote == other.quote:
        return True
    shorter, longer = sorted((known, other), key=lambda footnote: len(footnote.quote))
    if len(fold(shorter.quote)) < _OVERLAP_LETTERS or fold(shorter.quote) not in fold(longer.quote):
        return False
    known.quote, known.link, known.start, known.end = longer.quote, longer.link, longer.start, longer.end
    known.context = longer.context
    return True
