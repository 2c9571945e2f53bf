"""What Claude cited, and the documents in which to look for it."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from bot.citations.excerpt import choose_excerpt
from bot.citations.link import Linker, with_fragment
from bot.citations.locate import Locator, fold
from bot.citations.markup import Range
from bot.citations.readable import Readable
from bot.report import Footnote, Source
from bot.text.urls import strip_urls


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
    """A source whose text we hold."""

    source: Source

    @property
    def title(self) -> str:
        return self.source.title

    @property
    def url(self) -> str:
        return self.source.url

    @cached_property
    def readable(self) -> Readable:
        return Readable(self.source.text, markdown=not self.source.page_starts)

    @cached_property
    def locator(self) -> Locator:
        return Locator(self.readable.text)

    @cached_property
    def linker(self) -> Linker:
        return Linker(self.readable.text)

    def confirm(self, citation: Citation) -> Range | None:
        """The cited range of the readable text, if the citation's offsets hold here."""
        if not citation.chars:
            return None
        text, start = self.source.text, citation.chars[0]
        if not text.startswith(citation.text, start):
            # Whether Claude counts code points or UTF-16 units is undocumented; an emoji is two of the latter.
            start = len(text.encode("utf-16-le", "replace")[: start * 2].decode("utf-16-le", "ignore"))
        return self._exactly(citation.text, start) if text.startswith(citation.text, start) else None

    def search(self, citation: Citation) -> Range | None:
        text, starts = self.source.text, self.source.page_starts
        near = citation.chars[0] if citation.chars else 0
        if citation.page and starts:
            near = starts[min(max(citation.page, 1), len(starts)) - 1]
        elif fold(citation.text) and text.count(citation.text) == 1 and "](" in citation.text:
            return self._exactly(citation.text, text.index(citation.text))  # It may begin inside a link.
        words = Readable(citation.text, markdown=not starts).text
        return self.locator.find(words, near=self.readable.from_raw(near, len(text))[0] if near else 0)

    def footnote(self, span: Range, claims: Sequence[str]) -> Footnote:
        excerpt = choose_excerpt(self.readable, span, claims)
        start, end = self.readable.to_raw(*excerpt.span)
        page = bisect_right(self.source.page_starts, self.readable.to_raw(*excerpt.anchor)[0]) or None
        link = with_fragment(self.source.url, page, self.linker.directive(excerpt.anchor))
        return Footnote(
            quote=excerpt.quote,
            title=self.title,
            url=self.source.url,
            link=link if self.source.linkable else None,
            page=page,
            start=start,
            end=end,
            status="found",
        )

    def _exactly(self, quote: str, start: int) -> Range | None:
        first, last = self.readable.from_raw(start, start + len(quote))
        return (first, last) if fold(self.readable.text[first:last]) else None


@dataclass(eq=False)
class Quotes:
    """One source's passages that were quoted before, given back to Claude as a document with a block for each."""

    footnotes: list[Footnote]

    @property
    def title(self) -> str:
        return strip_urls(self.footnotes[0].title)

    @property
    def url(self) -> str:
        return self.footnotes[0].url

    @cached_property
    def blocks(self) -> list[str]:
        return [strip_urls(footnote.quote) for footnote in self.footnotes]

    def confirm(self, citation: Citation) -> list[Footnote]:
        cited = slice(*citation.blocks or (0, 0))
        return self.footnotes[cited] if fold("".join(self.blocks[cited])) == fold(citation.text) else []

    def search(self, citation: Citation) -> list[Footnote]:
        cited, pairs = fold(citation.text), list(zip(self.blocks, self.footnotes, strict=True))
        within = [(block, footnote) for block, footnote in pairs if fold(block) and fold(block) in cited]
        if within and fold("".join(block for block, _ in within)) == cited:
            return [footnote for _, footnote in within]
        return next(([footnote] for block, footnote in pairs if Locator(block).find(citation.text)), [])
