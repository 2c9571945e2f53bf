"""CSV, TSV and other delimited text. Values stay as they are written."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import StringIO
from itertools import islice

from bot.content import Content
from bot.sources.extract import limits
from bot.sources.extract.builder import ContentBuilder, clean

_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_DELIMITERS = "\t;,|"  # The earlier wins a tie, since commas are common within values.


def read_delimited(text: str) -> Content:
    csv.field_size_limit(4 * limits.CHARACTERS)
    text = clean(text)
    if declaration := _DECLARATION.match(text):
        text, delimiter = text[declaration.end() :], declaration[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _agreeing_rows(text[:100_000], candidate))
    builder = ContentBuilder("lines")
    builder.sheet(_rows(text, delimiter))
    return builder.finish()


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(StringIO(_with_stray_quotes_kept(text, delimiter)), delimiter=delimiter, skipinitialspace=True)


def _with_stray_quotes_kept(text: str, delimiter: str) -> str:
    """Escape each quotation mark that opens a cell without closing it, or `csv` would merge the rows after it."""
    if '"' not in text:
        return text
    ends = re.escape(delimiter) + r"\n"
    # Tabs and line ends between two marks are rows, not a value.
    rows = r'(?!(?=[^"\t]*+\t)[^"\n]*+\n)' if delimiter == "\t" else ""
    enclosed = rf'"{rows}(?:[^"]++|"")*+" *+(?![^{ends}])'
    stray = rf'"(?:[^"\t\n]*+(?<![{ends}])")?[^{ends}]*+'
    cell = re.compile(rf"(?<![^{ends}]) *+(?:{enclosed}|({stray}))")
    return cell.sub(lambda found: '"' + found[1].replace('"', '""') + '"' if found[1] else found[0], text)


def _agreeing_rows(sample: str, delimiter: str) -> float:
    """The share of rows that have the usual number of cells. `csv.Sniffer` is misled by titles and decimal commas."""
    widths = Counter(len(row) for row in islice(_rows(sample, delimiter), 200) if row)
    return max((count / widths.total() for width, count in widths.items() if width > 1), default=0)
