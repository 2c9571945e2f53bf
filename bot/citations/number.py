"""From cited claims to an answer with numbered footnotes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from bot.citations.answer import write_answer
from bot.citations.attribute import Passage, attribute
from bot.citations.clauses import SHORT_CHARS
from bot.citations.evidence import CitedText, Document, Quotes
from bot.report import Footnote

_OVERLAP_CHARS = 35


def add_footnotes(
    claims: Sequence[CitedText], documents: Sequence[Document | Quotes], linkable: Mapping[str, str]
) -> tuple[str, list[Footnote]]:
    numbered, footnotes = number_claims(claims, documents, linkable)
    return write_answer(numbered, linkable), footnotes


def number_claims(
    claims: Sequence[CitedText], documents: Sequence[Document | Quotes], linkable: Mapping[str, str]
) -> tuple[list[tuple[str, list[int]]], list[Footnote]]:
    """Each claim's text with its numbers: one for each passage, in order of first use."""
    footnotes: list[Footnote] = []
    by_copy: dict[object, list[Footnote]] = defaultdict(list)

    def number_of(footnote: Footnote) -> int:
        siblings = by_copy[footnote.copy_key if footnote.url else footnote.title]
        known = next((sibling for sibling in siblings if _merge(sibling, footnote)), None)
        if known is None:
            # A footnote from an earlier report was translated for that report's question, so that is dropped.
            known = footnote.model_copy(update={"number": len(footnotes) + 1, "translation": None})
            footnotes.append(known)
            siblings.append(known)
        return known.number

    numbered = []
    for claim in claims:
        cited = [
            found for citation in claim.citations for found in attribute(citation, claim.text, documents, linkable)
        ]
        numbered.append((claim.text, sorted(set(map(number_of, [*_footnotes_for(claim.text, cited), *claim.quotes])))))
    return numbered, footnotes


def _footnotes_for(claim: str, cited: Sequence[Passage | Footnote]) -> list[Footnote]:
    """One claim's passages make one footnote where their quotes would overlap, as do those of a list's items."""
    quoted = [(found, found.document.footnote([found.place], [claim])) for found in cited if isinstance(found, Passage)]
    groups: list[list[tuple[Passage, Footnote]]] = []
    for passage, own in sorted(quoted, key=lambda pair: (id(pair[0].document.source), pair[0].place)):
        last, theirs = groups[-1][-1] if groups else (None, own)
        if not (last and last.document.source is passage.document.source and _overlap(own, theirs)):
            groups.append([])
        groups[-1].append((passage, own))
    merged: dict[Passage, Footnote] = {}
    for group in groups:
        passages = [passage for passage, _ in group]
        merged |= dict.fromkeys(passages, passages[-1].document.footnote([each.place for each in passages], [claim]))
    return [merged[found] if isinstance(found, Passage) else found for found in cited]


def _overlap(one: Footnote, other: Footnote) -> bool:
    return max(one.start or 0, other.start or 0) < min(one.end or 0, other.end or 0)


def _merge(known: Footnote, other: Footnote) -> bool:
    """Whether two footnotes of one copy show the same words, or a short one holds the other's.

    If so, `known` becomes the fuller of them.
    """
    # A sentence that runs across two pages may be cited on either.
    same_words = known.is_located and known.quote == other.quote
    if (known.status, known.columns) != (other.status, other.columns) or (known.page != other.page and not same_words):
        return False
    if known.is_located and not _overlap(known, other):
        return False
    if known.quote == other.quote:
        return True
    shorter, longer = sorted((known, other), key=lambda footnote: len(footnote.quote))
    words = shorter.quote.strip(" …")
    if len(longer.quote) > SHORT_CHARS or len(words) < _OVERLAP_CHARS or words not in longer.quote:
        return False
    known.quote, known.link, known.start, known.end = longer.quote, longer.link, longer.start, longer.end
    known.context, known.picture = longer.context, longer.picture
    return True
