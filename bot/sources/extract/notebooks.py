"""Jupyter notebooks, cell by cell: their text, their code and what the code printed."""

import json
import re
from typing import Any

from bot.content import Content
from bot.sources.extract.builder import check_pages
from bot.sources.extract.containers.parts import Parts
from bot.sources.extract.html.page import read_html
from bot.sources.extract.plain_text import read_markdown, without_escapes

_EMBEDDED = re.compile(r"(?<=;base64,)[A-Za-z\d+/=]++(?:\n[A-Za-z\d+/=]{40,}+)*+")


def read_notebook(text: str) -> Content:
    notebook = json.loads(text)
    cells = [cell for sheet in notebook.get("worksheets", [notebook]) for cell in sheet["cells"]]
    check_pages(len(cells))
    parts = Parts()
    for number, cell in enumerate(cells, 1):
        source = _text(cell.get("source") or cell.get("input"))
        blocks = [source if cell["cell_type"] in ("markdown", "heading") else _fenced(source)]
        if outputs := [output for output in map(_output, cell.get("outputs", [])) if output.strip()]:
            blocks += ["Output:", *outputs]
        if (markdown := "\n\n".join(blocks)).strip():
            parts.add(read_markdown(markdown), f"cell {number}")
    return parts.finish()


def _output(output: dict[str, Any]) -> str:
    """The richest text of an output, as Markdown."""
    if "ename" in output:
        return _fenced(_text(f"{output['ename']}: {output.get('evalue', '')}"))
    data = output.get("data", output)
    if any(kind.startswith("image/") for kind in data):
        return "[picture]"
    return (
        read_html(_text(data.get("text/html"))).text.rstrip()
        or _text(data.get("text/markdown") or data.get("text/latex"))
        or _fenced(_text(data.get("text/plain") or data.get("text")))
    )


def _text(lines: str | list[str] | None) -> str:
    return _EMBEDDED.sub("…", without_escapes("".join(lines or "")))


def _fenced(code: str) -> str:
    fence = "~~~" if "```" in code else "```"
    return f"{fence}\n{code.rstrip()}\n{fence}" if code.strip() else ""
