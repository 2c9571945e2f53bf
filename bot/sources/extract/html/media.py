"""Whether a CSS media query holds for a reader at a desktop screen."""

import operator
import re

_PIXELS = {"width": 1280, "height": 800}
_UNITS = {"px": 1, "em": 16, "rem": 16, "pt": 4 / 3, "": 1}
_FEATURES = {
    "orientation": "landscape",
    "hover": "hover",
    "any-hover": "hover",
    "pointer": "fine",
    "any-pointer": "fine",
    "prefers-color-scheme": "light",
    "prefers-reduced-motion": "no-preference",
    "forced-colors": "none",
}
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_LENGTH = re.compile(r"(\d*\.?\d+)([a-z]*)")
_LONGEST = 1000


def holds(queries: str) -> bool | None:
    """Whether any of the comma-separated `queries` holds. None if that depends on a feature that is not known."""
    if len(queries) > _LONGEST:
        return None
    return _any([_query(query.strip()) for query in re.split(r",|\bor\b", queries.lower())])


def _any(results: list[bool | None]) -> bool | None:
    return True if True in results else None if None in results else False


def _opposite(result: bool | None) -> bool | None:
    return None if result is None else not result


def _query(query: str) -> bool | None:
    if re.match(r"not\b", query):
        return _opposite(_query(query.removeprefix("not").strip()))
    terms = re.split(r"\band\b", query.removeprefix("only"))
    return _opposite(_any([_opposite(_term("".join(term.split()))) for term in terms]))


def _term(term: str) -> bool | None:
    if "(" not in term:
        return term in ("", "all", "screen")
    name, _, value = term.strip("()").replace("device-", "").partition(":")
    if name in _FEATURES:
        return value == _FEATURES[name] if value else None
    if value:
        name = re.sub(r"^(min-|max-|)(.*)", lambda m: m[2] + {"min-": ">=", "max-": "<=", "": "="}[m[1]], name) + value
    pieces = re.split(r"([<>]=?|=)", name)
    sizes = [size for size in map(_pixels, pieces[::2]) if size is not None]
    if len(pieces) == 1 or len(sizes) < len(pieces[::2]):
        return None
    return all(_COMPARISONS[sign](*sizes[index : index + 2]) for index, sign in enumerate(pieces[1::2]))


def _pixels(text: str) -> float | None:
    length = _LENGTH.fullmatch(text)
    return float(length[1]) * _UNITS[length[2]] if length and length[2] in _UNITS else _PIXELS.get(text)
