"""What comes out of research."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field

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
]
DoubtKind = Literal["beyond", "contradicted", "unsourced", "disputed", "misquoted", "words_unchecked"]
Mode = Literal["answer", "check", "deep"]
Finding = Literal["supported", "contradicted", "mixed", "no_evidence"]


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
    # The content has its own table, and is no part of a printed report.
    content: Content = Field(default_factory=Content, exclude=True, repr=False)
    stored: bool = Field(default=False, exclude=True, description="An earlier report has stored the content.")

    @property
    def text(self) -> str:
        return self.content.text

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
    columns: str | None = Field(default=None, description="The header of the table that a quoted row is in.")
    start: int | None = None
    end: int | None = None
    status: Literal["found", "snippet", "missing"]
    context: Context | None = None
    translation: str | None = Field(default=None, description="By the fast model, into the question's language.")


class Doubt(BaseModel):
    """A mark on the answer. Code makes the last two kinds, and the second reader the others."""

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
    cost_usd: float | None = Field(default=None, description="None only in a report stored without its price.")
    seconds: float = 0
    written_at: AwareDatetime | None = None
    second_reading: SecondReading | None = Field(default=None, description="None where there is nothing to judge.")
    doubts: list[Doubt] = []
    verdicts: list[Verdict] = []
    parts: list[Part] = []

    @property
    def awaits_reading(self) -> bool:
        return bool(self.second_reading and self.second_reading.status == "pending")

    def links(self) -> dict[int, str | None]:
        return {footnote.number: footnote.link for footnote in self.footnotes}

    def sources_by_page(self) -> dict[str, Source]:
        return {page_key(source.url): source for source in reversed(self.sources)}

    def not_read(self, why: Literal["failed", "stopped", "capped"]) -> "Report":
        return self.model_copy(update={"second_reading": SecondReading(status=why)}) if self.awaits_reading else self
