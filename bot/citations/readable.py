"""A source's text as a reader sees it, with a mapping back to its offsets in the source."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from bot.citations.markup import Edit, Markup, find_markup
from bot.content import Form, Range
from bot.text.characters import STOPS, UNSPACED
from bot.text.dialect import FRONT_MATTER

BREAK = "\n\n"
SENTENCE_END = re.compile(rf"[{STOPS}:：][\"'”’»)\]」』）]*(?:\[\w{{1,3}}\])*$")

_LINE = re.compile(r"\S(?:[^\r\n\f]*\S)?")
# A sign before a number is the number's: >65 years, - 5%.
_LINE_OPENING = re.compile(
    r"(?P<signs>(?:>[ \t]*+(?![=\d]))*(?:[*+•-][ \t]+(?![\d.,]+\s*[%°]))*)"
    r"(?P<item>(?P<number>\d{1,3})[.)][ \t]+)?\[?(?P<heading>#{1,6}[ \t]+)?"
)
# Dots, arrows, shapes, ticks, emoji, and the private characters of symbol fonts. None of them continues a sentence.
_BULLET = re.compile("[•‣⁃\u25a0-\u27bf\u2b00-\u2bff\ue000-\uf8ff\U0001f300-\U0001faff]")
_COUNT = r"\d{1,3}|[ivx]{1,5}|[IVX]{1,5}|[一二三四五六七八九十]{1,3}|(?P<letter>[^\W\d_])(?P=letter)?"
_LABEL = re.compile(
    r"(?P<indent>[ \t>\u3000]*+)(?:\*\*)?(?:"
    rf"{_BULLET.pattern}|[・①-⑳]|(?:[*+·→⇒–—-]|o(?=\s[^a-z]))\s"
    rf"|(?P<open>[(（\[])?(?P<count>{_COUNT})(?P<close>[.)\]](?=(?:\*\*)?\s|[{UNSPACED}])|[）、]|．(?!\d))"
    r"|(?P<section>(?:\d{1,3}\.){1,5})(?P<last>\d{1,3})\.?(?=\s+[^\sa-z%]))"
)
_FIRST_COUNTS = ("0", "1", "１", "a", "A", "i", "I", "א", "а", "α", "أ", "一")
_BOLD_LINE = re.compile(r"[ \t>]*+(?:\*\*\*?[^*\n]++\*?\*\*|__[^_\n]++__)[:：]?[ \t\r]*+$", re.MULTILINE)
_RULE = re.compile(r"[-=*_|: \t]+")
_LINK_HEADING = re.compile(r"\)\[(#{1,6} )")
# A PDF's running header or footer, or a comment. Like a heading, it is no part of a sentence beside it.
_ASIDE = re.compile(r"Page (?:header|footer): |\[(?:comment|insertion)(?::| by | on )")
_WRAPPED_WIDTH, _NARROW_COLUMN = 40, 20
_LONGEST_OPENING = 200  # of the markup before a line's first word
_BATCH = 20_000
_START = itemgetter(0)


class Label(NamedTuple):
    """A list item's bullet or number."""

    indent: int
    style: str  # the same for the items of one list; empty for bullets
    may_be_first: bool


class Readable:
    """A source's text without its markup.

    A blank line in `text` ends a block. A single line break may fall inside a sentence.
    """

    def __init__(
        self,
        raw: str,
        form: Form = "markdown",
        code: Sequence[Range] = (),
        titles: Container[int] = (),
        changes: Sequence[tuple[int, Form]] = (),
    ) -> None:
        """`code` lies in code blocks whose fences are outside `raw`. `titles` are where unmarked headings begin.

        `changes` are the offsets from which the text is in another form, as in an archive.
        """
        self._forms = [(0, form), *changes]
        ends = [*(start for start, _ in changes), len(raw)]
        plain = [(start, end) for (start, each), end in zip(self._forms, ends, strict=True) if each != "markdown"]
        markdown = form == "markdown"
        markup = find_markup(raw, [*code, *plain]) if markdown or changes else Markup(fences=plain)
        self._headings: list[Range] = []
        self._front_matter = match.end() if markdown and (match := FRONT_MATTER.match(raw)) else 0
        self._item_numbers = {0}
        self._links = sorted(markup.links)
        self._fences = markup.fences
        self._titles = titles
        self.raw = raw
        # Of each piece of `text`: where it starts there, and where it starts and ends in `raw`.
        self._starts, self._raw_starts, self._raw_ends = array("q"), array("q"), array("q")
        self.text = self._apply(_in_order(markup.edits, self._line_edits()))

    def to_raw(self, start: int, end: int) -> Range:
        first, last = bisect_right(self._starts, start) - 1, bisect_right(self._starts, end - 1) - 1
        ends_piece = end == (self._starts[last + 1] if last + 1 < len(self._starts) else len(self.text))
        raw_end = self._raw_ends[last] if ends_piece else self._raw_starts[last] + end - self._starts[last]
        return self._raw_starts[first] + start - self._starts[first], raw_end

    def from_raw(self, start: int, end: int) -> Range:
        return trimmed(self.text, self._offset(start), self._offset(end))

    def form_at(self, offset: int) -> Form:
        return self._form_in_raw(self._in_raw(offset))

    def is_heading(self, offset: int) -> bool:
        return _holds(self._headings, self._in_raw(offset))

    def is_code(self, offset: int) -> bool:
        return self.form_at(offset) == "markdown" and _holds(self._fences, self._in_raw(offset))

    def label_at(self, start: int) -> Label | None:
        """The label of the list item whose block begins at `start`."""
        match = _LABEL.match(self.raw, self._line_start(start))
        if not match or self.is_code(start):
            return None
        count = match["count"] or match["last"] or "1"
        numbering = f"{match['open'] or ''}{_numbering_of(count)}{match['close']}"
        style = numbering if match["count"] else match["section"] or ""
        return Label(len(match["indent"].expandtabs(4)), style, count in _FIRST_COUNTS)

    def is_bold_line(self, start: int) -> bool:
        """Whether the block at `start` begins with a line that is bold from end to end."""
        return self.form_at(start) == "markdown" and bool(_BOLD_LINE.match(self.raw, self._line_start(start)))

    def indent_at(self, start: int) -> int:
        opening = self.raw[self._line_start(start) : self._in_raw(start)].expandtabs(4)
        return len(opening) - len(opening.lstrip())

    def may_be_wrapped(self, end: int, start: int) -> bool:
        """Whether the break between two blocks is one line break, in a text where those can fall anywhere."""
        return self.form_at(start) != "lines" and self.raw.count("\n", self._in_raw(end - 1), self._in_raw(start)) == 1

    def is_apart(self, start: int, end: int) -> bool:
        """Whether the range is front matter, or nothing but a link's words."""
        raw_start, raw_end = self.to_raw(start, end)
        in_link = _holds(self._links, raw_start) and _holds(self._links, raw_end - 1)
        return raw_start < self._front_matter or (in_link and not SENTENCE_END.search(self.text[start:end]))

    def _form_in_raw(self, offset: int) -> Form:
        return self._forms[bisect_right(self._forms, offset, lo=1, key=_START) - 1][1]

    def _in_raw(self, offset: int) -> int:
        return self.to_raw(offset, offset + 1)[0]

    def _line_start(self, offset: int) -> int:
        at = self._in_raw(offset)
        reach = max(at - _LONGEST_OPENING, 0)
        return self.raw.rfind("\n", reach, at) + 1 or reach

    def _offset(self, raw_offset: int) -> int:
        piece = bisect_right(self._raw_starts, raw_offset) - 1
        if piece < 0:
            return 0
        limit = self._starts[piece + 1] if piece + 1 < len(self._starts) else len(self.text)
        return min(self._starts[piece] + raw_offset - self._raw_starts[piece], limit)

    def _apply(self, edits: Iterable[Edit]) -> str:
        raw, done, length, texts = self.raw, 0, 0, []
        for start, end, new in edits:
            if start < done:  # within an edit already made, such as a link in an image's description
                done = max(done, end)
                continue
            for first, last, text in ((done, start, raw[done:start]), (start, end, new)):
                if text:
                    self._starts.append(length)
                    self._raw_starts.append(first)
                    self._raw_ends.append(last)
                    texts.append(text)
                    length += len(text)
            done = end
        return "".join(texts)

    def _line_edits(self) -> Iterator[Edit]:
        raw, previous, heading = self.raw, (0, 0), False
        for start, end in _lines(raw):
            literal = _holds(self._fences, start)
            markup = [] if literal else self._line_markup(start, end)
            is_aside = self._form_in_raw(start) == "wrapped" and bool(_ASIDE.match(raw, start))
            joint = BREAK if heading or markup or is_aside else self._joint(previous, (start, end), literal)
            yield previous[1], start, joint if previous[1] else ""
            yield from markup
            previous = start, end
            heading = (
                is_aside or start in self._titles or (bool(markup) and any(raw[edit[0]] == "#" for edit in markup))
            )
            if heading:
                self._headings.append(previous)
            elif not literal and (inner := _LINK_HEADING.search(raw, start, end)):  # one card ends, the next begins
                yield *inner.span(1), BREAK
                self._headings.append((inner.end(), end))
        yield previous[1], len(raw), ""
        yield len(raw), len(raw), ""

    def _line_markup(self, start: int, end: int) -> list[Edit]:
        """A line's bullets, quote marks and heading signs, a table row's outer bars, or all of a rule."""
        raw = self.raw
        if raw[start].isalpha() and raw[end - 1] != "|":
            return []
        if _RULE.fullmatch(raw, start, end):
            return [(start, end, "")]
        ranges = []
        if match := _LINE_OPENING.match(raw, start, end):
            ranges = [(start, match.end("signs")), match.span("heading")]
            # Only a number that counts on from another is a list's. "31. Dezember" may begin a line too.
            if match["item"] and (number := int(match["number"])) - 1 in self._item_numbers:
                self._item_numbers.add(number)
                ranges.append(match.span("item"))
        if raw[start] == "|":
            ranges.append((start, end - len(raw[start + 1 : end].lstrip())))
        if raw[end - 1] == "|":
            ranges.append((start + len(raw[start : end - 1].rstrip()), end))
        return [(first, last, "") for first, last in ranges if last > first]

    def _joint(self, previous: Range, following: Range, literal: bool) -> str:
        """What the break between two lines means. Some converters end a paragraph with one, others only wrap a line."""
        raw, (start, end) = self.raw, following
        line, gap = raw[previous[0] : previous[1]], raw[previous[1] : start]
        form = self._form_in_raw(start)
        if gap.count("\n") > 1 or form == "lines" or (" | " in line and " | " in raw[start:end]):
            return BREAK
        label = _LABEL.match(raw, start)
        if label and (_BULLET.match(label[0]) or re.search(r"[.:]$|;(?: \w{1,6})?$", line[-9:])):
            return BREAK
        if not literal and _BOLD_LINE.match(raw, start):
            return BREAK
        if raw[start].islower() and not (literal and form == "markdown"):
            # The page keeps a line break in code, after two spaces, and in indented text, so a link must not cross it.
            return "\n" if literal or gap.startswith("  ") or gap.endswith("    ") else " "
        in_column = form == "wrapped" and len(line) >= max(_NARROW_COLUMN, (end - start) * 3 // 4)
        finished = SENTENCE_END.search(line[-12:]) or _holds(self._links, previous[1] - 1)
        return "\n" if (in_column or len(line) >= _WRAPPED_WIDTH) and not finished else BREAK


def _numbering_of(count: str) -> str:
    """The first count of the series that this one belongs to."""
    if count.isdigit():
        return "1"
    first = "i" if re.fullmatch("[ivx]+", count, re.IGNORECASE) else "a"
    return first.upper() if count.isupper() else first


def _in_order(inline: list[Edit], by_line: Iterator[Edit]) -> Iterator[Edit]:
    """The edits by where they start, the longer first. Batches are used, since a sort blocks other threads."""
    inline.sort(key=_START)
    taken = 0
    while batch := list(islice(by_line, _BATCH)):
        due = bisect_right(inline, max(map(_START, batch)), taken, key=_START)
        batch, taken = batch + inline[taken:due], due
        batch.sort(key=itemgetter(1), reverse=True)
        yield from sorted(batch, key=_START)


def _lines(text: str) -> Iterator[Range]:
    """Each line that is not blank, without the white space around it."""
    return map(re.Match.span, _LINE.finditer(text))


def trimmed(text: str, start: int, end: int) -> Range:
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())


def _holds(ranges: list[Range], offset: int) -> bool:
    index = bisect_right(ranges, offset, key=_START) - 1
    return index >= 0 and offset < ranges[index][1]
