"""The content of an exported report, which both the Word file and the web page are written from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from urllib.parse import unquote, urlsplit

from bot.content import Picture
from bot.language.wording import DEFAULT_LANGUAGE, Words, catalogues
from bot.render.caveats import web_url
from bot.render.direction import has_rtl, is_rtl, with_figures_by_units
from bot.render.layout import lay_out
from bot.render.quotes import Quote, QuoteGroup, groups_of
from bot.report import Report
from bot.text.characters import one_line, printable
from bot.text.spans import Block, Span, map_spans, plain, with_separator
from bot.text.urls import SLACK_DOMAINS, is_in_domains, page_key

_TITLE_CHARS = 160
_NOT_XML = re.compile("[\ufffe\uffff]")
_LETTER = re.compile(r"[^\W\d_]")
_SLACK_PATHS = {"files": "file", "archives": "message"}


@dataclass(frozen=True)
class ExportedQuote:
    """One footnote in an exported report."""

    number: int
    words: list[Span]
    in_context: list[Span]  # its paragraph with the quoted words in bold; empty if that is not known
    remarks: list[Span]  # its page, its status and its link
    translation: list[Span]
    missing: bool
    picture: Picture | None


@dataclass(frozen=True)
class ExportedSource:
    """One source in an exported report, with its quotes."""

    title: Span
    details: list[str]  # the site, the date of the copy, how much was read
    address: Span | None  # the URL written out, for readers on paper
    privacy: str  # a note that the link is to a private Slack file or message; otherwise empty
    quotes: list[ExportedQuote]


@dataclass(frozen=True)
class Export:
    """A report prepared for readers outside Slack: titled, dated, and with its links explained."""

    language: str
    words: Words
    title: str
    subtitle: str
    warnings: list[Block]
    answer: list[Block]
    sources: list[ExportedSource]
    closing: list[Block]
    question_heading: str
    question: list[str]  # the question's lines, if it is too long for the title

    def prose_is_rtl(self, text: str) -> bool:
        """Whether a piece of the report's own prose is right to left. Text without letters follows the language."""
        rtl = self.words.right_to_left
        return is_rtl(text, presumed=rtl) if _LETTER.search(text) else rtl

    def answer_with_directions(self) -> Iterator[tuple[Block, bool]]:
        """Yield each block of the answer, and whether it is right to left.

        A whole list or table has one direction, so that its bullets and columns stay on one side.
        """
        for listed, group in groupby(self.answer, key=lambda block: block.kind == "item" or block.depth > 0):
            blocks = list(group)
            shared = listed and self.prose_is_rtl(" ".join(map(_prose_text, blocks)))
            for block in blocks:
                rtl = shared if listed else self.prose_is_rtl(_prose_text(block))
                yield map_spans([block], with_figures_by_units)[0] if rtl else block, rtl


def export_of(report: Report) -> Export:
    """Prepare a report for export."""
    words = Words(report.language)
    # Links to local files are dropped, because the layout would name an untitled file by its path.
    footnotes = [note.model_copy(update={"link": web_url(note.link or "")}) for note in report.footnotes]
    report = report.model_copy(update={"footnotes": footnotes})
    layout, private = lay_out(report, for_export=True), _private_sources(report)
    groups = zip(layout.groups, groups_of(report, words, in_context=True), strict=True)
    question, kind = _xml_safe(report.question), words(f"export.{report.mode}")
    title = one_line(question, _TITLE_CHARS)
    date = words.date(report.written_at)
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
        warnings=_with_links_explained(layout.warnings, private, words),
        answer=_with_links_explained(layout.answer, private, words),
        sources=[_source(group, in_context, private, words) for group, in_context in groups],
        closing=[*_with_links_explained(layout.closing, private, words), *method],
        question_heading=words("export.checked_text" if report.mode == "check" else "export.question"),
        question=[] if title == one_line(question) else [line for line in question.splitlines() if line.strip()],
    )


def isolated_direction(span: Span, rtl: bool) -> bool | None:
    """Whether a span that must be isolated from its neighbours, such as a link or code, is right to left.

    None for a span that needs no isolation. `rtl` is the paragraph's direction.
    """
    if span.marker:
        return rtl
    if span.code and not has_rtl(span.text):
        return False
    if (span.code or span.url or span.doubt) and _LETTER.search(span.text):
        return is_rtl(span.text, presumed=rtl)
    return rtl if span.doubt else None


def _prose_text(block: Block) -> str:
    return " ".join(span.text for span in block.all_spans() if block.kind != "code")


def _xml_safe(text: str) -> str:
    return _NOT_XML.sub("", printable(text))


def _clean(spans: list[Span]) -> list[Span]:
    """The spans without empty ones, characters that XML forbids, and links that are not to the web."""
    cleaned = (span._replace(text=_xml_safe(span.text), url=span.url and web_url(span.url)) for span in spans)
    return [span for span in cleaned if span.text]


def _private_sources(report: Report) -> dict[str, str]:
    """The kind of each source that is a file or a message, by page key."""
    return {page_key(source.url): source.kind for source in report.sources if source.kind != "web"}


def _private_kind(url: str, private: dict[str, str]) -> str | None:
    """Return "file" or "message" for a private link, else None. Any Slack permalink counts as private."""
    on_slack = _SLACK_PATHS.get(urlsplit(url).path[1:].partition("/")[0]) if is_in_domains(url, SLACK_DOMAINS) else None
    return private.get(page_key(url), on_slack)


def _with_links_explained(blocks: list[Block], private: dict[str, str], words: Words) -> list[Block]:
    """Follow each link with a note that it is private, or else with its URL for readers on paper."""

    def explained(spans: list[Span]) -> list[Span]:
        result = []
        for url, group in groupby(_clean(spans), key=lambda span: None if span.marker else span.url):
            result += (link := list(group))
            if url and _private_kind(url, private):
                result.append(Span(f" ({words('export.private')})", italic=True))
            elif url and not _spells_url(plain(link), url):
                result += [Span(" ("), _address(url), Span(")")]
        return result

    return [
        replace(block, spans=explained(block.spans), rows=[[explained(cell) for cell in row] for row in block.rows])
        for block in blocks
    ]


def _spells_url(text: str, url: str) -> bool:
    """Whether a link's text is its URL, with or without the scheme."""
    return page_key(url) in (page_key(text), page_key(f"https://{text}"))


def _address(url: str) -> Span:
    """A URL as a span to be printed. Only escaped letters are decoded, so it still works when it is typed in."""

    def readable(escapes: re.Match[str]) -> str:
        letters = unquote(escapes[0])
        return letters if letters.isalpha() and not has_rtl(letters) else escapes[0]

    return Span(re.sub(r"(?:%[89A-Fa-f][0-9A-Fa-f])+", readable, url.partition("#:~:")[0]), url)


def _source(group: QuoteGroup, in_context: QuoteGroup, private: dict[str, str], words: Words) -> ExportedSource:
    """Combine the two layouts of one source's quotes: on their own, and within their paragraphs."""
    url = group.title.url
    kind = url and _private_kind(url, private)
    return ExportedSource(
        title=group.title._replace(text=_xml_safe(group.title.text)),
        details=[_xml_safe(detail) for detail in in_context.details],
        address=_address(url) if url else None,
        privacy=words(f"export.private_{kind}") if kind else "",
        quotes=[_quote(*pair, bool(kind), words) for pair in zip(group.quotes, in_context.quotes, strict=True)],
    )


def _quote(quote: Quote, in_context: Quote, private: bool, words: Words) -> ExportedQuote:
    footnote = quote.footnote
    remarks = [Span(" · ".join(quote.remarks))] if quote.remarks else []
    if footnote.status == "found" and footnote.quote:
        remarks.append(Span(words("export.found")))
    elif footnote.status == "snippet" and words("report.snippet") not in quote.remarks:
        # The layout may say this once for the whole source, but an export can show a quote apart from its source.
        remarks.append(Span(words("report.snippet")))
    if footnote.link:
        opens_passage = footnote.status != "missing" and "#" in footnote.link and not private
        remarks.append(Span(words("export.open" if opens_passage else "export.open_source"), footnote.link))
    return ExportedQuote(
        number=footnote.number,
        words=_clean(quote.words),
        in_context=_clean(in_context.words) if footnote.context else [],
        remarks=_clean(with_separator(remarks, Span(" · "))),
        translation=_clean(quote.translation),
        missing=footnote.status == "missing",
        picture=footnote.picture,
    )
