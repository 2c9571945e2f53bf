import base64
import gzip
import random

import pytest

from bot.errors import SourceError
from bot.sources.extract import limits
from bot.sources.extract.formats import extract
from tests.samples import pdf
from tests.sources.extract import attachments, files
from tests.sources.extract.files import docx, drawn_pdf, lines, paragraph, pptx, row, shape, xlsx

LONG = "word " * 300
PADDED = docx(paragraph("Text"), others={"word/padding": bytes(200_000)})
NOISE = random.Random(0).randbytes(2000)
REFUSED = {
    "unsupported_file": {
        "noise": NOISE,
        "gzip": gzip.compress(NOISE),
        "a.jar": files.zipped({"a.txt": "Text"}),
        "jar": files.zipped({"META-INF/MANIFEST.MF": "Text"}),
        "pages": files.zipped({"Index/Document.iwa": NOISE, "preview.jpg": files.image((9, 9), "JPEG")}),
        "odg": files.zipped({"mimetype": "application/vnd.oasis.opendocument.graphics"}),
        "visio": attachments.compound({"VisioDocument": b"Text"}),
        "word 95": attachments.compound({"WordDocument": b"\xdc\xa5e\0Text"}),
        "heic": b"\0\0\0\x18ftypheic" + LONG.encode(),
        "tar": b"a.txt".ljust(257, b"\0") + b"ustar\0" + pdf("Text"),
        "postscript": b"%!PS-Adobe-3.0\n(Text) show",
        "word xml": b'<?xml version="1.0"?>\n<?mso-application progid="Word.Document"?><a>Text</a>',
        "base64": base64.encodebytes(NOISE),
        "records": b"Name\x01\x02Value and more\x03" * 40,
    },
    "encrypted": {
        "pdf": drawn_pdf(lines("Text"), password="secret"),
        "doc": attachments.doc("Text\r", flags=0x100),
        "odt": attachments.open_document("", **{"META-INF/manifest.xml": "<a><encryption-data/></a>"}),
        "epub": attachments.epub(
            "A", **{"META-INF/encryption.xml": '<a><CipherReference URI="book/ch%201.xhtml"/></a>'}
        ),
        "zip": files.zipped({"a.txt": "Text"}).replace(b"\x14\0\0\0", b"\x14\0\1\0"),
        "docx": files.compound("EncryptedPackage"),
        "xls": files.compound("Workbook") + bytes.fromhex("0908100000060500") + bytes(12) + b"/\0",
        "ods": files.ods(["Text"], manifest="<manifest:encryption-data/>"),
    },
    "damaged": {
        "pdf": b"%PDF-1.7\nno more",
        "noise.pdf": NOISE,
        "cut.doc": attachments.doc("Text\r")[:5000],
        "cut.ipynb": attachments.notebook({"cell_type": "raw", "source": "Text"})[:-9],
        "cut.zip": files.zipped({"a.txt": "Text"})[:-9],
        "cut docx": docx(paragraph("Text"))[:-40],
        "bad xml": docx("<w:p>"),
        "xls": files.compound("Workbook"),
        "cut png": files.image((300, 300))[:100],
        "entity": docx(paragraph("&a;"), prolog='<!DOCTYPE d [<!ENTITY a "expanded">]>'),
        "outside entity": docx(paragraph("&a;"), prolog='<!DOCTYPE d [<!ENTITY a SYSTEM "sample.txt">]>'),
    },
    "empty_file": {
        "nothing": b"",
        "zip": files.zipped({"__MACOSX/a": "Text"}),
        "rtf": b"{\\rtf1{\\v Text}}",
        "spaces": b"\xef\xbb\xbf \r\n",
        "pdf": pdf(""),
        "docx": docx(paragraph("")),
        "xlsx": xlsx({"A": ""}),
        "html": b"<html><script>draw()</script>",
    },
    "too_many_pages": {
        "pdf": pdf(*"a" * 31),
        "ppt": attachments.ppt(*[b""] * 31),
        "odp": attachments.open_document("<draw:page/>" * 31, kind="presentation"),
        "tiff": attachments.tiff(*range(31)),
        "zip": files.zipped(dict.fromkeys(map(str, range(31)), "a")),
        "pptx": pptx(*[shape("a")] * 31),
        "xlsx": xlsx(dict.fromkeys(range(31), "")),
    },
    "unpacks_too_large": {
        "docx": PADDED,
        "zip": files.zipped({"a.txt": bytes(200_000)}),
        "odt": attachments.open_document("", padding=bytes(200_000)),
        "lying": files.understated(PADDED),
        "png": files.png_claiming(20_000, 20_000),
    },
    "too_much_text": {
        "text": LONG.encode(),
        "doc": attachments.doc(LONG + "\r"),
        "rtf": f"{{\\rtf1 {LONG}}}".encode(),
        "eml": attachments.email(LONG).as_bytes(),
        "epub": attachments.epub(LONG[:600], LONG[:600]),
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
