"""Invented pages, and builders that several tests share."""

import re

from bot.report import Footnote, Report
from bot.research.probe import NOTE, PAGE
from bot.sources.extract.formats import extract
from tests.standins.claude_rules import user_text
from tests.standins.claude_script import Page, Reply, fetch, fill, say, search

SPEC, GUIDE = "https://example.org/gateway", "https://docs.example.com/retries"
FORUM, WIKI = "https://forum.example.net/t/streams", "https://wiki.example.com/timeouts"
IDLE = "The gateway closes any connection that has been idle for 25 seconds."
WRITES = "A request that changes data is never sent a second time."
READS = "Reads are retried twice, one second apart."
STREAMS = (
    "In our tests a stream stayed open for 60 seconds before the gateway closed it, although the specification "
    "says otherwise & nobody at the vendor could tell us why that should be so."
)
WEB = {
    SPEC: Page(
        f"[Skip to content](#main)\n\n# Gateway\n\nIt sits before every service. {IDLE} Pings count as traffic.",
        "Gateway specification",
    ),
    GUIDE: Page(f"# Retries\n\n{WRITES} The caller must decide.\n\n{READS}", "Client guide: retries"),
    FORUM: Page(f"Has anyone else seen this? {STREAMS} Thanks in advance.", "Streams drop after a minute"),
    WIKI: Page("# Sign in to continue\n\nEmail\n\nPassword\n\n[Forgot your password?](/reset)", "Sign in · Wiki"),
}


def note(number, quote=IDLE, url=SPEC, **fields):
    defaults = {"title": "Gateway specification", "link": f"{url}#:~:text=passage{number}", "status": "found"}
    return Footnote(number=number, quote=quote, url=url, **(defaults | fields))


def report_of(answer, *footnotes, **fields):
    return Report(
        question="Why?", answer=answer, footnotes=list(footnotes), **({"cost_usd": 0.11, "seconds": 19} | fields)
    )


def pdf(*pages):
    """A PDF with these lines of text on each page."""
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for text in pages:
        lines = re.sub(r"[()]", r"\\\g<0>", text).splitlines()
        stream = "BT /F1 10 Tf 12 TL 40 750 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
        page = f"/MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >> /Contents {len(objects) + 2} 0 R"
        objects += [
            f"<< /Type /Page /Parent 2 0 R {page} >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF".encode()


def filler(number, sentences=12):
    """Lines of text that no test's question matches, different for each number."""
    words = ("amber", "birch", "cedar", "dune", "ember", "fjord", "grove", "heath")
    return "\n".join(
        f"Lot {number}x{line} has {words[line % 8]} by {words[(number + line) % 8]}, as surveyed on foot in spring."
        for line in range(sentences)
    )


def long_pdf(pages=60, **facts):
    """With p40="A fact." on page 40."""
    return pdf(*(f"{filler(page)}\n{facts.get(f'p{page}', '')}" for page in range(1, pages + 1)))


def html_page(*paragraphs, title="A page"):
    return f"<!doctype html><title>{title}</title><body>" + "".join(f"<p>{text}</p>" for text in paragraphs)


def word_text(data):
    return extract(data, name="report.docx").text


PARTS = {
    "How long may a connection idle?": (SPEC, IDLE),
    "What is retried?": (GUIDE, READS),
    "How long do streams last?": (FORUM, STREAMS),
}


def deep_script(instead=(), closing=None, cited=(STREAMS, READS, IDLE), parts=PARTS, **options):
    """For `claude.otherwise`: the plan, each part's research or what it gets `instead`, and the report."""
    claims = {STREAMS: "Streams last a minute", READS: ", reads are retried", IDLE: " and idling is short"}

    def reply(request):
        if "format" in request.get("output_config", {}):
            return Reply([fill(parts=list(parts))], **options)
        if "tools" not in request:
            return closing or Reply([say(claims[passage], passage) for passage in cited], **options)
        part = next(part for part in parts if part in user_text(request))
        url, passage = parts[part]
        return dict(instead).get(part) or Reply([search("x", url), fetch(url), say("SUMMARY", passage)], **options)

    return reply


def pass_the_doctor(claude):
    """Has the stand-in answer the questions of `footnote doctor`."""
    rule = "MUST means that the definition is an absolute requirement."
    claude.web[PAGE] = Page(f"Key words\n\n{rule}")
    cited = Reply([fetch(PAGE), say("At 6:15", NOTE), say(", and it is required", rule)])
    claude.otherwise = lambda request: cited if PAGE in user_text(request) else Reply([say("OK")])
