"""What Slack accepts in a message. ASSUMED marks a rule that is inferred and not documented."""

import json
import re

# ASSUMED(message-size): the lowest size that Slack was seen to refuse, counted the harshest way: bytes, and URLs too.
BLOCK_BYTES = 11_000
INLINE = {"text", "link", "user", "channel", "usergroup", "broadcast", "emoji"}
PARTS = {"rich_text_section", "rich_text_quote", "rich_text_preformatted"}


def walk(value):
    if isinstance(value, dict):
        yield value
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from walk(child)


def block_bytes(blocks):
    strings = (part.get(field) for part in walk(blocks) for field in ("text", "url"))
    return sum(len(string.encode()) for string in strings if isinstance(string, str))


def message_error(message, *, update=False):
    """Slack's error code for this message, or None."""
    blocks, text = message.get("blocks") or [], message.get("text") or ""
    if not blocks and not text:
        return "no_text"
    if update and len(text) > 4_000:
        return "msg_too_long"
    if len(blocks) > 50 or sum(block.get("type") == "table" for block in blocks) > 1 or not all(map(_block, blocks)):
        return "invalid_blocks"
    if block_bytes(blocks) > BLOCK_BYTES:
        return "msg_blocks_too_long"
    # ASSUMED(metadata-type): refused, where Slack may only drop the metadata.
    if message.get("metadata") and not re.fullmatch(r"\w+", message["metadata"].get("event_type", "")):
        return "invalid_metadata_format"
    return None


def view_error(view):
    """ASSUMED(dialog-rich-text): a dialog takes rich_text as a message does."""
    labels = [view[name] for name in ("title", "close") if name in view]
    fit = all(label["type"] == "plain_text" and 1 <= len(label["text"]) <= 24 for label in labels)
    if view.get("type") != "modal" or not fit or len(view["blocks"]) > 100 or not all(map(_block, view["blocks"])):
        return "invalid_arguments"
    return "view_too_large" if len(json.dumps(view)) > 250_000 else None


def buttons(message):
    return {part["action_id"]: part for part in walk(message.get("blocks") or []) if part.get("type") == "button"}


def _text_object(text):
    return text.get("type") in ("plain_text", "mrkdwn") and 1 <= len(text.get("text", "")) <= 3_000


def _block(block):
    elements = block.get("elements") or []
    match block.get("type"):
        case "divider":
            return True
        case "image":
            return 1 <= len(block.get("alt_text", "")) <= 2_000 and list(block.get("slack_file", {})) == ["id"]
        case "actions":
            ids = {element.get("action_id") for element in elements}
            return 1 <= len(elements) == len(ids) <= 25 and all(map(_button, elements))
        case "section":
            return _text_object(block.get("text") or {})
        case "context":
            return 1 <= len(elements) <= 10 and all(map(_text_object, elements))
        case "rich_text":
            return bool(elements) and all(map(_rich_part, elements))
        case "table":
            rows = block.get("rows") or []
            return 1 <= len(rows) <= 100 and all(1 <= len(row) <= 20 and all(map(_cell, row)) for row in rows)
    return False


def _button(button):
    label = button.get("text") or {}
    fits = len(label.get("text", "")) <= 75 and len(button.get("value", "")) <= 2_000
    confirm, limits = button.get("confirm"), {"title": 100, "text": 300, "confirm": 30, "deny": 30}
    fits &= not confirm or all(
        _text_object(confirm[name]) and len(confirm[name]["text"]) <= most for name, most in limits.items()
    )
    return button.get("type") == "button" and label.get("type") == "plain_text" and _text_object(label) and fits


def _cell(cell):
    return (
        bool(cell.get("text")) if cell.get("type") == "raw_text" else cell.get("type") == "rich_text" and _block(cell)
    )


def _rich_part(part):
    elements = part.get("elements") or []
    if part.get("type") == "rich_text_list":
        sections = all(item.get("type") == "rich_text_section" and _rich_part(item) for item in elements)
        # ASSUMED(list-indent): the deepest indent.
        return bool(elements) and sections and part.get("style") in ("bullet", "ordered") and part.get("indent", 0) <= 8
    return part.get("type") in PARTS and bool(elements) and all(map(_inline, elements))


def _inline(element):
    if element.get("type") == "link":  # ASSUMED(link-length): a link's URL has a button's limit.
        return element.get("text") != "" and 1 <= len(element.get("url", "")) <= 3_000
    return element.get("type") in INLINE and (element["type"] != "text" or bool(element.get("text")))


def pings(message):
    """Whom a message would notify. ASSUMED(no-ping): rich_text text elements and plain_text never do."""
    parts = list(walk(message.get("blocks") or []))
    marked_up = [message.get("text") or "", *(part["text"] for part in parts if part.get("type") == "mrkdwn")]
    tokens = [token for text in marked_up for token in re.findall(r"<[!@][^>]*>", text)]
    return tokens + [part for part in parts if part.get("type") in ("user", "usergroup", "broadcast")]


def links(message):
    """Every URL that a reader could click. ASSUMED(bare-domain): a bare domain links in `text`, not in blocks."""
    automatic = re.findall(r"https?://\S+|\b[\w-]+\.(?:com|org|net|io)\b", message.get("text") or "")
    return automatic + [part["url"] for part in walk(message.get("blocks") or []) if part.get("type") == "link"]


def shown(message):
    """A message's words as a reader sees them, without its buttons."""

    def words(part):
        if isinstance(part.get("text"), str):
            return part["text"]
        if part.get("type") == "table":
            return "\n".join(" | ".join(map(words, row)) for row in part["rows"])
        children = [part["text"]] if "text" in part else part.get("elements", [])
        return ("" if part.get("type") in PARTS else "\n").join(map(words, children))

    return re.sub(
        "[\u200e\u200f\u2066-\u2069]",
        "",
        "\n".join(words(b) for b in message.get("blocks") or [] if b["type"] != "actions"),
    )
