"""Converts our blocks to Slack's Block Kit. Text goes only into rich_text or plain_text, which cannot ping or link."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from bot.render.direction import directed, directed_text, has_rtl, is_rtl
from bot.text.spans import Block, Span, plain

Json = dict[str, Any]

_MAX_LIST_INDENT = 5
_ELEMENT_CHARS = 3_000
_BLANK = "\u00a0"  # Slack refuses empty text.


def plain_text(text: str) -> Json:
    return {"type": "plain_text", "text": text, "emoji": False}


def block_kit(blocks: Sequence[Block], rtl_report: bool) -> list[Json]:
    """Convert blocks to Block Kit.

    Consecutive prose of one direction shares a rich_text block, because some clients align a whole block at once.
    """
    mixed = rtl_report or any(has_rtl(plain(block.all_spans())) for block in blocks)
    kit: list[Json] = []
    previous: tuple[Block, bool] | None = None
    for block in blocks:
        if block.kind in ("divider", "small", "table"):
            kit.append(_standalone(block, rtl_report))
            previous = None
            continue
        rtl = _reads_rtl(block, rtl_report)
        spans = [span._replace(bold=True) for span in block.spans] if block.kind == "heading" else block.spans
        if previous is None or previous[1] != rtl:
            kit.append({"type": "rich_text", "elements": []})
        before = previous[0] if kit[-1]["elements"] and previous else None
        _append(kit[-1]["elements"], block, directed(spans, rtl) if mixed and block.kind != "code" else spans, before)
        previous = block, rtl
    return kit


def _reads_rtl(block: Block, rtl_report: bool) -> bool:
    if block.kind == "quote":  # A quote keeps its source's direction, whatever the language of our remarks.
        return is_rtl(plain(span for span in block.spans if span.role != "remark"))
    return block.kind != "code" and is_rtl(block.text, presumed=rtl_report)


def _append(parts: list[Json], block: Block, spans: list[Span], previous: Block | None) -> None:
    """Add a block to the elements of a rich_text block. `previous` is the block that was added to them last."""
    if block.kind == "item":
        _append_item(parts, block, {"type": "rich_text_section", "elements": _elements(spans)})
    elif block.kind == "code":
        parts.append({"type": "rich_text_preformatted", "elements": _elements(spans)})
    elif block.kind == "quote":
        parts.append({"type": "rich_text_quote", "elements": _elements(spans)})
    elif previous and parts[-1]["type"] == "rich_text_section":  # Slack's own editor writes paragraphs so too.
        gap = Span("\n" if previous.kind == "heading" else "\n\n", bold=bool(spans) and spans[0].bold)
        parts[-1]["elements"] += _elements([gap, *spans])
    else:
        parts.append({"type": "rich_text_section", "elements": _elements(spans)})


def _append_item(parts: list[Json], item: Block, section: Json) -> None:
    """Add a list item to the last list if it continues that list, otherwise to a new one."""
    shape = {
        "type": "rich_text_list",
        "style": "bullet" if item.number is None else "ordered",
        "indent": min(item.depth, _MAX_LIST_INDENT),
    }
    last = parts[-1] if parts else {}
    if shape.items() <= last.items() and item.number in (None, last.get("offset", 0) + len(last["elements"]) + 1):
        last["elements"].append(section)
    else:
        offset = {"offset": item.number - 1} if item.number and item.number > 1 else {}
        parts.append({**shape, **offset, "elements": [section]})


def _standalone(block: Block, rtl_report: bool) -> Json:
    """Convert a divider, small print or a table, each of which is a Block Kit block of its own."""
    if block.kind == "divider":
        return {"type": "divider"}
    if block.kind == "small":
        return {"type": "context", "elements": [plain_text(directed_text(block.text, rtl_report))]}
    rtl = is_rtl(" ".join(map(plain, block.rows[0])), presumed=rtl_report)
    settings = {"is_wrapped": True} | ({"align": "right"} if rtl else {})
    return {
        "type": "table",
        "column_settings": [settings] * len(block.rows[0]),
        "rows": [[_cell(cell, bold=not index) for cell in row] for index, row in enumerate(block.rows)],
    }


def _cell(spans: list[Span], bold: bool) -> Json:
    spans = [span._replace(bold=span.bold or bold) for span in spans]
    elements = _elements(directed(spans, True) if has_rtl(plain(spans)) else spans)
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": elements}]}


def _elements(spans: Sequence[Span]) -> list[Json]:
    elements: list[Json] = []
    for _, run in groupby((span for span in spans if span.text), key=lambda span: span.attributes):
        alike = list(run)
        first, text = alike[0], plain(alike)
        style = {name: True for name in ("bold", "italic", "strike", "code") if getattr(first, name)}
        element = ({"type": "link", "url": first.url} if first.url else {"type": "text"}) | (
            {"style": style} if style else {}
        )
        elements += [element | {"text": text[at : at + _ELEMENT_CHARS]} for at in range(0, len(text), _ELEMENT_CHARS)]
    return elements or [{"type": "text", "text": _BLANK}]
