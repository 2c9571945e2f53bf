"""Files that other readers misread, and what a right reading of each holds."""

import pytest

from bot.sources.extract.formats import extract

# By file: what its text holds once white space is evened out, and what it does not.
READINGS = {
    "page-break.pdf": (["written notice of at least ninety days"], []),
    "table-with-gaps.pdf": (["Alvarez | 500 | | | 700", "Brandt | | 500 | 700", "Chen | | | 500 | 700"], []),
    "background-checks.pdf": (["Guam | 0 | 100 | 55 | 12 | 3 | 0 |", "California | 98 452 | 41 181 |"], []),
    "raised-figures.pdf": (["10⁶ bacteria", "$4.2³ million", "250⁴", "5%¹", "10⁻³ grams"], []),
    "struck-out.pdf": (["shall [struck out: not] be liable", "within [struck out: 30] 45 days"], []),
    "broken-words.pdf": (["reasonable", "examine", "well-known"], ["rea-sonable"]),
    "filled-form.pdf": (["Employee: Dana Cohen", "Amount claimed: $1,840.00", "☐ The manager has approved"], []),
    "questionnaire.docx": (
        ["☐ Yes ☒ No", "☐ We hold a current ISO 27001 certificate.", "Data is stored in: Singapore"],
        ["Answer yes here"],
    ),
    "renewal.eml": (["We’ve agreed that the renewal price for the coming year is €12,500"], ["=E2"]),
    "old-contract.doc": (["shall [struck out: not] be liable", "[struck out: 30] 45 days", "10⁶ bacteria"], []),
    "rates.xls": (["15%", "$1,200", "00501", "[struck out: Legacy"], ["0.15"]),
    "merged-cells-and-text-box.xlsx": (
        ["Europe | Premium | 25", "Asia | Premium | 19", "All prices exclude VAT and expire on 30 June."],
        [],
    ),
    "thousands.xlsx": (["Revenue | 4,250", "Costs | 3,100", "B2-B3"], ["4250000", "Profit | 0"]),
    "hidden-slide.pptx": (["2. Train the staff", "$600,000"], ["$900,000"]),
    "styled-prices.html": (["[struck out: $90] $70", "250⁴ firms", "10⁶ people"], ["free for charities"]),
}


@pytest.mark.parametrize("name", READINGS)
def test_file_reads_as_its_page_shows_it(data, name):
    text = " ".join(extract((data / "misread-files" / name).read_bytes(), name=name).text.split())
    held, absent = READINGS[name]
    assert ([words for words in held if words not in text], [words for words in absent if words in text]) == ([], [])
