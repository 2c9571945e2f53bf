"""Looking in the source for words that the answer itself puts in quotation marks beside a footnote."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from bot.citations.evidence import Document
from bot.citations.locate import Locator, fold
from bot.citations.statements import Prose, prose_in
from bot.report import Doubt, Footnote, Report, Source
from bot.text.characters import UNSPACED, one_line
from bot.text.urls import page_key

_LETTER = rf"[^\W{UNSPACED}]"
# In Hebrew a mark may follow a prefix (ה"ספר"), and one before a word's last letter makes an acronym (צה"ל).
_OPENS = rf"(?<!{_LETTER})(?:[ובכלמשה]{{1,3}}(?=[\"״“]\w\w))?"
_INNER = rf"(?<={_LETTER})[\"״](?={_LETTER})"
_QUOTED = re.compile(
    rf"{_OPENS}(?:[\"״](?=\S)((?:[^\"״]|{_INNER})+?)[\"״](?!{_LETTER})|“([^“”]+)”|„([^„“”]+)[“”]|«([^«»]+)»|»(?=\w)([^«»]+)«"
    rf"|‘((?:[^‘’]|’(?=\w))+?)’(?!\w)|'(?=[^\W\d])((?:[^']|(?<=\w)'(?=\w))+?)(?<=\S)'(?!\w))|「([^「」]+)」|『([^『』]+)』"
)
# What the answer has put in counts too, as in [t]he.
_LEFT_OUT = re.compile(rf"…|\.\.\.|(?:(?<!{_LETTER}){_LETTER}++)?\[[^\[\]]*\]{_LETTER}*")
_HEBREW_WORDS = re.compile(r"\s*[א-ת]\D*")
_ANY_MARK = re.compile(r"[\"״“„«»‘「『]|(?<!\w)'")


def may_quote(answer: str) -> bool:
    return bool(_ANY_MARK.search(answer))


def misquotes(report: Report) -> list[Doubt]:
    """The report's sources have their text with them."""
    # A fact-check quotes the text under check as well.
    claims = Locator(" ".join(verdict.claim for verdict in report.verdicts))
    quotations = (doubt for prose in prose_in(report.answer) for doubt in _quotations(prose))
    return looked_for([doubt for doubt in quotations if not claims.find(doubt.statement)], report)


def looked_for(doubts: Sequence[Doubt], report: Report) -> list[Doubt]:
    """Those whose words are in none of their footnotes' sources, or in no part of them that is held."""
    footnotes = {footnote.number: footnote for footnote in report.footnotes}
    sources = report.sources_by_page()
    whole, locator = cache(lambda key: Document(sources[key]).locator), cache(Locator)

    def holds(footnote: Footnote, words: str) -> bool:
        key = page_key(footnote.url)
        # A quote that was itself not found proves nothing.
        near = [footnote.title, footnote.context.text if footnote.context else ""]
        near += [footnote.quote] * (footnote.status != "missing")
        cut = bool(_HEBREW_WORDS.fullmatch(words))  # Its first word may have lost a prefix.
        return any(locator(text).find(words, cut=cut) for text in near) or bool(
            key in sources and whole(key).find(words, cut=cut)
        )

    left = []
    for doubt in doubts:
        cited = [footnotes[number] for number in doubt.footnotes]
        parts = [part for part in _LEFT_OUT.split(doubt.statement) if fold(part)]
        if _is_translation(doubt.statement, cited):
            continue
        if not any(all(holds(footnote, part) for part in parts) for footnote in cited):
            sure = all(_is_whole(sources.get(page_key(footnote.url)), footnote) for footnote in cited)
            left.append(doubt.model_copy(update={"kind": "misquoted" if sure else "words_unchecked"}))
    return left


def _is_translation(words: str, cited: Sequence[Footnote]) -> bool:
    """Words in another script than their quotes do not pass for the source's own."""

    def scripts(text: str) -> set[str]:
        return {unicodedata.name(letter, "?").split()[0] for letter in set(text) if letter.isalpha()}

    own = Counter(script for letter in words for script in scripts(letter))
    return bool(own) and own.most_common(1)[0][0] not in scripts(" ".join(note.quote or words for note in cited))


def _is_whole(source: Source | None, footnote: Footnote) -> bool:
    return footnote.status != "snippet" and source is not None and source.problem in (None, "passages")


def _quotations(prose: Prose) -> Iterator[Doubt]:
    text = prose.masked
    without_code = "".join("x" * len(span.text) if span.code else span.text for span in prose.spans)
    for found in _QUOTED.finditer(without_code):
        ends = prose.sentence_ends
        start = ends[earlier - 1] if (earlier := bisect_right(ends, found.start())) else 0
        if numbers := prose.footnotes_within(start, ends[bisect_left(ends, found.end())]):
            words = one_line(text[slice(*found.span(found.lastindex or 0))])
            yield Doubt(kind="misquoted", statement=words, footnotes=numbers, position=prose.offset + found.end())
