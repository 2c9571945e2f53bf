"""Parsing a fact-check's reply into a verdict on each claim. A verdict without a quote is dropped here."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice
from typing import get_args

from bot.citations.answer import write_answer
from bot.citations.attribute import Passage, attribute
from bot.citations.evidence import Citation, CitedText, Document, Quotes
from bot.citations.number import number_claims
from bot.citations.signs import fold
from bot.citations.terms import terms_of
from bot.report import Finding, Footnote, Source, Verdict
from bot.research.reply.claims import without_narration
from bot.text.characters import STOPS
from bot.text.from_markdown import read_markdown
from bot.text.safe import sanitised
from bot.text.spans import Block, Span
from bot.text.to_markdown import write_markdown
from bot.text.urls import path_key

_TAG = re.compile(r"<claim\b([^<>]*)>")
_EDGE = re.compile(rf"{_TAG.pattern}|</claim>|\n[^\S\n]*+\n\s*+(?P<item>[-*\d])?")
_VERDICT = re.compile(rf"verdict\W+((?a:{'|'.join(get_args(Finding))}))(?![\w ]*\w)", re.IGNORECASE)
_SENTENCE = re.compile(rf"[^\n{STOPS}]+")
_COPY_SHARE = 0.6


@dataclass(frozen=True)
class ParsedVerdicts:
    """A fact-check's answer with its footnotes and verdicts. The answer is empty if Claude gave no verdict at all."""

    answer: str
    footnotes: list[Footnote]
    verdicts: list[Verdict]
    open_claims: int  # how many claims have no verdict, or one without a quote


@dataclass
class _TaggedVerdict:
    """What Claude wrote about one claim."""

    verdict: Finding = "no_evidence"
    explanation: list[CitedText] = field(default_factory=list)
    reached: bool = True  # Claude wrote a verdict for it.
    settled: bool = False  # It has a quote, or Claude says that there is no evidence.


def parse_verdicts(
    segments: Sequence[Sequence[CitedText]],
    claims: Sequence[str],
    documents: Sequence[Document | Quotes],
    linkable: Mapping[str, str],
    checked: Sequence[Source],
) -> ParsedVerdicts:
    """`segments` is Claude's text, split at its tool calls. Citations of the `checked` texts are discarded."""
    said, evidence = {}, _EvidenceFilter(documents, linkable, checked)
    for number, each in (
        tagged for segment in segments for tagged in _tagged(segment, interrupted=segment is not segments[-1])
    ):
        filtered = evidence.apply(each)
        if 1 <= number <= len(claims) and (filtered.settled or number not in said):
            said[number] = filtered
    if not said:
        return ParsedVerdicts("", [], [], len(claims))
    kept = [said.get(number, _TaggedVerdict(reached=False)) for number in range(1, len(claims) + 1)]
    numbered, footnotes = number_claims([piece for each in kept for piece in each.explanation], documents, linkable)
    pieces, blocks, verdicts = iter(numbered), [], []
    for claim, each in zip(claims, kept, strict=True):
        own = list(islice(pieces, len(each.explanation)))
        explanation = read_markdown(write_answer(own, linkable))
        blocks.append(Block("heading", sanitised([Span(claim)], {}), number=3))
        blocks += [replace(block, kind="paragraph") if block.kind == "heading" else block for block in explanation]
        numbers = sorted({number for _, numbers in own for number in numbers})
        verdicts.append(Verdict(claim=claim, verdict=each.verdict, reached=each.reached, footnotes=numbers))
    return ParsedVerdicts(write_markdown(blocks), footnotes, verdicts, sum(not each.settled for each in kept))


def is_copy(one: Source, other: Source) -> bool:
    """Whether most of each text is in the other. A source that the other merely quotes is not a copy."""
    shorter, longer = sorted((len(one.text), len(other.text)))
    if not shorter or shorter < _COPY_SHARE * longer / 2:
        return False
    first, second = (set(map(fold, _SENTENCE.findall(source.text))) for source in (one, other))
    return sum(map(len, first & second)) >= _COPY_SHARE * max(sum(map(len, first)), sum(map(len, second)), 1)


def _tagged(segment: Sequence[CitedText], *, interrupted: bool) -> Iterator[tuple[int, _TaggedVerdict]]:
    """Yields each tag's claim number and verdict, with the text up to the next tag, a blank line or a tool call."""
    text = "".join(piece.text for piece in segment)
    # A list after a blank line still belongs to the verdict. Other text there is a summary, and is dropped.
    edges = [edge for edge in _EDGE.finditer(text) if not edge["item"]]
    for index, tag in enumerate(edges):
        number, verdict = re.search(r"\d{1,3}", tag[1] or ""), _VERDICT.search(tag[1] or "")
        if not (number and verdict):
            continue
        ends = (
            edge.start() for edge in edges[index + 1 :] if edge[0].strip() or text[tag.end() : edge.start()].strip()
        )
        end = next(ends, len(text))
        explanation = list(_between(segment, tag.end(), end))
        if interrupted and end == len(text) and explanation and not explanation[-1].citations:
            explanation[-1] = CitedText(without_narration(explanation[-1].text))
        yield (
            int(number[0]),
            _TaggedVerdict(next(name for name in get_args(Finding) if name == verdict[1].lower()), explanation),
        )


def _between(segment: Sequence[CitedText], start: int, end: int) -> Iterator[CitedText]:
    """The pieces between two offsets. If a block spans a tag, a citation goes to the side with most of its words."""
    at = 0
    for piece in segment:
        if text := piece.text[max(start - at, 0) : max(end - at, 0)]:
            parts = [part for part in _TAG.split(piece.text)[::2] if part.strip()]
            yield CitedText(
                text,
                [
                    citation
                    for citation in piece.citations
                    if text.strip() and text.strip() in _most_similar(parts, citation)
                ],
            )
        at += len(piece.text)


def _most_similar(parts: Sequence[str], citation: Citation) -> str:
    cited = terms_of(citation.text)
    return max(parts, key=lambda part: (len(terms_of(part) & cited), len(part)))


class _EvidenceFilter:
    """Keeps the citations that count as evidence: found quotes and snippets, except from a checked text or its copy."""

    def __init__(
        self, documents: Sequence[Document | Quotes], linkable: Mapping[str, str], checked: Sequence[Source]
    ) -> None:
        self._documents = documents
        self._linkable = linkable
        self._pages = {path_key(source.url) for source in checked}
        self._is_copy = cache(lambda document: any(is_copy(document.source, source) for source in checked))

    def apply(self, said: _TaggedVerdict) -> _TaggedVerdict:
        """Removes citations that do not count. If no quote is left, the verdict and its explanation are dropped."""
        explanation, quoted = [], False
        for piece in said.explanation:
            found = [(citation, self._evidence(citation, piece.text)) for citation in piece.citations]
            explanation.append(replace(piece, citations=[citation for citation, own in found if own]))
            quoted |= any(_is_quote(each) for _, own in found for each in own)
        return (
            _TaggedVerdict(said.verdict, explanation, settled=True)
            if quoted or said.verdict == "no_evidence"
            else _TaggedVerdict()
        )

    def _evidence(self, citation: Citation, claim: str) -> list[Passage | Footnote]:
        return list(filter(self._counts, attribute(citation, claim, self._documents, self._linkable)))

    def _counts(self, found: Passage | Footnote) -> bool:
        if isinstance(found, Footnote):
            return path_key(found.url) not in self._pages
        return path_key(found.document.url) not in self._pages and not self._is_copy(found.document)


def _is_quote(found: Passage | Footnote) -> bool:
    return isinstance(found, Passage) or (bool(found.quote) and found.status != "missing")
