"""A fact-check: a text is split into claims, and the usual research then gives each a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass

from anthropic.types import ContentBlockParam

from bot.citations.signs import fold
from bot.citations.terms import terms_of
from bot.errors import ResearchError
from bot.question import Post, Progress, Question
from bot.report import Source
from bot.research.claude import forms, prompts
from bot.research.claude.tags import tagged
from bot.research.inquiry import Inquiry, unless_refused
from bot.research.library.handout import shared_out
from bot.research.modes.answer import best_draft, investigate
from bot.research.reply.draft import Draft
from bot.research.reply.verdicts import is_copy
from bot.research.request.blocks import picture_blocks, text_block
from bot.research.request.conversation import Conversation, as_source, words_of
from bot.sources.links import with_links
from bot.text.characters import one_line
from bot.text.urls import find_addresses, find_urls, is_bare_host, page_key, site_of, strip_urls
from bot.threads import in_thread

_EARLIER_POSTS = 20
_CLAIM_CHARS = 600
_LINK = "link"


@dataclass(frozen=True, eq=False)
class _Text:
    kind: str
    source: Source
    shown: int = 0  # characters


async def checked_draft(inquiry: Inquiry) -> Draft:
    post = inquiry.question.post
    has_words = any(map(str.isalnum, "".join(map(words_of, post.with_forwards()))))
    pasted = {page_key(url) for part in post.with_forwards() for url in part.links}
    only_links = not (has_words or post.files) and not pasted.isdisjoint(map(page_key, inquiry.unopened))
    checked = None if only_links else await _split(inquiry, inquiry.unopened)
    if inquiry.unopened and (not checked or any(text.kind == _LINK for text in checked)):  # A page is to be checked.
        inquiry.conversation = Conversation(Question(post=Post(text=prompts.ONLY_FETCH)))
        await investigate(inquiry)
        checked = await _split(inquiry, [])
    if not checked:
        inquiry.notices.append("no_claims")
        return Draft("", [], inquiry.findings.sources([]))
    await _set_aside(inquiry, checked)
    # No message of the thread is given: one that says the same would be cited for it.
    listed = [prompts.CLAIMS, *(f"{number}. {claim}" for number, claim in enumerate(inquiry.claims, 1))]
    names = "; ".join(f"{t.source.title} ({site_of(t.source.url)})" for t in checked if t.source.kind == "web")
    asked = Question(post=Post(text="\n".join(listed), from_bot=True), mode="check")
    inquiry.conversation = Conversation(asked, prompts.CLAIMED_IN.format(names=names) if names else "")
    return await best_draft(inquiry)


async def _split(inquiry: Inquiry, links: Sequence[str]) -> list[_Text]:
    """Sets the inquiry's claims, and returns the texts that they are from: none if there are no claims."""
    texts, inquiry.claims = _texts(inquiry, links), []
    if not any(text.source.text.strip() or text.source.content.pictures for text in texts):
        return []
    inquiry.on_progress(Progress(step="splitting"))
    message = await inquiry.ask(forms.SPLIT.request(_content(texts), inquiry.settings.model, 8_000))
    unless_refused(message)
    if not (split := forms.SPLIT.read(message)):
        raise ResearchError("empty")
    claims = list(dict.fromkeys(filter(fold, (_cleaned(claim, texts) for claim in split.claims))))
    checked = await in_thread(_under_check, texts, split) if claims else []
    if checked and not any(text.kind == _LINK for text in checked):
        inquiry.claims = claims[: forms.MOST_CLAIMS]
        if split.more or len(claims) > forms.MOST_CLAIMS:
            inquiry.notices.append("more_claims")
    return checked


def _cleaned(claim: str, texts: Sequence[_Text]) -> str:
    """A name such as Booking.com stays, if the text has it."""
    names = (address for _, address in find_addresses(claim) if is_bare_host(address))
    own = {page_key(name): None for name in names if any(name in text.source.text for text in texts)}
    return one_line(strip_urls(one_line(claim), own), _CLAIM_CHARS)


async def _set_aside(inquiry: Inquiry, checked: Sequence[_Text]) -> None:
    if any(text.shown < len(text.source.text) or text.source.problem == "cut" for text in checked):
        inquiry.notices.append("long_draft")
    for text in checked:
        if text.kind != "request":
            inquiry.findings.set_aside(text.source)
    await _read_their_links(inquiry, [text.source for text in checked])


def _texts(inquiry: Inquiry, links: Sequence[str]) -> list[_Text]:
    """Everything that the request may point to, with as much of each as there is room for."""
    question, limit = inquiry.question, inquiry.settings.source_chars
    earlier = [part for post in question.earlier_posts[-_EARLIER_POSTS:] for part in post.with_forwards()]
    posts = {"earlier message": earlier, "request": [question.post], "forwarded message": question.post.forwards}
    texts = [_Text(kind, as_source(post)) for kind, own in posts.items() for post in own]
    for held in inquiry.findings.shelf:
        if held not in inquiry.listed or held.source.checked:
            kind = "draft" if held.source.checked else "file" if held.source.kind == "file" else "page"
            texts.append(_Text(f"earlier {kind}" if held in inquiry.earlier + inquiry.listed else kind, held.source))
    texts += [_Text(_LINK, Source(url=url, title=url, status="read")) for url in links]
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


def _under_check(texts: Sequence[_Text], split: forms.Split) -> list[_Text]:
    """A draft that stayed among the sources would bear out its own claims, so Claude's word for it is not enough."""
    numbered = dict(enumerate(texts, 1))
    named = [text for number, text in numbered.items() if number in split.texts or text.kind == "request"]
    unnamed = [text for number, text in numbered.items() if text not in named and number not in split.evidence]
    wanted, said = terms_of(" ".join(split.claims)), terms_of(" ".join(text.source.text for text in named))
    if len(wanted & said) * 5 < len(wanted):  # The claims are from somewhere else.
        named += sorted(unnamed, key=lambda text: -len(wanted & terms_of(text.source.text[: text.shown])))[:1]
    named += [text for text in unnamed if text.source.checked and text not in named]
    drafts = [text.source for text in named if text.source.kind != "message"]
    return named + [
        text for text in texts if text not in named and any(is_copy(text.source, draft) for draft in drafts)
    ]


async def _read_their_links(inquiry: Inquiry, checked: Sequence[Source]) -> None:
    """Those of a file that a person put up for checking count as pasted. A site's or a bot's do not."""
    question = inquiry.question
    by_people = {page_key(file.url) for post in question.all_posts if not post.from_bot for file in post.files}
    drafts = [source for source in checked if page_key(source.url) in by_people]
    urls = [
        url
        for draft in drafts
        for url in (*draft.content.links, *await in_thread(find_urls, draft.text[: inquiry.settings.source_chars]))
    ]
    before, unread = set(inquiry.reading.due), [url for url in urls if not inquiry.findings.shelf.find(url)]
    inquiry.reading = with_links(inquiry.reading, unread, inquiry.settings)
    inquiry.findings.expect(inquiry.reading)
    await inquiry.intake.take_in([], [url for url in inquiry.reading.due if url not in before], probing=True)
