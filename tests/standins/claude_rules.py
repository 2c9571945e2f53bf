"""What the Messages API accepts, and which URLs it fetches. ASSUMED marks a rule that is inferred, not documented."""

import hashlib
import json
import re
from urllib.parse import urlsplit

from tests.standins.slack_rules import walk

MODELS = {
    "claude-sonnet-5-6",
    "claude-opus-5-6",
    "claude-sonnet-5",
    "claude-haiku-5-5",
    "claude-haiku-4-5",
    "a-gateway-model",
}
CITABLE = ("document", "search_result")
_SHARED = {"type", "name", "max_uses", "allowed_domains", "blocked_domains", "allowed_callers", "cache_control"}
_FETCH = _SHARED | {"citations", "max_content_tokens", "url_sources"}
TOOL_FIELDS = {
    "web_search_20250305": _SHARED | {"user_location"},
    "web_search_20260318": _SHARED | {"user_location", "response_inclusion"},
    "custom": {"type", "name", "description", "input_schema", "cache_control"},
    "web_fetch_20250910": _FETCH,
    "web_fetch_20260318": _FETCH | {"use_cache", "response_inclusion"},
}


def blocks_of(request, role=None):
    for message in request["messages"]:
        content = message["content"]
        if role in (None, message["role"]):
            yield from [{"type": "text", "text": content}] if isinstance(content, str) else content


def user_text(request):
    """ASSUMED(url-in-document): a URL inside a user's document, or its title, is as fetchable as one in their text."""
    fields = ("text", "data", "title", "context")
    parts = walk([block for block in blocks_of(request, "user") if block["type"] not in ("tool_result", "image")])
    return "\n".join(part[field] for part in parts for field in fields if isinstance(part.get(field), str))


def source_texts(request):
    """The text of each attached document and each passage from a client tool, by title."""
    parts = [part for part in walk(list(blocks_of(request, "user"))) if part.get("type") in CITABLE]
    return [(part.get("title"), "".join(block["text"] for block in citable_blocks(part))) for part in parts]


def citable_blocks(part):
    return part["content"] if part["type"] == "search_result" else part["source"].get("content", [])


def is_filtered(found):
    """Newer versions of the web tools are called from the sandbox unless the request says otherwise."""
    return bool(found) and "2026" in found["type"] and found.get("allowed_callers") != ["direct"]


def tool(request, name):
    return next((found for found in request.get("tools", []) if found["name"] == name), None)


def cached_part(request):
    """In the order in which the cache reads it."""
    blocks = [(message["role"], block) for message in request["messages"] for block in message["content"]]
    return [json.dumps(part) for part in (request["model"], request["tools"], request["system"], *blocks)]


def signature(request):
    """Thinking is bound to the system prompt, the tools and the messages before it."""
    before = [message for message in request["messages"] if message["role"] == "user"]
    return hashlib.sha256(json.dumps([request.get("system"), request.get("tools"), before]).encode()).hexdigest()


def request_error(request, signatures=True):
    """Why the API would answer 400, or None."""
    checks = (_parameters, _tools, _messages, _media, _client_tools, _replay, *[_signatures] * signatures)
    return next((error for check in checks for error in check(request)), None)


def _signatures(request):
    for index, message in enumerate(request["messages"]):
        expected = signature({**request, "messages": request["messages"][:index]})
        thoughts = [block for block in blocks_of({"messages": [message]}) if block["type"] == "thinking"]
        if any(thought["signature"] != expected for thought in thoughts):
            yield "Invalid `signature` in `thinking` block"


def _media(request):
    images = [block["source"] for block in blocks_of(request, "user") if block["type"] == "image"]
    if len(images) > 100 or any(len(image["data"]) > 5 * 2**20 for image in images):  # ASSUMED(image-limits)
        yield "Too many images, or one over 5 MB"
    if any(image["media_type"] not in ("image/jpeg", "image/png", "image/gif", "image/webp") for image in images):
        yield "image.source.media_type: not supported"


def _client_tools(request):
    turns = [list(blocks_of({"messages": [message]})) for message in request["messages"]]
    for turn, following in zip(turns, [*turns[1:], []], strict=True):
        calls = {block["id"] for block in turn if block["type"] == "tool_use"}
        if calls != {block["tool_use_id"] for block in following if block["type"] == "tool_result"}:
            yield "Each tool_use block must have a corresponding tool_result block in the next message"
        if calls and any(block["type"] != "tool_result" for block in following):
            yield "A reply to a tool call may hold only tool_result blocks"
    for result in (block for block in blocks_of(request, "user") if block["type"] == "tool_result"):
        kinds = {part["type"] for part in result["content"]} if isinstance(result["content"], list) else set()
        if not result["content"] or ("search_result" in kinds and len(kinds) > 1):
            yield "A tool result is empty, or holds more than search results"


def _parameters(request):
    yield from (f"{name}: not supported" for name in ("temperature", "top_p", "top_k") if name in request)
    if not 1 <= request.get("max_tokens", 0) <= 128_000:
        yield "max_tokens: out of range"
    if request.get("thinking", {}).get("type") in ("enabled", "disabled", "between_tools"):
        yield "thinking.type: not supported"
    if request.get("tool_choice", {}).get("type") in ("any", "tool"):
        yield "tool_choice: not supported"
    for part in walk(request.get("output_config", {}).get("format")):
        if part.get("type") == "object" and part.get("additionalProperties") is not False:
            yield "output_config.format.schema: additionalProperties must be false"
        if part.keys() & {"maxItems", "maxLength", "minimum", "maximum"}:
            yield "output_config.format.schema: a constraint is not supported"
    if sum("cache_control" in part for part in walk(request)) > 4:
        yield "A maximum of 4 blocks with cache_control may be provided"


def _tools(request):
    for found in request.get("tools", []):
        if extra := set(found) - TOOL_FIELDS.get(found.get("type", "custom"), set()):
            yield f"tools.{min(extra)}: Extra inputs are not permitted"
        if "allowed_domains" in found and "blocked_domains" in found:
            yield "Cannot use both allowed_domains and blocked_domains"
        if any(
            re.search(r"://|\*", name) for name in found.get("allowed_domains", []) + found.get("blocked_domains", [])
        ):
            yield "A domain has no scheme or wildcard"
        for reference in walk(found.get("url_sources")):
            if reference.get("type") == "tool_reference" and not tool(request, reference["name"]):
                yield "url_sources names a tool that is not declared"


def _messages(request):
    if not request["messages"] or request["messages"][0]["role"] != "user":
        yield "The first message must use the user role"
    if any(
        part.get("type") == "text" and not part.get("text", "x").strip()
        for part in walk(list(blocks_of(request, "user")))
    ):
        yield "Text content blocks must contain non-whitespace text"
    if not all(message["content"] for message in request["messages"]):
        yield "All messages must have non-empty content"
    if any(block["type"] == "document" for block in blocks_of(request, "assistant")):
        yield "A document cannot be in an assistant message"
    if any(block["type"] == "text" and block.get("citations") for block in blocks_of(request, "user")):
        yield "User text cannot have citations"
    documents = [part for part in walk(list(blocks_of(request, "user"))) if part.get("type") in CITABLE]
    if any(part.get("source", {}) and "data" not in part["source"] and not citable_blocks(part) for part in documents):
        yield "A document or search result must have content"
    cited = {bool(document.get("citations", {}).get("enabled")) for document in documents}
    if len(cited) > 1:
        yield "Citations must be enabled on all documents or none"
    if True in cited and "format" in request.get("output_config", {}):
        yield "Citations cannot be used with output_config.format"
    if any(not 1 <= len(document.get("title", "x")) <= 500 for document in documents):  # ASSUMED(title-length)
        yield "document.title: out of range"


def _replay(request):
    blocks = list(blocks_of(request, "assistant"))
    last = list(blocks_of({"messages": request["messages"][-1:]}))
    paused = request["messages"][-1]["role"] == "assistant"
    continuing = paused or last[0]["type"] == "tool_result"  # A server call beside a client call is deferred.
    calls = {block["id"]: block for block in blocks if block["type"] == "server_tool_use"}
    answered = {block["tool_use_id"] for block in blocks if "tool_use_id" in block}
    if paused and not calls:
        yield "This model does not support assistant message prefill"
    sandboxed = [call for call in calls.values() if call["name"] == "code_execution"]
    if sandboxed and continuing and not request.get("container"):  # ASSUMED(container): even with no work pending
        yield "container_id is required when there are pending tool uses generated by code execution with tools"
    offered = all(tool(request, call["name"]) for call in calls.values() if call not in sandboxed)
    if (set(calls) - answered and not continuing) or not offered:
        yield "A tool use was found without a corresponding web_search_tool_result block"
    parts = list(walk(blocks))
    results = [part for part in parts if part.get("type") == "web_search_result"]
    if not all(result.get("encrypted_content") for result in results):
        yield "web_search_result.encrypted_content: Field required"
    for citation in (part for part in parts if part.get("type") == "web_search_result_location"):
        if not citation.get("encrypted_index") or citation["url"] not in {result["url"] for result in results}:
            yield "Could not find search result for citation index"
    if any({"file_id", "parsed_output"} & set(part) for part in parts):
        yield "Extra inputs are not permitted"


def in_domains(found, url):
    host = urlsplit(url).hostname or ""

    def listed(name):
        return any(host == domain or host.endswith(f".{domain}") for domain in found.get(name, []))

    return not listed("blocked_domains") and (not found.get("allowed_domains") or listed("allowed_domains"))


def fetch_error(request, blocks, url):
    """`blocks` is the turn so far, this call included. ASSUMED(exact-url): a URL must match letter for letter."""
    fetch = tool(request, "web_fetch")
    if sum(block.get("name") == "web_fetch" for block in blocks) > fetch.get("max_uses", len(blocks)):
        return "max_uses_exceeded"
    if len(url) > 250:
        return "url_too_long"
    if not in_domains(fetch, url):
        return "url_not_allowed"
    sources = fetch.get("url_sources", {})
    server = sources.get("server_tool_results", {"type": "all"})
    names = {"web_search", "web_fetch"} if server["type"] == "all" else {t["name"] for t in server.get("tools", [])}
    context = json.dumps([b for b in blocks if b["type"].removesuffix("_tool_result") in names], ensure_ascii=False)
    if sources.get("user_input", {"type": "all"})["type"] == "all":
        context += user_text(request)
    if sources.get("client_tool_results", {"type": "all"})["type"] == "all":
        context += json.dumps([block for block in blocks if block["type"] == "tool_result"], ensure_ascii=False)
    return None if url in context else "url_not_in_prior_context"
