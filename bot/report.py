"""The report: the result of researching a question. It is stored, and every output format is written from it."""

from collections.abc import Container, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Literal, Self

from pydantic import AwareDatetime, BaseModel, Field, model_validator

from bot.content import Content, Picture, Range, Unit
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
    "sources_not_saved",
    "fallback_model",
    "no_plan",
]
DoubtKind = Literal["beyond", "contradicted", "unsourced", "disputed", "misquoted", "words_unchecked", "words_left_out"]
Mode = Literal["answer", "check", "deep"]
Finding = Literal["supported", "contradicted", "mixed", "no_evidence"]
Step = Literal["transcript", "plan", "split", "research", "scan", "closing", "review"]  # a kind of request to Claude
CopyKey = tuple[str, datetime | None]  # A page that was read twice has two copies, each with its date.


class Coverage(BaseModel):
    """How much of a long source was read."""

    unit: Unit | Literal["percent"]
    total: int
    read: int = Field(description="How many units had passages given to the model that wrote the answer.")
    scanned: int = Field(default=0, description="How many units the fast model scanned.")
    left_out: int = Field(default=0, description="Passages that the scan picked but that were not given to that model.")


class Source(BaseModel):
    """A page, file or message that was read, or that should have been."""

    url: str
    title: str = ""
    kind: Literal["web", "file", "message"] = "web"
    status: Literal["read", "partial", "failed"]
    problem: Problem | None = None
    pasted: bool = False  # A person gave it, by link or as an attachment.
    linkable: bool = Field(default=True, description="A person pasted the URL or a search returned it.")
    checked: bool = Field(default=False, description="The text being fact-checked, which is not evidence.")
    retrieved_at: AwareDatetime | None = None
    coverage: Coverage | None = None
    parent_url: str = Field(default="", description="The permalink of the Slack message that attached or forwarded it.")
    digest: str = Field(default="", description="Of a message's words or a PDF's bytes, to tell if they have changed.")
    download_url: str = Field(default="", description="From which a Slack file was read.")
    pages_left: list[str] = Field(default=[], description="The pages that are only pictures, and were not read.")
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
        """A copy of this source, marked as failed with `problem`."""
        return self.model_copy(update={"status": "failed", "problem": problem})


class Context(BaseModel):
    """The paragraph around a quote, as it was read."""

    text: str
    quoted: list[Range]  # the parts of `text` that are the quote


class Footnote(BaseModel):
    """A numbered quote from a source, with where it is and whether it was found there."""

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
    status: Literal["found", "transcribed", "snippet", "missing"]
    retrieved_at: AwareDatetime | None = Field(default=None, description="When the quoted copy was read.")
    context: Context | None = None
    translation: str | None = Field(default=None, description="The quote in the answer's language.")
    picture: Picture | None = Field(default=None, repr=False, description="The page or picture that the quote is on.")

    @property
    def is_located(self) -> bool:
        """Whether the quote has its place in the source's text, be that the source's own or a transcript."""
        return self.status in ("found", "transcribed")

    @property
    def copy_key(self) -> CopyKey:
        return page_key(self.url), self.retrieved_at


class Doubt(BaseModel):
    """A warning on one statement of the answer.

    Checks of quoted words give the kinds `misquoted`, `words_unchecked` and `words_left_out`. The second reader gives
    the others.
    """

    kind: DoubtKind
    statement: str
    reason: str = ""
    footnotes: list[int] = []
    position: int = Field(description="The offset of the mark in the answer's prose, without its markup.")


class SecondReading(BaseModel):
    """The state of the review in which a second model compares the answer's statements with their quotes."""

    status: Literal["pending", "made", "failed", "stopped", "capped"]
    statements: int = 0  # in the answer
    judged: int = 0  # how many of them the model judged


class Verdict(BaseModel):
    """The result for one claim of a fact-check. The answer has a heading for each, in the same order."""

    claim: str
    verdict: Finding
    reached: bool = Field(default=True, description="False if the research ended before it reached the claim.")
    footnotes: list[int] = []


class Part(BaseModel):
    """A sub-question of deep research."""

    question: str
    failure: Failure | None = None


class StepCost(BaseModel):
    """What the requests of one step cost, and how much of their input the cache served."""

    step: Step
    usd: float = 0
    input_tokens: int = 0  # cached or not
    cached_tokens: int = 0


def totals_by_step(costs: Iterable[StepCost]) -> list[StepCost]:
    totals: dict[Step, StepCost] = {}
    for cost in costs:
        total = totals.setdefault(cost.step, StepCost(step=cost.step))
        total.usd = round(total.usd + cost.usd, 9)
        total.input_tokens += cost.input_tokens
        total.cached_tokens += cost.cached_tokens
    return list(totals.values())


def cached_share(costs: Sequence[StepCost]) -> float:
    """The share of the input tokens that the cache served."""
    return round(sum(cost.cached_tokens for cost in costs) / max(sum(cost.input_tokens for cost in costs), 1), 3)


class Report(BaseModel):
    """An answer with its footnotes, its sources, and what a reader must know about its limits."""

    question: str
    language: str = "en"
    mode: Mode = "answer"
    answer: str = Field(description="Markdown with [n] markers.")
    footnotes: list[Footnote] = []
    sources: list[Source] = []
    notices: list[Notice] = []
    failure: Failure | None = Field(default=None, description="Why the report holds passages and no answer.")
    fallback_model: str | None = Field(default=None, description="The model that took over when the first refused.")
    reworks: bool = Field(default=False, description="It answers an earlier question again: shorter, or in Hebrew.")
    cost_usd: float = 0
    costs: list[StepCost] = []
    prefix: dict[str, list[int]] = Field(default={}, description="The cached passages, by `ChunkedSource.cache_key`.")
    seconds: float = 0
    written_at: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))
    second_reading: SecondReading | None = Field(default=None, description="None where there is nothing to judge.")
    doubts: list[Doubt] = []
    verdicts: list[Verdict] = []
    parts: list[Part] = []

    @property
    def second_reading_pending(self) -> bool:
        """Whether the second reading is still to come."""
        return bool(self.second_reading and self.second_reading.status == "pending")

    @property
    def has_own_subject(self) -> bool:
        """Whether it answers a question of its own, and is neither small talk nor a reworked answer."""
        return bool(self.footnotes or self.second_reading) and not self.reworks

    def links(self) -> dict[int, str | None]:
        """Each footnote's link, by footnote number."""
        return {footnote.number: footnote.link for footnote in self.footnotes}

    @model_validator(mode="after")
    def _date_footnotes(self) -> Self:
        """Give an undated footnote its source's date. Version 0.3.0 stored dates only on sources."""
        for footnote in self.footnotes:
            if not footnote.retrieved_at and footnote.status != "snippet" and (source := self.source_of(footnote)):
                footnote.retrieved_at = source.retrieved_at
        return self

    def source_of(self, footnote: Footnote) -> Source | None:
        """The copy of a source that a quote is from. For an undated quote, the first copy of its page."""
        page, date = footnote.copy_key
        copies = (source for source in self.sources if page_key(source.url) == page)
        return next((source for source in copies if date in (None, source.retrieved_at)), None)

    def with_pictures(self, drawn: Mapping[int, Picture]) -> "Report":
        """A copy with these pictures, by footnote number. Of footnotes that share a picture, the first shows it."""
        seen, footnotes = set[str](), []
        for footnote in self.footnotes:
            picture = drawn.get(footnote.number, footnote.picture)
            is_new = picture and picture.data not in seen
            footnotes.append(footnote.model_copy(update={"picture": picture if is_new else None}))
            seen.add(picture.data if picture else "")
        return self.model_copy(update={"footnotes": footnotes})

    def without(self, pages: Container[str]) -> "Report":
        """A copy without the sources that have these page keys, their quotes, and any answer that used them."""
        gone = [source for source in self.sources if page_key(source.url) in pages]
        sources = [source for source in self.sources if page_key(source.url) not in pages]
        footnotes = [footnote for footnote in self.footnotes if page_key(footnote.url) not in pages]
        report = self.model_copy(update={"sources": sources, "footnotes": footnotes})
        # The whole answer goes, because any sentence may repeat a removed source, even one that does not cite it.
        answer_used_them = len(footnotes) < len(self.footnotes) or any(source.kind != "web" for source in gone)
        return report.without_answer() if answer_used_them else report

    def without_answer(self) -> "Report":
        """A copy that keeps the quotes and sources, and says that its answer was withdrawn."""
        kept = {"question", "language", "mode", "footnotes", "sources", "reworks", "cost_usd", "seconds", "written_at"}
        return Report(answer="", notices=["withdrawn"], **{name: getattr(self, name) for name in kept})

    def without_second_reading(self, status: Literal["failed", "stopped", "capped"]) -> "Report":
        """A copy whose pending second reading has ended with `status`, without a result."""
        return (
            self.model_copy(update={"second_reading": SecondReading(status=status)})
            if self.second_reading_pending
            else self
        )
