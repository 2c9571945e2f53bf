"""A fact-check's reply as a verdict on each claim. Code, and not Claude, sees to it that a verdict has a quote."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice
from typing import get_args

from bot.citations.answer import write_answer
from bot.citations.attribute import Passage, attribute
from bot.citations.evidence import Citation, Claim, Document, Quotes
from bot.citations.number import number_claims
from bot.citations.signs import fold
from bot.citations.terms import terms_of
from bot.report import Finding, Footnote, Source, Verdict
from bot.research.reply.claims import without_narration
from bot.text.from_markdown import read_markdown
from bot.text.safe import made_safe
from bot.text.spans import Block, Span
from bot.text.to_markdown import write_markdown
from bot.text.urls import path_key

_TAG = re.compile(r"<claim\b([^<>]*)>")
_EDGE = re.compile(rf"{_TAG.pattern}|</claim>|\n[^\S\n]*+\n\s*+(?P<item>[-*\d])?")
_VERDICT = re.compile(rf"verdict\W+((?a:{'|'.join(get_args(Finding))}))(?![\w ]*\w)", re.IGNORECASE)
_SENTENCE = re.compile(r"[^\n.!?。]+")
_COPY_SHARE = 0.6


@dataclass
class _Said:
    verdict: Finding = "no_evidence"
    explanation: list[Claim] = field(default_factory=list)
    reached: bool = True
    settled: bool = False  # by a quote, or by Claude's saying that there is none


def read_verdicts(
    runs: Sequence[Sequence[Claim]],
    claims: Sequence[str],
    documents: Sequence[Document | Quotes],
    linkable: Mapping[str, str],
    checked: Sequence[Source],
) -> tuple[str, list[Footnote], list[Verdict], int]:
    """The answer, empty if Claude gave no verdict at all; its footnotes and verdicts; and how many claims are open."""
    said, backing = {}, _Backing(documents, linkable, checked)
    for number, each in (tagged for run in runs for tagged in _tagged(run, interrupted=run is not runs[-1])):
        backed = backing.of(each)
        if 1 <= number <= len(claims) and (backed.settled or number not in said):
            said[number] = backed
    if not said:
        return "", [], [], len(claims)
    kept = [said.get(number, _Said(reached=False)) for number in range(1, len(claims) + 1)]
    numbered, footnotes = number_claims([piece for each in kept for piece in each.explanation], documents, linkable)
    pieces, blocks, verdicts = iter(numbered), [], []
    for claim, each in zip(claims, kept, strict=True):
        own = list(islice(pieces, len(each.explanation)))
        explanation = read_markdown(write_answer(own, linkable))
        blocks.append(Block("heading", made_safe([Span(claim)], {}), number=3))
        blocks += [replace(block, kind="paragraph") if block.kind == "heading" else block for block in explanation]
        numbers = sorted({number for _, numbers in own for number in numbers})
        verdicts.append(Verdict(claim=claim, verdict=each.verdict, reached=each.reached, footnotes=numbers))
    return write_markdown(blocks), footnotes, verdicts, sum(not each.settled for each in kept)


def is_copy(one: Source, other: Source) -> bool:
    """Whether most of each text is in the other. A source that a draft only quotes is no copy of it."""
    shorter, longer = sorted((len(one.text), len(other.text)))
    if not shorter or shorter < _COPY_SHARE * longer / 2:
        return False
    first, second = (set(map(fold, _SENTENCE.findall(source.text))) for source in (one, other))
    return sum(map(len, first & second)) >= _COPY_SHARE * max(sum(map(len, first)), sum(map(len, second)), 1)


def _tagged(run: Sequence[Claim], *, interrupted: bool) -> Iterator[tuple[int, _Said]]:
    """What follows each tag, up to the next, a blank line or a tool call."""
    text = "".join(piece.text for piece in run)
    # A list may follow a blank line, but no summary.
    edges = [edge for edge in _EDGE.finditer(text) if not edge["item"]]
    for index, tag in enumerate(edges):
        number, verdict = re.search(r"\d{1,3}", tag[1] or ""), _VERDICT.search(tag[1] or "")
        if not (number and verdict):
            continue
        ends = (
            edge.start() for edge in edges[index + 1 :] if edge[0].strip() or text[tag.end() : edge.start()].strip()
        )
        end = next(ends, len(text))
        explanation = list(_between(run, tag.end(), end))
        if interrupted and end == len(text) and explanation and not explanation[-1].citations:
            explanation[-1] = Claim(without_narration(explanation[-1].text))
        yield int(number[0]), _Said(next(name for name in get_args(Finding) if name == verdict[1].lower()), explanation)


def _between(run: Sequence[Claim], start: int, end: int) -> Iterator[Claim]:
    """Of a cited block that runs across a tag, each citation goes with the part that has most of its words."""
    at = 0
    for piece in run:
        if text := piece.text[max(start - at, 0) : max(end - at, 0)]:
            parts = [part for part in _TAG.split(piece.text)[::2] if part.strip()]
            yield Claim(
                text,
                [citation for citation in piece.citations if text.strip() and text.strip() in _likest(parts, citation)],
            )
        at += len(piece.text)


def _likest(parts: Sequence[str], citation: Citation) -> str:
    cited = terms_of(citation.text)
    return max(parts, key=lambda part: (len(terms_of(part) & cited), len(part)))


class _Backing:
    """What a verdict may rest on: a found quote or a snippet, from no text under check and no copy of one."""

    def __init__(
        self, documents: Sequence[Document | Quotes], linkable: Mapping[str, str], checked: Sequence[Source]
    ) -> None:
        self._documents = documents
        self._linkable = linkable
        self._pages = {path_key(source.url) for source in checked}
        self._is_copy = cache(lambda document: any(is_copy(document.source, source) for source in checked))

    def of(self, said: _Said) -> _Said:
        """Without a quote the verdict goes, and so does the explanation that argued for it."""
        explanation, quoted = [], False
        for piece in said.explanation:
            found = [(citation, self._evidence(citation, piece.text)) for citation in piece.citations]
            explanation.append(replace(piece, citations=[citation for citation, own in found if own]))
            quoted |= any(_is_quote(each) for _, own in found for each in own)
        return _Said(said.verdict, explanation, settled=True) if quoted or said.verdict == "no_evidence" else _Said()

    def _evidence(self, citation: Citation, claim: str) -> list[Passage | Footnote]:
        return list(filter(self._counts, attribute(citation, claim, self._documents, self._linkable)))

    def _counts(self, found: Passage | Footnote) -> bool:
        if isinstance(found, Footnote):
            return path_key(found.url) not in self._pages
        return path_key(found.document.url) not in self._pages and not self._is_copy(found.document)


def _is_quote(found: Passage | Footnote) -> bool:
    return isinstance(found, Passage) or (bool(found.quote) and found.status != "missing")
