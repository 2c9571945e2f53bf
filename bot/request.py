"""What people ask of the bot in Slack. Each request is about one message, and is owed one response."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from bot.question import Post, Question

# How a question came about, if the message itself did not ask it: the shortcut, the Go deeper button, or a fact-check
# that could not be posted and was moved to the asker's direct messages.
Action = Literal["check", "deeper", "diverted"]


class Origin(BaseModel):
    """Who asked, and the Slack message that the response goes under."""

    channel: str
    ts: str
    thread_ts: str
    user: str
    direct: bool

    @property
    def in_thread(self) -> bool:
        return self.thread_ts != self.ts

    @property
    def conversation(self) -> str:
        """The thread, or the whole direct conversation. Questions that share one are answered in order."""
        return self.channel if self.direct else f"{self.channel}-{self.thread_ts}"

    def origin(self) -> dict[str, object]:
        """The fields of this class, from which to make another request about the same message."""
        return self.model_dump(include=set(Origin.model_fields))

    def _id_with(self, *parts: str | int | None) -> str:
        """Every event about one message gives the same id, which is how repeats are dropped. Ids sort by time."""
        return "-".join(str(part) for part in (self.ts, self.channel, *parts) if part)


class _WithQuestion(Origin):
    question: Question
    run: int = Field(default=0, description="How many times an edit of the message has led to a new request.")
    edited_at: str = Field(default="", description="Slack's ts of the edit that gave the message these words.")
    reworded: bool = Field(default=False, description="The message has since been edited to other words.")

    @property
    def language(self) -> str:
        return self.question.language


class ResearchRequest(_WithQuestion):
    """A question to be researched and answered with a report."""

    kind: Literal["question"] = "question"
    action: Action | None = None
    repeat: int = Field(default=0, description="How many times the same action has been asked for before.")
    late: bool = Field(default=False, description="Made by a retry or a button, so the message may be gone by now.")
    successor: str = Field(default="", description="The id of the request that took over, in a direct message.")

    @property
    def id(self) -> str:
        return self._id_with(self.run, self.action, self.repeat)


class Offer(_WithQuestion):
    """An edited question that has been answered already. The response is a button that asks it again."""

    kind: Literal["offer"] = "offer"

    @property
    def id(self) -> str:
        return self._id_with(self.run, "offer")


class ShortReply(Origin):
    """A message that gets a fixed reply, or for thanks a reaction. Its words are not stored."""

    kind: Literal["help", "thanks", "external", "not_allowed"]
    language: str

    @property
    def id(self) -> str:
        """Help and thanks leave the plain id free, since an edit may turn the message into a question."""
        return self._id_with("aside" if self.kind in ("help", "thanks") else None)


class ExportRequest(Origin):
    """A press of Export, which is answered with a Word file."""

    kind: Literal["export"] = "export"
    language: str
    subject: str = Field(description="The id of the request whose report is to be exported.")
    repeat: int = Field(default=0, description="How many times that report has been exported before.")

    @property
    def id(self) -> str:
        return f"{self.subject}-export-{self.repeat}"


Request = ResearchRequest | Offer | ShortReply | ExportRequest
parse_request = TypeAdapter[Request](Annotated[Request, Field(discriminator="kind")]).validate_python


def without_words(request: Request) -> Request:
    """The request as it is kept once its message has been deleted."""
    if not isinstance(request, ResearchRequest | Offer):
        return request
    question = Question(post=Post(text=""), language=request.language, mode=request.question.mode)
    return request.model_copy(update={"question": question})
