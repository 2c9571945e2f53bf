"""Sample workbooks, made in code from their XML or their binary records."""

import struct
from uuid import UUID

from tests.sources.extract.files import NAMESPACES, relations, zipped

_END_OF_CHAIN, _FREE = 0xFFFFFFFE, 0xFFFFFFFF


def xlsx(sheet, styles="", options="", others=None, **related):
    """One sheet, from all of its XML. `related` holds the parts that it refers to as r0, r1 and so on."""
    return zipped(
        {
            "_rels/.rels": relations(("officeDocument", "xl/book.xml")),
            "xl/book.xml": f'<workbook {NAMESPACES}><sheets><sheet name="A" r:id="r0"/></sheets>{options}</workbook>',
            "xl/_rels/book.xml.rels": relations(("worksheet", "sheet.xml"), ("styles", "styles.xml")),
            "xl/styles.xml": f"<styleSheet>{styles}</styleSheet>",
            "xl/sheet.xml": f"<worksheet {NAMESPACES}>{sheet}</worksheet>",
            "xl/_rels/sheet.xml.rels": relations(*[(kind, f"{kind}.xml") for kind in related]),
            **{f"xl/{kind}.xml": content for kind, content in related.items()},
            **(others or {}),
        }
    )


def activex_checkbox(value, caption):
    lengths = struct.pack("<QII", 1 << 22 | 1 << 23, 2**31 + 1, 2 * len(caption))
    kind = UUID("8bd21d40-ec42-11ce-9e0d-00aa006002f3").bytes_le
    return kind + bytes(4) + lengths + value.encode().ljust(4, b"\0") + caption.encode("utf-16-le")


def ods(tables, styles=""):
    content = f"<office:document-content>{styles}{tables}</office:document-content>"
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def xlsb_record(kind, layout="", *values, text=None):
    data = struct.pack(f"<{layout}", *values) + (b"" if text is None else _wide(text))
    return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(data)]) + data


def _wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def xlsb(*records, conditional=b""):
    """Style 1 is a percentage, and style 2 is struck out."""
    fonts = [xlsb_record(43, "2xH17x", flags, text="Arial") for flags in (0, 8)]
    styles = [xlsb_record(47, "2xHH10x", *style) for style in ((0, 0), (9, 0), (0, 1))]
    return zipped(
        {
            "_rels/.rels": relations(("officeDocument", "xl/book.bin")),
            "xl/book.bin": xlsb_record(156, "8x8s", _wide("r0"), text="A"),
            "xl/_rels/book.bin.rels": relations(("worksheet", "sheet.bin"), ("styles", "styles.bin")),
            "xl/styles.bin": b"".join([*fonts, styles[1], xlsb_record(617), *styles, conditional]),
            "xl/sheet.bin": b"".join(records),
        }
    )


def xls_record(kind, layout="", *values):
    data = struct.pack(f"<{layout}", *values)
    return struct.pack("<HH", kind, len(data)) + data


def xls_label(row, column, text):
    return xls_record(0x204, f"4Hx{len(text)}s", row, column, 0, len(text), text.encode())


def xls_object(kind, text, row=0, column=0, state=b""):
    """An object with the number 1, which fills one cell."""
    anchor = xls_record(0xEC, "HHI9H", 0, 0xF010, 18, 0, column, 0, row, 0, column + 1, 0, row + 1, 0)
    fields = xls_record(0x5D, f"4H14x{len(state)}s", 0x15, 18, kind, 1, state)
    header = xls_record(0x1B6, "10xHH4x", len(text), 16)
    return anchor + fields + header + xls_record(0x3C, f"x{len(text)}s", text.encode()) + xls_record(0x3C, "16x")


def xls(*records):
    """Style 1 is in dollars, and style 2 is struck out."""
    start, end = xls_record(0x809, "HH12x", 0x600, 5), xls_record(0x0A)
    start += b"".join(xls_record(0x31, "2xH10xBxs", flags, 1, b"A") for flags in (0, 8))
    start += b"".join(xls_record(0xE0, "3H3xB10x", *style, 0xFFF5, 0) for style in ((0, 0), (0, 5), (1, 0)))
    start += xls_record(0x85, "I2xBxs", len(start) + 17, 1, b"A") + end
    return _compound(start + xls_record(0x809, "HH12x", 0x600, 0x10) + b"".join(records) + end)


def _compound(stream):
    """A compound file with one stream of 4,096 bytes, after a sector each for the allocation table and the folder."""

    def entry(name, kind, child, start, size):
        fields = (name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, _FREE, _FREE, child, start, size)
        return struct.pack("<64sHBB3I36xIQ", *fields)

    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack("<16x5H10x", 0x3E, 3, 0xFFFE, 9, 6)
    header += struct.pack("<9I", 1, 1, 0, 4096, _END_OF_CHAIN, 0, _END_OF_CHAIN, 0, 0)
    table = struct.pack("<10I", 0xFFFFFFFD, _END_OF_CHAIN, *range(3, 10), _END_OF_CHAIN)
    folder = entry("Root Entry", 5, 1, _END_OF_CHAIN, 0) + entry("Workbook", 2, _FREE, 2, 4096)
    return header.ljust(512, b"\xff") + table.ljust(512, b"\xff") + folder.ljust(512, b"\0") + stream.ljust(4096, b"\0")
