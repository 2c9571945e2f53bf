import pytest

from bot.errors import SourceError
from bot.sources.extract import limits
from bot.sources.extract.formats import extract
from tests.sources.extract.files import relations, row, tables
from tests.sources.extract.workbooks import (
    activex_checkbox,
    ods,
    xls,
    xls_label,
    xls_object,
    xls_record,
    xlsb,
    xlsb_record,
    xlsx,
)


def read(data):
    return extract(data).text.rstrip().split("\n")


def merged(*areas):
    return "".join(f'<mergeCell ref="{area}"/>' for area in areas)


def control(kind, anchor, caption="", state="", attributes=""):
    data = f'<ClientData ObjectType="{kind}"><Anchor>{anchor}</Anchor>{state}</ClientData>'
    return f"<shape {attributes}><textbox>{caption}</textbox>{data}</shape>"


def test_merged_label_is_in_each_row_that_it_covers():
    rows = row("Prices", "covered") + row("Europe", 10) + row("", 25) + row("", 7)
    assert read(xlsx(rows + merged("A1:B1", "A2:A3"))) == ["Prices", "Europe | 10", "Europe | 25", " | 7"]


def test_header_of_two_rows_is_still_a_header():
    rows = row("Region", "Plan", "Price") + row("", "", "net") + row("Asia", "Basic", 8) + row("Peru", "Gold", 9)
    content = extract(xlsx(rows + merged("A1:A2", "B1:B2")))
    assert tables(content) == [("Region | Plan | Price", "Peru | Gold | 9")]


def test_hidden_rows_and_columns_are_left_out_but_not_a_label_merged_from_them():
    rows = row("Europe", "cost", 1).replace("<row", '<row hidden="1"') + row("", "cost", 2)
    sheet = '<col min="2" max="2" hidden="1"/>' + rows + merged("A1:A2")
    assert read(xlsx(sheet)) == ["Europe | 2", "[hidden rows and columns are left out]"]


@pytest.mark.parametrize(
    ("options", "shown"),
    [("", "0 | 0 | 5"), ('<calcPr fullCalcOnLoad="1"/>', "=B2:C2 | [formula with no saved result] | 5")],
)
def test_zero_is_no_result_in_a_workbook_that_asks_to_be_recalculated(options, shown):
    cells = '<c><f t="array" ref="A1:B1">B2:C2</f><v>0</v></c><c><v>0</v></c><c><f>2+3</f><v>5</v></c>'
    assert read(xlsx(f"<row>{cells}</row>", options=options)) == [shown]


def test_text_box_is_read_unless_it_is_hidden():
    box = '<sp><nvSpPr><cNvPr hidden="{}"/></nvSpPr><txBody><p><r><t>{}</t></r></p></txBody></sp>'
    drawing = f"<wsDr>{box.format(0, 'Without VAT')}{box.format(1, 'Draft')}</wsDr>"
    assert read(xlsx(row(1), drawing=drawing)) == ["1", "Text box: Without VAT"]


def test_checkbox_is_in_the_cell_that_it_lies_over():
    shapes = control("Checkbox", "0, 60, 0, 17, 1, 30, 2, 2", "Yes<br>", "<Checked>1</Checked>")
    shapes += control("Radio", "0, 2, 0, 0, 0, 30, 1, 0")
    shapes += control("Checkbox", "0, 2, 1, 0, 0, 30, 2, 0", attributes='style="visibility:hidden"')
    assert read(xlsx(row("Certified") + row("Insured"), vmlDrawing=f"<xml>{shapes}</xml>")) == [
        "☐ Certified",
        "Insured | ☒ Yes",
    ]


def test_checkbox_may_keep_its_state_in_a_part_of_its_own():
    shape = control("Checkbox", "0, 0, 0, 0, 1, 0, 1, 0", "Agreed")
    parts = {
        "ctrlProp": '<formControlPr objectType="CheckBox" checked="Checked"/>',
        "vmlDrawing": f"<xml>{shape}</xml>",
    }
    assert read(xlsx('<control shapeId="7" r:id="r0"/>', **parts)) == ["☒ Agreed"]


@pytest.mark.parametrize("is_binary", [True, False])
def test_activex_checkbox_is_read(is_binary):
    listed = '<ocx classid="{8BD21D40-EC42-11CE-9E0D-00AA006002F3}"><ocxPr name="Value" value="1"/>'
    listed += '<ocxPr name="Caption" value="Agreed"/></ocx>'
    binary = {"xl/_rels/control.xml.rels": relations(("activeXControlBinary", "c.bin"))}
    binary["xl/c.bin"] = activex_checkbox("1", "Agreed")
    shape = control("Pict", "0, 0, 0, 0, 1, 0, 1, 0", attributes='spid="_x0000_s7"')
    parts = {"control": listed.partition("><")[0] + "/>" if is_binary else listed, "vmlDrawing": f"<xml>{shape}</xml>"}
    assert read(xlsx('<control shapeId="7" r:id="r0"/>', others=binary if is_binary else {}, **parts)) == ["☒ Agreed"]


def test_cell_checkboxes_and_symbol_fonts_are_boxes():
    styles = '<fonts><font/><font><name val="Wingdings"/></font></fonts>'
    styles += '<cellXfs><xf><extLst><ext><xfComplement i="0"/></ext></extLst></xf><xf fontId="1"/></cellXfs>'
    cells = '<c t="b"><v>1</v></c><c t="b"><v>0</v></c><c s="1" t="str"><v>þ</v></c>'
    assert read(xlsx(f"<row>{cells}</row>", styles)) == ["☒ | ☐ | ☑"]


def test_xls_has_formats_merged_labels_and_hidden_rows():
    numbers = [xls_record(0x203, "3Hd", index, 1, style, 1200) for index, style in enumerate([1, 2, 0])]
    layout = [xls_record(0xE5, "5H", 1, 0, 1, 0, 0), xls_record(0x208, "H4xH4xI", 2, 255, 0x20)]
    assert read(xls(xls_label(0, 0, "Asia"), *numbers, *layout)) == [
        "Asia | $1,200",
        "Asia | [struck out: 1200]",
        "[hidden rows are left out]",
    ]


@pytest.mark.parametrize(
    ("result", "flags", "shown"), [(bytes(8), 0, "0"), (bytes(8), 2, "=B1"), (b"\3\0\0\0\0\0\xff\xff", 0, "=B1")]
)
def test_xls_formula_is_shown_if_its_result_is_a_placeholder(result, flags, shown):
    assert read(xls(xls_record(0x06, "6x8sH4xHBHH", result, flags, 5, 0x44, 0, 0xC001))) == [shown]


@pytest.mark.parametrize(
    ("records", "shown"),
    [
        (xls_object(6, "Without VAT"), ["Fee", "Text box: Without VAT"]),
        (xls_object(25, "Monthly") + xls_record(0x1C, "4H", 0, 0, 0, 1), ["Fee [comment: Monthly]"]),
        (xls_object(11, "Paid", column=1, state=xls_record(0x12, "H6x", 0)), ["Fee | ☐ Paid"]),
        (xls_object(11, "Paid", row=1, state=xls_record(0x0A, "H6x", 1)), ["Fee", "☒ Paid"]),
    ],
    ids=["text box", "comment", "Excel's checkbox", "LibreOffice's checkbox"],
)
def test_xls_objects_are_read(records, shown):
    assert read(xls(xls_label(0, 0, "Fee"), records)) == shown


def test_xlsb_has_formats_merged_labels_and_hidden_columns():
    first, second = (xlsb_record(0, "I4xH3x", index, 300) for index in range(2))
    cells = [first, xlsb_record(6, "II", 0, 0, text="Asia"), xlsb_record(5, "IId", 1, 1, 0.15)]
    cells += [second, xlsb_record(2, "IIi", 1, 2, -7 << 2 | 2), xlsb_record(6, "II", 2, 0, text="cost")]
    layout = [xlsb_record(60, "4IH", 2, 2, 2000, 0, 1), xlsb_record(176, "4I", 0, 1, 0, 0)]
    assert read(xlsb(*cells, *layout)) == ["Asia | 15%", "Asia | [struck out: -7]", "[hidden columns are left out]"]


def ods_table(*rows, attributes="", before=""):
    rows = (cells if cells.startswith("<table:table-row") else ods_row(cells) for cells in rows)
    return f'<table:table table:name="A" {attributes}>{before}{"".join(rows)}</table:table>'


def ods_row(cells, attributes=""):
    return f"<table:table-row {attributes}>{cells}</table:table-row>"


def ods_cell(text, attributes="", inside=""):
    return f"<table:table-cell {attributes}>{inside}{f'<text:p>{text}</text:p>' if text else ''}</table:table-cell>"


ODS_STYLES = """
<style:style style:name="struck"><style:text-properties style:text-line-through-type="single"/></style:style>
<style:style style:name="heir" style:parent-style-name="struck"/>
<style:style style:name="raised"><style:text-properties style:text-position="super 58%"/></style:style>
<style:style style:name="hidden"><style:table-properties table:display="false"/></style:style>
<number:number-style style:name="black"/>
<number:number-style style:name="red"><style:map style:condition="value()>=0" style:apply-style-name="black"/>
</number:number-style><style:style style:name="loss" style:data-style-name="red"/>
"""


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        (ods_cell("15 %", 'office:value-type="percentage" office:value="0.15"'), "15 %"),
        (ods_cell("", 'office:value-type="percentage" office:value="0.15"'), "15%"),
        (ods_cell("01.03.24", 'office:value-type="date" office:date-value="2024-03-01"'), "2024-03-01"),
        (ods_cell("5.00", 'table:style-name="loss" office:value="-5"'), "-5.00"),
        (ods_cell("", 'table:formula="of:=SUM([.A2:.A9])"'), "=SUM(A2:A9)"),
        (ods_cell("Old", 'table:style-name="heir"'), "[struck out: Old]"),
        (ods_cell('10<text:span text:style-name="raised">6</text:span><text:s/>m'), "10⁶ m"),
        (ods_cell("5", inside="<office:annotation><text:p>Net</text:p></office:annotation>"), "5 [comment: Net]"),
        (ods_cell("", inside="<draw:frame><text:p>Net</text:p></draw:frame>"), "Text box: Net"),
        (ods_cell("x", 'table:number-columns-repeated="2"'), "x | x"),
    ],
)
def test_ods_cell_reads_as_shown(cell, shown):
    assert read(ods(ods_table(cell), ODS_STYLES)) == [shown]


def test_ods_has_merged_labels_checkboxes_and_hidden_parts():
    forms = '<office:forms><form:checkbox form:id="c" form:label="Paid" form:current-state="checked"/></office:forms>'
    forms += '<table:shapes><draw:control draw:control="c" svg:x="1in" svg:y="0.25in"/></table:shapes>'
    first = ods_cell("Asia", 'table:number-rows-spanned="2"') + ods_cell("1")
    hidden = ods_row(ods_cell("draft"), 'table:visibility="collapse"')
    sheets = ods_table(first, "<table:covered-table-cell/>" + ods_cell("2"), hidden, before=forms)
    sheets += ods_table(ods_cell("secret"), attributes='table:style-name="hidden"')
    assert read(ods(sheets, ODS_STYLES)) == ["Asia | 1", "Asia | ☒ Paid 2", "[hidden rows are left out]"]


def test_ods_cell_repeated_without_end_is_too_much_text(monkeypatch):
    monkeypatch.setattr(limits, "CHARACTERS", 1000)
    with pytest.raises(SourceError) as refusal:
        extract(ods(ods_table(ods_row(ods_cell("x"), 'table:number-rows-repeated="999999999"'))))
    assert refusal.value.problem == "too_much_text"
