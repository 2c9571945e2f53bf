"""Writes a report as one self-contained web page, with each claim beside its quotes."""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from itertools import pairwise

from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.language.parsing import language_of
from bot.language.wording import Words
from bot.render.direction import is_rtl
from bot.render.export.document import Export, ExportedQuote, ExportedSource, export_of, isolated_direction
from bot.report import Report
from bot.text.spans import Block, Span, cut_spans, plain

# Placeholders for the characters of a footnote marker and of a warning sign. Printable text contains neither.
_MARKER, _DOUBT = "\x01", "\x02"
_BETWEEN_WORDS = re.compile(rf"[{_MARKER}{_DOUBT}\s.!?\"”)]+")


@dataclass(frozen=True)
class _Card:
    """A box on the page that shows one quote and its source."""

    id: str
    quote: ExportedQuote
    source: ExportedSource
    first_id: str | None  # the id of the quote's first card, if this card repeats it


@dataclass(frozen=True)
class _Row:
    """One claim of the answer, with the cards that go beside it."""

    block: Block
    rtl: bool
    continues: bool  # whether it continues the paragraph or list item of the row above
    cards: dict[int, _Card]  # by footnote number


def write_page(report: Report) -> str:
    export, templates = export_of(report), _templates()
    rows, uncited = _rows(export)
    style = templates.get_template("page.css").render()
    return templates.get_template("page.html").render(
        export=export,
        words=export.words,
        rows=rows,
        uncited=uncited,
        targets={card.quote.number: card for row in reversed(rows) for card in row.cards.values()}
        | {card.quote.number: card for card in uncited},
        style=style,
        style_hash=b64encode(sha256(style.encode()).digest()).decode(),
    )


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("bot.render.export"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(plain=plain, is_rtl=is_rtl, isolated_direction=isolated_direction, language_of=_language)
    return templates


def _language(text: str) -> str:
    """The `lang` attribute for a quote. It is empty, meaning unknown, if no catalogue fits the text's direction."""
    language = language_of(text)
    return language if Words(language).right_to_left == is_rtl(text) else ""


def _rows(export: Export) -> tuple[list[_Row], list[_Card]]:
    """Split the answer into rows. Also return cards for the quotes that no marker in the answer cites."""
    quotes = [(quote, source) for source in export.sources for quote in source.quotes]
    numbered = {quote.number: (quote, source) for quote, source in quotes}
    shown = Counter[int]()

    def card(quote: ExportedQuote, source: ExportedSource) -> _Card:
        shown[quote.number] += 1
        first, count = f"quote-{quote.number}", shown[quote.number]
        return _Card(first, quote, source, None) if count == 1 else _Card(f"{first}-{count}", quote, source, first)

    rows = []
    for block, rtl in export.answer_with_directions():
        for index, claim in enumerate(_claims(block)):
            markers = dict.fromkeys(span.marker for span in claim.all_spans() if span.marker)
            cards = {number: card(*numbered[number]) for number in markers if number in numbered}
            rows.append(_Row(claim, rtl, index > 0, cards))
    cited = {id(each.quote) for row in rows for each in row.cards.values()}
    return rows, [replace(card(quote, source), first_id=None) for quote, source in quotes if id(quote) not in cited]


def _claims(block: Block) -> Iterator[Block]:
    """Split a paragraph or list item after each sentence that ends in a marker. Other blocks stay whole."""
    if block.kind not in ("paragraph", "item"):
        yield block
        return
    spans = block.spans
    for start, end in pairwise([0, *_claim_ends("".join(map(_masked, spans)))]):
        claim, spans = cut_spans(spans, end - start)
        yield replace(block, spans=claim)
    yield replace(block, spans=spans)


def _masked(span: Span) -> str:
    """A span's text, with markers, warning signs, code and links replaced by placeholders of the same length."""
    sign = _MARKER if span.marker else _DOUBT if span.doubt else "X" if span.code or span.url else ""
    return sign * len(span.text) or span.text


def _claim_ends(masked: str) -> list[int]:
    """The offsets in masked text at which a sentence with a marker at its end is followed by another."""
    cuts = []
    for gap in _BETWEEN_WORDS.finditer(masked):
        ending, following = gap[0].rstrip('".'), masked[gap.end() : gap.end() + 1]
        ends_sentence = ending[-1:].isspace() and re.search("[.!?]", ending) and following and not following.islower()
        if _MARKER in ending and ends_sentence:
            cuts.append(gap.start() + len(ending))
    return cuts
