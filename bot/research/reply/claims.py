"""Claude's content blocks as claims: the answer without the narration between tool calls."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from anthropic.types import ContentBlock, TextBlock, TextCitation

from bot.citations.evidence import Citation, CitedText
from bot.citations.sentences import sentences_in
from bot.text.characters import encodable, one_line

# The prompt asks for an answer that opens in bold, so this is where one begins.
_ANSWER_OPENING = re.compile(r"^(?:\*\*|#+ )", re.MULTILINE)
_NARRATION = re.compile(
    r"[,;]?\s{0,9}\b(?:(?:so|and|but|now|next),? ){0,3}"
    r"(?:let me|let's|I(?:'ll| will| need to| should)|אבדוק|אחפש|אקרא)\b",
    re.IGNORECASE,
)


def cited_texts_of(blocks: Iterable[ContentBlock], *, finished: bool = True) -> list[CitedText]:
    """The cited sentences written between tool calls and then, if the turn is `finished`, all text after the last."""
    segments = text_segments(blocks)
    last = segments.pop() if finished else []
    return [claim for segment in segments for claim in _cited_sentences(segment)] + last


def text_segments(blocks: Iterable[ContentBlock]) -> list[list[CitedText]]:
    """Splits Claude's text at its tool calls."""
    segments: list[list[CitedText]] = [[]]
    for block in blocks:
        if block.type == "text":
            segments[-1].append(cited_text_of(block))
        elif "thinking" not in block.type:
            segments.append([])
    return segments


def cited_text_of(block: TextBlock) -> CitedText:
    return CitedText(block.text, [_citation(citation) for citation in block.citations or []])


def without_narration(text: str) -> str:
    return _NARRATION.split(text)[0].rstrip()


def _cited_sentences(segment: Sequence[CitedText]) -> list[CitedText]:
    """A segment's cited text, extended to whole sentences, since the API splits blocks in mid-sentence."""
    cited = [index for index, claim in enumerate(segment) if claim.citations]
    if not cited:
        return []
    before, after = ("".join(claim.text for claim in side) for side in (segment[: cited[0]], segment[cited[-1] + 1 :]))
    kept = list(segment[cited[0] : cited[-1] + 1])
    answer = _ANSWER_OPENING.search(before + kept[0].text[:3])
    opening = before[answer.start() :] if answer else _lead_in(before, kept[0].text)
    rest = after if answer else _rest_of_sentence(kept[-1].text, after)
    return [CitedText(opening), *kept, CitedText(without_narration(rest) + "\n\n")]


def _lead_in(before: str, cited: str) -> str:
    """The start of the cited sentence, or for a list item or table row, the text that introduces it."""
    line_start = before.rfind("\n") + 1
    text = before + cited
    if re.match(r"\s*(?:[-*|]|\d+\.)\s", text[line_start:]):
        earlier, _, paragraph = before.rpartition("\n\n")
        introduction = earlier.rpartition("\n")[2]
        return f"{introduction}\n\n{paragraph}" if introduction.endswith(":") else paragraph
    starts = [start for start, _ in sentences_in(text, line_start, len(text)) if start <= len(before)]
    return before[max(starts, default=line_start) :]


def _rest_of_sentence(cited: str, after: str) -> str:
    text = cited + after.partition("\n")[0]
    end = next((end for _, end in sentences_in(text, 0, len(text)) if end >= len(cited.rstrip())), 0)
    return text[len(cited) : end]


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
