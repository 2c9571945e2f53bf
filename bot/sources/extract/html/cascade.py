"""The style that each element of a page gets from its style sheets and its style attribute."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from bot.errors import SourceError
from bot.sources.extract.html.stylesheets import Declaration, Token, inline, rules, split

Style = dict[str, str]  # values by property
Specificity = tuple[int, int, int]  # ids, classes and tags
_Priority = tuple[bool, float, Specificity, int]  # importance, layer, specificity and order

# Most style attributes only place and colour things, and are not worth parsing.
_TELLING = re.compile(
    r"display|visibility|opacity|text-decoration|vertical-align|relative|clip|variant|-\d{3}|font(-size)?\s*:\s*0"
    r"|list-style|symbol|wingdings|webdings",
    re.IGNORECASE,
)
_COLOURING = re.compile("color|background|position", re.IGNORECASE)
# Lexbor refuses these states. Like :hover, none holds on a page that has just been opened.
_STATES = re.compile(r"(?<!\\):(?:focus-within|focus-visible|target|visited)(?![\w-])")
_LANGUAGE = re.compile(r"(?<!\\):lang\(([\w-]+)\)")
_STEP_COST = 50  # of starting a search or styling a match, in elements visited
_MOST_VISITS = 200_000_000
_UNLAYERED, _INLINE = 1e9, 2e9


class Styled(NamedTuple):
    """An element and the properties that are set on it, without those that it inherits."""

    node: LexborNode
    style: Style


def cascade(page: LexborHTMLParser, *, with_colours: bool) -> dict[int, Styled]:
    """Each element that has a style, by its id. Its colours are complete only if they are asked for."""
    styled: dict[int, Styled] = {}
    priorities: dict[int, dict[str, _Priority]] = {}
    for nodes, declarations in _matches(page, with_colours):
        for node in nodes:
            if (key := node.mem_id) not in styled:
                styled[key], priorities[key] = Styled(node, {}), {}
            style, winners = styled[key].style, priorities[key]
            for priority, (name, value, _) in declarations:
                if priority >= winners.get(name, priority):
                    style[name], winners[name] = value, priority
    return styled


def _matches(
    page: LexborHTMLParser, with_colours: bool
) -> Iterator[tuple[list[LexborNode], list[tuple[_Priority, Declaration]]]]:
    """Groups of elements, each with declarations that apply to them."""
    by_selector: dict[str, dict[str, tuple[tuple[bool, float, int], Declaration]]] = defaultdict(dict)
    for order, (selector, declarations, layer) in enumerate(rules(page, with_colours)):
        rank, best = _UNLAYERED if layer is None else layer, by_selector[selector]
        for each in declarations:
            entry = (each.important, -rank if each.important else rank, order), each
            if entry[0] >= best.get(each.name, entry)[0]:
                best[each.name] = entry
    if by_selector:
        index = _Index(page)
        for selector, best in by_selector.items():
            tokens = tinycss2.parse_component_value_list(selector)
            if nodes := index.select(selector, tokens):
                specificity = _specificity(tokens)
                yield nodes, [((first, rank, specificity, order), each) for (first, rank, order), each in best.values()]
    parsed = cache(inline)
    for node in page.css("[style]"):
        style = node.attrs.sget("style")
        if _TELLING.search(style) or (with_colours and _COLOURING.search(style)):
            yield [node], [((each.important, _INLINE, (0, 0, 0), 0), each) for each in parsed(style)]


class _Index:
    """A page's elements by tag, class, id and attribute, so that a selector is tried only where it can match."""

    def __init__(self, page: LexborHTMLParser) -> None:
        self._everything = page.css("*")
        self._nodes: dict[str, list[LexborNode]] = defaultdict(list)
        self._sizes: dict[int, int] = defaultdict(lambda: 1)  # the number of elements in each subtree
        self._scopes = cache(self._scope)
        self._visits = 0
        for node in reversed(self._everything):
            if parent := node.parent:
                self._sizes[parent.mem_id] += self._sizes[node.mem_id]
            self._nodes[(node.tag or "").lower()].append(node)
            for name, value in node.attributes.items():
                keys = [f"[{name}", f"[{name}={value or ''}"]
                if name == "class" and value:
                    keys += [f".{each}" for each in value.split()]
                for key in keys:
                    self._nodes[key.lower()].append(node)

    def select(self, selector: str, tokens: list[Token]) -> list[LexborNode]:
        whole = len(self._everything), self._everything[:1]
        cost, roots = min([whole, *(self._scopes(*key) for key in _keys(tokens))], key=lambda scope: scope[0])
        self._spend(cost)
        selector = _LANGUAGE.sub(r":is([lang|=\1],[lang|=\1] *)", _STATES.sub(":hover", selector))
        with suppress(SelectolaxError):  # The selector is invalid, or is for a pseudo-element.
            nodes = [node for root in roots for node in root.css(selector)]
            self._spend(len(nodes) * _STEP_COST)
            return nodes
        return []

    def _spend(self, visits: int) -> None:
        self._visits += visits
        if self._visits > _MOST_VISITS:
            raise SourceError("too_slow")

    def _scope(self, key: str, with_siblings: bool) -> tuple[int, list[LexborNode]]:
        """The cost of searching below the elements that have `key`, or below their parents, and those elements."""
        nodes = self._nodes.get(key.lower(), [])
        if with_siblings:
            nodes = list({node.parent.mem_id: node.parent for node in nodes if node.parent}.values())
        return sum(self._sizes[node.mem_id] + _STEP_COST for node in nodes), nodes


def _keys(tokens: list[Token]) -> Iterator[tuple[str, bool]]:
    """The index keys that a selector requires, each with whether the selector goes on to that element's siblings."""
    keys: list[str] = []
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        if token.type == "ident" and before != ":":
            keys.append(f".{token.value}" if before == "." else token.value)
        elif token.type == "hash":
            keys.append(f"[id={token.value}")
        elif token.type == "[] block":
            parts = [str(getattr(each, "value", "")) for each in token.content if each.type != "whitespace"]
            keys.append("[" + "".join(parts[: 3 if parts[1:2] == ["="] else 1]))
        elif token in ("+", "~", ">") or (token.type == "whitespace" and after not in ("+", "~")):
            yield from ((key, token in ("+", "~")) for key in keys)
            keys = []
    yield from ((key, False) for key in keys)


def _specificity(tokens: list[Token]) -> Specificity:
    counts: list[Specificity] = [(0, 0, 0)]
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "function" and token.lower_name in ("is", "not", "has"):
            counts.append(max(map(_specificity, split(token.arguments))))
        elif token.type == "hash":
            counts.append((1, 0, 0))
        elif token.type == "ident" and before not in (".", ":"):
            counts.append((0, 0, 1))
        elif token.type in ("ident", "[] block") or (token.type == "function" and token.lower_name != "where"):
            counts.append((0, 1, 0))
    ids, classes, tags = map(sum, zip(*counts, strict=True))
    return ids, classes, tags
