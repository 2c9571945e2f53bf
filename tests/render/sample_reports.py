"""Invented reports that between them hold everything that an export must show."""

from datetime import UTC, datetime

from hypothesis import strategies as st

from bot.report import Context, Doubt, Report, SecondReading, Source, Verdict
from bot.text.from_markdown import read_answer
from bot.text.spans import plain
from tests.samples import FORUM, GUIDE, IDLE, READS, SPEC, STREAMS, WIKI, WRITES, note

WRITTEN = datetime(2026, 3, 9, 10, 30, tzinfo=UTC)
SLACK_FILE = "https://acme.slack.com/files/U1/F1/limits.xlsx"
HEBREW_PAGE, HEBREW_QUOTE = "https://example.co.il/gateway", "מאז גרסה 2.4, השער (Gateway) סוגר חיבור אחרי 25 שניות."
MARKUP = (
    '</blockquote></title></style><script>document.title="ran"</script><img src="{0}/pixel" onerror="alert(1)">'
    '<link rel="stylesheet" href="{0}/style"> &amp; {{{{ 7 * 7 }}}} ]]></w:t><w:br/> <!-- "\''
)
ANY_TEXT = st.lists(
    st.text(max_size=8)
    | st.sampled_from(["<b>", "</p>", "&lt;", '"', "]]>", "שלום", " ", "(", ")", "\n", "\t", "\x1b", "\ufffe", "[2]"]),
    max_size=8,
).map("".join)

ENGLISH = """\
**Send a ping every 20 seconds.** The gateway closes idle connections after 25 seconds [1]. \
The east cluster still uses that limit, and so do all the others [4].

## What is retried

| Request | Retried | Who decides |
|---|---|---|
| Read | Twice [3] | The client |
| Write | Never [2] | The caller |

## What to do

1. Ping within 25 seconds [1].
   - Pings count as traffic.
   - The Israeli guide gives the same limit [6].
2. Set the interval in `client.toml`:
   ```toml
   [keepalive]
   every = 20
   ```

One user measured 60 seconds for streams [5]. The vendor has promised a longer limit [7].
"""
HEBREW = """\
**שלחו ping כל 20 שניות.** השער סוגר חיבור לא פעיל אחרי 25 שניות [1][6]. \
אשכול east עדיין משתמש במגבלה הזאת, וכך גם כל האחרים [4].

## מה נשלח שוב

| בקשה | ניסיון חוזר | מי מחליט |
|---|---|---|
| קריאה (GET) | פעמיים [3] | ה־client |
| HTTP POST | אף פעם [2] | 100% הקורא |

## מה לעשות

1. שלחו ping בתוך 25 שניות, כמו ב־Gateway [1].
   - בקשות `GET /items/` נחשבות תעבורה.
   - Keep-alive (TCP) is not enough.
2. קבעו את המרווח בקובץ `client.toml`:
   ```toml
   [keepalive]
   every = 20
   ```

משתמש אחד מדד 60 שניות [5]. הספק הבטיח מגבלה ארוכה יותר [7].
"""


def context_of(before, quote, after):
    return Context(text=before + quote + after, quoted=[(len(before), len(before) + len(quote))])


def doubt_after(answer, statement, **fields):
    prose = "".join(plain(block.all_spans()) for block in read_answer(answer) if block.kind != "code")
    return Doubt(statement=statement, position=prose.index(statement) + len(statement), **fields)


def full_report(language="en"):
    hebrew = language == "he"
    answer, guide = HEBREW if hebrew else ENGLISH, {"url": GUIDE, "title": "Client guide: retries (v2)"}
    idle = context_of("It sits before every service.[12] ", IDLE, " Pings count as traffic.")
    sheet = {"page": 2, "unit": "sheet", "page_label": "Limits", "columns": "cluster | idle seconds"}
    to_hebrew = "השער סוגר כל חיבור שלא היה פעיל במשך 25 שניות." if hebrew else None
    to_english = None if hebrew else "Since version 2.4, the gateway closes a connection after 25 seconds."
    reason = "הגיליון מזכיר רק את east" if hebrew else "the sheet names only east"
    return Report(
        question="למה הבקשות שלנו ל־Gateway נכשלות?" if hebrew else "Why do our requests to the gateway time out?",
        language=language,
        answer=answer,
        footnotes=[
            note(1, context=idle, translation=to_hebrew),
            note(2, WRITES, context=context_of("", WRITES, " The caller must decide."), **guide),
            note(3, READS, page=14, **guide),
            note(4, "east | 25", SLACK_FILE, title="limits.xlsx", link=SLACK_FILE, **sheet),
            note(5, STREAMS, FORUM, title="Streams drop after a minute", status="snippet"),
            note(6, HEBREW_QUOTE, HEBREW_PAGE, title="מדריך השער", translation=to_english),
            note(7, "The limit will be raised next year.", status="missing", link=SPEC),
        ],
        sources=[
            *(Source(url=url, status="read", retrieved_at=WRITTEN) for url in (SPEC, GUIDE, HEBREW_PAGE)),
            Source(url=SLACK_FILE, title="limits.xlsx", kind="file", status="read"),
            Source(url=WIKI, status="failed", problem="damaged", pasted=True),
        ],
        doubts=[doubt_after(answer, "[4].", kind="beyond", reason=reason, footnotes=[4])],
        second_reading=SecondReading(status="made", statements=8, judged=8),
        cost_usd=0.11,
        seconds=19,
        written_at=WRITTEN,
    )


def fact_check():
    draft = "https://acme.slack.com/files/U1/F2/memo.docx"
    claims = {"Idle connections last 25 seconds": "supported", "Writes are retried": "contradicted"}
    return Report(
        question="Idle connections last 25 seconds. Writes are retried.\n\n" + "The memo goes on at length. " * 20,
        mode="check",
        answer="### {}\n\nThe specification says so [1].\n\n### {}\n\nThey never are [2].".format(*claims),
        footnotes=[note(1), note(2, WRITES, GUIDE, title="Client guide")],
        sources=[Source(url=draft, title="memo.docx", kind="file", status="read", checked=True)],
        verdicts=[Verdict(claim=claim, verdict=verdict) for claim, verdict in claims.items()],
        written_at=WRITTEN,
    )


def passages_only():
    footnotes = [note(1), note(2, WRITES, GUIDE)]
    return Report(question="Why?", answer="[1] [2]", footnotes=footnotes, failure="busy", notices=["passages_only"])


def local_file():
    path = "file:///home/dana/secret/plan.pdf"
    source = Source(url=path, kind="file", status="read")
    footnote = note(1, url=path, title="", link=f"{path}#page=2")
    return Report(question="Why?", answer="So [1].", footnotes=[footnote], sources=[source])


def report_filled_with(text):
    """A report with `text` in every field that a person, a page or a model controls."""
    footnote = note(1, text, title=text, context=context_of(text, text, text), translation=text, columns=text)
    doubt = Doubt(kind="beyond", statement="So", reason=text, position=2)
    return Report(question=text, answer=f"So [1].\n\n~~~~\n{text}\n~~~~", footnotes=[footnote], doubts=[doubt])
