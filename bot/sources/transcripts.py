"""Putting the transcripts of a file's pictures into its text."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, groupby

from bot.content import Content, Picture
from bot.sources.extract.builder import ContentBuilder
from bot.sources.extract.tables import SEPARATOR, TableRow, row_line
from bot.text.characters import encodable


def with_transcripts(content: Content, transcripts: Sequence[tuple[Picture, str]]) -> Content:
    """A copy of `content` with each transcript at the end of its picture's page, or else of the text.

    The transcripts are in the order of their pages. Each picture learns the range of its own.
    """
    content = content.model_copy(update={"form": content.form if content.text.strip() else "wrapped"})
    page_ends = [*content.page_starts[1:], len(content.text)]
    places = [page_ends[picture.page - 1] if picture.page else len(content.text) for picture, _ in transcripts]
    pieces = [_laid_out(text) for _, text in transcripts]
    added = [0, *accumulate(len(piece.text) for piece in pieces)]

    def moved(offset: int) -> int:
        return offset + added[bisect_right(places, offset)]

    tables = [(moved(start), end + added[bisect_left(places, end)]) for start, end in content.tables]
    text, ranges = [], []
    for index, ((picture, _), place, piece) in enumerate(zip(transcripts, places, pieces, strict=True)):
        text += [content.text[places[index - 1] if index else 0 : place], piece.text]
        top = place + added[index]
        tables += [(top + start, top + end) for start, end in piece.tables]
        picture.transcript = top, top + len(piece.text)
        ranges.append(picture.transcript)
    pages = [picture.page or len(content.page_starts) for picture, _ in transcripts]
    content.page_starts = [start + added[bisect_left(pages, page)] for page, start in enumerate(content.page_starts, 1)]
    content.outline = [heading.model_copy(update={"offset": moved(heading.offset)}) for heading in content.outline]
    content.text = "".join([*text, content.text[places[-1] if places else 0 :]])
    content.tables, content.transcripts = sorted(tables), ranges
    return content


def _laid_out(transcript: str) -> Content:
    """A transcript with its tables marked, whose rows are the lines that have cell borders."""
    builder = ContentBuilder("wrapped")
    for is_table, lines in groupby(encodable(transcript).strip().splitlines(), lambda line: "|" in line):
        if is_table:
            builder.table([TableRow(row_line(line.split(SEPARATOR.strip()))) for line in lines])
        else:
            builder.write("".join(f"{line}\n" for line in lines))
    return builder.finish()
