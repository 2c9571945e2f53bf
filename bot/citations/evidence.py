"""What Claude cited, and the documents in which to look for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap

from bot.citations.context import SIDE_CHARS, context_of
from bot.citations.excerpt import TARGET_CHARS, Excerpt, choose_excerpt
from bot.citations.link import Linker, with_fragment, with_lines
from bot.citations.locate import Locator, fold
from bot.citations.markup import cut_code
from bot.citations.readable import SENTENCE_END, Readable
from bot.content import Range
from bot.report import Context, Footnote, Source
from bot.text.characters import one_line
from bot.text.urls import break_urls

_FURNITURE_CHARS = 80


@dataclass(frozen=True)
class Citation:
    """One citation of any type. Everything but `text` is a hint, to be confirmed."""

    text: str
    title: str = ""
    url: str = ""
    from_search: bool = False
    document: int | None = None
    chars: Range | None = None
    blocks: Range | None = None
    page: int | None = None


@dataclass(frozen=True)
class Claim:
    """A stretch of the answer, and what it cites."""

    text: str
    citations: Sequence[Citation] = ()


@dataclass(eq=False)
class Document:
    """A source whose text we hold, or the `window` of that text that is to be looked at."""

    source: Source
    window: Range | None = None

    @cached_property
    def _shown(self) -> dict[tuple[Range, tuple[str, ...]], tuple[Excerpt, Context, str]]:
        return {}

    @property
    def title(self) -> str:
        """As Claude knows it."""
        return self.source.title

    @property
    def url(self) -> str:
        return self.source.url

    @property
    def offset(self) -> int:
        return self.window[0] if self.window else 0

    @cached_property
    def text(self) -> str:
        return self.source.text[slice(*self.window)] if self.window else self.source.text

    @cached_property
    def readable(self) -> Readable:
        form = self.source.content.form
        code = cut_code(self.source.text, self.window) if self.window and form == "markdown" else ()
        return Readable(self.text, form, code)

    @cached_property
    def locator(self) -> Locator:
        return Locator(self.readable.text)

    @cached_property
    def linker(self) -> Linker:
        # A browser looks for the words from the top of a web page, but in a PDF from the page that is named.
        content = self.source.content
        top = content.page_starts[page - 1] if (page := content.page_at(self.offset)) else 0
        return Linker(self.readable.text, above=content.text[top : self.offset])

    def confirm(self, citation: Citation) -> Range | None:
        """The cited range of the readable text, if the citation's offsets hold here."""
        if not citation.chars:
            return None
        text, start = self.text, citation.chars[0]
        if not text.startswith(citation.text, start) and not text.isascii():
            # Whether Claude counts code points or UTF-16 units is undocumented; an emoji is two of the latter.
            start = len(text.encode("utf-16-le", "replace")[: start * 2].decode("utf-16-le", "ignore"))
        return self._exactly(start, start + len(citation.text)) if text.startswith(citation.text, start) else None

    def search(self, citation: Citation) -> Range | None:
        text, starts = self.text, self.source.content.page_starts
        near = citation.chars[0] if citation.chars else 0
        if citation.page and starts:
            near = max(starts[min(max(citation.page, 1), len(starts)) - 1] - self.offset, 0)
        elif fold(citation.text) and text.count(citation.text) == 1 and "](" in citation.text:
            start = text.index(citation.text)  # It may begin inside a link.
            return self._exactly(start, start + len(citation.text))
        words = Readable(citation.text, self.source.content.form).text
        return self.locator.find(words, near=self.readable.from_raw(near, len(text))[0] if near else 0)

    def take_over(self, twin: "Document") -> None:
        """What has been worked out already for the same text."""
        self.readable, self._shown = twin.readable, dict(twin._shown)

    def rest(self) -> None:
        """Lets go of the linker's copy of the text, until it is needed again."""
        vars(self).pop("linker", None)

    def shown(self, span: Range, claims: tuple[str, ...]) -> tuple[Excerpt, Context, str]:
        """The excerpt for these claims, its paragraph, and the directive that opens it."""
        if (span, claims) not in self._shown:
            excerpt = choose_excerpt(self.readable, span, claims)
            by_words = self.source.linkable and self.source.content.anchors == "words"
            directive = self.linker.directive(excerpt.anchor) if by_words else ""
            self._shown[span, claims] = excerpt, self._context(excerpt.runs), directive
        return self._shown[span, claims]

    def footnote(self, span: Range, claims: Sequence[str]) -> Footnote:
        content = self.source.content
        excerpt, context, directive = self.shown(span, tuple(claims))
        start, end = (self.offset + edge for edge in self.readable.to_raw(*excerpt.span))
        page = content.page_at(self.offset + self.readable.to_raw(*excerpt.anchor)[0])
        header = content.header_above(start)
        return Footnote(
            quote=self._with_cuts_shown(excerpt.quote, start, end),
            title=self.source.title,
            url=self.source.url,
            link=self._link((start, end), page, directive) if self.source.linkable else None,
            page=page,
            unit=content.unit or "page",
            page_label=content.label_of(page),
            columns=header and one_line(Readable(content.text[slice(*header)], content.form).text, TARGET_CHARS),
            start=start,
            end=end,
            status="found",
            context=context,
        )

    def _context(self, runs: list[Range]) -> Context:
        if self.text == self.source.text:
            return context_of(self.readable, runs)
        # The paragraph may run on outside the window. Markup can take up most of the raw text.
        raw = [(self.offset + start, self.offset + end) for start, end in starmap(self.readable.to_raw, runs)]
        margin = SIDE_CHARS * (4 if self.source.content.form == "markdown" else 2)
        wider = Document(self.source, (max(raw[0][0] - margin, 0), raw[-1][1] + margin))
        moved = [wider.readable.from_raw(start - wider.offset, end - wider.offset) for start, end in raw]
        return context_of(wider.readable, moved)

    def _with_cuts_shown(self, quote: str, start: int, end: int) -> str:
        """A window may begin or end in mid-sentence, at a page's edge above all."""
        content = self.source.content
        if not self.window or (content.unit and content.unit != "page"):
            return quote
        # Between the sentence and the page's edge may stand a running header, or the page's number.
        margin = _FURNITURE_CHARS if content.unit else 0
        before, after = content.text[self.offset : start], content.text[end : self.window[1]]
        if self.offset and len(before.strip()) <= margin and not quote.startswith("…"):
            previous = content.text[max(self.offset - 20, 0) : self.offset]
            in_line = "\n" not in previous[len(previous.rstrip()) :] and not SENTENCE_END.search(previous.rstrip())
            quote = "… " * (in_line or (content.form == "wrapped" and quote[:1].islower())) + quote
        rest = content.text[end : self.window[1] + 20]
        runs_on = content.form == "wrapped" or "\n" not in rest[: len(rest) - len(rest.lstrip())]
        if runs_on and self.window[1] < len(content.text) and len(after.strip()) <= margin:
            quote += " …" * (not quote.endswith("…") and not SENTENCE_END.search(quote[-20:]))
        return quote

    def _link(self, span: Range, page: int | None, directive: str) -> str:
        content = self.source.content
        address = content.address or self.source.url
        if content.anchors == "lines":
            return with_lines(address, *content.lines_of(*span))
        return with_fragment(address, page, directive) if content.anchors == "words" else address

    def _exactly(self, start: int, end: int) -> Range | None:
        first, last = self.readable.from_raw(start, end)
        return (first, last) if fold(self.readable.text[first:last]) else None


@dataclass(eq=False)
class Quotes:
    """One source's passages that were quoted before, given back to Claude as a document with a block for each."""

    footnotes: list[Footnote]

    @property
    def title(self) -> str:
        return break_urls(self.footnotes[0].title)

    @property
    def url(self) -> str:
        return self.footnotes[0].url

    @cached_property
    def blocks(self) -> list[str]:
        return [break_urls(footnote.quote) for footnote in self.footnotes]

    def confirm(self, citation: Citation) -> list[Footnote]:
        cited = slice(*citation.blocks or (0, 0))
        return self.footnotes[cited] if fold("".join(self.blocks[cited])) == fold(citation.text) else []

    def search(self, citation: Citation) -> list[Footnote]:
        cited, pairs = fold(citation.text), list(zip(self.blocks, self.footnotes, strict=True))
        within = [(block, footnote) for block, footnote in pairs if fold(block) and fold(block) in cited]
        if within and fold("".join(block for block, _ in within)) == cited:
            return [footnote for _, footnote in within]
        return next(([footnote] for block, footnote in pairs if Locator(block).find(citation.text)), [])
