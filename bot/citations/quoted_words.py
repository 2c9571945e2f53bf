"""Looking in the source for words that the answer itself puts in quotation marks beside a footnote."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, pairwise

from bot.citations.evidence import Document
from bot.citations.locate import Locator
from bot.citations.sentences import whole_sentences
from bot.citations.signs import fold, same_words
from bot.citations.statements import Prose, prose_in
from bot.citations.translation import is_translation
from bot.content import Content, Range
from bot.report import Doubt, Footnote, Report, Source
from bot.text.characters import UNSPACED, one_line

_LETTER = rf"[^\W{UNSPACED}]"
# In Hebrew a mark may follow a prefix (ה"ספר"), and one before a word's last letter makes an acronym (צה"ל).
_OPENS = rf"(?<!{_LETTER})(?:[ובכלמשה]{{1,3}}(?=[\"״“]\w\w))?"
_INNER = rf"(?<={_LETTER})[\"״](?={_LETTER})"
_QUOTED = re.compile(
    rf"{_OPENS}(?:[\"״](?=\S)((?:[^\"״]|{_INNER})+?)[\"״](?!{_LETTER})|“([^“”]+)”|„([^„“”]+)[“”]|«([^«»]+)»|»(?=\w)([^«»]+)«"
    rf"|‘((?:[^‘’]|’(?=\w))+?)’(?!\w)|'(?=[^\W\d])((?:[^']|(?<=\w)'(?=\w))+?)(?<=\S)'(?!\w))"
    r"|「([^「」]+)」|『([^『』]+)』"
)
_ELLIPSIS = re.compile(r"…|⋯|\. ?\. ?\.")
# An ellipsis, or brackets together with the word that they touch, as in [t]he.
_LEFT_OUT = re.compile(rf"{_ELLIPSIS.pattern}|(?:(?<!{_LETTER}){_LETTER}++)?\[[^\[\]]*\]{_LETTER}*")
_HEBREW_WORDS = re.compile(r"\s*[א-ת]\D*")
_ANY_MARK = re.compile(r"[\"״“„«»‘「『]|(?<!\w)'")
_MOST_COMPARED = 50
_LEFT_OUT_CHARS = 1_200


def may_quote(answer: str) -> bool:
    return bool(_ANY_MARK.search(answer))


def misquotes(report: Report) -> list[Doubt]:
    """A mark for each quotation in the answer that differs from its sources, whose text the report must hold."""
    # A fact-check quotes the text under check as well.
    claims = Locator(" ".join(verdict.claim for verdict in report.verdicts))
    quotations = (doubt for prose in prose_in(report.answer) for doubt in _quotations(prose))
    return looked_for([doubt for doubt in quotations if not claims.find(doubt.statement)], report)


def looked_for(quotations: Sequence[Doubt], report: Report) -> list[Doubt]:
    """A mark for each quotation that is in none of its footnotes' sources, or that leaves some of their words out."""
    footnotes = {footnote.number: footnote for footnote in report.footnotes}
    whole: dict[int, Document] = {}

    @cache
    def near(text: str) -> Document:
        return Document(Source(url="", status="read", content=Content(text=text, form="lines")))

    def texts(cited: list[Footnote]) -> Iterator[Document]:
        """What was cited comes first: elsewhere a source may say the same without the words that were left out."""
        for footnote in cited:
            if footnote.status != "missing":  # A quote that was itself not found proves nothing.
                yield from map(near, footnote.quote.split("…"))
        for footnote in cited:
            yield from map(near, [*(footnote.context.text.split("…") if footnote.context else ()), footnote.title])
        for source in filter(None, map(report.source_of, cited)):
            yield whole.setdefault(id(source), Document(source))

    marks = []
    for quotation in quotations:
        words, cited = quotation.statement, [footnotes[number] for number in quotation.footnotes]
        gaps = next((found for text in texts(cited) if (found := _left_out(words, text)) is not None), None)
        if gaps:
            reason = one_line(" … ".join(gaps), _LEFT_OUT_CHARS)
            marks.append(quotation.model_copy(update={"kind": "words_left_out", "reason": reason}))
        elif gaps is None and not is_translation(words, report, cited):
            sure = all(_is_whole(report.source_of(footnote), footnote) for footnote in cited)
            marks.append(quotation.model_copy(update={"kind": "misquoted" if sure else "words_unchecked"}))
    return marks


def _left_out(words: str, document: Document) -> list[str] | None:
    """The document's words at each ellipsis or bracket of a quotation.

    None if the document does not have the rest in order, or if brackets add words where it has none.
    """
    edges = [0, *(edge for gap in _LEFT_OUT.finditer(words) for edge in gap.span()), len(words)]
    parts = [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if fold(words[start:end])]
    if not parts:
        return [] if not fold(words) or document.locator.find(words) else None
    spans = _in_order([words[start:end] for start, end in parts], document.locator)
    if not spans:
        return None
    text = document.readable.text
    # Each gap, as the document has it and as the quotation has it.
    gaps = [
        (text[before[1] : after[0]], words[earlier[1] : later[0]])
        for (before, after), (earlier, later) in zip(pairwise(spans), pairwise(parts), strict=True)
    ]
    opening, ending = words[: parts[0][0]], words[parts[-1][1] :]
    if opening or ending:
        sentences = whole_sentences(document.readable, (spans[0][0], spans[-1][1]))
        head, tail = text[sentences[0][0] : spans[0][0]], text[spans[-1][1] : sentences[-1][1]]
        # An ellipsis that the document has in the same place leaves nothing out.
        cut_before = _ELLIPSIS.search(opening) and not _has_ellipsis_at(text, spans[0][0])
        cut_after = _ELLIPSIS.search(ending) and not _has_ellipsis_at(text, spans[-1][1])
        if cut_before or not fold(head).endswith(fold(opening)):
            gaps.insert(0, (head, opening))
        if cut_after or not fold(tail).startswith(fold(ending)):
            gaps.append((tail, ending))
    changed = [(original, quoted) for original, quoted in gaps if not same_words(original, quoted)]  # not [t]he
    if any(fold(quoted) and _is_empty(original) for original, quoted in changed):
        return None
    return [original.strip() for original, _ in changed if not _is_empty(original)]


def _has_ellipsis_at(text: str, offset: int) -> bool:
    """Whether one stands between the two words on either side of the offset."""
    before, after = re.split(r"\w", text[max(offset - 6, 0) : offset]), re.split(r"\w", text[offset : offset + 6])
    return bool(_ELLIPSIS.search(before[-1] + after[0]))


def _is_empty(gap: str) -> bool:
    """Whether a gap between two words has no word and no sign."""
    return same_words(f"a {gap} a", "a a")


def _in_order(parts: list[str], locator: Locator) -> list[Range]:
    """The places of the parts, in order, where they stand closest together."""

    def occurrences(part: str, origin: int) -> Iterator[Range]:
        cut = bool(_HEBREW_WORDS.fullmatch(part))  # Its first word may have lost a prefix.
        return locator.find_all(part, origin, cut=cut)

    found = []
    for first in islice(occurrences(parts[0], 0), _MOST_COMPARED if parts[1:] else 1):
        spans = [first]
        for part in parts[1:]:
            spans += islice(occurrences(part, spans[-1][1]), 1)
        if len(spans) < len(parts):
            break
        found.append(spans)
    return min(found, key=lambda spans: spans[-1][1] - spans[0][0], default=[])


def _is_whole(source: Source | None, footnote: Footnote) -> bool:
    has_text = source is not None and source.problem in (None, "passages")
    return has_text and footnote.status != "snippet"


def _quotations(prose: Prose) -> Iterator[Doubt]:
    text = prose.masked
    without_code = "".join("x" * len(span.text) if span.code else span.text for span in prose.spans)
    for found in _QUOTED.finditer(without_code):
        ends = prose.sentence_ends
        start = ends[earlier - 1] if (earlier := bisect_right(ends, found.start())) else 0
        if numbers := prose.footnotes_within(start, ends[bisect_left(ends, found.end())]):
            words = one_line(text[slice(*found.span(found.lastindex or 0))])
            yield Doubt(kind="misquoted", statement=words, footnotes=numbers, position=prose.offset + found.end())
