"""An answer's statements, the words that it quotes, and where their marks go."""

import pytest

from bot.citations.quoted_words import may_quote, misquotes
from bot.citations.statements import prose_in
from bot.content import Content
from bot.render.formats import render
from bot.report import Doubt, Source
from tests.samples import IDLE, SPEC, note, report_of

PAGE = (
    f'{IDLE} The vendor calls it a [safety net](/net) for 1.5 million users. הוא כתב: צה"ל לא הגיב לפנייה. 这是安全网。'
)


def statements_in(answer):
    return [statement for prose in prose_in(answer) for statement in prose.statements()]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (
            "**Raise it.** It is 25 s [1] [2], and fixed [3].",
            [("Raise it.", []), ("It is 25 s", [1, 2]), ("and fixed.", [3])],
        ),
        ("**1.** .NET closes it [1] after 25 s.", [(".NET closes it after 25 s.", [1])]),
        ("It is 25 s. [1] Nobody minds.", [("It is 25 s.", [1]), ("Nobody minds.", [])]),
        ("# Limits\n\n- Dr. Smith said 1.5 s [1]", [("Limits", []), ("Dr. Smith said 1.5 s", [1])]),
        ("| Kind | Tries |\n|---|---|\n| Read | 2 [1] |\n| Write | |", [("Read, Tries: 2", [1])]),
        ("```\nping -i 20\n```\n\n[1]", [("ping -i 20", [1])]),
        ("זה 25 שניות [1]. אין עוד.", [("זה 25 שניות.", [1]), ("אין עוד.", [])]),
    ],
)
def test_answer_is_cut_at_markers_and_sentence_ends(answer, expected):
    assert [(statement.text, statement.footnotes) for statement in statements_in(answer)] == expected


def test_each_mark_follows_its_statement_and_nothing_is_deleted():
    answer = "**One. Two [1].**\n\n```\ncode\n```\n\n| A | B |\n|---|---|\n| x | y [1] |\n\n- Last"
    doubts = [
        Doubt(kind="beyond", statement="", reason=each.text, position=each.position) for each in statements_in(answer)
    ]
    text = render(report_of(answer, note(1), doubts=doubts), "text").replace("goes beyond its source: ", "")
    assert text.startswith("One.\xa0⚠¹ Two [1].\xa0⚠²\n\n    code\n\nA | B\nx | y [1]\xa0⚠³\n\n• Last\xa0⚠⁴\n")
    assert "\n⚠¹ One.\n\n⚠² Two.\n\n⚠³ x, B: y\n\n⚠⁴ Last\n" in text


def doubted(answer, problem=None, **fields):
    source = Source(url=SPEC, status="read", problem=problem, content=Content(text=PAGE))
    report = report_of(answer, note(1, **fields), sources=[source])
    assert may_quote(answer) or not misquotes(report)
    return [(doubt.kind, doubt.statement) for doubt in misquotes(report)]


@pytest.mark.parametrize("marks", ['""', "“”", "‘’", "''", "«»", "„“", "״״", "「」"])
def test_quoted_words_are_looked_for_in_all_of_the_source(marks):
    assert doubted(f"It is {marks[0]}a safety net for 1.5 million users{marks[1]} [1].") == []
    assert doubted(f"It is {marks[0]}a net for 15 million users{marks[1]} [1].") == [
        ("misquoted", "a net for 15 million users")
    ]


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ('"[T]he vendor calls it a safety net" [1].', None),
        ('הוא "סוגר כל חיבור" [1].', None),
        ('It "closes any … busy for 25 seconds" [1].', "closes any … busy for 25 seconds"),
        ('It says "never, ever [1]".', "never, ever"),
        ('It says "Never. Not once." [1]', "Never. Not once."),
        ('The "Gateway specification" says so [1].', None),
        ('It is 25 s [1]. Call it "short".', None),
        ('Set `mode="fast"` for it [1].', None),
        ("It's the vendors' limit, and isn't the '90s one [1].", None),
        ('A 27" screen and a 32" one [1].', None),
        ('לפי צה"ל וארה"ב, ב־5 ש"ח ו־7 ש"ח [1].', None),
        ('נכתב ש"צה"ל לא הגיב" [1].', None),
        ('אין תגובה על "פנייה" [1].', None),
        ('נכתב ש"צה"ל הגיב מיד" [1].', 'צה"ל הגיב מיד'),
        ("他说“这是安全网”和“不存在的话” [1]。", "不存在的话"),
    ],
)
def test_what_counts_as_quoted_words(answer, words):
    quote = IDLE if "סוגר" in answer else PAGE
    assert doubted(answer, quote=quote) == ([("misquoted", words)] if words else [])


def test_words_are_not_called_absent_from_a_source_that_is_not_held_whole():
    assert doubted('It is "fine" [1].', status="snippet") == [("words_unchecked", "fine")]
    assert doubted('It is "fine" [1].', problem="cut") == [("words_unchecked", "fine")]


def test_quote_that_was_not_found_bears_out_no_words():
    assert doubted('It is "fine" [1].', status="missing", quote="It is fine.") == [("misquoted", "fine")]


def test_very_long_runs_do_not_hide_a_statement_or_its_quoted_words():
    assert [each.text for each in statements_in("a" + " " * 60_000 + "b [1]")] == ["a b"]
    assert doubted(f'It is "{"a" * 60_000}" [1].') == [("misquoted", "a" * 60_000)]


def marks(answer, page):
    source = Source(url=SPEC, status="read", content=Content(text=page))
    return [(mark.kind, mark.reason) for mark in misquotes(report_of(answer, note(1, page), sources=[source]))]


@pytest.mark.parametrize(
    ("words", "left_out"),
    [
        ("is … safe", "not"),
        ("is ... safe", "not"),
        ("is […] safe", "not"),
        ("water is [very] safe", "not"),
        ("… safe to drink", "The water is not"),
        ("safe to drink …", "unless it is boiled."),
        ("The water … safe … boiled", "is not … to drink unless it is"),
    ],
)
def test_ellipsis_in_a_quotation_gets_a_mark_that_gives_the_words_left_out(words, left_out):
    page = "The water is not safe to drink unless it is boiled. The milk is fine."
    assert marks(f'It says "{words}" [1].', page) == [("words_left_out", left_out)]


def test_ellipsis_is_judged_by_the_cited_passage_and_may_be_the_sources_own():
    source = Source(url=SPEC, status="read", content=Content(text="Milk is safe. Water is not safe."))
    report = report_of('Water "is … safe" [1].', note(1, "Water is not safe."), sources=[source])
    report.doubts = misquotes(report)
    assert "⚠ this quotation leaves out: “not”" in render(report, "text")
    assert marks('He said "well… it works" [1].', "He said well… it works.") == []
    assert marks('It says "drink … water" [1].', "The water is not safe to drink.") == [("misquoted", "")]


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("Sales changed by -5% in May.", "5%"),
        ("Sales changed by -5% in May.", "by 5% in May"),
        ("Sales changed by −3.2% in May.", "+3.2%"),
        ("We assume that x ≠ y here.", "x = y"),
        ("We need a <5 and b >9 here.", "a >5 and b <9"),
        ("It rose by 5% in May.", "rose by 5"),
        ("The fee is non-refundable.", "refundable"),
        ("利润增长-5%。", "增长5%"),
        ("The dose is .5 mg daily.", "5 mg"),
        ("Income was (5.2) million.", "5.2 million"),
        ("Income was 5.2 million.", "(5.2) million"),
        ("Rated AA- by them.", "Rated AA"),
        ("It was 5%- in May.", "5%"),
        ("It has SSO ✗ only.", "SSO ✓"),
        ("Costs are ↓ 3% now.", "↑ 3%"),
        ("Costs are ↓ 3% now.", "3% now"),
        ("Then p < 0.05 was used.", "0.05 was used"),
        ("Only ≥ 65 years qualify.", "65 years qualify"),
        ("The drug is safe for children.", "The drug is [not] safe for children"),
        ("Safe for children.", "[not] safe for children"),
        ("The drug is safe.", "The drug is safe [for children]"),
        ("The drug is safe.", "[It is not safe]"),
    ],
)
def test_quotation_with_another_sign_is_marked(page, words):
    assert marks(f'It says "{words}" [1].', page) == [("misquoted", "")]


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("The dose is .5 mg daily.", ".5 mg"),
        ("Twelve patients (5.2%) left.", "5.2%"),
        ("Rated AA– by them.", "Rated AA-"),
        ("It costs $5-$10 a month.", "costs $5"),
        ("It has SSO ✔️ too.", "SSO ✓"),
        ("Both pre- and post-war.", "pre and post war"),
        ("The drug is safe.", "[is] safe"),
        ("He said well… it works.", "said well…"),
    ],
)
def test_quotation_with_the_same_signs_is_not_marked(page, words):
    assert marks(f'It says "{words}" [1].', page) == []


def test_brackets_at_the_edge_of_a_quotation_give_the_words_that_they_replace():
    assert marks('It says "[not] safe" [1].', "The drug is safe.") == [("words_left_out", "The drug is")]


HEBREW = "חברת Acme Cloud אינה אחראית לנזקים עקיפים מכל סוג."
FRENCH = "La société Acme n'est pas responsable des dommages indirects subis par le client."


@pytest.mark.parametrize(
    ("page", "words", "is_marked"),
    [
        (HEBREW, "Acme Cloud is not liable for indirect damages of any kind", False),
        (HEBREW, "חברת Acme Cloud אחראית לנזקים עקיפים", True),
        (HEBREW, "Acme Cloud Acme", True),
        (FRENCH, "Acme is not liable for the indirect damages that the customer suffers", False),
        (FRENCH, "Acme est responsable des dommages indirects", True),
        ("The supplier is not liable for any indirect damages.", "refunds are unlimited", True),
        ("La garantie ne couvre pas les dommages.", "the warranty does not cover damage", False),
        ("Die Haftung ist ausgeschlossen.", "liability is excluded", False),
        ("החברה Apple הודיעה על iPhone חדש.", "Apple announced iPhone", False),
        (FRENCH, "le fournisseur rembourse tout", True),
        (FRENCH, "remboursement illimité", True),
        ("It is not a risk to anyone.", "patients die", True),
        ("Refunds take ten days.", "money never comes back", True),
    ],
)
def test_translation_is_no_misquote(page, words, is_marked):
    assert bool(marks(f'The terms of the service say that "{words}" [1].', page)) == is_marked
