"""A fact-check's reply as a verdict on each claim. Code, and not Claude, sees to it that a verdict has a quote."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import get_args

from bot.citations.answer import write_answer
from bot.citations.attribute import Passage, attribute
from bot.citations.evidence import Citation, Claim, Document, Quotes
from bot.citations.number import number_claims
from bot.report import Finding, Footnote, Verdict
from bot.research.claims import without_narration
from bot.text.document import Block, Span
from bot.text.from_markdown import read_markdown
from bot.text.safe import made_safe
from bot.text.to_markdown import write_markdown
from bot.text.urls import page_key

_TAG = re.compile(r"<claim\b([^<>]*)>")
_END_TAG = re.compile(r"</claim>")


@dataclass(frozen=True)
class _Said:
    verdict: Finding = "no_evidence"
    explanation: Sequence[Claim] = ()


def read_verdicts(
    runs: Sequence[Sequence[Claim]],
    claims: Sequence[str],
    documents: Sequence[Document | Quotes],
    linkable: Mapping[str, str],
    barred: Container[str],
) -> tuple[str, list[Footnote], list[Verdict]]:
    """`barred` has the page keys of the texts under check. The answer is empty if Claude gave no verdict at all."""
    said = {number: each for run in runs for number, each in _tagged(run, interrupted=run is not runs[-1])}
    if said.keys().isdisjoint(range(1, len(claims) + 1)):
        return "", [], []
    kept = [_as_backed(said.get(number, _Said()), documents, linkable, barred) for number in range(1, len(claims) + 1)]
    numbered, footnotes = number_claims([piece for each in kept for piece in each.explanation], documents, linkable)
    pieces, blocks, verdicts = iter(numbered), [], []
    for claim, each in zip(claims, kept, strict=True):
        own = list(islice(pieces, len(each.explanation)))
        explanation = read_markdown(write_answer(own, linkable))
        blocks.append(Block("heading", made_safe([Span(claim)], {}), number=3))
        blocks += [replace(block, kind="paragraph") if block.kind == "heading" else block for block in explanation]
        numbers = sorted({number for _, numbers in own for number in numbers})
        verdicts.append(Verdict(claim=claim, verdict=each.verdict, footnotes=numbers))
    return write_markdown(blocks), footnotes, verdicts


def _tagged(run: Sequence[Claim], *, interrupted: bool) -> Iterator[tuple[int, _Said]]:
    """What follows each tag. A tool call ends it."""
    text = "".join(piece.text for piece in run)
    tags = list(_TAG.finditer(text))
    for tag, following in zip(tags, [*tags[1:], None], strict=False):
        number = re.search(r"\d{1,3}", tag[1])
        named = re.findall(r"\w+", tag[1].lower())
        verdict: Finding = next((name for name in get_args(Finding) if name in named), "no_evidence")
        explanation = list(_between(run, tag.end(), following.start() if following else len(text)))
        if interrupted and not following and explanation and not explanation[-1].citations:
            explanation[-1] = Claim(without_narration(explanation[-1].text))
        yield int(number[0]) if number else 0, _Said(verdict, explanation)


def _between(run: Sequence[Claim], start: int, end: int) -> Iterator[Claim]:
    """A cited block that runs across a tag leaves its citations with its larger part."""
    at = 0
    for piece in run:
        if text := piece.text[max(start - at, 0) : max(end - at, 0)]:
            larger = len(text) * 2 > len(_TAG.sub("", piece.text))
            yield Claim(_END_TAG.sub("", text), piece.citations if larger else ())
        at += len(piece.text)


def _as_backed(
    said: _Said, documents: Sequence[Document | Quotes], linkable: Mapping[str, str], barred: Container[str]
) -> _Said:
    """Without a quote the verdict goes, and so does the explanation that argued for it."""

    def evidence(citation: Citation, piece: Claim) -> list[Passage | Footnote]:
        found = attribute(citation, piece.text, documents, linkable)
        return [
            each for each in found if page_key((each.document if isinstance(each, Passage) else each).url) not in barred
        ]

    explanation, quoted = [], False
    for piece in said.explanation:
        found = [(citation, evidence(citation, piece)) for citation in piece.citations]
        explanation.append(replace(piece, citations=[citation for citation, own in found if own]))
        quoted |= any(
            isinstance(each, Passage) or (each.quote and each.status != "missing") for _, own in found for each in own
        )
    return _Said(said.verdict, explanation) if quoted or said.verdict == "no_evidence" else _Said()
