"""Every recorded response goes through the real SDK, the research function and each format."""

import base64
import html
import json
from collections import Counter

from anthropic.types import TextBlock

from bot.citations.evidence import Document
from bot.citations.number import add_footnotes
from bot.citations.signs import fold
from bot.content import Content
from bot.errors import ResearchError
from bot.question import Post
from bot.render.formats import render
from bot.render.slack.messages import report_messages
from bot.report import Source
from bot.research.reply.claims import cited_texts_of
from bot.text.from_markdown import read_answer
from bot.text.urls import find_urls
from tests.standins.claude import events, frames
from tests.standins.claude_rules import user_text
from tests.standins.claude_script import Recording
from tests.standins.slack_rules import message_error, pings, shown, walk

# Recordings with no answer in them.
FAILURES = {
    "sdk-stream-a-toolrefusal": "refused",
    "sdk-refusal-response": "refused",
    "sdk-incomplete-partial-json-response": "unfinished",
}


def recordings(data):
    files = sorted((data / "claude-responses").iterdir())
    return [path for path in files if path.suffix in (".sse", ".json") and ".request" not in path.name]


def stream_of(path):
    return path.read_bytes() if path.suffix == ".sse" else frames(events(json.loads(path.read_bytes())))


def request_of(path):
    request = path.with_suffix(".request.json")
    return json.loads(request.read_bytes()) if request.exists() else {"messages": []}


def text_blocks(stream):
    """Read without the SDK, as a second opinion on what was cited."""
    blocks = []
    for event in (json.loads(line[5:]) for line in stream.decode().split("\n") if line.startswith("data:")):
        if event["type"] == "content_block_start":
            blocks.append({"type": event["content_block"]["type"], "text": "", "citations": []})
        elif event["type"] == "content_block_delta":
            blocks[-1]["text"] += event["delta"].get("text", "")
            blocks[-1]["citations"] += filter(None, [event["delta"].get("citation")])
    return [block for block in blocks if block["type"] == "text"]


def footnote_for(citation, report):
    """The footnote that shows this citation, if it has one."""
    for footnote in report.footnotes:
        if citation["type"] == "char_location" and footnote.status == "found":
            if citation["start_char_index"] < footnote.end and footnote.start < citation["end_char_index"]:
                return footnote
        elif footnote.url == citation.get("url", footnote.url):
            words = [fold(word) for word in footnote.quote.split()]
            cited = fold(html.unescape(citation["cited_text"]))
            if sum(word in cited for word in words) >= len(words) / 2 or cited in fold(footnote.quote):
                return footnote
    return None


async def test_every_recording_replays(data, ask, claude):
    claude.checks_signatures = False  # The recorded thinking is signed for the recorded request, not ours.
    tally = Counter()
    for path in recordings(data):
        stream = stream_of(path)
        claude.script.clear()
        claude.script.append(Recording(stream))
        if b'"pause_turn"' in stream:  # Its continuation is the next recording.
            claude.script.append(Recording(stream_of(path.with_stem(path.stem[:-1] + "2"))))
        blocks = [block for recording in claude.script for block in text_blocks(recording.stream)]
        asked = user_text(request_of(path))[:2000]
        tally["recordings"] += 1
        try:
            post = Post(text=asked or "A question", links=find_urls(asked))
            # One recorded turn cost $2, without a cache. A refusal has no recorded sequel.
            report = await ask(post, FOOTNOTE_QUESTION_CAP_USD=5, FOOTNOTE_FALLBACK_MODEL="off")
        except ResearchError as error:
            tally["failures"] += 1
            failure = error.failure
        else:
            failure = None
            check_report(path, report, blocks, tally)
        assert failure == FAILURES.get(path.stem), path.name
    print("\n", dict(tally))
    assert tally["fetch citations found"] == 26


def check_report(path, report, blocks, tally):
    answer = read_answer(report.answer)
    markers = [span.marker for block in answer for span in block.all_spans() if span.marker]
    assert list(dict.fromkeys(markers)) == [footnote.number for footnote in report.footnotes], path.name
    words = fold("".join(span.text for block in answer for span in block.all_spans() if not span.marker))
    for block in blocks:
        for citation in block["citations"]:
            footnote = footnote_for(citation, report)
            assert footnote, (path.name, citation)
            assert fold(block["text"]) in words, (path.name, block["text"])
            tally["citations kept"] += 1
            if citation["type"] == "char_location" and "fetch" in path.name:
                assert footnote.link.startswith("https://docs.langchain.com#:~:text="), path.name
                assert not any(debris in footnote.quote for debris in ("](", "#", "Learn more", "Search..."))
                tally["fetch citations found"] += footnote.status == "found"
    messages = [message.payload() for message in report_messages(report)]
    for message in messages:
        assert (message_error(message), pings(message)) == (None, []), path.name
        tally["messages within limits"] += 1
    assert all(footnote.quote in "\n".join(map(shown, messages)) for footnote in report.footnotes), path.name
    assert all(render(report, name) for name in ("text", "markdown", "json", "slack"))


async def attached_documents(request, extractor):
    documents = []
    for part in walk(request["messages"]):
        # A document that was given by its URL is not in the recording.
        if part.get("type") == "search_result" or (part.get("type") == "document" and part["source"]["type"] != "url"):
            source = part["source"] if part["type"] == "document" else part
            if source["type"] == "base64":
                content = await extractor.extract(base64.b64decode(source["data"]))
            else:
                content = Content(text=source.get("data") or "\n\n".join(block["text"] for block in source["content"]))
            documents.append(Document(Source(url="", status="read", content=content)))
    return documents


async def test_citations_of_documents_in_the_recorded_requests_are_found(data, extractor):
    """Above, these are "not found", since Footnote's own request does not carry those documents."""
    found = Counter()
    for path in recordings(data):
        if "web" in path.name or not (documents := await attached_documents(request_of(path), extractor)):
            continue
        blocks = [TextBlock.construct(**block) for block in text_blocks(stream_of(path))]
        _, footnotes = add_footnotes(cited_texts_of(blocks), documents, {})
        assert all(footnote.status == "found" for footnote in footnotes), path.name
        found.update(citation.type for block in blocks for citation in block.citations)
    print("\n", dict(found))
    assert set(found) == {"char_location", "page_location", "content_block_location", "search_result_location"}
