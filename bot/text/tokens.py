"""How many tokens a text takes, for estimates of cost and for recognising a page that web fetch cut."""

CHARS_PER_TOKEN = 2.5


def tokens_in(text: str) -> float:
    """An estimate. A character beyond ASCII counts once for each of its bytes, which errs on the high side."""
    return len(text.encode(errors="replace")) / CHARS_PER_TOKEN
