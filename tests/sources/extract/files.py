"""Sample files, made in code."""

import struct
import zlib
from hashlib import md5
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from PIL import Image

RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main" '
    'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    f'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="{RELATIONS}"'
)
PICTURE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q "
SHOWN = '<a:blip r:embed="r0"/>'  # the picture that a part's first relation names
_PASSWORD_PADDING = bytes.fromhex("28BF4E5E4E758A4164004E56FFFA01082E2E00B6D0683E802F0CA9FE6453697A")


def zipped(parts):
    with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def understated(archive):
    """The zip, with a directory which says that no member holds more than 1,000 bytes."""
    data = bytearray(archive)
    with ZipFile(BytesIO(archive)) as opened:
        entry = opened.start_dir
        for member in opened.infolist():
            struct.pack_into("<I", data, entry + 24, min(member.file_size, 1000))
            entry += 46 + len(member.filename) + len(member.extra)
    return bytes(data)


def compound(stream):
    """The first bytes of an old Office file, enough to tell which kind it is."""
    return b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".ljust(512, b"\0") + stream.encode("utf-16-le").ljust(512, b"\0")


def tables(content):
    """The first and the last line of each table."""
    found = (content.text[start:end].rstrip().split("\n") for start, end in content.tables)
    return [(table[0], table[-1]) for table in found]


def _xml(tag, content):
    return f"<{tag} {NAMESPACES}>{content}</{tag}>"


def relations(*targets):
    items = "".join(
        f'<Relationship Id="r{index}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        for index, (kind, target) in enumerate(targets)
    )
    return (
        f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{items}</Relationships>'
    )


def _office(main, content, related, others):
    """`related` holds the kind, name and content of each part that the main one refers to."""
    folder, name = main.split("/")
    return zipped(
        {
            "_rels/.rels": relations(("officeDocument", main)),
            main: content,
            f"{folder}/_rels/{name}.rels": relations(*[part[:2] for part in related]),
            **{f"{folder}/{target}": xml for _, target, xml in related},
            **others,
        }
    )


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(text, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{text if text.startswith('<') else run(text)}</w:p>"


def docx(body, prolog="", others=None, **parts):
    related = [(kind, f"{kind}.xml", _xml(f"w:{kind}", content)) for kind, content in parts.items()]
    return _office("word/document.xml", prolog + _xml("w:document", f"<w:body>{body}</w:body>"), related, others or {})


def shape(text, role="body"):
    placeholder = f'<p:nvSpPr><p:nvPr><p:ph type="{role}"/></p:nvPr></p:nvSpPr>'
    return f"<p:sp>{placeholder}<p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"


def pptx(*slides, picture=b"", **beside_first):
    """The parts are named in the opposite order, as after the slides have been moved. Any may show `SHOWN`."""
    count = len(slides)
    related = [("slide", f"slides/{count - index}.xml", _xml("p:sld", shapes)) for index, shapes in enumerate(slides)]
    order = "".join(f'<p:sldId id="{256 + index}" r:id="r{index}"/>' for index in range(count))
    others = {f"ppt/{kind}.xml": _xml("p:part", content) for kind, content in beside_first.items()}
    others["ppt/picture.png"] = picture
    for number in range(1, count + 1):
        beside = [(kind, f"../{kind}.xml") for kind in beside_first if number == count]
        others[f"ppt/slides/_rels/{number}.xml.rels"] = relations(("image", "../picture.png"), *beside)
    return _office("ppt/presentation.xml", _xml("p:presentation", f"<p:sldIdLst>{order}</p:sldIdLst>"), related, others)


def row(*values):
    cells = (
        f'<c t="inlineStr"><is><t>{value}</t></is></c>' if isinstance(value, str) else f"<c><v>{value}</v></c>"
        for value in values
    )
    return f"<row>{''.join(cells)}</row>"


def xlsx(sheets, strings="", number_format="General", options="", hidden=(), **beside_first):
    """Style 1 has the given number format, and style 3 is struck out."""
    related = [
        ("worksheet", f"sheet{index}.xml", _xml("worksheet", f"<sheetData>{rows}</sheetData>"))
        for index, rows in enumerate(sheets.values())
    ]
    styles = f"<numFmts><numFmt numFmtId='164' formatCode='{number_format}'/></numFmts>"
    styles += '<cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="14"/><xf fontId="1"/></cellXfs>'
    styles += "<fonts><font/><font><strike/></font></fonts>"
    related += [("styles", "styles.xml", _xml("styleSheet", styles)), ("sharedStrings", "s.xml", _xml("sst", strings))]
    listed = "".join(
        f'<sheet name="{name}" r:id="r{index}" state="{"hidden" if name in hidden else "visible"}"/>'
        for index, name in enumerate(sheets)
    )
    others = {f"xl/{kind}.xml": _xml("part", content) for kind, content in beside_first.items()}
    others["xl/_rels/sheet0.xml.rels"] = relations(*[(kind, f"{kind}.xml") for kind in beside_first])
    return _office("xl/workbook.xml", _xml("workbook", f"{options}<sheets>{listed}</sheets>"), related, others)


def ods(*rows, manifest="<manifest/>"):
    """Each cell is a string of text, or a type and a value."""

    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        attribute = "value" if value[0] == "float" else f"{value[0]}-value"
        return f'<table:table-cell office:value-type="{value[0]}" office:{attribute}="{value[1]}"/>'

    table = "".join(f"<table:table-row>{''.join(map(cell, cells))}</table:table-row>" for cells in rows)
    content = (
        f'<office:document-content><table:table table:name="Costs">{table}</table:table></office:document-content>'
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": manifest, "content.xml": content})


def image(size, kind="PNG", mode="RGB", colour="red", **options):
    Image.new(mode, size, colour).save(file := BytesIO(), kind, **options)
    return file.getvalue()


def png_claiming(width, height):
    data = bytearray(image((1, 1)))
    struct.pack_into(">II", data, 16, width, height)
    struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    return bytes(data)


def lines(*texts, top=750):
    """Drawing commands for `drawn_pdf`, which sets each character to the right of the one before."""
    shown = " ".join(f"<{text.encode('utf-16-be').hex()}> Tj T*" for text in texts)
    return f"BT /F1 10 Tf 14 TL 40 {top} Td {shown} ET "


def drawn_pdf(*pages, catalogue="", title="", password=None, font_name="Helvetica"):
    """Page n is object 10 + 2n, counted from 0. The password "" lets anyone read it but not change it."""
    ranges = " ".join(
        f"<{high:02x}00> <{high:02x}ff> <{high:02x}00>" for high in (0, 5, 6, 0x2E, 0x2F, 0x30, 0xF0, 0xFB)
    )
    system = "/CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) /Supplement 0 >>"
    font = f"<< /Subtype /CIDFontType2 /BaseFont /{font_name} {system} /DW 500 /FontDescriptor 6 0 R >>"
    kids = " ".join(f"{10 + 2 * index} 0 R" for index in range(len(pages)))
    objects = {
        1: f"<< /Type /Catalog /Pages 2 0 R {catalogue} >>",
        2: f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 612 792] >>",
        3: f"<< /Type /Font /Subtype /Type0 /Encoding /Identity-H /DescendantFonts [{font}] /ToUnicode 4 0 R >>",
        4: f"begincmap 8 beginbfrange {ranges} endbfrange endcmap".encode(),
        5: f"<< /Title ({title}) >>",
        6: "<< /Flags 32 /Ascent 800 /Descent -200 /FontBBox [0 -200 500 800] >>",
    }
    for index, commands in enumerate(pages):
        resources = "/Resources << /Font << /F1 3 0 R >> >>"
        objects[10 + 2 * index] = f"<< /Type /Page /Parent 2 0 R {resources} /Contents {11 + 2 * index} 0 R >>"
        objects[11 + 2 * index] = commands.encode()
    key, lock = (None, "") if password is None else _lock(password)
    body = b"".join(_object(number, content, key) for number, content in objects.items())
    return b"%PDF-1.4\n" + body + f"trailer\n<< /Root 1 0 R /Info 5 0 R {lock} >>\n%%EOF".encode()


def _object(number, content, key):
    if isinstance(content, str):
        return f"{number} 0 obj\n{content}\nendobj\n".encode()
    content = zlib.compress(content, 1)
    if key:
        content = _rc4(md5(key + number.to_bytes(5, "little")).digest()[:10], content)
    head = f"{number} 0 obj\n<< /Filter /FlateDecode /Length {len(content)} >>\nstream\n"
    return head.encode() + content + b"\nendstream\nendobj\n"


def _lock(password):
    """The key and the trailer's entries for the PDF standard's security handler, revision 2."""
    owner = bytes(range(32))
    key = md5((password.encode() + _PASSWORD_PADDING)[:32] + owner + struct.pack("<i", -64) + b"id").digest()[:5]
    user = _rc4(key, _PASSWORD_PADDING)
    return (
        key,
        f"/ID [(id) (id)] /Encrypt << /Filter /Standard /V 1 /R 2 /P -64 /O <{owner.hex()}> /U <{user.hex()}> >>",
    )


def _rc4(key, data):
    state, j = list(range(256)), 0
    for i in range(256):
        j = (j + state[i] + key[i % len(key)]) % 256
        state[i], state[j] = state[j], state[i]
    result, j = bytearray(), 0
    for count, byte in enumerate(data, 1):
        j = (j + state[i := count % 256]) % 256
        state[i], state[j] = state[j], state[i]
        result.append(byte ^ state[(state[i] + state[j]) % 256])
    return bytes(result)
