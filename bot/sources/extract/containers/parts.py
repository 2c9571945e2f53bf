"""Joining the contents of several files into one, whose parts are the files or their pages."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

from bot.content import Content, Form
from bot.errors import Problem, SourceError
from bot.sources.extract import limits
from bot.sources.extract.builder import ContentBuilder, check_length, check_pages, clean
from bot.sources.extract.containers.unpacking import Unpacker, as_source_error
from bot.text.characters import one_line

Member = tuple[str, Callable[[], Content]]  # a file's name, and how to read it

_NAME_LENGTH = 120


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
        """The whole. Each part keeps the form of its content."""
        builder = ContentBuilder("wrapped", "part")
        whole, forms = Content(), dict[int, Form]()
        page, label = 0, ""
        for content, labels, is_note in self._pieces:
            if not (labels or is_note) and forms.get(page, content.form) != content.form:
                labels = [label]  # A further body in another form needs its own part.
            label = next(filter(None, reversed(labels)), label)
            first = page + 1 if labels and labels[0] else page
            page += sum(map(bool, labels))
            if not is_note:
                forms |= {at: content.form_at(start) for at, start in enumerate(content.page_starts or [0], first)}
            whole.tables += [(start + builder.length, end + builder.length) for start, end in content.tables]
            whole.pictures += [
                each.model_copy(update={"page": first + (each.page or 1) - 1}) for each in content.pictures
            ]
            whole.pages_left += [first + each - 1 for each in content.pages_left]
            _write(builder, content, labels)
        whole.form = next(iter(forms.values()), "wrapped")
        if len(set(forms.values())) > 1:
            whole.page_forms = [forms.get(each, "wrapped") for each in range(1, page + 1)]
        whole.has_unread_parts = bool(self.problems) or any(piece.content.has_unread_parts for piece in self._pieces)
        collected = ("form", "page_forms", "tables", "pictures", "pages_left", "has_unread_parts")
        return builder.finish(title).model_copy(update={name: getattr(whole, name) for name in collected})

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
