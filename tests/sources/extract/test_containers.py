import pytest
from compressed_rtf import compress

from bot.citations.evidence import Citation, CitedText, Document
from bot.citations.number import add_footnotes
from bot.errors import SourceError
from bot.report import Source
from bot.sources.extract import limits
from bot.sources.extract.formats import extract
from tests.samples import SPEC, pdf
from tests.sources.extract.attachments import compound, email, epub, notebook, outlook, tiff
from tests.sources.extract.files import docx, image, paragraph, pptx, row, shape, tables, xlsx, zipped

HEADERS = [
    "From: Dana Cohen <dana@example.com>",
    "To: sam@example.com",
    "Date: Mon, 02 Mar 2026 09:00:00 +0200",
    "Subject: Renewal – price",
]
AGREED = "We’ve agreed that the renewal price for the coming year is €12,500, payable within thirty days of it."
MEMBERS = {
    "contract.pdf": pdf(
        "Terms.",
        "The fee is *not* due unless the Supplier has sent\nAcme a notice under rule_7 or [4](b) &amp; waited\n"
        "5 days. It is final.",
    ),
    "prices.csv": b",Q1,Q2\nnorth,*5*,a|b\nsouth,,7\n,8,9\n",
    "notes.md": b"# Notes\n\nThe limit is **25** [seconds](https://example.com/a),\nand `no` more.\n\nOther text.",
    "terms.docx": docx(paragraph("Not covered:") + paragraph("war") + paragraph("floods")),
}


def lines_of(content):
    return [line for line in content.text.splitlines() if line]


def footnote_in(content, word):
    start = content.text.rindex(word)
    citation = Citation(word, document=0, chars=(start, start + len(word)))
    document = Document(Source(url=SPEC, status="read", content=content))
    return add_footnotes([CitedText(word, [citation])], [document], {})[1][0]


@pytest.mark.parametrize("alone", [False, True])
@pytest.mark.parametrize(
    ("name", "word", "label"),
    [
        ("contract.pdf", "a notice", "contract.pdf, p. 2"),
        ("prices.csv", "north", "prices.csv"),
        ("prices.csv", "south", "prices.csv"),
        ("prices.csv", "8 | 9", "prices.csv"),
        ("notes.md", "more", "notes.md"),
        ("terms.docx", "floods", "terms.docx"),
    ],
)
def test_member_is_quoted_as_when_it_comes_alone(name, word, label, alone):
    outside = footnote_in(extract(MEMBERS[name], name=name), word)
    inside = footnote_in(extract(zipped({name: MEMBERS[name]} if alone else MEMBERS)), word)
    assert (inside.quote, inside.columns) == (outside.quote, outside.columns)
    assert (inside.unit, inside.page_label) == ("part", label)


def test_each_part_keeps_its_form_at_any_depth():
    attached = email(html="<p>Hello.", files={"a.pdf": pdf("One", "Two")}).as_bytes()
    content = extract(zipped({"a.csv": "a,b", "b.eml": attached}))
    assert [content.form_at(start) for start in content.page_starts] == ["lines", "markdown", "wrapped", "wrapped"]


def test_members_keep_their_tables_outline_links_and_pictures():
    files = {"a.txt": "Text *", "b.html": "<h2>Fees</h2><a href=https://example.com/a>See</a>", "c.tif": tiff(0, 9)}
    files |= {
        "d.xlsx": xlsx({"Q1": row("Name", "Fee") + row("x", 1)}),
        "e.png": image((9, 9)),
        "f.pptx": pptx(shape("A")),
    }
    content = extract(zipped(files))
    labels = ["a.txt", "b.html", "c.tif, p. 1", "c.tif, p. 2", "d.xlsx, sheet Q1", "e.png", "f.pptx, slide 1"]
    assert (content.page_labels, content.links) == (labels, ["https://example.com/a"])
    assert [picture.page for picture in content.pictures] == [3, 4, 6]
    assert tables(content) == [("Name | Fee", "x | 1")]
    assert content.text[content.outline[0].offset :].startswith("## Fees")


def test_unreadable_members_are_named_and_litter_is_skipped():
    files = {"a/": "", "__MACOSX/._b.txt": "x", "a/.DS_Store": "x", "b.txt": "Text", "c.exe": bytes(range(256))}
    assert lines_of(extract(zipped(files | {"d.pdf": "%PDF-1.7 cut"}))) == [
        "[file: b.txt]",
        "Text",
        "[file not read, unsupported file: c.exe]",
        "[file not read, damaged: d.pdf]",
    ]


def test_pictures_beyond_the_limit_for_the_whole_archive_are_left(monkeypatch):
    monkeypatch.setattr(limits, "SCANNED_PAGES", 3)
    content = extract(zipped({"a.tif": tiff(0, 9), "b.tif": tiff(0, 9), "c.png": image((9, 9))}))
    assert ([picture.page for picture in content.pictures], content.pages_left) == ([1, 2, 3], [4, 5])


def test_archive_that_lies_too_deep_is_named(monkeypatch):
    monkeypatch.setattr(limits, "NESTING", 2)
    content = extract(zipped({"a.zip": zipped({"b.txt": "Text", "c.zip": zipped({"d.txt": "Deep"})})}))
    assert content.page_labels == ["a.zip, b.txt", "a.zip, c.zip"]
    assert lines_of(content)[-2:] == ["Text", "[file not read, unpacks too large: c.zip]"]


@pytest.mark.parametrize(
    ("limit", "value", "problem", "member"),
    [
        ("PAGES", 5, "too_many_pages", pdf(*"abc")),
        ("CHARACTERS", 1000, "too_much_text", "word " * 120),
        ("UNPACKED_BYTES", 100_000, "unpacks_too_large", zipped({"a.txt": "word " * 12_000})),
    ],
    ids=["pages", "characters", "bytes"],
)
def test_limits_hold_for_all_the_members_together(limit, value, problem, member, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    assert extract(zipped({"a": member})).text
    with pytest.raises(SourceError, match=problem):
        extract(zipped({"a": member, "b": member}))


@pytest.mark.parametrize("name", ["a.eml", "a.txt", ""])
@pytest.mark.parametrize("options", [{"cte": "quoted-printable"}, {"cte": "base64"}, {"charset": "cp1252"}])
def test_email_has_its_headers_and_its_decoded_body(name, options):
    content = extract(email(AGREED, **options).as_bytes(), name=name)
    assert (lines_of(content), content.title) == ([*HEADERS, AGREED], "Renewal – price")


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r", b"  \n"])
def test_email_reads_the_same_with_any_line_end(line_end):
    data = email(AGREED, cte="quoted-printable").as_bytes().replace(b"\n", line_end).replace(b"\n  \n", b"\n\n")
    assert [line.rstrip() for line in lines_of(extract(data, name="a.eml"))] == [*HEADERS, AGREED]


def test_email_is_read_from_its_html_which_keeps_strike_outs():
    assert lines_of(extract(email("$90 $70", "<s>$90</s> $70").as_bytes()))[4:] == ["[struck out: $90] $70"]


def test_email_keeps_each_part_s_charset_and_its_raw_headers():
    head = "From: Zoë <z@example.com>\nMIME-Version: 1.0\nContent-Type: text/plain; charset=iso-8859-2; format=flowed"
    data = f"{head}\n\n".encode() + "In \nŁódź".encode("iso-8859-2")
    assert lines_of(extract(data)) == ["From: Zoë <z@example.com>", "In Łódź"]


def test_attachments_are_read_or_named():
    files = {"חוזה.pdf": pdf("One", "Two"), "old.eml": email("Earlier."), "a.exe": bytes(range(256))}
    content = extract(email(files=files).as_bytes())
    assert content.page_labels == ["message", "חוזה.pdf, p. 1", "חוזה.pdf, p. 2", "old.eml, message", "a.exe"]
    assert lines_of(content)[-2:] == ["Earlier.", "[attachment not read, unsupported file: a.exe]"]


def test_mailbox_is_read_message_by_message():
    data = b"".join(b"From dana Mon Mar  2 09:00:00 2026\n" + email(text).as_bytes() for text in ("One.", "Two."))
    content = extract(data)
    assert (content.page_labels, lines_of(content)) == (
        ["message 1", "message 2"],
        [*HEADERS, "One.", *HEADERS, "Two."],
    )


def test_memo_that_begins_like_an_email_stays_as_written():
    memo = "From: Dana\nTo: Sam\nRoom: 4\n\nx=20"
    assert extract(memo.encode(), name="memo.txt").text == memo


def test_outlook_message_has_its_headers_body_and_attachments():
    properties = {0x0042: "Dana", 0x0065: "/O=ACME/CN=DANA", 0x5D02: "dana@example.com", 0x0039: 134169156000000000}
    properties |= {0x3FFD: 1250, 0x0037: bytearray("Łódź", "cp1250"), 0x1000: AGREED}
    inner = outlook({0x001A: "IPM.Note", 0x1000: "Earlier."})
    attachments = [{0x3707: "a.txt", 0x3701: b"Text"}, {0x3001: "Old", 0x3701: inner}]
    content = extract(compound(outlook(properties, [{0x0C15: 2, 0x3001: "Sam", 0x3003: "s@example.com"}], attachments)))
    assert lines_of(content) == [
        *("From: Dana <dana@example.com>", "Cc: Sam <s@example.com>", "Date: Mon, 02 Mar 2026 09:00:00 +0000"),
        *("Subject: Łódź", AGREED, "[attachment: a.txt]", "Text", "[attachment: Old]", "Earlier."),
    ]


@pytest.mark.parametrize(
    "body",
    [
        {0x1013: b"<s>$90</s> $70"},
        {0x1009: compress(rb"{\rtf1{\strike $90} $70}")},
        {0x1009: compress(rb"{\rtf1\fromhtml1{\*\htmltag <s>}\htmlrtf x\par\htmlrtf0 $90{\*\htmltag </s>} $70}")},
    ],
)
def test_outlook_message_is_read_from_its_richest_body(body):
    assert lines_of(extract(compound(outlook({0x1000: "$90 $70"} | body)))) == ["[struck out: $90] $70"]


def test_book_is_read_in_the_order_of_its_chapters():
    content = extract(epub("<h1>Water</h1><p>10<sup>6</sup><sup/> in 2020</p><p hidden=''>x</p>", "<p>End</p>"))
    assert (lines_of(content), content.title) == (["# Water", "10⁶ in 2020", "End"], "A book")
    assert content.page_labels == ["Water", "ch 1.xhtml"]


@pytest.mark.parametrize("hints", [{}, {"name": "a.ipynb", "verbatim": True}])
def test_notebook_has_its_text_code_and_output_without_base64(hints):
    outputs = [
        {"output_type": "stream", "text": ["\x1b[1mmean\x1b[0m 4.2\n"]},
        {"output_type": "display_data", "data": {"image/png": "iVBORw0K" * 10_000, "text/plain": "<Figure>"}},
        {"output_type": "execute_result", "data": {"text/html": "<table><tr><td>a<td><td>1", "text/plain": "a 1"}},
        {"output_type": "error", "ename": "KeyError", "evalue": "'b'"},
    ]
    text = {"cell_type": "markdown", "source": ["# Łódź\n", "![](data:image/png;base64,iVBORw0K)"]}
    content = extract(notebook(text, {"cell_type": "code", "source": "# plot\nf(2*3)", "outputs": outputs}), **hints)
    assert lines_of(content) == [
        *("# Łódź", "![](data:image/png;base64,…)", "```", "# plot", "f(2*3)", "```", "Output:", "```", "mean 4.2"),
        *("```", "[picture]", "| a |  | 1 |", "```", "KeyError: 'b'", "```"),
    ]
    assert (content.page_labels, [each.title for each in content.outline]) == (["cell 1", "cell 2"], ["Łódź"])
