"""Joining the contents of several files into one, whose parts are the files or their pages."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import NamedTuple

from bot.content import Content, Form
from bot.errors import Problem, SourceError
from bot.sources.extract import limits
from bot.sources.extract.builder import ContentBuilder, check_length, check_pages, clean
from bot.sources.extract.containers.unpacking import Unpacker, as_source_error
from bot.sources.extract.html.page import _MARKUP
from bot.text.characters import one_line

Member = tuple[str, Callable[[], Content]]  # a file's name, and how to read it

_NAME_LENGTH = 120
# What else Markdown would read differently: a bar that is no cell's border, and a row whose first cell is empty.
_NOT_MARKDOWN = [(_MARKUP, "\\"), (re.compile(r"(?<=\S)\||(?<= )\|(?=\S)"), "\\"), (re.compile(r"(?m)^(?= \| )"), "| ")]


class _Piece(NamedTuple):
    content: Content
    labels: list[str]  # of its pages. Without any, it continues the part before it.
    is_note: bool = False  # Notes are whole lines with blank lines between them, which every form reads alike.


class Parts:
    """Collects contents in order, within the limits on one source."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []  # of the members that could not be read
        self._pieces: list[_Piece] = []
        self._characters = self._pages = self._pictures = 0

    def note(self, lines: Iterable[str], label: str | None = None) -> None:
        """Add lines that are no file's own, such as an email's sender. A label starts a part."""
        text = "".join(f"{' '.join(clean(line).split())}\n\n" for line in lines)
        self._append(_Piece(Content(text=text, form="wrapped"), [] if label is None else [label], is_note=True))

    def add(self, content: Content, label: str | None = None) -> None:
        """Add a content without pages. A label starts a part."""
        self._append(_Piece(content, [] if label is None else [label]))

    def add_members(self, members: Iterable[Member], unpacker: Unpacker, kind: str) -> None:
        """Add each file under its name, or else the reason why it cannot be read."""
        with unpacker.deeper():
            for path, read in members:
                name = one_line(clean(path)[-_NAME_LENGTH:])
                try:
                    with as_source_error():
                        content = read()
                except SourceError as error:
                    unpacker.count(0)  # The limit on the total ends the whole source.
                    self.problems.append(error.problem)
                    self.note([f"[{kind} not read, {error.problem.replace('_', ' ')}: {name}]"], name)
                else:
                    first, *others = _labels(name, content)
                    self.note([f"[{kind}: {name}]"], first)
                    self._append(_Piece(content, ["", *others]))

    def finish(self, title: str = "") -> Content:
        """The whole, in the form that all the contents share, or else in Markdown, which can express the others."""
        forms = {piece.content.form for piece in self._pieces if not piece.is_note and piece.content.text.strip()}
        form: Form = forms.pop() if len(forms) == 1 else "markdown"
        builder, rest, page = ContentBuilder(form, "part"), Content(), 0
        for content, labels, _ in self._pieces:
            if content.form != form == "markdown":
                content = _as_markdown(content)
            first = page + 1 if labels and labels[0] else page
            page += sum(map(bool, labels))
            rest.tables += [(start + builder.length, end + builder.length) for start, end in content.tables]
            rest.pictures += [
                each.model_copy(update={"page": first + (each.page or 1) - 1}) for each in content.pictures
            ]
            rest.pages_left += [first + each - 1 for each in content.pages_left]
            _write(builder, content, labels)
        return builder.finish(title).model_copy(
            update={"tables": rest.tables, "pictures": rest.pictures, "pages_left": rest.pages_left}
        )

    def _append(self, piece: _Piece) -> None:
        content = piece.content
        self._characters += len(content.text)
        self._pages += sum(map(bool, piece.labels))
        check_length(self._characters)
        check_pages(self._pages)
        # A page is drawn whole or not at all. One that has its text is not left for want of its picture.
        beyond = content.pictures[limits.SCANNED_PAGES - self._pictures :]
        dropped = {picture.page for picture in beyond}
        content.pictures = [picture for picture in content.pictures if picture.page not in dropped]
        content.pages_left = sorted({*content.pages_left, *(each.page or 1 for each in beyond if not each.has_text)})
        self._pictures += len(content.pictures)
        self._pieces.append(piece)


def _labels(name: str, content: Content) -> list[str]:
    """The label of each of a member's pages, such as "contract.pdf, p. 3"."""

    def place(page: int) -> str:
        label = content.label_of(page)
        if content.unit == "page":
            return f"p. {page} (printed {label})" if label else f"p. {page}"
        return label if label and content.unit == "part" else f"{content.unit} {label or page}"

    return [f"{name}, {place(page)}" for page in range(1, len(content.page_starts) + 1)] or [name]


def _write(builder: ContentBuilder, content: Content, labels: list[str]) -> None:
    for heading in content.outline:
        builder.mark_heading(heading.level, heading.title, builder.length + heading.offset)
    for link in content.links:
        builder.link(link)
    edges = [0, *content.page_starts[1:], len(content.text)]
    for label, (start, end) in zip(labels or [""], pairwise(edges), strict=True):
        if label:
            builder.start_page(label)
        builder.write(content.text[start:end])
    if not content.text.endswith("\n\n"):
        builder.write("\n" if content.text.endswith("\n") else "\n\n")


def _as_markdown(content: Content) -> Content:
    """Plain text written as Markdown that shows the same characters, lines and cells."""
    text = content.text
    found = {match.start(): sign for pattern, sign in _NOT_MARKDOWN for match in pattern.finditer(text)}
    insertions = list(found.items())
    if content.form == "lines":
        insertions[:0] = [(heading.offset, "#" * min(heading.level, 6) + " ") for heading in content.outline]
        insertions += [(match.start(), "\n") for match in re.finditer(r"(?<=[^\n])\n(?!\n)", text)]
    insertions.sort(key=itemgetter(0))
    places = [place for place, _ in insertions]
    added = [0, *accumulate(len(sign) for _, sign in insertions)]

    def moved(offset: int) -> int:
        return offset + added[bisect_left(places, offset)]

    pieces = (
        sign + text[start:end] for (start, sign), end in zip([(0, ""), *insertions], [*places, None], strict=True)
    )
    changes = {
        "text": "".join(pieces),
        "page_starts": list(map(moved, content.page_starts)),
        "tables": [(moved(start), moved(end)) for start, end in content.tables],
        "outline": [each.model_copy(update={"offset": moved(each.offset)}) for each in content.outline],
    }
    return content.model_copy(update=changes)
