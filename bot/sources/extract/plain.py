"""Text that is kept as it is written: Markdown, prose, logs and code."""

import re

from bot.content import Content, Form
from bot.sources.extract.draft import Draft, clean
from bot.sources.extract.tables import Row, row_line

_PROSE_SUFFIXES = {"", ".txt", ".text", ".rst", ".adoc"}
_NOT_PROSE = re.compile(r"^\W{0,2}(\d{4}-\d\d-\d\d|\w{3} +\d+ \d\d:|\d\d:\d\d|[A-Z]{4,7}\b[]:])|[{}=]|\S\t|;$")
_BLOCK = re.compile(
    r"\A---\n(?s:.*?)\n---$"
    r"|^ {0,3}(?P<fence>`{3,}+|~{3,}+)[^`\n]*+$(?s:.*?)(?:^ {0,3}(?P=fence)|\Z)"
    r"|^ {0,3}(?P<signs>#{1,6})[ \t]++(?P<title>.*)"
    r"|^(?P<header>[^|\n]*+\|.*+)\n(?=[^|\n]*+\|)[ \t|:]*+-[-| \t:]*+$(?P<body>(?:\n[^|\n]*+\|.*+)++\n?)"
    r"|(?:\A|(?<=\n\n))(?P<underlined>\w.*+)\n(?P<rule>=++|--++)[ \t]*+$",
    re.MULTILINE,
)


def read_lines(text: str) -> Content:
    return _line_for_line(text, "lines").finish()


def read_plain(text: str, suffix: str) -> Content:
    prose = suffix in _PROSE_SUFFIXES and _is_prose(text[:20_000])
    return _line_for_line(text, "wrapped" if prose else "lines").finish()


def read_markdown(text: str) -> Content:
    draft = _line_for_line(text, "markdown")
    content = draft.finish()
    for block in _BLOCK.finditer(content.text):
        if block["signs"]:
            title = block["title"].rstrip()
            unclosed = title.rstrip("#")
            draft.mark_heading(len(block["signs"]), unclosed if unclosed.endswith(" ") else title, block.start())
        elif block["header"]:
            rows = [Row(row_line(block["header"].split("|")), is_header=True), Row("body", is_header=False)]
            draft.mark_tables(rows, [block.span("header"), block.span("body")])
        elif block["rule"]:
            draft.mark_heading(1 if "=" in block["rule"] else 2, block["underlined"], block.start())
    return draft.finish()


def _line_for_line(text: str, form: Form) -> Draft:
    if "\n" in text:  # Editors then count no line for a lone carriage return, as in a progress bar.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", " ")
    draft = Draft(form)
    draft.write(text)
    return draft


def _is_prose(sample: str) -> bool:
    lines = [line for line in map(str.strip, clean(sample).split("\n")) if line]
    wordy = [line for line in lines if sum(map(str.isalpha, line)) * 2 > len(line) and not _NOT_PROSE.search(line)]
    return sum(map(len, wordy)) >= 0.7 * sum(map(len, lines))
