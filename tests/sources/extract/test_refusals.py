import gzip
import random

import pytest

from bot.errors import SourceError
from bot.sources.extract import limits
from bot.sources.extract.formats import extract
from tests.samples import pdf
from tests.sources.extract import files
from tests.sources.extract.files import docx, drawn_pdf, lines, paragraph, pptx, row, shape, xlsx

LONG = "word " * 300
PADDED = docx(paragraph("Text"), others={"word/padding": bytes(200_000)})
NOISE = random.Random(0).randbytes(2000)
REFUSED = {
    "unsupported_file": {
        "noise": NOISE,
        "zip": files.zipped({"a.txt": "Text"}),
        "gzip": gzip.compress(NOISE),
        "odt": files.zipped({"mimetype": "application/vnd.oasis.opendocument.text"}),
        "doc": files.compound("WordDocument"),
        "rtf": b"{\\rtf1 Text}",
    },
    "encrypted": {
        "pdf": drawn_pdf(lines("Text"), password="secret"),
        "docx": files.compound("EncryptedPackage"),
        "xls": files.compound("Workbook") + bytes.fromhex("0908100000060500") + bytes(12) + b"/\0",
        "ods": files.ods(["Text"], manifest="<manifest:encryption-data/>"),
    },
    "damaged": {
        "pdf": b"%PDF-1.7\nno more",
        "noise.pdf": NOISE,
        "cut docx": docx(paragraph("Text"))[:-40],
        "bad xml": docx("<w:p>"),
        "xls": files.compound("Workbook"),
        "cut png": files.image((300, 300))[:100],
        "entity": docx(paragraph("&a;"), prolog='<!DOCTYPE d [<!ENTITY a "expanded">]>'),
        "outside entity": docx(paragraph("&a;"), prolog='<!DOCTYPE d [<!ENTITY a SYSTEM "sample.txt">]>'),
    },
    "empty_file": {
        "nothing": b"",
        "spaces": b"\xef\xbb\xbf \r\n",
        "pdf": pdf(""),
        "docx": docx(paragraph("")),
        "xlsx": xlsx({"A": ""}),
        "html": b"<html><script>draw()</script>",
    },
    "too_many_pages": {
        "pdf": pdf(*"a" * 31),
        "pptx": pptx(*[shape("a")] * 31),
        "xlsx": xlsx(dict.fromkeys(range(31), "")),
    },
    "unpacks_too_large": {
        "docx": PADDED,
        "lying": files.understated(PADDED),
        "png": files.png_claiming(20_000, 20_000),
    },
    "too_much_text": {
        "text": LONG.encode(),
        "a.csv": LONG.encode(),
        "html": f"<html>{LONG}".encode(),
        "pdf": pdf(*[LONG[:80]] * 20),
        "docx": docx(paragraph(LONG)),
        "pptx": pptx(shape(LONG)),
        "xlsx": xlsx({"A": row(LONG)}),
        "ods": files.ods([LONG]),
    },
}


@pytest.mark.parametrize(("problem", "name"), [(problem, name) for problem in REFUSED for name in REFUSED[problem]])
def test_file_is_refused_with_its_reason(problem, name, monkeypatch):
    for limit, value in {"PAGES": 30, "CHARACTERS": 1000, "UNPACKED_BYTES": 100_000}.items():
        monkeypatch.setattr(limits, limit, value)
    with pytest.raises(SourceError) as refusal:
        extract(REFUSED[problem][name], name=name)
    assert refusal.value.problem == problem
