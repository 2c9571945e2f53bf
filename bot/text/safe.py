"""Spans of untrusted prose, changed so that none poses as a footnote marker or links where it may not."""

from collections.abc import Mapping
from itertools import groupby

from bot.text.characters import printable
from bot.text.spans import Span, disarm_markers, plain
from bot.text.urls import find_addresses, is_bare_host, is_web_url, page_key


def made_safe(spans: list[Span], linkable: Mapping[str, str]) -> list[Span]:
    """`linkable` maps page keys to the only URLs that may be linked."""
    spans = [span._replace(text=printable(span.text), url=linkable.get(page_key(span.url or ""))) for span in spans]
    safe: list[Span] = []
    for exempt, run in groupby(filter(lambda span: span.text, spans), key=lambda s: bool(s.code or s.marker)):
        if exempt:
            safe += run
        else:
            safe += [piece for span in _disarmed(list(run)) for piece in with_addresses(span, linkable)]
    return safe


def _disarmed(run: list[Span]) -> list[Span]:
    """Read across the spans, or [**1**] would pass."""
    text, spans = disarm_markers(plain(run)), []
    for _, alike in groupby(run, key=lambda span: span.look):
        same = list(alike)
        length = len(plain(same))
        spans.append(same[0]._replace(text=text[:length]))
        text = text[length:]
    return spans


def with_addresses(span: Span, linkable: Mapping[str, str]) -> list[Span]:
    """A URL in the text is a link if it may be one, and otherwise code, which no Markdown viewer links."""
    spans, done = [], 0
    for start, address in [] if span.url or span.code else find_addresses(span.text):
        if is_bare_host(address) and not address.lower().startswith("www."):
            continue
        url = linkable.get(page_key(address)) if is_web_url(address) else None
        spans += [span._replace(text=span.text[done:start]), span._replace(text=address, url=url, code=not url)]
        done = start + len(address)
    return [piece for piece in [*spans, span._replace(text=span.text[done:])] if piece.text]
