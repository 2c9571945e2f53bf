"""The text of a PDF, page by page."""

from contextlib import closing

import pypdfium2

from bot.content import Content
from bot.sources.extract.draft import Draft, check_pages


def read_pdf(data: bytes) -> Content:
    draft = Draft("wrapped", "page")
    with closing(pypdfium2.PdfDocument(data)) as document:
        check_pages(len(document))
        for page in document:
            with closing(page):
                draft.start_page()
                draft.write(page.get_textpage().get_text_range().replace("\ufffe", "-") + "\n")
    return draft.finish()
