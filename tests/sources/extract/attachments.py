"""Makers of the files that people attach: old Office files, OpenDocument, e-books, emails, notebooks and TIFF."""

import json
import struct
from email.message import EmailMessage
from io import BytesIO
from itertools import accumulate

from PIL import Image

from tests.sources.extract.files import zipped

_FREE, _END = 0xFFFFFFFF, 0xFFFFFFFE
_ODF = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {"draw": "drawing", "fo": "xsl-fo-compatible"}.items()
    | {(name, name) for name in ("office", "style", "text", "table", "presentation", "form")}
)


def compound(tree):
    """A compound file. `tree` maps each name to a stream's bytes or to another tree."""
    sectors, chain, small, small_chain, entries = bytearray(), [], bytearray(), [], []

    def store(data, space=sectors, links=chain, size=4096):
        start, count = len(links), -(-len(data) // size)
        space += data.ljust(count * size, b"\0")
        links += [*range(start + 1, start + count), _END][:count]
        return start if count else _END

    def add(children):
        following = _FREE
        for name in sorted(children, key=lambda name: (len(name), name.upper()), reverse=True):
            if isinstance(data := children[name], dict):
                entry = name, 1, following, add(data), 0, 0
            else:
                start = store(data) if len(data) >= 4096 else store(data, small, small_chain, 64)
                entry = name, 2, following, _FREE, start, len(data)
            entries.append(entry)
            following = len(entries)
        return following

    def table(links):
        return struct.pack(f"<{len(links)}I", *links) + b"\xff" * (-4 * len(links) % 4096)

    first = add(tree)
    entries.insert(0, ("Root Entry", 5, _FREE, first, store(bytes(small)), len(small)))
    directory = b"".join(
        struct.pack("<64sHBB3I36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, _FREE, *rest)
        for name, kind, *rest in entries
    )
    places = store(directory), 0, 4096, store(table(small_chain)), len(table(small_chain)) // 4096, _END, 0
    own = range(len(chain), len(chain) + len(chain) // 1023 + 1)
    header = struct.pack(
        "<8s16x5H6x9I", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 62, 4, 0xFFFE, 12, 6, 1, len(own), *places
    )
    return (header + table(own)[:436]).ljust(4096, b"\0") + sectors + table(chain + [0xFFFFFFFD] * len(own))


def sprm(key, value, size=1):
    """One property of a .doc file's characters or paragraph."""
    return key.to_bytes(2, "little") + value.to_bytes(size, "little")


def doc(*runs, stories=(), structures=None, data=b"", flags=0):
    """A Word 97 file. A run is a text, or a tuple of a text, its properties and its paragraph's.

    `stories` are the lengths of the texts that follow the main one. `structures` go by their place in the header.
    """
    runs = [(*((run,) if isinstance(run, str) else run), b"", b"")[:3] for run in runs]
    main = bytearray(1024) + "".join(text for text, _, _ in runs).encode("utf-16-le")
    edges = list(accumulate((len(text.encode("utf-16-le")) for text, _, _ in runs), initial=1024))
    length = (edges[-1] - 1024) // 2
    structures = {0x1A2: struct.pack("<BIII2xI2x", 2, 16, 0, length, 1024), **(structures or {})}
    for place, column in ((0xFA, 1), (0x102, 2)):
        main += bytes(-len(main) % 512)
        pages = range(len(main) // 512, len(main) // 512 + len(runs))
        structures[place] = struct.pack(f"<{2 * len(runs) + 1}I", *edges, *pages)
        for index, run in enumerate(runs):
            own = run[column] if column == 1 else (b"\0\0" + run[column] + b"\0" * (1 - len(run[column]) % 2))
            size = len(own) if column == 1 else (len(own) + 1) // 2
            main += struct.pack("<IIB23xB478sB", *edges[index : index + 2], 16, size, own, 1)
    struct.pack_into("<HH6xH", main, 0, 0xA5EC, 0xC1, 0x200 | flags)
    struct.pack_into(f"<{len(stories) + 1}I", main, 0x4C, length - sum(stories), *stories)
    table = b""
    for place, structure in structures.items():
        counted, uncounted = structure if isinstance(structure, tuple) else (structure, b"")
        struct.pack_into("<II", main, place, len(table), len(counted))
        table += counted + uncounted
    return compound({"WordDocument": bytes(main), "1Table": table, "Data": data})


def record(kind, *parts, instance=0):
    """A record of a .ppt file. It is a container unless it has one part, given as a bytearray."""
    body, is_atom = b"".join(parts), len(parts) == 1 and isinstance(parts[0], bytearray)
    return struct.pack("<HHI", instance << 4 | (0 if is_atom else 15), kind, len(body)) + body


def atom(kind, layout, *values, instance=0):
    return record(kind, bytearray(struct.pack(layout, *values)), instance=instance)


def ppt_shape(text, *others, kind=4, styles=b""):
    encoded = bytearray(text.encode("utf-16-le"))
    box = record(0xF00D, atom(0x0F9F, "<I", kind), record(0x0FA0, encoded), record(0x0FA1, bytearray(styles)))
    return record(0xF004, *others, box)


def ppt(*slides, document=b""):
    """A PowerPoint 97 file. Each slide is given as its records."""
    entries = (atom(0x03F3, "<5I", index + 2, 0, 0, index + 256, 0) for index in range(len(slides)))
    records = [record(0x03E8, document, record(0x0FF0, *entries)), *(record(0x03EE, slide) for slide in slides)]
    *offsets, end = accumulate(map(len, records), initial=0)
    directory = atom(0x1772, f"<{len(offsets) + 1}I", len(offsets) << 20 | 1, *offsets)
    stream = b"".join(records) + directory + atom(0x0FF5, "<7I", 0, 0, 0, end, 1, 0, 0)
    user = atom(0x0FF6, "<3I", 20, 0xE391C05F, end + len(directory))
    return compound({"PowerPoint Document": stream, "Current User": user})


def open_document(body, styles="", kind="text", masters="", **others):
    content = f"<office:automatic-styles>{styles}</office:automatic-styles><office:body><office:{kind}>{body}"
    content += f"</office:{kind}></office:body>"
    parts = {
        "mimetype": f"application/vnd.oasis.opendocument.{kind}",
        "content.xml": f"<office:document-content {_ODF}>{content}</office:document-content>",
        "styles.xml": f"<styles {_ODF}><office:master-styles>{masters}</office:master-styles></styles>",
    }
    return zipped(parts | others)


def odp_slide(content, style=""):
    frame = f"<draw:frame><draw:text-box>{content}</draw:text-box></draw:frame>"
    return f'<draw:page draw:style-name="{style}">{frame}</draw:page>'


def epub(*chapters, **others):
    """A book whose chapters are stored in the reverse of their order."""
    names = [f"ch {len(chapters) - index}.xhtml" for index in range(len(chapters))]
    items = "".join(f'<item id="{name}" href="{name.replace(" ", "%20")}"/>' for name in reversed(names))
    spine = "".join(f'<itemref idref="{name}"/>' for name in names)
    pages = {
        f"book/{name}": f"<html><head><title/></head><body>{text}</body></html>"
        for name, text in zip(names, chapters, strict=True)
    }
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="book/a.opf"/></container>',
        "book/a.opf": f"<package><title>A book</title><manifest>{items}</manifest><spine>{spine}</spine></package>",
    }
    return zipped(parts | dict(reversed(pages.items())) | others)


def email(text="Hello.", html=None, files=None, **options):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = (
        "Dana Cohen <dana@example.com>",
        "sam@example.com",
        "Renewal – price",
    )
    message["Date"] = "Mon, 02 Mar 2026 09:00:00 +0200"
    message.set_content(text, **options)
    if html:
        message.add_alternative(html, subtype="html")
    for name, data in (files or {}).items():
        kind = {} if isinstance(data, EmailMessage) else {"maintype": "application", "subtype": "octet-stream"}
        message.add_attachment(data, filename=name, **kind)
    return message


def outlook(properties, recipients=(), attachments=()):
    """The tree of a .msg file, or of a recipient or attachment in one. `properties` go by their numbers."""
    numbers = (struct.pack("<HH4xQ", 3, key, value) for key, value in properties.items() if isinstance(value, int))
    tree = {"__properties_version1.0": bytes(32) + b"".join(numbers)}
    for key, value in properties.items():
        if kind := {str: "001F", bytearray: "001E", bytes: "0102", dict: "000D"}.get(type(value)):
            tree[f"__substg1.0_{key:04X}{kind}"] = value.encode("utf-16-le") if isinstance(value, str) else value
    for prefix, children in (("recip", recipients), ("attach", attachments)):
        tree |= {f"__{prefix}_version1.0_#{index:08X}": outlook(each) for index, each in enumerate(children)}
    return tree


def notebook(*cells):
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=1).encode()


def tiff(*colours, size=(40, 20), mode="L", **options):
    first, *others = (Image.new(mode, size, colour) for colour in colours)
    first.save(file := BytesIO(), "TIFF", save_all=True, append_images=others, **options)
    return file.getvalue()
