"""A fact-check: a text is split into claims, and the usual research then gives each a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass

from anthropic.types import ContentBlockParam

from bot.citations.excerpt import terms_of
from bot.citations.locate import fold
from bot.errors import ResearchError
from bot.report import Post, Progress, Question, Source
from bot.research import forms, prompts
from bot.research.blocks import picture_blocks, text_block
from bot.research.conversation import Conversation, as_source, words_of
from bot.research.handout import shared_out
from bot.research.inquiry import Draft, Inquiry, unless_refused
from bot.research.investigation import best_draft, investigate
from bot.research.tags import tagged
from bot.sources.links import with_links
from bot.text.characters import one_line
from bot.text.urls import find_urls, page_key, strip_urls

_EARLIER_POSTS = 20
_CLAIM_CHARS = 600
_COPY_CLAIMS, _COPY_SHARE = 3, 0.8  # A file that has so many of the claims word for word is another copy of the draft.


@dataclass(frozen=True, eq=False)
class _Text:
    kind: str
    source: Source
    shown: int = 0  # characters


async def checked_draft(inquiry: Inquiry) -> Draft:
    post = inquiry.question.post
    says_something = any(map(str.isalnum, "".join(map(words_of, post.with_forwards())))) or list(inquiry.findings.shelf)
    if says_something or not inquiry.unopened:
        await _split(inquiry)
    if not inquiry.claims and inquiry.unopened:  # Then it is the page that is to be checked.
        inquiry.conversation = Conversation(Question(post=Post(text=prompts.ONLY_FETCH)))
        await investigate(inquiry)
        await _split(inquiry)
    if not inquiry.claims:
        inquiry.notices.append("no_claims")
        return Draft("", [], inquiry.findings.sources([]))
    # No message of the thread is given: one that says the same would be cited for it.
    listed = [prompts.CLAIMS, *(f"{number}. {claim}" for number, claim in enumerate(inquiry.claims, 1))]
    inquiry.conversation = Conversation(Question(post=Post(text="\n".join(listed), from_bot=True), mode="check"))
    return await best_draft(inquiry)


async def _split(inquiry: Inquiry) -> None:
    texts = _texts(inquiry)
    if not any(text.source.text.strip() or text.source.content.pictures for text in texts):
        return
    inquiry.on_progress(Progress(step="splitting"))
    message = await inquiry.ask(forms.SPLIT.request(_content(texts), inquiry.settings.model, 8_000))
    unless_refused(message)
    if not (split := forms.SPLIT.read(message)):
        raise ResearchError("empty")
    cleaned = (one_line(strip_urls(claim, hosts=False), _CLAIM_CHARS) for claim in split.claims)
    claims = list(dict.fromkeys(filter(fold, cleaned)))
    if not claims:
        return
    inquiry.claims = claims[: forms.MOST_CLAIMS]
    checked = _under_check(texts, [text for number, text in enumerate(texts, 1) if number in split.texts], claims)
    if split.more or len(claims) > forms.MOST_CLAIMS:
        inquiry.notices.append("more_claims")
    if any(text.shown < len(text.source.text) or text.source.problem == "cut" for text in checked):
        inquiry.notices.append("long_draft")
    for text in checked:
        if text.kind != "request":
            inquiry.findings.set_aside(text.source)
    for held in [held for held in inquiry.findings.shelf if held.source.checked]:  # by an earlier fact-check
        inquiry.findings.shelf.remove(held)
    await _read_their_links(inquiry, [text.source for text in checked])


def _texts(inquiry: Inquiry) -> list[_Text]:
    """Everything that the request may point to, with as much of each as there is room for."""
    question, limit = inquiry.question, inquiry.settings.source_chars
    earlier = [part for post in question.earlier_posts[-_EARLIER_POSTS:] for part in post.with_forwards()]
    posts = {"earlier message": earlier, "request": [question.post], "forwarded message": question.post.forwards}
    texts = [_Text(kind, as_source(post)) for kind, own in posts.items() for post in own]
    for held in inquiry.findings.shelf:
        if held not in inquiry.listed:
            kind = "file" if held.source.kind == "file" else "page"
            texts.append(_Text(f"earlier {kind}" if held in inquiry.earlier else kind, held.source))
    room = min(2 * limit, inquiry.meter.source_bytes(closing=False) // 3)
    shares = shared_out({text: min(len(text.source.text), limit) for text in texts}, room)
    return [_Text(text.kind, text.source, shares[text]) for text in texts]


def _content(texts: Sequence[_Text]) -> list[ContentBlockParam]:
    content: list[ContentBlockParam] = []
    for number, text in enumerate(texts, 1):
        source = text.source
        content.append(
            text_block(tagged("text", source.text[: text.shown], number=number, kind=text.kind, name=source.title))
        )
        content += [
            block for picture in source.content.pictures for block in picture_blocks(f"Of text {number}:", picture)
        ]
    return content


def _under_check(texts: Sequence[_Text], named: list[_Text], claims: Sequence[str]) -> list[_Text]:
    """A draft that stayed among the sources would bear out its own claims, so Claude's word for it is not enough."""
    documents = [text for text in texts if text.source.kind != "message"]
    wanted = terms_of(" ".join(claims))

    def share_in(found: Sequence[_Text]) -> float:
        return len(wanted & terms_of(" ".join(text.source.text[: text.shown] for text in found))) / max(len(wanted), 1)

    in_messages = share_in([text for text in texts if text not in documents]) >= 0.5
    if documents and not in_messages and not any(text in named for text in documents):
        named = [*named, max(documents, key=lambda text: share_in([text]))]
    if len(claims) < _COPY_CLAIMS or not any(text in named for text in documents):
        return named
    folded = {text: fold(text.source.text[: text.shown]) for text in documents if text not in named}
    return named + [
        text for text, own in folded.items() if sum(fold(claim) in own for claim in claims) >= _COPY_SHARE * len(claims)
    ]


async def _read_their_links(inquiry: Inquiry, checked: Sequence[Source]) -> None:
    """Those of a file that a person put up for checking count as pasted. A site's or a bot's do not."""
    question = inquiry.question
    posts = [part for post in (question.post, *question.earlier_posts) for part in post.with_forwards()]
    by_people = {page_key(file.url) for post in posts if not post.from_bot for file in post.files}
    drafts = [source for source in checked if page_key(source.url) in by_people]
    urls = [
        url
        for draft in drafts
        for url in (*draft.content.links, *find_urls(draft.text[: inquiry.settings.source_chars]))
    ]
    before, unread = set(inquiry.reading.due), [url for url in urls if not inquiry.findings.shelf.find(url)]
    inquiry.reading = with_links(inquiry.reading, unread, inquiry.settings)
    inquiry.findings.expect(inquiry.reading)
    await inquiry.intake.take_in([], [url for url in inquiry.reading.due if url not in before], probing=True)
