"""Tries each limit on files, and a large legal file of each format: `python -m benchmarks.limits [WORD]`.

Every file is read by a fresh worker, under its usual caps on memory and time. Peak memory is measured on Linux only.
Then `stalls` times the event loop on awkward pages.
"""

import asyncio
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from benchmarks import stalls
from bot.errors import SourceError
from bot.sources.extract import limits
from bot.sources.extract.workers.pool import Extractor
from bot.transfer import TempFiles
from tests.samples import pdf
from tests.sources.extract import attachments, files
from tests.sources.extract.files import docx, drawn_pdf, lines, paragraph, pptx, row, shape, xlsx

SENTENCE = "The gateway closes any connection that has been idle for 25 seconds. "
HEBREW = ".תוינש 25 ךשמב שומישב היה אלש רוביח לכ רגוס )ישארה( תרשה"
CELLS = ["north-east", 12345, 0.25, "2024-03-01", "paid in full"]
SHARED_ROW, SHARED_STRING = '<row><c t="s"><v>0</v></c></row>', f"<si><t>{SENTENCE * 400}</t></si>"
ODF_PARAGRAPH = f"<text:p>{SENTENCE * 2}</text:p>"
PLOT = {"cell_type": "code", "source": "plot()", "outputs": [{"data": {"image/png": "iVBORw0K" * 10_000}}]}
LAUGHS = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))


def padded():
    return docx(paragraph("Text"), others={"word/padding": bytes(2 * limits.UNPACKED_BYTES)})


def far_apart_ods():
    """Two cells far apart."""
    empty_rows = '</table:table-row><table:table-row table:number-rows-repeated="1048000"><table:table-cell/>'
    empty_cells = '</table:table-row><table:table-row><table:table-cell table:number-columns-repeated="80"/>'
    reopened = '<table:table-cell office:value-type="string"><text:p>'
    return files.ods([f"near</text:p></table:table-cell>{empty_rows}{empty_cells}{reopened}far"])


def rtf(body):
    return rf"{{\rtf1 {body}}}".encode()


def odp(body):
    return attachments.open_document(body, kind="presentation")


def msg(attached):
    properties = [{0x3707: name, 0x3701: data} for name, data in attached.items()]
    return attachments.compound(attachments.outlook({0x1000: SENTENCE}, attachments=properties))


def reports(count):
    return {f"{number}.pdf": pdf(*[f"{SENTENCE}\n" * 50] * 99) for number in range(count)}


def nested_bomb():
    """A thousand megabytes in ten archives, each of them within the limit."""
    return files.zipped(dict.fromkeys(map(str, range(10)), files.zipped({"a": bytes(100 * 2**20)})))


# The file's name, what should come of it, and how it is made.
CASES = [
    ("small.txt", "read", lambda: SENTENCE.encode()),
    ("small.pdf", "read", lambda: pdf(SENTENCE)),
    ("3,000 pages.pdf", "read", lambda: pdf(*[f"{SENTENCE}\n" * 50] * 3000)),
    ("300 Hebrew pages.pdf", "read", lambda: drawn_pdf(*[lines(*[HEBREW] * 50)] * 300)),
    ("3,000 scanned pages.pdf", "read", lambda: drawn_pdf(*[files.PICTURE] * 3000)),
    ("100,000 paragraphs.docx", "read", lambda: docx(paragraph(SENTENCE * 2) * 100_000)),
    ("3,000 slides.pptx", "read", lambda: pptx(*[shape(SENTENCE) * 10] * 3000)),
    ("300,000 rows.xlsx", "read", lambda: xlsx({"A": row(*CELLS) * 300_000})),
    (
        "far corner.xlsx",
        "read",
        lambda: xlsx({"A": row("a") + '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'}),
    ),
    ("100,000 rows.ods", "read", lambda: files.ods(*[list(map(str, CELLS))] * 100_000)),
    ("300,000 rows.csv", "read", lambda: (",".join(map(str, CELLS)) + "\n").encode() * 300_000),
    ("19 MB.html", "read", lambda: f"<h2>Part</h2><p>{SENTENCE}<a href=/a>more</a></p>".encode() * 180_000),
    ("19 MB.md", "read", lambda: f"## Part\n\n{SENTENCE * 3}\n\n".encode() * 88_000),
    ("19 MB.txt", "read", lambda: f"{SENTENCE}\n".encode() * 275_000),
    ("100 megapixels.png", "read", lambda: files.image((10_000, 10_000), mode="RGBA")),
    ("100 megapixels.jpg", "read", lambda: files.image((10_000, 10_000), "JPEG")),
    ("100,000 paragraphs.doc", "read", lambda: attachments.doc(f"{SENTENCE * 2}\r" * 100_000)),
    ("100,000 paragraphs.rtf", "read", lambda: rtf(rf"\pard\plain{{\b {SENTENCE}}}{SENTENCE}\par" * 100_000)),
    ("100,000 paragraphs.odt", "read", lambda: attachments.open_document(ODF_PARAGRAPH * 100_000)),
    ("3,000 slides.ppt", "read", lambda: attachments.ppt(*[attachments.ppt_shape(SENTENCE) * 10] * 3000)),
    ("3,000 slides.odp", "read", lambda: odp(attachments.odp_slide(ODF_PARAGRAPH * 5) * 3000)),
    ("1,000 chapters.epub", "read", lambda: attachments.epub(*[f"<p>{SENTENCE * 2}</p>" * 100] * 1000)),
    ("30 attachments.eml", "read", lambda: attachments.email(files=reports(30)).as_bytes()),
    ("30 attachments.msg", "read", lambda: msg(reports(30))),
    ("500 plots.ipynb", "read", lambda: attachments.notebook(*[PLOT] * 500)),
    ("300 pages.tiff", "read", lambda: attachments.tiff(*[1] * 300, size=(2480, 3508), mode="1", compression="group4")),
    ("30 mixed files.zip", "read", lambda: files.zipped(reports(29) | {"a.csv": "north,12345,paid\n" * 300_000})),
    ("3,001 files.zip", "too_many_pages", lambda: files.zipped(dict.fromkeys(map(str, range(3001)), SENTENCE))),
    ("3,001 slides.ppt", "too_many_pages", lambda: attachments.ppt(*[attachments.ppt_shape(SENTENCE)] * 3001)),
    ("3,001 pages.tiff", "too_many_pages", lambda: attachments.tiff(*[0] * 3001)),
    ("3,001 cells.ipynb", "too_many_pages", lambda: attachments.notebook(*[{"cell_type": "raw"}] * 3001)),
    ("nested bomb.zip", "unpacks_too_large", nested_bomb),
    ("attached bomb.eml", "unpacks_too_large", lambda: attachments.email(files={"a.zip": nested_bomb()}).as_bytes()),
    ("attached bomb.msg", "unpacks_too_large", lambda: msg({"a.zip": nested_bomb()})),
    ("zip bomb.epub", "unpacks_too_large", lambda: attachments.epub(" " * 2 * limits.UNPACKED_BYTES)),
    ("memory, 20 million tags.odt", "unpacks_too_large", lambda: attachments.open_document("<text:p/>" * 20_000_000)),
    ("20 million deep.rtf", "damaged", lambda: rtf("{" * 20_000_000)),
    (
        "pixel bomb.tiff",
        "unpacks_too_large",
        lambda: attachments.tiff(1, size=(20_000, 20_000), mode="1", compression="group4"),
    ),
    ("21 million characters.doc", "too_much_text", lambda: attachments.doc(f"{SENTENCE}\r" * 300_000)),
    ("49 MB.rtf", "too_much_text", lambda: rtf(rf"{SENTENCE}\par " * 660_000)),
    ("3,001 pages.pdf", "too_many_pages", lambda: pdf(*[SENTENCE] * 3001)),
    ("3,001 slides.pptx", "too_many_pages", lambda: pptx(*[shape(SENTENCE)] * 3001)),
    ("3,001 sheets.xlsx", "too_many_pages", lambda: xlsx(dict.fromkeys(range(3001), row(1)))),
    ("zip bomb.docx", "unpacks_too_large", padded),
    ("zip bomb that lies.docx", "unpacks_too_large", lambda: files.understated(padded())),
    ("pixel bomb.png", "unpacks_too_large", lambda: files.png_claiming(60_000, 60_000)),
    ("memory, 40 million tags.docx", "unpacks_too_large", lambda: docx("<w:p/>" * 40_000_000)),
    ("memory, 10 million paths.pdf", "unpacks_too_large", lambda: drawn_pdf("0 0 1 1 re f " * 10_000_000)),
    ("far apart.ods", "read", far_apart_ods),
    ("49 MB.txt", "too_much_text", lambda: SENTENCE.encode() * 710_000),
    ("49 MB.csv", "too_much_text", lambda: (",".join(map(str, CELLS)) + "\n").encode() * 1_000_000),
    ("one string, often.xlsx", "too_much_text", lambda: xlsx({"A": SHARED_ROW * 99_999}, SHARED_STRING)),
    ("entities.docx", "damaged", lambda: docx(paragraph("&e9;"), f'<!DOCTYPE d [<!ENTITY e0 "ha">{LAUGHS}]>')),
    ("cut short.xlsx", "damaged", lambda: xlsx({"A": row(1)})[:-50]),
    ("password.pdf", "encrypted", lambda: drawn_pdf(lines(SENTENCE), password="secret")),
    ("password.docx", "encrypted", lambda: files.compound("EncryptedPackage")),
    ("nothing.txt", "empty_file", bytes),
    ("a million deep.html", "too_slow", lambda: b"<div>" * 1_000_000),
]


def workers_peak():
    """The highest peak memory among this process's children, in megabytes."""
    peaks = [0]
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError, KeyError):
            fields = dict(line.split(":", 1) for line in status.read_text().splitlines())
            if int(fields["PPid"]) == os.getpid():
                peaks.append(int(fields["VmHWM"].split()[0]) // 1024)
    return max(peaks)


async def attempt(name, data):
    extractor, start, peak = Extractor(TempFiles()), time.perf_counter(), 0
    job = asyncio.create_task(extractor.extract(data, name=name))
    while not job.done():
        await asyncio.wait([job], timeout=0.05)
        peak = max(peak, workers_peak())
    seconds = time.perf_counter() - start
    await extractor.close()
    try:
        job.result()
    except SourceError as error:
        return error.problem, seconds, peak
    return "read", seconds, peak


def main(word=""):
    print("| File | Size, MB | Outcome | Seconds | Peak memory, MB |\n|---|---|---|---|---|")
    surprises = 0
    for name, expected, make in CASES:
        if word in name:
            outcome, seconds, peak = asyncio.run(attempt(name, data := make()))
            surprises += outcome != expected
            note = "" if outcome == expected else f" (expected: {expected})"
            print(f"| {name} | {len(data) / 1e6:.1f} | {outcome}{note} | {seconds:.2f} | {peak or '?'} |", flush=True)
    return surprises + (asyncio.run(stalls.main()) if word in "stalls" else 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
