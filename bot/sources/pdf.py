"""The text of a PDF, page by page."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pypdfium2

# PDFium is not thread-safe, even across documents.
_PDFIUM = ThreadPoolExecutor(max_workers=1, thread_name_prefix="pdfium")


async def read_pdf(data: bytes) -> list[str]:
    """No pages if the file is damaged or encrypted."""
    return await asyncio.get_running_loop().run_in_executor(_PDFIUM, _pages, data)


def _pages(data: bytes) -> list[str]:
    pages = []
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            for page in document:
                with closing(page):
                    pages.append(page.get_textpage().get_text_range())
    except pypdfium2.PdfiumError:
        return []
    return pages
