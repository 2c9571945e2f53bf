"""A report as a document for readers outside Slack: what the Word file and the web page both say."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from urllib.parse import unquote, urlsplit

from bot.language.wording import DEFAULT_LANGUAGE, Words, catalogues
from bot.render.caveats import web_url
from bot.render.direction import has_rtl, is_rtl, with_figures_by_units
from bot.render.layout import lay_out
from bot.render.quotes import Group, Note, groups_of
from bot.report import Report
from bot.text.characters import one_line, printable
from bot.text.spans import Block, Span, map_spans, plain
from bot.text.urls import SLACK_DOMAINS, is_under, page_key

_TITLE_CHARS = 160
_NOT_XML = re.compile("[\ufffe\uffff]")
_LETTER = re.compile(r"[^\W\d_]")
_SLACK_PATHS = {"files": "file", "archives": "message"}


@dataclass(frozen=True)
class Quote:
    number: int
    words: list[Span]
    in_context: list[Span]  # with the quoted words in bold
    remarks: list[Span]  # its place, its status and its link
    translation: list[Span]
    missing: bool


@dataclass(frozen=True)
class Cited:
    """A source with its quotes."""

    heading: list[Span]
    address: Span | None
    privacy: str
    quotes: list[Quote]


@dataclass(frozen=True)
class Export:
    language: str
    words: Words
    title: str
    subtitle: str
    warnings: list[Block]
    answer: list[Block]
    sources: list[Cited]
    closing: list[Block]
    question_heading: str
    question: list[str]  # its lines, where the title could not hold it

    def runs_rtl(self, text: str) -> bool:
        """Of the report's own prose. Figures alone follow the report's language."""
        rtl = self.words.right_to_left
        return is_rtl(text, presumed=rtl) if _LETTER.search(text) else rtl

    def directed_answer(self) -> Iterator[tuple[Block, bool]]:
        """A list or a table has one direction, or its bullets and columns would change sides."""
        for listed, group in groupby(self.answer, key=lambda block: block.kind == "item" or block.depth > 0):
            blocks = list(group)
            shared = listed and self.runs_rtl(" ".join(map(_prose, blocks)))
            for block in blocks:
                rtl = shared if listed else self.runs_rtl(_prose(block))
                yield map_spans([block], with_figures_by_units)[0] if rtl else block, rtl


def export_of(report: Report) -> Export:
    words = Words(report.language)
    # The layout would name an untitled source by its link, which for a local file is a path.
    footnotes = [note.model_copy(update={"link": web_url(note.link or "")}) for note in report.footnotes]
    report = report.model_copy(update={"footnotes": footnotes})
    layout, private = lay_out(report, forwarded=True), _private_sources(report)
    groups = zip(layout.groups, groups_of(report, words, in_context=True), strict=True)
    question, kind = _text(report.question), words(f"export.{report.mode}")
    title = one_line(question, _TITLE_CHARS)
    date = words.date(report.written_at) if report.written_at else ""
    if title and report.mode == "check":  # A claim alone in the title would look like a finding.
        heading, subtitle = f"{kind}: {title}", [date]
    else:
        heading, subtitle = title or kind, [title and kind, date]
    method = [Block("small", [Span(words("export.method"))])] if footnotes and not report.failure else []
    return Export(
        language=report.language if report.language in catalogues() else DEFAULT_LANGUAGE,
        words=words,
        title=heading,
        subtitle=" · ".join(filter(None, subtitle)),
        warnings=_forwardable(layout.warnings, private, words),
        answer=_forwardable(layout.answer, private, words),
        sources=[_cited(bare, full, private, words) for bare, full in groups],
        closing=[*_forwardable(layout.closing, private, words), *method],
        question_heading=words("export.checked_text" if report.mode == "check" else "export.question"),
        question=[] if title == one_line(question) else [line for line in question.splitlines() if line.strip()],
    )


def own_direction(span: Span, rtl: bool) -> bool | None:
    """Whether it is right to left, for a span that must not mingle with its neighbours, such as a title or a path."""
    if span.marker:
        return rtl
    if span.code and not has_rtl(span.text):
        return False
    if (span.code or span.url or span.doubt) and _LETTER.search(span.text):
        return is_rtl(span.text, presumed=rtl)
    return rtl if span.doubt else None


def _prose(block: Block) -> str:
    return " ".join(span.text for span in block.all_spans() if block.kind != "code")


def _text(text: str) -> str:
    return _NOT_XML.sub("", printable(text))


def _clean(spans: list[Span]) -> list[Span]:
    cleaned = (span._replace(text=_text(span.text), url=span.url and web_url(span.url)) for span in spans)
    return [span for span in cleaned if span.text]


def _private_sources(report: Report) -> dict[str, str]:
    return {page_key(source.url): source.kind for source in report.sources if source.kind != "web"}


def _private_kind(url: str, private: dict[str, str]) -> str | None:
    """A permalink is private even if the report lists no source for it."""
    on_slack = _SLACK_PATHS.get(urlsplit(url).path[1:].partition("/")[0]) if is_under(url, SLACK_DOMAINS) else None
    return private.get(page_key(url), on_slack)


def _forwardable(blocks: list[Block], private: dict[str, str], words: Words) -> list[Block]:
    """Each link is followed by what its words do not tell: that it is private, or, for paper, where it leads."""

    def explained(spans: list[Span]) -> list[Span]:
        result = []
        for url, group in groupby(_clean(spans), key=lambda span: None if span.marker else span.url):
            result += (link := list(group))
            if url and _private_kind(url, private):
                result.append(Span(f" ({words('export.private')})", italic=True))
            elif url and not _is_address(plain(link), url):
                result += [Span(" ("), _address(url), Span(")")]
        return result

    return [
        replace(block, spans=explained(block.spans), rows=[[explained(cell) for cell in row] for row in block.rows])
        for block in blocks
    ]


def _is_address(text: str, url: str) -> bool:
    return page_key(url) in (page_key(text), page_key(f"https://{text}"))


def _address(url: str) -> Span:
    """Escapes are undone only for letters, so that what is printed still opens the page when it is typed in."""

    def readable(escapes: re.Match[str]) -> str:
        letters = unquote(escapes[0])
        return letters if letters.isalpha() and not has_rtl(letters) else escapes[0]

    return Span(re.sub(r"(?:%[89A-Fa-f][0-9A-Fa-f])+", readable, url.partition("#:~:")[0]), url)


def _cited(bare: Group, full: Group, private: dict[str, str], words: Words) -> Cited:
    heading = _clean(full.heading.spans)
    url = next((span.url for span in heading if span.url), None)
    kind = url and _private_kind(url, private)
    return Cited(
        heading=heading,
        address=_address(url) if url else None,
        privacy=words(f"export.private_{kind}") if kind else "",
        quotes=[_quote(*notes, bool(kind), words) for notes in zip(bare.notes, full.notes, strict=True)],
    )


def _quote(bare: Note, full: Note, private: bool, words: Words) -> Quote:
    footnote, marks = bare.footnote, [span.text for span in bare.quote.spans if span.italic]
    if footnote.status == "found" and footnote.quote:
        marks.append(words("export.found"))
    elif footnote.status == "snippet" and not "".join(marks).endswith(words("report.snippet")):
        marks.append(words("report.snippet"))  # The layout says it once for a source, and here a quote may stand alone.
    remarks = [Span(mark) for mark in marks]
    if footnote.link:
        opens_passage = footnote.status != "missing" and "#" in footnote.link and not private
        remarks.append(Span(words("export.open" if opens_passage else "export.open_source"), footnote.link))
    return Quote(
        number=footnote.number,
        words=_quoted(bare),
        in_context=_quoted(full) if footnote.context else [],
        remarks=_clean([span for remark in remarks for span in (Span(" · "), remark)][1:]),
        translation=_clean([span for block in bare.translation for span in block.spans]),
        missing=footnote.status == "missing",
    )


def _quoted(note: Note) -> list[Span]:
    """Without the marker and the remarks, which are in the report's language and so may run the other way."""
    spans = note.quote.spans[2:]
    return _clean(spans[:-2] if spans and spans[-1].italic else spans)
