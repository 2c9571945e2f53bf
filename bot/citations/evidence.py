"""What Claude cited, and the documents in which to look for it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from bot.citations.context import context_of
from bot.citations.excerpt import Excerpt, choose_excerpt
from bot.citations.link import Linker, with_fragment, with_lines
from bot.citations.locate import Locator
from bot.citations.markup import cut_code
from bot.citations.readable import SENTENCE_END, Readable
from bot.citations.sentences import REACH_CHARS
from bot.citations.signs import fold, same_words
from bot.citations.table_headings import headings_above
from bot.content import Range
from bot.report import Context, Footnote, Source
from bot.text.urls import defang_urls

_AFTER_CHARS = 5_000  # how far beyond a window a sentence's end is looked for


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
class CitedText:
    """A stretch of the answer, and what it cites."""

    text: str
    citations: Sequence[Citation] = ()
    quotes: Sequence[Footnote] = ()  # further footnotes for it, which are ready to be numbered


@dataclass(eq=False)
class Document:
    """A source whose text we hold, or the `window` of that text that is to be looked at."""

    source: Source
    window: Range | None = None

    @cached_property
    def _excerpts(self) -> dict[tuple[tuple[Range, ...], tuple[str, ...]], tuple[Excerpt, Context, str]]:
        return {}

    @property
    def title(self) -> str:
        """The title by which Claude knows the document."""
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
        content = self.source.content
        form, end = content.form_at(self.offset), self.offset + len(self.text)
        later = (start for start in content.page_starts if content.page_forms and self.offset < start < end)
        changes = [(at - self.offset, new) for at in later if (new := content.form_at(at)) != content.form_at(at - 1)]
        code = cut_code(content.text, self.window) if self.window and form == "markdown" else ()
        titles = {each.offset - self.offset for each in content.outline if content.form_at(each.offset) == "lines"}
        return Readable(self.text, form, code, titles, changes)

    @cached_property
    def _wider(self) -> "Document | None":
        """The document with a wider window, since a sentence, list or paragraph may begin and end outside this one."""
        if not self.window or len(self.text) == len(self.source.text):
            return None
        start, end = max(self.window[0] - REACH_CHARS, 0), self.window[1] + _AFTER_CHARS
        return Document(self.source, (start, end))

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
        """The range of the readable text that has the cited words, wherever the citation says that they are."""
        text, starts = self.text, self.source.content.page_starts
        near = citation.chars[0] if citation.chars else 0
        if citation.page and starts:
            near = max(starts[min(max(citation.page, 1), len(starts)) - 1] - self.offset, 0)
        elif fold(citation.text) and text.count(citation.text) == 1 and "](" in citation.text:
            start = text.index(citation.text)  # It may begin inside a link.
            return self._exactly(start, start + len(citation.text))
        words = Readable(citation.text, self.source.content.form_at(self.offset + near)).text
        return self.locator.find(words, near=self.readable.from_raw(near, len(text))[0] if near else 0)

    def take_over(self, twin: "Document") -> None:
        """Reuses the readable text and the excerpts of another document that has the same text."""
        self.readable, self._excerpts = twin.readable, dict(twin._excerpts)

    def free_linker(self) -> None:
        """Frees the linker's copy of the text, which is made again when needed."""
        vars(self).pop("linker", None)

    def in_source(self, span: Range) -> Range:
        """A range of the readable text, as offsets into the source's text."""
        start, end = self.readable.to_raw(*span)
        return self.offset + start, self.offset + end

    def cached_excerpt(self, places: tuple[Range, ...], claims: tuple[str, ...]) -> tuple[Excerpt, Context, str]:
        """The excerpt for these claims, its paragraph, and the directive that opens it."""
        if (places, claims) not in self._excerpts:
            page, offset = self.readable, self.offset
            passages = [page.from_raw(start - offset, end - offset) for start, end in places]
            excerpt = choose_excerpt(page, passages, claims, lambda at: headings_above(self.source, offset + at))
            excerpt = replace(excerpt, anchor=self._on_cited_page(excerpt.anchor, places))
            by_words = self.source.linkable and self.source.content.anchors == "words"
            directive = self.linker.directive(excerpt.anchor) if by_words else ""
            self._excerpts[places, claims] = excerpt, context_of(page, excerpt.runs), directive
        return self._excerpts[places, claims]

    def _on_cited_page(self, anchor: Range, places: Sequence[Range]) -> Range:
        """A sentence may begin on the page before the cited words. The footnote names and opens the page of those."""
        content, (start, end) = self.source.content, self.in_source(anchor)
        page = content.page_at(next((first for first, last in places if last > start), start))
        top = content.page_starts[page - 1] if page else 0
        return self.readable.from_raw(top - self.offset, end - self.offset) if start < top < end else anchor

    def footnote(self, places: Sequence[Range], claims: Sequence[str]) -> Footnote:
        """The footnote for ranges of the source's text. They are in order, and the last is in this window."""
        source, content, around = self.source, self.source.content, self._wider or self
        excerpt, context, directive = around.cached_excerpt(tuple(places), tuple(claims))
        anchor = around.in_source(excerpt.anchor)
        start, end = around.in_source(excerpt.span)
        page = content.page_at(anchor[0])
        return Footnote(
            quote=around._with_cuts_shown(excerpt),
            title=source.title,
            url=source.url,
            link=self._link((anchor[0], end), page, directive) if source.linkable else None,
            page=page,
            unit=content.unit or "page",
            page_label=content.label_of(page),
            columns=excerpt.columns,
            start=start,
            end=end,
            status=self.status_of(start, end),
            picture=content.picture_at(anchor[0]),
            retrieved_at=source.retrieved_at,
            context=context,
        )

    def status_of(self, start: int, end: int) -> Literal["found", "transcribed"]:
        """The status of a quote of this range of the source's text."""
        return "transcribed" if self.source.content.is_transcribed(start, end) else "found"

    def _with_cuts_shown(self, excerpt: Excerpt) -> str:
        """The quote, with an ellipsis where it meets an edge of this text that is no edge of the source."""
        quote, (start, end) = excerpt.quote, excerpt.span
        more = self.source.problem == "cut" or self.offset + len(self.text) < len(self.source.text)
        cut_off = more and end == len(self.readable.text) and not SENTENCE_END.search(quote[-20:])
        return ("… " if self.offset and not start else "") + (quote.removesuffix(" …") + " …" if cut_off else quote)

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
        return defang_urls(self.footnotes[0].title)

    @property
    def url(self) -> str:
        return self.footnotes[0].url

    @cached_property
    def blocks(self) -> list[str]:
        return [defang_urls(footnote.quote) for footnote in self.footnotes]

    def confirm(self, citation: Citation) -> list[Footnote]:
        cited = slice(*citation.blocks or (0, 0))
        return self.footnotes[cited] if same_words("".join(self.blocks[cited]), citation.text) else []

    def search(self, citation: Citation) -> list[Footnote]:
        cited, pairs = fold(citation.text), list(zip(self.blocks, self.footnotes, strict=True))
        within = [(block, footnote) for block, footnote in pairs if fold(block) and fold(block) in cited]
        if within and same_words("".join(block for block, _ in within), citation.text):
            return [footnote for _, footnote in within]
        return next(([footnote] for block, footnote in pairs if Locator(block).find(citation.text)), [])
