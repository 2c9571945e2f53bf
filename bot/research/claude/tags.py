"""The tags that set untrusted text apart in a request."""

import re

from bot.text.characters import printable

_OURS = re.compile(r"<(?=/?(?:question|message|forwarded|passage|text|source|statement|quote|around)\b)", re.IGNORECASE)


def escape_tags(text: str) -> str:
    """Changes anything in `text` that could close one of our tags or pass for one."""
    return _OURS.sub("‹", printable(text))


def tagged(tag: str, text: str, **attributes: object) -> str:
    values = {name: re.sub(r'["<>\n]', "", printable(str(value))) for name, value in attributes.items() if value}
    opening = "".join(f' {name}="{value}"' for name, value in values.items() if value)
    return f"<{tag}{opening}>{escape_tags(text)}</{tag}>"
