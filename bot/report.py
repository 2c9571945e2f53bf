"""What goes into research and what comes out of it."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field

from bot.content import Content, Range, Unit
from bot.errors import Failure, Problem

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

    def not_read(self, why: Literal["failed", "stopped", "capped"]) -> "Report":
        return self.model_copy(update={"second_reading": SecondReading(status=why)}) if self.awaits_reading else self


class Attachment(BaseModel):
    name: str
    url: str = Field(description="Its Slack permalink, or a file: URL.")
    id: str = ""
    download_url: str = ""
    media_type: str = ""
    size: int | None = None


class Post(BaseModel):
    """Something that a person or another bot wrote."""

    text: str
    author: str = ""
    url: str = Field(default="", description="Its permalink. Without one it cannot be cited.")
    sent_at: AwareDatetime | None = None
    from_bot: bool = False
    links: list[str] = Field(default=[], description="The URLs that a person pasted; a bot's post has none.")
    mentioned: list[str] = Field(default=[], description="URLs that may be read but were not put up for reading.")
    files: list[Attachment] = []
    forwards: list["Post"] = []

    def with_forwards(self) -> list["Post"]:
        return [self, *self.forwards]


class Question(BaseModel):
    post: Post
    language: str = "en"
    mode: Mode = "answer"
    history: list[Post | Report] = Field(default=[], description="The conversation so far, oldest first.")
    history_unread: bool = False
    outsiders_see: bool = Field(
        default=False, description="It was asked in a channel shared with another organisation."
    )

    def says_the_same(self, other: "Question") -> bool:
        """Whether an edit left the words, and so the links, as they were. A link's preview is no edit."""
        return (self.mode, self.post.text.split()) == (other.mode, other.post.text.split())

    @property
    def earlier_posts(self) -> list[Post]:
        return [entry for entry in self.history if isinstance(entry, Post)]

    @property
    def earlier_reports(self) -> list[Report]:
        return [entry for entry in self.history if isinstance(entry, Report)]


class Request(BaseModel):
    """A Slack message that is owed one response."""

    kind: Literal["question", "help", "thanks", "external", "not_allowed", "offer", "export"]
    channel: str
    ts: str
    thread_ts: str
    user: str
    direct: bool
    question: Question
    subject: str = Field(default="", description="For an export, the id of the request whose report it is.")
    successor: str = Field(default="", description="The id of the request that took over, in a direct message.")
    reworded: bool = Field(default=False, description="The message has since been edited to other words.")
    run: int = Field(default=0, description="How many times the message has been put to us again, after edits.")
    edited_at: str = Field(default="", description="Slack's ts of the edit that gave it these words.")
    late: bool = Field(default=False, description="Slack had to send it again, so it may have been deleted since.")
    errand: str = Field(default="", description="What a button or shortcut asked for. The message itself asks none.")
    repeat: int = Field(default=0, description="How many times the errand has been asked for before.")

    @property
    def id(self) -> str:
        """The same for every event about one message, and sorted by time. An edit may turn help into a question."""
        suffix = {"help": "-aside", "thanks": "-aside", "offer": "-offer"}.get(self.kind, "")
        errand = f"-{self.errand}" * bool(self.errand) + f"-{self.repeat}" * bool(self.repeat)
        return f"{self.ts}-{self.channel}" + f"-{self.run}" * bool(self.run) + suffix + errand

    @property
    def in_thread(self) -> bool:
        return self.thread_ts != self.ts

    @property
    def conversation(self) -> str:
        """Questions that share this are answered in order."""
        return self.channel if self.direct else f"{self.channel}-{self.thread_ts}"


class Progress(BaseModel, frozen=True):
    """One step of research, for whoever is watching."""

    step: Literal[
        "behind",
        "crowded",
        "budget",
        "started",
        "searching",
        "reading",
        "scanning",
        "retrying",
        "citing",
        "splitting",
        "planning",
        "part",
        "part_done",
        "part_failed",
        "writing",
        "reviewing",
    ]
    subject: str = ""
    part: int = Field(default=0, description="Of deep research, counted from 1.")
