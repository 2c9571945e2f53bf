"""What the stand-in Claude bills: tokens, by the documented rules of the prompt cache."""

import base64
import hashlib
import json
import time

import pypdfium2

from tests.standins.slack_rules import walk

CHARS_PER_TOKEN = 2.5
_PAGE_TOKENS, _PICTURE_TOKENS = 2_000, 3_000
_LIFETIME, _LOOKBACK, _LEAST_TOKENS = 300, 20, 1_024
_PRICES = {"claude-haiku-5-5": (0.1, 0.5), "claude-opus-5-6": (4, 20)}  # for a million tokens; the others cost 2 and 10
_WORDS = ("text", "title", "context", "description", "query", "url", "thinking")


def tokens_of(value):
    tokens = 0
    for part in walk(value):
        if part.get("type") != "base64":
            words = (part.get(name) for name in (*_WORDS, "data", "content"))
            tokens += sum(len(text) for text in words if isinstance(text, str)) / CHARS_PER_TOKEN
        elif "pdf" in part["media_type"]:
            tokens += _PAGE_TOKENS * _pages(part["data"])
        else:
            tokens += _PICTURE_TOKENS
    return round(tokens)


def _pages(encoded):
    try:
        document = pypdfium2.PdfDocument(base64.b64decode(encoded))
    except (pypdfium2.PdfiumError, ValueError):
        return 1
    pages = len(document)
    document.close()
    return pages


def paid_in_full(usage):
    return usage["input_tokens"] + usage.get("cache_creation_input_tokens", 0)


def dollars_of(model, usage):
    price_in, price_out = _PRICES.get(model, (2, 10))
    read_price = 0.05 if model.endswith("5-6") else 0.1
    cached = 1.25 * usage.get("cache_creation_input_tokens", 0) + read_price * usage.get("cache_read_input_tokens", 0)
    tokens = (usage["input_tokens"] + cached) * price_in + usage["output_tokens"] * price_out
    return tokens / 1e6 + 0.01 * usage["server_tool_use"]["web_search_requests"]


def _blocks(request):
    """In the order in which the cache reads them. A change of effort spoils the messages, but not what precedes."""
    system = request.get("system") or []
    yield from request.get("tools", [])
    yield from [{"text": system}] if isinstance(system, str) else system
    for message in request["messages"]:
        content, effort = message["content"], request.get("output_config", {}).get("effort")
        for block in [{"text": content}] if isinstance(content, str) else content:
            yield {**block, "role": message["role"], "effort": effort}


class Cache:
    """A prefix is written at a breakpoint, is found from up to twenty blocks past it, and lasts five minutes."""

    def __init__(self):
        self._readable = {}  # by a prefix's digest: from when, and until when

    def clear(self):
        self._readable.clear()

    def usage_of(self, request, seconds_to_start=0):
        """The usage of the request's own input. What it writes can be read only once its response has begun."""
        digest, now, prefixes, marks = hashlib.sha256(request["model"].encode()), time.monotonic(), [("", 0)], []
        for block in _blocks(request):
            marks += [len(prefixes)] if "cache_control" in block else []
            digest.update(json.dumps({**block, "cache_control": None}, sort_keys=True).encode())
            prefixes.append((digest.hexdigest(), prefixes[-1][1] + tokens_of(block)))
        marks += [len(prefixes) - 1] if "cache_control" in request else []
        marked = [prefixes[mark] for mark in marks if prefixes[mark][1] >= _LEAST_TOKENS]
        searched = (prefix for mark in marks for prefix in prefixes[max(mark - _LOOKBACK, 0) : mark + 1])
        found = [prefix for prefix in searched if self._is_readable(prefix[0], now)]
        for key, _ in marked + found:
            begins = now if self._is_readable(key, now) else now + seconds_to_start
            self._readable[key] = begins, now + _LIFETIME
        read, cached = (max((tokens for _, tokens in each), default=0) for each in (found, marked + found))
        return {
            "input_tokens": prefixes[-1][1] - cached,
            "cache_creation_input_tokens": cached - read,
            "cache_read_input_tokens": read,
        }

    def _is_readable(self, key, now):
        begins, ends = self._readable.get(key, (0, 0))
        return begins <= now < ends


def with_results(usage, blocks):
    """Adds what the server's own iterations read: each tool result once, and all before it again from the cache."""
    usage, before = dict(usage), sum(usage.values())
    for block in (block for block in blocks if block["type"].endswith("_tool_result") and "caller" not in block):
        usage["cache_read_input_tokens"] += before
        usage["cache_creation_input_tokens"] += (tokens := tokens_of(block))
        before += tokens
    return usage
