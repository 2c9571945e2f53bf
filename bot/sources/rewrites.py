"""Fixed rewrites from a page that only presents a document to the document itself."""

import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from bot.content import Content
from bot.settings import Settings
from bot.sources.rules import refusal_of
from bot.text.urls import site_of

_ARXIV = re.compile(r"arxiv\.org/abs/(\d{4}\.\d{4,5}(?:v\d+)?|[a-z-]+(?:\.[A-Z]{2})?/\d{7}(?:v\d+)?)/?")
_GITHUB = re.compile(r"github\.com/([\w.-]+/[\w.-]+)/blob/(.+/.+)")
_GOOGLE_DOC = re.compile(r"docs\.google\.com/document(?:/u/\d+)?/d/([\w-]{20,})(?:/(?:edit|view|preview)?)?")
# GitHub shows these rendered, without line numbers, unless it is asked for the plain text.
_RENDERED = re.compile(r"\.(?:mdx?|markdown|rst|adoc|asciidoc|org|textile|rdoc|pod|csv|tsv|ipynb|svg)$", re.IGNORECASE)


@dataclass(frozen=True)
class Rewrite:
    """The URL to download in place of a pasted one. `anchors` and `address` are as in `Content`."""

    url: str
    anchors: Literal["words", "lines", "none"]
    address: str = ""

    def placed(self, content: Content) -> Content:
        """A copy of `content` that says how footnotes link into this document."""
        anchors = "none" if self.anchors == "lines" and content.unit else self.anchors
        return content.model_copy(update={"anchors": anchors, "address": self.address})


def rewrite_of(url: str, settings: Settings) -> Rewrite | None:
    """The rewrite for `url`, or None if there is none or the domain rules exclude it."""
    page = site_of(url) + urlsplit(url).path
    rewrite = None
    if match := _ARXIV.fullmatch(page):
        paper = f"https://arxiv.org/pdf/{match[1]}"
        rewrite = Rewrite(paper, "words", paper)
    elif match := _GITHUB.fullmatch(page):
        shown = f"https://{page}" + ("?plain=1" if _RENDERED.search(page) else "")
        rewrite = Rewrite(f"https://raw.githubusercontent.com/{match[1]}/{match[2]}", "lines", shown)
    elif match := _GOOGLE_DOC.fullmatch(page):  # Its editor draws on a canvas, where a browser finds no words.
        rewrite = Rewrite(f"https://docs.google.com/document/d/{match[1]}/export?format=txt", "none")
    return rewrite if rewrite and not refusal_of(rewrite.url, settings) else None
