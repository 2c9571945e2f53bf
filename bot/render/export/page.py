"""A report as one self-contained web page, with each claim beside its quotes."""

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
from bot.render.export.document import Export, ExportedQuote, ExportedSource, export_of, own_direction
from bot.report import Report
from bot.text.spans import Block, Span, cut_spans, plain

# Stand for the characters of a marker and of a doubt. Printable text has neither.
_MARKER, _MARK = "\x01", "\x02"
_BETWEEN_WORDS = re.compile(rf"[{_MARKER}{_MARK}\s.!?\"”)]+")


@dataclass(frozen=True)
class _Card:
    id: str
    quote: ExportedQuote
    source: ExportedSource
    first: str | None  # the id of the card that showed this quote before


@dataclass(frozen=True)
class _Row:
    block: Block
    rtl: bool
    continues: bool  # the paragraph or item of the row above
    cards: dict[int, _Card]


def write_page(report: Report) -> str:
    export, templates = export_of(report), _templates()
    rows, unnamed = _rows(export)
    style = templates.get_template("page.css").render()
    return templates.get_template("page.html").render(
        export=export,
        words=export.words,
        rows=rows,
        unnamed=unnamed,
        targets={card.quote.number: card for row in reversed(rows) for card in row.cards.values()}
        | {card.quote.number: card for card in unnamed},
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
    templates.globals.update(plain=plain, is_rtl=is_rtl, own_direction=own_direction, language_of=_language)
    return templates


def _language(text: str) -> str:
    """Empty, which means unknown, for a script that no catalogue is written in."""
    language = language_of(text)
    return language if Words(language).right_to_left == is_rtl(text) else ""


def _rows(export: Export) -> tuple[list[_Row], list[_Card]]:
    """The answer with the quotes that go beside each part of it, and the quotes that no marker names."""
    quotes = [(quote, source) for source in export.sources for quote in source.quotes]
    numbered = {quote.number: (quote, source) for quote, source in quotes}
    shown = Counter[int]()

    def card(quote: ExportedQuote, source: ExportedSource) -> _Card:
        shown[quote.number] += 1
        first, count = f"quote-{quote.number}", shown[quote.number]
        return _Card(first, quote, source, None) if count == 1 else _Card(f"{first}-{count}", quote, source, first)

    rows = []
    for block, rtl in export.directed_answer():
        for index, claim in enumerate(_claims(block)):
            markers = dict.fromkeys(span.marker for span in claim.all_spans() if span.marker)
            cards = {number: card(*numbered[number]) for number in markers if number in numbered}
            rows.append(_Row(claim, rtl, index > 0, cards))
    named = {id(each.quote) for row in rows for each in row.cards.values()}
    return rows, [replace(card(quote, source), first=None) for quote, source in quotes if id(quote) not in named]


def _claims(block: Block) -> Iterator[Block]:
    """A paragraph or item, cut after each sentence that ends in a marker."""
    if block.kind not in ("paragraph", "item"):
        yield block
        return
    spans = block.spans
    for start, end in pairwise([0, *_cuts("".join(map(_masked, spans)))]):
        claim, spans = cut_spans(spans, end - start)
        yield replace(block, spans=claim)
    yield replace(block, spans=spans)


def _masked(span: Span) -> str:
    sign = _MARKER if span.marker else _MARK if span.doubt else "X" if span.code or span.url else ""
    return sign * len(span.text) or span.text


def _cuts(masked: str) -> list[int]:
    cuts = []
    for gap in _BETWEEN_WORDS.finditer(masked):
        ending, following = gap[0].rstrip('".'), masked[gap.end() : gap.end() + 1]
        ends_sentence = ending[-1:].isspace() and re.search("[.!?]", ending) and following and not following.islower()
        if _MARKER in ending and ends_sentence:
            cuts.append(gap.start() + len(ending))
    return cuts
