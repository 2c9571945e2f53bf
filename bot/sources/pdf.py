"""The text of a PDF, page by page."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import accumulate

import pypdfium2

from bot.text.characters import encodable

# PDFium is not thread-safe, even across documents.
_PDFIUM = ThreadPoolExecutor(max_workers=1, thread_name_prefix="pdfium")


async def read_pdf(data: bytes) -> tuple[str, list[int]]:
    """The text, and the offset at which each page begins. A damaged or encrypted file has no text."""
    pages = await asyncio.get_running_loop().run_in_executor(_PDFIUM, _pages, data)
    return "".join(pages), [0, *accumulate(map(len, pages[:-1]))]


def _pages(data: bytes) -> list[str]:
    pages = []
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            for page in document:
                with closing(page):
                    pages.append(encodable(page.get_textpage().get_text_range()) + "\n")
    except pypdfium2.PdfiumError:
        return []
    return pages
