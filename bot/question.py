"""The input of research, and the progress that research reports."""

from itertools import pairwise
from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field

from bot.report import Mode, Report


class Attachment(BaseModel):
    """A file that comes with a message, or is named on the command line."""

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
    read_at: AwareDatetime | None = None
    edited: bool = False
    digest: str = Field(default="", description="Of its words as Slack sent them, before people's names were put in.")
    from_bot: bool = False
    links: list[str] = Field(default=[], description="The URLs that a person pasted; a bot's post has none.")
    mentioned: list[str] = Field(default=[], description="URLs that may be read but were not put up for reading.")
    files: list[Attachment] = []
    forwards: list["Post"] = []

    def with_forwards(self) -> list["Post"]:
        return [self, *self.forwards]


class Question(BaseModel):
    """What research is given: the message that asks, the conversation before it, and who will see the answer."""

    post: Post
    asker: str = Field(default="", description="The Slack id of whoever asks. People take turns at what is scarce.")
    language: str = "en"
    mode: Mode = "answer"
    history: list[Post | Report] = Field(default=[], description="The conversation so far, oldest first.")
    history_unread: bool = False
    reworked_into: str = Field(
        default="", description="If the post only asked to rework an earlier answer: the language of the result."
    )
    outsiders_see: bool = Field(
        default=False, description="It was asked in a channel shared with another organisation."
    )

    def says_the_same(self, other: "Question") -> bool:
        """Whether an edit left the words, and so the links, as they were. A link's preview is no edit."""
        return (self.mode, self.post.text.split()) == (other.mode, other.post.text.split())

    @property
    def subject(self) -> Post | None:
        """The latest earlier question that asked for more than a reworked answer."""
        pairs = reversed(list(pairwise(self.history)))
        return next(
            (
                post
                for post, reply in pairs
                if isinstance(post, Post) and isinstance(reply, Report) and reply.has_own_subject
            ),
            None,
        )

    @property
    def earlier_posts(self) -> list[Post]:
        return [entry for entry in self.history if isinstance(entry, Post)]

    @property
    def all_posts(self) -> list[Post]:
        """Its own first, and each with what it forwards."""
        return [part for post in (self.post, *self.earlier_posts) for part in post.with_forwards()]

    @property
    def earlier_reports(self) -> list[Report]:
        return [entry for entry in self.history if isinstance(entry, Report)]


class Progress(BaseModel, frozen=True):
    """One step of research, for whoever is watching."""

    step: Literal[
        "behind",
        "crowded",
        "budget",
        "started",
        "searching",
        "reading",
        "transcribing",
        "scanning",
        "retrying",
        "rate_limited",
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
