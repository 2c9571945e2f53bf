"""The words by which a claim is matched with the parts of a passage."""

import re

from bot.text.characters import UNSPACED

Terms = frozenset[str]

_TERM = re.compile(rf"(?=([{UNSPACED}]{{2}}))|(\d+(?:[.,]\d+)*|[^\W\d_{UNSPACED}]{{3,}})")
_COMMON = frozenset(
    ["the", "and", "for", "are", "was", "were", "with", "that", "this", "from", "has", "have", "its", "can", "also"]
)


def terms_of(text: str) -> Terms:
    """Crude stems, whole numbers, and pairs of characters where words have no spaces."""
    words = (pair or word for pair, word in _TERM.findall(text.casefold()))
    return frozenset(word if word[0].isdigit() else word[:5] for word in words if word not in _COMMON)


def figures_in(terms: Terms) -> Terms:
    return frozenset(term for term in terms if term[0].isdigit())
