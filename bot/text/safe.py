"""Sanitises untrusted prose, so that it cannot imitate a footnote marker or link to a URL that is not allowed."""

import re
from collections.abc import Iterable, Mapping
from itertools import groupby

from bot.text.characters import printable
from bot.text.spans import LOOKALIKE, Span, cut_spans, plain
from bot.text.urls import find_addresses, is_bare_host, is_web_url, page_key

_INDEXED_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.]*+(?<!\.)\Z")
_LONGEST_NAME = 60


def sanitised(spans: list[Span], linkable: Mapping[str, str]) -> list[Span]:
    """Sanitise spans. `linkable` maps page keys to the only URLs that may be linked."""
    spans = [span._replace(text=printable(span.text), url=linkable.get(page_key(span.url or ""))) for span in spans]
    safe: list[Span] = []
    for exempt, run in groupby(filter(lambda span: span.text, spans), key=lambda s: bool(s.code or s.marker)):
        if exempt:
            safe += run
        else:
            for span in with_lookalikes_as_code(_joined(run)):
                safe += with_addresses(span, linkable)
    return safe


def with_lookalikes_as_code(run: list[Span]) -> list[Span]:
    """Set as code whatever looks like a footnote marker, with any name before it, as in sys.argv[1].

    The spans are searched as one text, so that [**1**] is found too.
    """
    text, spans, done = plain(run), [], 0
    for match in LOOKALIKE.finditer(text):
        name = _INDEXED_NAME.search(text, max(match.start() - _LONGEST_NAME, done), match.start())
        start = name.start() if name else match.start()
        before, run = cut_spans(run, start - done)
        own, run = cut_spans(run, match.end() - start)
        spans += [*before, own[0]._replace(text=plain(own), url=None, code=True)]
        done = match.end()
    return [*spans, *run]


def _joined(run: Iterable[Span]) -> list[Span]:
    """Merge neighbouring spans that have the same style."""
    return [
        (same := list(alike))[0]._replace(text=plain(same)) for _, alike in groupby(run, lambda span: span.attributes)
    ]


def with_addresses(span: Span, linkable: Mapping[str, str]) -> list[Span]:
    """Split out each URL in a span: as a link if it is in `linkable`, otherwise as code, which no viewer links."""
    spans, done = [], 0
    for start, address in [] if span.url or span.code else find_addresses(span.text):
        if is_bare_host(address) and not address.lower().startswith("www."):
            continue
        url = linkable.get(page_key(address)) if is_web_url(address) else None
        spans += [span._replace(text=span.text[done:start]), span._replace(text=address, url=url, code=not url)]
        done = start + len(address)
    return [piece for piece in [*spans, span._replace(text=span.text[done:])] if piece.text]
