"""The paragraphs of a Word 97–2003 file, as they read with their tracked changes accepted."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from bot.sources.extract.builder import add_link
from bot.sources.extract.converted import doc_format as word
from bot.sources.extract.converted.doc_format import Properties, Run, WordFile
from bot.sources.extract.converted.fields import Field
from bot.sources.extract.formatting import StyledText, in_font, joined, shifted

_TOKEN = re.compile(r"[^\x00-\x1f]+|.", re.DOTALL)
_CHARACTERS = {"\t": "\t", "\v": "\n", "\f": "\n", "\x0e": "\n", "\x1e": "-"}
_OBJECT, _FIELD_START, _FIELD_RESULT, _FIELD_END = "\x01", "\x13", "\x14", "\x15"
_POSITIONS = {1: "superscript", 2: "subscript"}
_COLOUR, _OLD_COLOUR, _WHITE, _OLD_WHITE = 0x6870, 0x2A42, 0xFFFFFF, 8
# A highlight, a run's or a paragraph's shading, an outline, a shadow or a relief. A table's cells may be shaded too.
_SHOWING_WHITE = (0x2A0C, 0x4866, 0xCA71, 0x442D, 0xC64D, 0x0838, 0x0839, 0x0854, 0x0858, word.IN_TABLE)
_LONGEST_INSTRUCTION = 5_000


class Paragraph(NamedTuple):
    """A paragraph's text, and the character that ends it, which bears its style, list and place in a table."""

    text: str
    end: Run
    references: list[int]  # the positions at which it refers to notes and comments

    @property
    def is_gone(self) -> bool:
        return not self.text and _is_hidden(self.end.properties)


class ParagraphReader:
    """Reads every story of a file. `marks` gives the text of the note reference at each position."""

    def __init__(self, file: WordFile, marks: Mapping[int, str]) -> None:
        self.links: list[str] = []
        self._file = file
        self._marks = marks
        self._fields: list[Field] = []  # those that are open
        self._unfinished: list[Field] = []  # those whose instruction is being read

    def paragraphs(self) -> Iterator[Paragraph]:
        texts: list[StyledText] = []
        references: list[int] = []
        for run in self._file.runs():
            at = 0
            for token in _TOKEN.findall(run.text):
                position, offset = run.position + at, run.offset + at * run.width
                at += len(token) if run.width == 1 else len(token.encode("utf-16-le")) // 2
                if token in ("\r", "\a") or (token == "\f" and run.ends_paragraph and run.text.endswith(token)):
                    yield Paragraph(joined(texts).strip(), run._replace(position=position, offset=offset), references)
                    texts, references = [], []
                elif (shown := self._shown(token, run.properties)) is not None and not _is_hidden(run.properties):
                    references += [position] if position in self._marks else []
                    texts.append(
                        StyledText(self._marks[position])
                        if position in self._marks
                        else self._styled(shown, run.properties)
                    )

    def _shown(self, token: str, properties: Properties) -> str | None:
        """The text that a token shows, or None if it is part of a field's instruction."""
        if token == _FIELD_START:
            self._fields.append(field := Field())
            self._unfinished.append(field)
        elif token in (_FIELD_RESULT, _FIELD_END) and self._fields:
            field = self._fields[-1]
            if self._unfinished and self._unfinished[-1] is field:
                self._unfinished.pop()
            if token == _FIELD_END and self._fields.pop() and not self._unfinished:
                add_link(self.links, "" if _is_hidden(properties) else field.link)
                return field.drawn()
        elif self._unfinished:
            field = self._unfinished[-1]
            field.instruction = (field.instruction + token)[:_LONGEST_INSTRUCTION]
            if token == _OBJECT and "FORM" in field.instruction and word.DATA in properties:
                self._file.read_form_field(properties[word.DATA], field)
        else:
            text = _CHARACTERS.get(token, "") if token < " " else self._in_font(token, properties)
            if self._fields and text.strip():
                self._fields[-1].has_result = True
            return text
        return None

    def _in_font(self, text: str, properties: Properties) -> str:
        font = properties.get(word.FONT, 0)
        if word.SYMBOL in properties and not text.strip("("):  # A bracket stands in for the symbol.
            code, font = divmod(properties[word.SYMBOL], 2**16)
            text = chr(code) * len(text)
        return in_font(text, self._file.fonts.get(font))

    def _styled(self, text: str, properties: Properties) -> StyledText:
        shift = (properties.get(word.SHIFT, 0) + 2**15) % 2**16 - 2**15
        position = _POSITIONS.get(properties.get(word.POSITION, 0)) or shifted(shift, "half-points")
        struck = bool(properties.get(word.STRUCK) or properties.get(word.DOUBLY_STRUCK))
        is_white = properties[_COLOUR] == _WHITE if _COLOUR in properties else properties.get(_OLD_COLOUR) == _OLD_WHITE
        is_unseen = is_white and not self._file.has_backdrop and not any(map(properties.get, _SHOWING_WHITE))
        return StyledText(text, struck, position, "hidden" if is_unseen else None)


def _is_hidden(properties: Properties) -> bool:
    return bool(properties.get(word.HIDDEN) or properties.get(word.DELETED))
