"""Claude's content blocks as claims: the answer without the narration between tool calls."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from anthropic.types import ContentBlock, TextCitation

from bot.citations.evidence import Citation, Claim
from bot.text.characters import encodable, one_line

_SENTENCE_BREAK = re.compile(r"(?<=[.!?。])(?<!\b\d\.)[*_\"”)]*(?:\s+|$)|\n")


def claims_of(blocks: Iterable[ContentBlock], *, finished: bool = True) -> list[Claim]:
    """What follows the last tool call, after whatever was cited before it. An unfinished turn has only the latter."""
    runs: list[list[Claim]] = [[]]
    for block in blocks:
        if block.type == "text":
            runs[-1].append(Claim(block.text, [_citation(citation) for citation in block.citations or []]))
        elif "thinking" not in block.type:
            runs.append([])
    last = runs.pop() if finished else []
    return [claim for run in runs for claim in _cited_sentences(run)] + last


def _cited_sentences(run: Sequence[Claim]) -> list[Claim]:
    """Blocks are split in mid-sentence, so the uncited words on either side may belong to the claim."""
    cited = [index for index, claim in enumerate(run) if claim.citations]
    if not cited:
        return []
    before, after = ("".join(claim.text for claim in side) for side in (run[: cited[0]], run[cited[-1] + 1 :]))
    kept = list(run[cited[0] : cited[-1] + 1])
    opening = _SENTENCE_BREAK.split(before)[-1]
    if "|" in opening:  # a table's row is nothing without its header
        opening = before.rpartition("\n\n")[2]
    last = kept[-1].text
    end = next((m.end() for m in _SENTENCE_BREAK.finditer(last + after) if m.end() >= len(last.rstrip())), None)
    return [Claim(opening), *kept, Claim((last + after)[len(last) : end].rstrip() + "\n\n")]


def _citation(cited: TextCitation) -> Citation:
    title = getattr(cited, "title", None) or getattr(cited, "document_title", None)
    citation = Citation(
        encodable(getattr(cited, "cited_text", "")),
        one_line(title or ""),
        document=getattr(cited, "document_index", None),
    )
    match cited.type:
        case "char_location":
            return replace(citation, chars=(cited.start_char_index, cited.end_char_index))
        case "page_location":
            return replace(citation, page=cited.start_page_number)
        case "content_block_location":
            return replace(citation, blocks=(cited.start_block_index, cited.end_block_index))
        case "search_result_location":
            return replace(
                citation, url=one_line(cited.source), blocks=(cited.start_block_index, cited.end_block_index)
            )
        case "web_search_result_location":
            return replace(citation, url=one_line(cited.url), from_search=True)
    return citation
