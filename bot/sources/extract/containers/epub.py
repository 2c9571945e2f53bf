"""EPUB books, whose chapters are read as web pages."""

import posixpath
import re
from functools import cache
from urllib.parse import unquote

from bot.content import Content
from bot.errors import SourceError
from bot.sources.extract.builder import check_pages
from bot.sources.extract.containers.archive import Archive
from bot.sources.extract.containers.parts import Parts
from bot.sources.extract.containers.unpacking import Unpacker
from bot.sources.extract.html.page import read_html
from bot.sources.extract.plain_text import decode

# In XHTML any element can close itself. An HTML parser would leave it open, to the end of the chapter.
_SELF_CLOSED = re.compile(r"<(?!br\b)([\w:]++)([^<>]*+)(?<=/)>")
_STYLE_SHEET = re.compile(r"""<link\s(?=[^<>]*?rel=["']stylesheet)[^<>]*?href=["']([^"'<>]++)[^<>]*+>""")


def read_epub(archive: Archive, unpacker: Unpacker) -> Content:
    home = archive.tree("META-INF/container.xml").findall(".//{*}rootfile")[0].attrib["full-path"]
    package = archive.tree(home)
    paths = {item.get("id"): _resolved(home, item.get("href", "")) for item in package.iterfind(".//{*}item")}
    chapters = dict.fromkeys(paths[entry.get("idref")] for entry in package.iterfind(".//{*}itemref"))
    check_pages(len(chapters))
    locked = archive.tree("META-INF/encryption.xml").iterfind(".//{*}CipherReference")
    if any(unquote(reference.get("URI", "")) in chapters for reference in locked):  # Fonts alone are often locked.
        raise SourceError("encrypted")

    @cache
    def text_of(path: str) -> str:
        return (decode(archive.read(path)) or "") if path in archive.members else ""

    def styled(chapter: str) -> str:
        def style(link: re.Match[str]) -> str:
            unpacker.count(len(sheet := text_of(_resolved(chapter, link[1]))))
            return f"<style>{sheet}</style>"

        return _SELF_CLOSED.sub(_closed, _STYLE_SHEET.sub(style, text_of(chapter)))

    parts = Parts()
    for chapter in chapters:
        if chapter not in archive.members:
            parts.note([f"[chapter not read, damaged: {chapter}]"], chapter)
        elif (content := read_html(styled(chapter))).text:
            parts.add(content, content.outline[0].title if content.outline else posixpath.basename(chapter))
    return parts.finish(package.findtext(".//{*}title", ""))


def _closed(tag: re.Match[str]) -> str:
    return f"<{tag[1]}{tag[2][:-1]}></{tag[1]}>"


def _resolved(source: str, href: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(source), unquote(href)))
