import pytest

from bot.sources.extract import images, limits
from tests.sources.extract.pdf_pages import at, column, grid, read, rows, rule
from tests.sources.extract.test_pdf_layout import footnote

XS = [50, 150, 220, 290]
BONUSES = [
    ["Name", "Q1", "Q2", "Q3"],
    ["Alvarez", "500", "", "700"],
    ["Brandt", "", "500", "700"],
    ["Chen", "1,200", "3"],
]
LINES = "Name | Q1 | Q2 | Q3\nAlvarez | 500 |  | 700\nBrandt |  | 500 | 700\nChen | 1,200 | 3\n"
GRID = grid([45, 145, 215, 285, 355], [712, 696, 680, 664, 648])
RAGGED = rows(XS, 700, *BONUSES[:2]) + rows(
    [50, 160, 300], 668, ["Brandt", "1,000,000,000,000", "8"], ["Chen", "4", "7"]
)


@pytest.mark.parametrize(
    "page",
    [
        rows(XS, 700, *BONUSES),
        rows(XS, 700, *BONUSES, right=True),
        rows(XS, 700, *BONUSES) + GRID,
        "0 1 -1 0 792 0 cm 1 0 0 1 0 -200 cm " + rows(XS, 700, *BONUSES) + GRID,
        "".join(rows([x], 700, *([*row, ""][n : n + 1] for row in BONUSES)) for n, x in enumerate(XS)),
    ],
    ids=["left", "right", "ruled", "turned", "by column"],
)
def test_table_keeps_its_rows_and_empty_cells(page):
    content = read(page)
    assert (content.text, content.tables, content.pictures) == (LINES, [(0, len(LINES))], [])


def test_quoted_row_has_its_headings():
    found = footnote(
        read(at(50, 730, "The bonuses that were paid in the year") + rows(XS, 700, *BONUSES)), "Brandt 500 700"
    )
    assert (found.quote, found.columns) == ("Brandt | | 500 | 700", "Name | Q1 | Q2 | Q3")


def test_table_that_goes_on_without_its_header_keeps_its_headings():
    more = [
        ["Dube", "Yes", "No", "No"],
        ["Eze", "No", "Yes", "Yes"],
        ["Fox", "Ask", "No", "Yes"],
        ["Gao", "No", "No", "No"],
    ]
    content = read(rows(XS, 700, *BONUSES) + GRID, rows(XS, 700, *more) + GRID)
    assert footnote(content, "Eze No Yes Yes").columns == "Name | Q1 | Q2 | Q3"


def test_rule_parts_figures_that_nearly_touch():
    page = rows([50, 95, 102], 700, ["Guam", "3", "0"], ["Iowa", "4", "7"]) + grid([45, 90, 101, 120], [712, 696, 680])
    assert read(page).text == "Guam | 3 | 0\nIowa | 4 | 7\n"


def test_wrapped_cell_is_one_cell_and_a_merged_label_is_in_each_row():
    frame = grid([45, 145, 245], [712, 696, 644]) + rule(145, 668, 245, 668)
    page = rows([50, 150], 700, ["Region", "Plan"]) + at(50, 670, "Europe") + column(150, 685, "Basic, paid", "yearly")
    assert (
        read(frame + page + at(150, 652, "Team")).text == "Region | Plan\nEurope | Basic, paid yearly\nEurope | Team\n"
    )


def test_accounts_keep_their_signs_and_both_levels_of_their_header():
    head = at(165, 716, "Quarter") + at(315, 716, "Year") + rule(140, 713, 230, 713) + rule(280, 713, 370, 713)
    body = [
        ["", "2024", "2023", "2024", "2023"],
        ["Sales", "1,200", "900", "4,000", "3,100"],
        ["Tax", "(5)", "", "(20)", "7"],
    ]
    page = head + rows([50, 170, 230, 310, 370], 700, *body, right=True) + at(120, 684, "$")
    assert read(page).text.splitlines() == [
        " | Quarter 2024 | Quarter 2023 | Year 2024 | Year 2023",
        "Sales | $1,200 | 900 | 4,000 | 3,100",
        "Tax | (5) |  | (20) | 7",
    ]


def test_second_table_below_has_headings_of_its_own():
    first = rows(XS, 700, ["Name", "2024", "2023"], ["Alvarez", "1", "2"], ["Brandt", "3", "4"])
    second = rows(XS, 642, ["Name", "2022", "2021"], ["Chen", "5", "6"], ["Dube", "7", "8"])
    assert footnote(read(first + second), "Dube 7 8").columns == "Name | 2022 | 2021"


def test_hebrew_table_reads_from_the_right():
    page = rows([250, 150, 50], 700, ["םש", "ראוני", "ץרמ"], ["הנד", "", "500"], ["יסוי", "700", "30"])
    assert read(page).text == "שם | ינואר | מרץ\nדנה |  | 500\nיוסי | 700 | 30\n"


def test_unsure_columns_are_labelled_and_their_page_is_drawn(monkeypatch):
    monkeypatch.setattr(images, "LONG_SIDE", 100)
    monkeypatch.setattr(limits, "UNSURE_PAGES", 2)
    content = read(at(50, 700, "Cover"), *[f"1 0 0 1 0 -200 cm {RAGGED}"] * 3)
    assert "[columns unsure: Brandt | 1,000,000,000,000 | 8]" in content.text
    assert (content.tables, [(each.page, each.has_text) for each in content.pictures]) == ([], [(2, True), (3, True)])
    assert footnote(content, "Chen 4 7").quote == "[columns unsure: Chen | 4 | 7]"


@pytest.mark.parametrize(
    "page",
    [
        rows([50, 70], 700, ["1.", "Pay the fee"], ["2.", "Sign it"], ["3.", "Send it"]),
        rows([50, 70], 700, *[[str(n), "the witness said that it was late"] for n in range(1, 6)]),
        rows([50, 300], 700, *[[f"Part {n} . . . . . . . .", str(n * 7)] for n in range(1, 5)]),
        rows([50, 75, 110], 700, ["The", "board", "met in"], ["May", "while", "it was"], ["yet", "early", "in the"]),
        rows([50, 150], 700, ["x = 1", "# one"], ["y = 2", "# two"], ["z = 3", "# three"]),
        column(50, 700, "A notice in", "a frame.") + grid([45, 200], [712, 680]),
    ],
    ids=["list", "numbered lines", "contents", "justified", "code", "frame"],
)
def test_other_text_with_gaps_is_no_table(page):
    content = read(page)
    assert ("|" in content.text, content.pictures) == (False, [])


def test_cell_keeps_its_column_where_only_the_header_has_a_border():
    frame = grid([45, 300], [712, 696, 668]) + rule(145, 712, 145, 696)
    page = rows([50, 150], 700, ["Term", "Meaning"], ["Apron", "The front of"]) + at(150, 672, "the stage")
    assert read(frame + page).text == "Term | Meaning\nApron | The front of the stage\n"


def test_header_that_a_table_repeats_is_no_running_header():
    pages = [
        rows(XS, 750, BONUSES[0]) + rows(XS, 728, [name, "1", "2", "3"], ["Eze", n, n, n])
        for name, n in [("Ali", "5"), ("Bo", "9")]
    ]
    assert read(*pages).text.count("Name | Q1 | Q2 | Q3\n") == 2


def test_turned_table_on_an_upright_page_keeps_its_rows():
    prose = column(50, 750, *["The table beside this text is printed on its side."] * 3)
    assert read(f"{prose} 0 1 -1 0 900 0 cm {rows(XS, 700, *BONUSES)}").text.endswith(LINES)


def test_prose_in_a_merged_cell_keeps_its_order():
    frame = grid([45, 300], [712, 696, 656, 640]) + rule(145, 712, 145, 696) + rule(145, 656, 145, 640)
    prose = column(50, 685, "Either is paid to the bank that the order names,", "in dollars.")
    page = rows([50, 150], 700, ["Cheque", "Order"]) + prose + rows([50, 150], 644, ["Signed", "Stamped"])
    assert read(frame + page).text.split("\n\n")[1] == "Either is paid to the bank that the order names, in dollars."


def test_unruled_table_of_wrapped_text_keeps_its_cells():
    cells = [
        (["Topic"], ["Their draft"]),
        (["Audit"], ["No audit right is", "granted to anyone."]),
        (["Liability cap", "and exclusions"], ["The cap is the", "fee for a year."]),
        (["Renewal"], []),
        (["Law"], ["English law."]),
    ]
    page = "".join(column(50, 700 - 32 * n, *a) + column(160, 700 - 32 * n, *b) for n, (a, b) in enumerate(cells))
    assert [line for line in read(page).text.splitlines() if line] == [
        "Topic | Their draft",
        "Audit | No audit right is granted to anyone.",
        "Liability cap and exclusions | The cap is the fee for a year.",
        "Renewal",
        "Law | English law.",
    ]


@pytest.mark.parametrize("rules", ["", grid([45, 148, 245, 345], [712 - 16 * n for n in range(9)])])
def test_row_whose_cells_touch_is_not_passed_off_as_sure(rules):
    parts = [(f"Part {letter}", "12", "4.00") for letter in "ABCDEF"]
    content = read(
        rules + rows([50, 150, 250], 700, ("Item", "Count", "Price"), *parts, ("The long name, mk 20", "70", "9.00"))
    )
    assert "\nPart F | 12 | 4.00\n[columns unsure: The long name, mk 2070 |" in content.text
    assert len(content.pictures) == 1


def test_figure_that_is_printed_over_another_does_not_join_it():
    assert read(at(50, 700, "Model 2000") + at(93, 700, "35")).text == "Model 2000 35\n"
