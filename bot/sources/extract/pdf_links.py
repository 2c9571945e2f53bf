"""Where a PDF page's link annotations lead."""

from collections.abc import Iterator
from ctypes import c_int, create_string_buffer

from pypdfium2 import PdfDocument, PdfPage, raw


def link_targets(document: PdfDocument, page: PdfPage) -> Iterator[str]:
    position, link = c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, position, link):
        action = raw.FPDFLink_GetAction(link)
        if action and raw.FPDFAction_GetType(action) == raw.PDFACTION_URI:
            target = create_string_buffer(raw.FPDFAction_GetURIPath(document, action, None, 0))
            raw.FPDFAction_GetURIPath(document, action, target, len(target))
            try:
                yield target.value.decode()
            except UnicodeDecodeError:  # Any guess at its encoding could name another page.
                continue
