"""What the stand-in Claude does in a turn. A script says what it tries; the API's rules decide what happens."""

import base64
import html
import json
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from itertools import accumulate

from tests.standins.claude_billing import CHARS_PER_TOKEN
from tests.standins.claude_rules import blocks_of, citable_blocks, fetch_error, in_domains, is_filtered, signature, tool
from tests.standins.slack_rules import walk


@dataclass
class Page:
    text: str | bytes  # bytes are a PDF
    title: str | None = None
    redirect: str | None = None
    retrieved_at: str = "2027-01-02T09:00:00+00:00"


class Turn:
    """The content of one response, built step by step."""

    def __init__(self, request, web):
        self.request, self.web, self.content = request, web, []

    @property
    def blocks(self):
        return [*blocks_of(self.request), *self.content]

    @property
    def documents(self):
        """ASSUMED(document-order): attached documents and successful fetches are counted in one sequence."""
        fetched = (
            block["content"].get("content") if block["type"] == "web_fetch_tool_result" else block
            for block in self.blocks
            if "caller" not in block
        )
        return [block for block in fetched if block and block["type"] == "document"]

    @property
    def search_results(self):
        return [part for part in walk(list(blocks_of(self.request, "user"))) if part.get("type") == "search_result"]

    def caller(self, name):
        sandbox = {"caller": {"type": "code_execution_20260120", "tool_id": "srvtoolu_sandbox"}}
        return sandbox if is_filtered(tool(self.request, name)) else {}

    def call(self, name, arguments):
        assert tool(self.request, name), f"the script calls {name}, which the request does not offer"
        if self.caller(name) and not any(block.get("name") == "code_execution" for block in self.blocks):
            code = {"id": "srvtoolu_sandbox", "name": "code_execution", "input": {"code": "print(page[:99])"}}
            self.content.append({"type": "server_tool_use", **code})
        call = {"id": f"srvtoolu_{len(self.blocks)}", "name": name, "input": arguments, **self.caller(name)}
        self.content.append({"type": "server_tool_use", **call})

    def result(self, name, content):
        answered = {block.get("tool_use_id") for block in self.blocks}
        call = next(block for block in self.blocks if block.get("name") == name and block["id"] not in answered)
        if isinstance(content, str):
            content = {"type": f"{name}_tool_result_error", "error_code": content}
        self.content.append(
            {"type": f"{name}_tool_result", "tool_use_id": call["id"], "content": content, **self.caller(name)}
        )


def think(turn):
    turn.content.append({"type": "thinking", "thinking": "", "signature": signature(turn.request)})


def search(query, *urls, error=None):
    def step(turn):
        turn.call("web_search", {"query": query})
        results = [
            {
                "type": "web_search_result",
                "url": url,
                "title": turn.web.get(url, Page("")).title,
                "encrypted_content": "x",
            }
            for url in urls
            if in_domains(tool(turn.request, "web_search"), url)
        ]
        turn.result("web_search", error or results)

    return step


def fetch_call(url):
    return lambda turn: turn.call("web_fetch", {"url": url})


def fetch_result(url, error=None):
    def step(turn):
        page = turn.web.get(url)
        if code := error or fetch_error(turn.request, turn.blocks, url) or (None if page else "url_not_accessible"):
            return turn.result("web_fetch", code)
        settings = tool(turn.request, "web_fetch")
        if isinstance(page.text, bytes):
            source = {"type": "base64", "media_type": "application/pdf", "data": base64.b64encode(page.text).decode()}
        else:  # ASSUMED(token-size): a page is cut by the newer models' count of tokens.
            limit = int(settings.get("max_content_tokens", 10**9) * CHARS_PER_TOKEN)
            source = {"type": "text", "media_type": "text/plain", "data": page.text[:limit]}
        document = {"type": "document", "title": page.title, "source": source, "citations": settings.get("citations")}
        result = {"url": page.redirect or url, "retrieved_at": page.retrieved_at, "content": document}
        return turn.result("web_fetch", {"type": "web_fetch_result", **result})

    return step


def fetch(url, error=None):
    def step(turn):
        fetch_call(url)(turn)
        fetch_result(url, error)(turn)

    return step


def read(source, **arguments):
    """A call to the bot's reading tool. The response then stops for its result."""

    def step(turn):
        assert tool(turn.request, "read_source"), "the request does not offer the reading tool"
        call = {"id": f"toolu_{len(turn.blocks)}", "name": "read_source", "input": {"source": str(source), **arguments}}
        turn.content.append({"type": "tool_use", **call})

    return step


def say(text, *citations):
    """A citation is a dict, or a passage to look for in the turn's documents."""

    def step(turn):
        cited = [citation if isinstance(citation, dict) else _locate(turn, citation) for citation in citations]
        if is_filtered(tool(turn.request, "web_search")):  # A search from the sandbox loses its citations.
            cited = []
        turn.content.append({"type": "text", "text": text, **({"citations": cited} if cited else {})})

    return step


def fill(**fields):
    """Structured output."""

    def step(turn):
        schema = turn.request.get("output_config", {}).get("format", {}).get("schema", {})
        assert set(fields) == set(schema.get("required", ())), "the request asks for other fields"
        turn.content.append({"type": "text", "text": json.dumps(fields)})

    return step


def verdict(number, name):
    """What begins the explanation of a fact-check's claim."""
    return say(f'\n<claim number="{number}" verdict="{name}"/> ')


def _locate(turn, passage):
    for index, document in enumerate(turn.documents):
        assert (document.get("citations") or {}).get("enabled"), "citations are off"
        source, where = document["source"], {"document_index": index, "document_title": document.get("title")}
        if source["type"] == "text" and (start := source["data"].find(passage)) >= 0:
            span = {"start_char_index": start, "end_char_index": start + len(passage)}
            return {"type": "char_location", "cited_text": passage, **where, **span}
        if cited := _in_blocks(document, passage):
            return {"type": "content_block_location", **where, **cited}
    for index, result in enumerate(turn.search_results):
        if cited := _in_blocks(result, passage):
            where = {"search_result_index": index, "source": result["source"], "title": result["title"]}
            return {"type": "search_result_location", **where, **cited}
    raise AssertionError(f"the script cites {passage!r}, which no document holds")


def _in_blocks(part, passage):
    """The whole blocks that the passage touches."""
    texts = [block["text"] for block in citable_blocks(part)]
    if (start := "".join(texts).find(passage)) < 0:
        return None
    ends = list(accumulate(map(len, texts)))
    first, last = bisect_right(ends, start), bisect_left(ends, start + len(passage)) + 1
    return {"cited_text": "".join(texts[first:last]), "start_block_index": first, "end_block_index": last}


def snippet(url, text, title=None):
    cited = html.escape(text)
    cited = cited[:150] + "..." if len(cited) > 150 else cited
    return {
        "type": "web_search_result_location",
        "url": url,
        "title": title,
        "cited_text": cited,
        "encrypted_index": "x",
    }


def pdf_quote(text, page, document=0):
    pages = {"start_page_number": page, "end_page_number": page + 1}
    return {"type": "page_location", "cited_text": text, "document_index": document, "document_title": None, **pages}


@dataclass
class Reply:
    steps: list
    stop: str = "end_turn"
    # In place of the stop: "overloaded" (an error event), "ended" (a clean, early close), "broken" or "stalled".
    fault: str | None = None
    seconds: float = 0  # over which the stream is spread
    hold: object = None  # a threading.Event that the end of the stream waits for
    usage: dict = field(default_factory=dict)  # in place of the counts that the content would give


@dataclass
class Refusal:
    status: int
    type: str
    message: str = "The stand-in refuses."
    headers: dict = field(default_factory=dict)
    details: dict | None = None


@dataclass
class Recording:
    stream: bytes


# An overload that outlasts any deadline, so that a test need not wait for one.
DOWN = Refusal(529, "overloaded_error", headers={"retry-after": "3600"})
