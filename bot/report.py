"""What comes out of research."""

from collections.abc import Container
from datetime import UTC, datetime
from typing import Literal, Self

from pydantic import AwareDatetime, BaseModel, Field, model_validator

from bot.content import Content, Range, Unit
from bot.errors import Failure, Problem
from bot.text.urls import page_key

# What a reader must know about a report as a whole. Each has a catalogue entry.
Notice = Literal[
    "unsourced",
    "cut_off",
    "stopped_early",
    "basic_tools",
    "no_search",
    "no_fetch",
    "domains_dropped",
    "search_busy",
    "search_invalid",
    "search_limit",
    "search_unavailable",
    "thread_unread",
    "thread_shortened",
    "capped",
    "passages_only",
    "no_passages",
    "no_claims",
    "more_claims",
    "long_draft",
    "withdrawn",
]
DoubtKind = Literal["beyond", "contradicted", "unsourced", "disputed", "misquoted", "words_unchecked", "words_left_out"]
Mode = Literal["answer", "check", "deep"]
Finding = Literal["supported", "contradicted", "mixed", "no_evidence"]
CopyKey = tuple[str, datetime | None]  # A page that was read twice has two copies, each with its date.


class Coverage(BaseModel):
    """How much of a long source was read."""

    unit: Unit | Literal["percent"]
    total: int
    read: int = Field(description="How many of them the answer's writer saw passages of.")
    scanned: int = Field(default=0, description="How many the fast model looked through.")
    left_out: int = Field(default=0, description="Passages that a scan picked, and that the writer did not see.")


class Source(BaseModel):
    """A page, file or message that was read, or that should have been."""

    url: str
    title: str = ""
    kind: Literal["web", "file", "message"] = "web"
    status: Literal["read", "partial", "failed"]
    problem: Problem | None = None
    pasted: bool = False
    linkable: bool = Field(default=True, description="A person pasted the URL or a search returned it.")
    checked: bool = Field(default=False, description="It is the text that a fact-check was of, and so no evidence.")
    retrieved_at: AwareDatetime | None = None
    coverage: Coverage | None = None
    carrier: str = Field(default="", description="The permalink of the Slack message that brought a file or message.")
    # The content has its own table, and is no part of a printed report.
    content: Content = Field(default_factory=Content, exclude=True, repr=False)
    stored: bool = Field(default=False, exclude=True, description="An earlier report has stored the content.")

    @property
    def text(self) -> str:
        return self.content.text

    @property
    def copy_key(self) -> CopyKey:
        return page_key(self.url), self.retrieved_at

    def fail(self, problem: Problem) -> "Source":
        return self.model_copy(update={"status": "failed", "problem": problem})


class Context(BaseModel):
    """A quote's paragraph, as it was read."""

    text: str
    quoted: list[Range]


class Footnote(BaseModel):
    number: int = 0
    quote: str
    title: str
    url: str
    link: str | None = Field(description="Opens the passage. None where the source may not be linked.")
    page: int | None = None
    unit: Unit = Field(default="page", description="What `page` counts.")
    page_label: str | None = Field(default=None, description="The sheet's name, or a printed number that differs.")
    columns: str | None = Field(default=None, description="The headings of the table cells that are quoted.")
    start: int | None = None
    end: int | None = None
    status: Literal["found", "snippet", "missing"]
    retrieved_at: AwareDatetime | None = Field(default=None, description="Of the copy that the quote is from.")
    context: Context | None = None
    translation: str | None = Field(default=None, description="By the fast model, into the question's language.")

    @property
    def copy_key(self) -> CopyKey:
        return page_key(self.url), self.retrieved_at


class Doubt(BaseModel):
    """A mark on the answer. Code makes the last three kinds, and the second reader the others."""

    kind: DoubtKind
    statement: str
    reason: str = ""
    footnotes: list[int] = []
    position: int = Field(description="Where the mark goes: after so many characters of the answer's prose.")


class SecondReading(BaseModel):
    status: Literal["pending", "made", "failed", "stopped", "capped"]
    statements: int = 0
    judged: int = 0


class Verdict(BaseModel):
    """On one claim of a fact-check. Each has a heading in the answer, in order."""

    claim: str
    verdict: Finding
    reached: bool = Field(default=True, description="False where the research ended without a word on the claim.")
    footnotes: list[int] = []


class Part(BaseModel):
    """A sub-question of deep research."""

    question: str
    failure: Failure | None = None


class Report(BaseModel):
    question: str
    language: str = "en"
    mode: Mode = "answer"
    answer: str = Field(description="Markdown with [n] markers.")
    footnotes: list[Footnote] = []
    sources: list[Source] = []
    notices: list[Notice] = []
    failure: Failure | None = Field(default=None, description="Why the report holds passages and no answer.")
    cost_usd: float = 0
    seconds: float = 0
    written_at: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))
    second_reading: SecondReading | None = Field(default=None, description="None where there is nothing to judge.")
    doubts: list[Doubt] = []
    verdicts: list[Verdict] = []
    parts: list[Part] = []

    @property
    def awaits_reading(self) -> bool:
        return bool(self.second_reading and self.second_reading.status == "pending")

    def links(self) -> dict[int, str | None]:
        return {footnote.number: footnote.link for footnote in self.footnotes}

    @model_validator(mode="after")
    def _date_footnotes(self) -> Self:
        """A stored quote without a date of its own is from the copy that its report lists."""
        for footnote in self.footnotes:
            if not footnote.retrieved_at and footnote.status != "snippet" and (source := self.source_of(footnote)):
                footnote.retrieved_at = source.retrieved_at
        return self

    def source_of(self, footnote: Footnote) -> Source | None:
        """The copy that the quote is from. For a quote without a date, the first copy of its page."""
        page, date = footnote.copy_key
        copies = (source for source in self.sources if page_key(source.url) == page)
        return next((source for source in copies if date in (None, source.retrieved_at)), None)

    def without(self, pages: Container[str]) -> "Report":
        """Without the sources that have these page keys, and without their quotes."""
        gone = [source for source in self.sources if page_key(source.url) in pages]
        sources = [source for source in self.sources if page_key(source.url) not in pages]
        footnotes = [footnote for footnote in self.footnotes if page_key(footnote.url) not in pages]
        report = self.model_copy(update={"sources": sources, "footnotes": footnotes})
        # Any sentence of the answer may repeat their words, and not only one that cites them.
        drew_on_them = len(footnotes) < len(self.footnotes) or any(source.kind != "web" for source in gone)
        return report.without_answer() if drew_on_them else report

    def without_answer(self) -> "Report":
        kept = {"question", "language", "mode", "footnotes", "sources", "cost_usd", "seconds", "written_at"}
        return Report(answer="", notices=["withdrawn"], **{name: getattr(self, name) for name in kept})

    def not_read(self, why: Literal["failed", "stopped", "capped"]) -> "Report":
        return self.model_copy(update={"second_reading": SecondReading(status=why)}) if self.awaits_reading else self
