"""Generated pages, answers and files. A seed changes all of their words."""

import random
from dataclasses import dataclass

from tests.samples import html_page, pdf
from tests.sources.extract.files import docx, paragraph, pptx, row, shape, xlsx
from tests.standins.claude_script import Page, fetch, say, search

LAST_WORD = "Zyzzyva"  # of every answer: the call that carries it has posted the answer
_SENTENCE_CHARS = 135


@dataclass(frozen=True)
class Size:
    pages: int = 3
    characters: int = 30_000  # of each
    footnotes: int = 10
    words: int = 400


class Prose:
    def __init__(self, seed):
        self._chance = chance = random.Random(seed)
        self._vocabulary = ["".join(chance.choices("abcdefghiklmnoprstu", k=chance.randint(2, 9))) for _ in range(3000)]

    def words(self, count):
        return " ".join(self._chance.choices(self._vocabulary, k=count))

    def sentences(self, characters, *, links=False):
        """With `links`, four in ten have one, as on a fetched page."""

        def sentence():
            middle = f"[{self.words(2)}](https://example.org/{self.words(1)})" * (links and self._chance.random() < 0.4)
            return " ".join(f"{self.words(5).capitalize()} {middle} {self.words(self._chance.randint(7, 21))}.".split())

        return [sentence() for _ in range(max(characters // _SENTENCE_CHARS, 1))]

    def research(self, size):
        """The pages by URL, the steps of a turn that searches, fetches and cites them, and what it cites."""
        texts = {
            f"https://example.org/{self.words(1)}/{n}": self.sentences(size.characters, links=True)
            for n in range(size.pages)
        }
        cited = [self._chance.choice(self._chance.choice(list(texts.values()))) for _ in range(size.footnotes)]
        web = {url: Page(paragraphs(sentences), self.words(4)) for url, sentences in texts.items()}
        return web, [search(self.words(4), *web), *map(fetch, web), *self.claims(cited, size.words)], cited

    def claims(self, cited, words):
        each = words // len(cited)
        steps = [
            say(self.words(each).capitalize() + "." + ("\n\n" if n % 3 == 2 else " "), passage)
            for n, passage in enumerate(cited)
        ]
        return [*steps, say(f"{LAST_WORD}.")]

    def files(self, characters):
        """By suffix."""
        lines = self.sentences(characters)
        rows = [(f"lot-{number}", number, line) for number, line in enumerate(lines)]
        dozens = [lines[at : at + 12] for at in range(0, len(lines), 12)]
        return {
            "txt": paragraphs(lines).encode(),
            "html": html_page(*lines).encode(),
            "csv": "\n".join(f'{name},{number},"{line}"' for name, number, line in rows).encode(),
            "docx": docx("".join(map(paragraph, lines))),
            "pptx": pptx(*(shape(" ".join(dozen)) for dozen in dozens)),
            "xlsx": xlsx({"Lots": "".join(row(*cells) for cells in rows)}),
            "pdf": pdf(*("\n".join(line[:110] for line in dozen) for dozen in dozens)),
        }


def paragraphs(sentences):
    return "".join(text + ("\n\n" if number % 4 == 3 else " ") for number, text in enumerate(sentences))
