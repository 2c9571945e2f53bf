"""A fact-check: a text is split into claims, and the usual research then gives each a verdict."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from anthropic.types import ContentBlockParam

from bot.citations.signs import fold
from bot.citations.terms import terms_of
from bot.errors import ResearchError
from bot.question import Post, Progress, Question
from bot.report import Notice, Source
from bot.research.claude import prompts, structured
from bot.research.claude.tags import tagged
from bot.research.context import RunContext
from bot.research.mode import ResearchMode
from bot.research.modes.answer import AnswerMode
from bot.research.reply.claims import text_segments
from bot.research.reply.draft import Draft, Reply
from bot.research.reply.verdicts import is_copy, parse_verdicts
from bot.research.request.blocks import picture_blocks, text_block
from bot.research.request.conversation import PromptBuilder, as_source, question_words
from bot.research.retrieval.loader import load_sources
from bot.research.retrieval.prompt_context import fair_shares
from bot.research.retrieval.source_set import SourceSet
from bot.research.run import Run
from bot.text.characters import one_line
from bot.text.urls import find_addresses, find_urls, is_bare_host, page_key, site_of, strip_urls
from bot.threads import in_thread

_EARLIER_POSTS = 20
_CLAIM_CHARS = 600
_LINK = "link"


@dataclass(frozen=True)
class FactCheckMode(ResearchMode):
    """The mode in which Claude tags a verdict on each of a list of claims."""

    writing_prompt = prompts.WRITE_VERDICTS
    searches = 10

    claims: Sequence[str]

    @property
    def query(self) -> str:
        return " ".join(self.claims)

    def parse(self, reply: Reply, sources: SourceSet) -> Draft:
        segments = [self._cleaned(segment, reply) for segment in text_segments(reply.blocks)]
        checked = [source for source in sources.for_report([]) if source.checked]
        parsed = parse_verdicts(segments, self.claims, reply.documents, sources.linkable, checked)
        claims_absence = any(each.verdict == "no_evidence" for each in parsed.verdicts)
        return Draft(
            parsed.answer,
            parsed.footnotes,
            sources.for_report(parsed.footnotes, reply.documents, with_unused=claims_absence),
            reply.cut_off,
            claims_absence=claims_absence,
            verdicts=parsed.verdicts,
            open_claims=parsed.open_claims,
        )


@dataclass(frozen=True, eq=False)
class _Text:
    """A message, file, page or unopened link that may be the one to check."""

    kind: str  # as it is described to Claude
    source: Source
    shown_chars: int = 0


@dataclass(frozen=True)
class _Claims:
    """The claims to check, and the texts that make them. There are no texts if there are no claims."""

    claims: Sequence[str] = ()
    texts: Sequence[_Text] = ()
    more: bool = False  # Some claims were left out.

    @property
    def notices(self) -> list[Notice]:
        cut = any(text.shown_chars < len(text.source.text) or text.source.problem == "cut" for text in self.texts)
        flags: dict[Notice, bool] = {"no_claims": not self.texts, "more_claims": self.more, "long_draft": cut}
        return [notice for notice, applies in flags.items() if applies]


async def fact_check(question: Question, context: RunContext, sources: SourceSet) -> Draft:
    with closing(Run(context, sources)) as run:
        unopened = sources.unopened_links
        found = _Claims() if _is_only_links(question, unopened) else await _split(question, context, sources, unopened)
        prompt_builder = PromptBuilder(question)
        if unopened and (not found.texts or any(text.kind == _LINK for text in found.texts)):
            # The text to check may be a page, which Claude has to fetch first.
            prompt_builder = PromptBuilder(Question(post=Post(text=prompts.ONLY_FETCH)))
            await run.use_tools(AnswerMode(question, prompt_builder))
            found = await _split(question, context, sources, [])
        run.notices += found.notices
        if not found.texts:
            return Draft("", [], sources.for_report([]), notices=[*prompt_builder.notices, *run.notices])
        for text in found.texts:
            if text.kind != "request":
                sources.exclude_from_evidence(text.source)
        urls = await _links_in_files(question, found.texts, context.settings.source_chars)
        await load_sources(context, sources, links=sources.add_links(urls, run.web_settings), probing=True)
        draft = await run.best_draft(FactCheckMode(question, _prompt_builder(found), found.claims))
    return replace(draft, notices=run.notices)


def _is_only_links(question: Question, unopened: Sequence[str]) -> bool:
    has_words = any(map(str.isalnum, question_words(question)))
    pasted = {page_key(url) for post in question.post.with_forwards() for url in post.links}
    return not (has_words or question.post.files) and not pasted.isdisjoint(map(page_key, unopened))


def _prompt_builder(found: _Claims) -> PromptBuilder:
    """Lists the claims without the thread, since a message that repeats a claim would be cited as evidence for it."""
    listed = [prompts.CLAIMS, *(f"{number}. {claim}" for number, claim in enumerate(found.claims, 1))]
    pages = [text.source for text in found.texts if text.source.kind == "web"]
    names = "; ".join(f"{page.title} ({site_of(page.url)})" for page in pages)
    asked = Question(post=Post(text="\n".join(listed), from_bot=True))
    return PromptBuilder(asked, prompts.CLAIMED_IN.format(names=names) if names else "")


async def _split(question: Question, context: RunContext, sources: SourceSet, links: Sequence[str]) -> _Claims:
    """Asks Claude which texts are to be checked, and what they claim."""
    texts = _candidates(question, context, sources, links)
    if not any(text.source.text.strip() or text.source.content.pictures for text in texts):
        return _Claims()
    context.on_progress(Progress(step="splitting"))
    if not (split := await context.ask_for(structured.SPLIT, structured.SPLIT.request(_content(texts), context.model))):
        raise ResearchError("empty")
    claims = list(dict.fromkeys(filter(fold, (_without_urls(claim, texts) for claim in split.claims))))
    if not claims:
        return _Claims()
    checked = await in_thread(_texts_under_check, texts, split)
    return _Claims(claims[: structured.MOST_CLAIMS], checked, split.more or len(claims) > structured.MOST_CLAIMS)


def _without_urls(claim: str, texts: Sequence[_Text]) -> str:
    """Removes URLs from a claim, but keeps a name such as Booking.com if one of the texts has it."""
    names = (address for _, address in find_addresses(claim) if is_bare_host(address))
    own = {page_key(name): None for name in names if any(name in text.source.text for text in texts)}
    return one_line(strip_urls(one_line(claim), own), _CLAIM_CHARS)


def _candidates(question: Question, context: RunContext, sources: SourceSet, links: Sequence[str]) -> list[_Text]:
    """Every text that the request may refer to, with as much of each as there is room for."""
    limit = context.settings.source_chars
    earlier = [part for post in question.earlier_posts[-_EARLIER_POSTS:] for part in post.with_forwards()]
    posts = {"earlier message": earlier, "request": [question.post], "forwarded message": question.post.forwards}
    texts = [_Text(kind, as_source(post)) for kind, own in posts.items() for post in own]
    for chunked in sources:
        source = chunked.source
        if chunked.origin != "background" or source.checked:
            kind = "draft" if source.checked else "file" if source.kind == "file" else "page"
            texts.append(_Text(kind if chunked.origin == "new" else f"earlier {kind}", source))
    texts += [_Text(_LINK, Source(url=url, title=url, status="read")) for url in links]
    room = min(2 * limit, context.meter.source_bytes(closing=False) // 3)
    shares = fair_shares({text: min(len(text.source.text), limit) for text in texts}, room)
    return [_Text(text.kind, text.source, shares[text]) for text in texts]


def _content(texts: Sequence[_Text]) -> list[ContentBlockParam]:
    content: list[ContentBlockParam] = []
    for number, text in enumerate(texts, 1):
        source = text.source
        shown = tagged("text", source.text[: text.shown_chars], number=number, kind=text.kind, name=source.title)
        content.append(text_block(shown))
        for picture in source.content.pictures:
            content += picture_blocks(f"Of text {number}:", picture)
    return content


def _texts_under_check(texts: Sequence[_Text], split: structured.Split) -> list[_Text]:
    """The texts that Claude named, any other that the claims seem to come from, and copies of these.

    Claude's list alone is not trusted: a checked text that stayed among the sources would support its own claims.
    """
    numbered = dict(enumerate(texts, 1))
    named = [text for number, text in numbered.items() if number in split.texts or text.kind == "request"]
    unnamed = [text for number, text in numbered.items() if text not in named and number not in split.evidence]
    claimed, said = terms_of(" ".join(split.claims)), terms_of(" ".join(text.source.text for text in named))
    if len(claimed & said) * 5 < len(claimed):  # The named texts have under a fifth of the claims' terms.
        named += sorted(unnamed, key=lambda text: -len(claimed & terms_of(text.source.text[: text.shown_chars])))[:1]
    named += [text for text in unnamed if text.source.checked and text not in named]
    documents = [text.source for text in named if text.source.kind != "message"]
    return named + [
        text for text in texts if text not in named and any(is_copy(text.source, other) for other in documents)
    ]


async def _links_in_files(question: Question, checked: Sequence[_Text], limit: int) -> list[str]:
    """The links in the checked files that a person attached. They count as pasted, unlike a site's or a bot's."""
    by_people = {page_key(file.url) for post in question.all_posts if not post.from_bot for file in post.files}
    files = [text.source for text in checked if page_key(text.source.url) in by_people]
    contents = [file.content for file in files]  # A transcript's URLs are left out, since a model wrote them.
    return [url for each in contents for url in (*each.links, *await in_thread(find_urls, each.own_text()[:limit]))]
