"""Choosing what to show of a cited passage: whole sentences that bear on its claims, with their lead-ins."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from bot.citations.clauses import SENTENCE_CHARS, SHORT_CHARS, shortened
from bot.citations.lists import block_at, goes_on, introduces, items_after, lead_ins
from bot.citations.readable import BREAK, SENTENCE_END, Readable
from bot.citations.sentences import REACH_CHARS, sentences_in, whole_sentences
from bot.citations.tables import Headings, Row, columns_for, headings_of, is_header_of, label_columns, row_at
from bot.citations.terms import Terms, figures_in, terms_of
from bot.content import Range
from bot.text.characters import UNSPACED, one_line

_WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]{{1,60}}")
_MENU = re.compile(
    r"\W*(?:(?:skip|jump) to [\w ]+|search|(?:main |toggle )?(?:menu|navigation)|home|share|subscribe|advertisement"
    r"|(?:sign|log) ?(?:in|up)|(?:learn|read) more|copy(?: page)?|(?:table of )?contents|on this page|edit|)\W*|⌘K",
    re.IGNORECASE,
)
# Shares of a claim's terms. A claim in other words, or another language, says little of which sentence it means.
_WELL_EXPLAINED, _HARDLY_EXPLAINED = 0.6, 0.3


@dataclass(frozen=True)
class Excerpt:
    """A footnote's quote, and where its parts are in the readable text."""

    quote: str
    runs: list[Range]  # the unbroken stretches that it shows
    anchor: Range  # the words that a link should open
    columns: str | None = None  # the headings of the cells that it shows

    @property
    def span(self) -> Range:
        return self.runs[0][0], self.runs[-1][1]


@dataclass(frozen=True)
class _Sentence:
    """A sentence of a cited passage. A heading, a menu's entry and a table's row each count as one."""

    span: Range
    cited: Range  # the cited passage that overlaps it
    terms: Terms
    kind: Literal["prose", "heading", "menu", "other"]
    row: Row | None = None

    def __len__(self) -> int:
        return self.span[1] - self.span[0]


_Unit = list[_Sentence]  # Sentences that are shown together or not at all.


def choose_excerpt(
    page: Readable, passages: Sequence[Range], claims: Sequence[str], headings: Headings = lambda offset: []
) -> Excerpt:
    """The quote for these claims. `passages` are in order, and it shows something of each."""
    text, each = page.text, [terms_of(claim) for claim in claims]
    wanted = frozenset[str]().union(*each)
    shown = [sentence for passage in passages for sentence in _chosen(page, passage, each, headings)]
    rows = [sentence for sentence in shown if sentence.row]
    cells, columns = _cells(page, rows, each) if rows else ([], None)
    prose = [part for one in shown if not one.row for part in shortened(text, one.span, one.cited, wanted)]
    items, more = _items(page, shown[-1], wanted)
    above = {span for start in _block_openings(text, shown) for span in lead_ins(page, start)}
    frame = [part for start, end in above for part in shortened(text, (start, end), (end - 1, end), wanted)]
    runs = _runs(text, [*frame, *prose, *cells, *items])
    quote = " … ".join(as_shown(text[start:end]) for start, end in runs)
    # The ends of a sentence are not looked for beyond REACH_CHARS, so a longer one may be cut.
    if passages[0][0] - shown[0].span[0] >= REACH_CHARS - 1:
        quote = f"… {quote}"
    end = _end_of(shown[-1])
    if more or goes_on(text, runs[-1]) or runs[-1][1] < end or end - passages[-1][1] >= REACH_CHARS - 1:
        quote = f"{quote} …"
    return Excerpt(quote, runs, _anchor(text, _runs(text, [*prose, *cells]), shown), columns)


def _end_of(sentence: _Sentence) -> int:
    """Where the words end. A row's empty cells at the end are not counted."""
    cells = sentence.row.cells if sentence.row else [sentence.span]
    return max((end for start, end in cells if start < end), default=sentence.span[0])


def _chosen(page: Readable, passage: Range, claims: list[Terms], headings: Headings) -> list[_Sentence]:
    sentences = _without_navigation(_sentences(page, passage, headings), frozenset[str]().union(*claims))
    return [sentence for unit in _most_relevant(list(_units(page, sentences)), claims) for sentence in unit]


def _sentences(page: Readable, passage: Range, headings: Headings) -> list[_Sentence]:
    """The passage's sentences. A table's header is left out if a row is cited too, since it comes with that row."""
    sentences: list[_Sentence] = []
    for span in whole_sentences(page, passage):
        if not sentences or span[0] >= sentences[-1].span[1]:
            row = row_at(page, span[0], headings)
            while row and sentences and sentences[-1].row and is_header_of(page.text, sentences[-1].row, row):
                sentences.pop()
            span = row.span if row else span
            kind = "other" if row else _kind(page, *span)
            sentences.append(_Sentence(span, passage, terms_of(page.text[slice(*span)]), kind, row))
    return sentences


def _kind(page: Readable, start: int, end: int) -> Literal["prose", "heading", "menu", "other"]:
    text = page.text[start:end]
    if page.is_heading(start):
        return "heading"
    if page.is_apart(start, end) or (len(text) < 40 and _MENU.fullmatch(text)):
        return "menu"
    finished = bool(SENTENCE_END.search(text[-20:])) and not text.endswith("...")
    return "prose" if len(_WORD.findall(text[:600])) >= (2 if finished else 9) else "other"


def _without_navigation(sentences: list[_Sentence], wanted: Terms) -> list[_Sentence]:
    """Leaves out a menu, whatever precedes it, and a heading that directly follows it or only repeats the prose.

    A line stays if the claim speaks of it. Any other heading stays too: "Deprecated" changes what the next line says.
    """
    kinds = [sentence.kind for sentence in sentences]
    first_prose = kinds.index("prose") if "prose" in kinds else 0
    menu_end = max((index + 1 for index in range(first_prose) if kinds[index] == "menu"), default=0)
    if menu_end and kinds[menu_end:first_prose] == ["heading"]:
        menu_end += 1
    said = frozenset().union(*(sentence.terms for sentence in sentences if sentence.kind == "prose"))
    unexplained, kept = wanted - said, []
    for index, sentence in enumerate(sentences):
        repeats = sentence.kind == "heading" and sentence.terms and sentence.terms <= said
        adds = sentence.terms & unexplained
        bears = len(sentence.terms & wanted) * 2 > len(sentence.terms) or figures_in(adds)
        if (adds and (bears or sentence.kind == "heading")) or not (
            index < menu_end or sentence.kind == "menu" or repeats
        ):
            kept.append(sentence)
            unexplained -= adds
    return kept or sentences


def _units(page: Readable, sentences: list[_Sentence]) -> Iterator[_Unit]:
    """Groups a lead-in with its cited items, and sentences that the sentence splitter would not separate."""
    text, units = page.text, [[sentences[0]]]
    openings = {start for start, _ in sentences_in(text, *sentences[0].cited)} if sentences[1:] else set()
    for sentence in sentences[1:]:
        first, last, start = units[-1][0], units[-1][-1], sentence.span[0]
        listed = any(introduces(text, each.span) for each in (first, last)) and (
            introduces(text, last.span) or page.label_at(block_at(text, start)[0])
        )
        unsure = BREAK not in text[last.span[1] : start] and not (start in openings and text[start].isalpha())
        if not sentence.row and (listed or goes_on(text, last.span) or unsure):
            units[-1].append(sentence)
        else:
            units.append([sentence])
    for unit in units:
        yield from [unit] if sum(map(len, unit)) <= SENTENCE_CHARS else ([sentence] for sentence in unit)


def _most_relevant(units: list[_Unit], claims: list[Terms]) -> list[_Unit]:
    """The best unit for each claim, then whatever explains more of the claims while there is room."""
    lengths, wanted = [sum(map(len, unit)) for unit in units], frozenset[str]().union(*claims)
    terms = [wanted & frozenset().union(*(sentence.terms for sentence in unit)) for unit in units]
    frequency, everyone = Counter(term for own in terms for term in own), range(len(units))
    if sum(lengths) <= (SENTENCE_CHARS if len(frequency) < _HARDLY_EXPLAINED * len(wanted) else SHORT_CHARS):
        return units

    def worth(at: int, sought: Terms) -> float:
        return sum((2 if term[0].isdigit() else 1) / frequency[term] for term in terms[at] & sought)

    chosen = {max(everyone, key=lambda at: (worth(at, claim), units[at][0].kind == "prose")) for claim in claims}
    while True:
        left, used = wanted.difference(*(terms[at] for at in chosen)), sum(lengths[at] for at in chosen)
        adds = {at: found for at in everyone if (found := terms[at] & left)}
        fitting = [
            at
            for at, found in adds.items()
            if used + lengths[at] <= (SENTENCE_CHARS if len(found) > 1 or figures_in(found) else SHORT_CHARS)
        ]
        if not fitting and len(left) >= (1 - _WELL_EXPLAINED) * len(wanted):
            beside = [*(at + 1 for at in sorted(chosen)), *(at - 1 for at in sorted(chosen, reverse=True))]
            fitting = [at for at in beside if at in everyone and at not in chosen and used + lengths[at] <= SHORT_CHARS]
        if not fitting:
            return [units[at] for at in sorted(chosen)]
        chosen.add(max(fitting, key=lambda at: worth(at, left)))


def _cells(page: Readable, shown: list[_Sentence], claims: list[Terms]) -> tuple[list[Range], str | None]:
    """The cells to quote, which are each row's label and the same columns of every row, and their headings."""
    text, wanted = page.text, frozenset[str]().union(*claims)
    rows = [(each.row, each.cited, len(each) <= SHORT_CHARS) for each in shown if each.row]
    bearing = {at for row, cited, short in rows for at in columns_for(text, row, cited, wanted, is_short=short)}
    columns = sorted(bearing.union(*(label_columns(text, row) for row, _, _ in rows)))
    ranges: list[Range] = []
    for row, cited, _ in rows:
        for column in (column for column in columns if column < len(row.cells)):
            parts = _within_cell(page, row.cells[column], cited, claims)
            # The border too, unless the column before is left out.
            border = [(row.cells[column - 1][1], row.cells[column][0])] if column - 1 in columns else []
            ranges += [*border, *parts]
    first = rows[0][0]
    if not any(first.headings) or any(row.headings != first.headings for row, _, _ in rows):
        return ranges, None
    return ranges, headings_of(first, sorted(bearing) if len(bearing) == 1 else columns)


def _within_cell(page: Readable, cell: Range, cited: Range, claims: list[Terms]) -> list[Range]:
    """A short cell whole, and of a long one the sentences that bear on the claims."""
    start, end = cell
    if end - start <= SHORT_CHARS:
        return [cell]
    touched = (max(start, cited[0]), min(end, cited[1])) if start < cited[1] and cited[0] < end else cell
    spans = [(max(first, start), min(last, end)) for first, last in whole_sentences(page, touched)]
    units = [[_Sentence(span, touched, terms_of(page.text[slice(*span)]), "prose")] for span in spans]
    wanted = frozenset[str]().union(*claims)
    return [
        part for (one,) in _most_relevant(units, claims) for part in shortened(page.text, one.span, touched, wanted)
    ]


def _items(page: Readable, last: _Sentence, wanted: Terms) -> tuple[list[Range], bool]:
    """The first items after a lead-in that was cited without any, and whether there are more."""
    shown: list[Range] = []
    for item in items_after(page, last.span) if introduces(page.text, last.span) else ():
        if shown and item[1] - shown[0][0] > SHORT_CHARS:
            return shown, True
        shown += shortened(page.text, item, item, wanted)
    return shown, False


def _block_openings(text: str, shown: list[_Sentence]) -> Iterator[int]:
    """Where a lead-in is to be looked for: at each sentence but those that only continue the one before."""
    for previous, sentence in zip([None, *shown], shown, strict=False):
        if sentence.kind != "heading" and not (previous and text[previous.span[1] : sentence.span[0]] == " "):
            yield sentence.span[0]


def _anchor(text: str, runs: list[Range], shown: list[_Sentence]) -> Range:
    """The cited sentences of the run with the most cited text. The rest of the quote may be hidden on the page."""
    passages = {sentence.cited for sentence in shown}

    def cited_chars(span: Range) -> int:
        return sum(max(min(span[1], end) - max(span[0], start), 0) for start, end in passages)

    run = max(runs, key=lambda run: (cited_chars(run), run[1] - run[0]))
    cited = [span for span in sentences_in(text, *run) if cited_chars(span)] or [run]
    first, last = cited[0][0], cited[-1][1]
    # A link that began at a heading would stop at the table of contents.
    prose = (max(each.span[0], first) for each in shown if each.kind == "prose" and each.span[1] > first)
    return next((start for start in prose if start < last), first), last


def _runs(text: str, ranges: list[Range]) -> list[Range]:
    """The ranges in order, with those joined that overlap or have only white space between them."""
    runs: list[Range] = []
    for start, end in sorted(ranges):
        if runs and not text[runs[-1][1] : start].strip():
            runs[-1] = runs[-1][0], max(runs[-1][1], end)
        elif start < end:
            runs.append((start, end))
    return runs


def as_shown(text: str) -> str:
    """The text on one line, but for a break where a heading or list item would run into what follows."""
    blocks = [block for block in map(one_line, text.split(BREAK)) if block]
    return "".join(block + (" " if SENTENCE_END.search(block[-20:]) else "\n") for block in blocks).rstrip()
