"""Pictures of what the bot posts, at desktop and phone width, in build/screenshots. Needs npm and Chromium.

The blocks are the real bot's, for scripted answers about invented pages. slack-blocks-to-jsx draws them, not Slack.
"""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.samples import FORUM, GUIDE, IDLE, READS, SPEC, STREAMS, WEB, WIKI, WRITES, deep_script, long_pdf
from tests.sources.extract.files import image
from tests.standins.claude import Claude
from tests.standins.claude_script import DOWN, Page, Refusal, Reply, fetch, fill, say, search, snippet, verdict
from tests.standins.process import Footnote
from tests.standins.server import wait_for
from tests.standins.slack import Slack

OUTPUT = Path("build/screenshots").absolute()
PACKAGES = ["slack-blocks-to-jsx@1.1.1", "react@18.3.1", "react-dom@18.3.1"]
WIDTHS = {"desktop": 680, "phone": 375}
HEBREW_PAGE, HEBREW_QUOTE = "https://example.co.il/gateway", "מאז גרסה 2.4, השער (Gateway) סוגר חיבור אחרי 25 שניות."

RESEARCH = [search("gateway idle timeout", SPEC, GUIDE, FORUM, HEBREW_PAGE), fetch(SPEC), fetch(GUIDE)]
FORUM_SNIPPET = snippet(FORUM, STREAMS, WEB[FORUM].title)
ENGLISH = [
    say("**Send a ping every 20 seconds.** "),
    say("The gateway closes idle connections after 25 seconds", IDLE),
    say(", and the client does not retry a write", WRITES),
    say(".\n- Reads are retried twice", READS),
    say(".\n- The sources disagree on streaming: one user measured 60 seconds", FORUM_SNIPPET),
    say("."),
]
HEBREW = [
    fetch(HEBREW_PAGE),
    say("**שלחו ping כל 20 שניות.** השער סוגר חיבור לא פעיל אחרי 25 שניות", IDLE, HEBREW_QUOTE),
    say(".\n\n- HTTP POST לא נשלח שוב על ידי ה-client", WRITES),
    say(".\n- בקשות `GET /items` נשלחות שוב 2 פעמים", READS),
    say("."),
]
TABLE = [
    say("## Retries\n\n**Only reads are retried.**\n\n| Request | Retried |\n|---|---|\n| Read | Twice", READS),
    say(" |\n| Write | Never", WRITES),
    say(" |\n\nThe caller decides about writes", "The caller must decide."),
    say(". To stay connected:\n\n1. Ping within 25 seconds", IDLE),
    say(".\n2. Rely on it, as pings count as traffic", "Pings count as traffic."),
    say(":\n   ```python\n   client.ping(every=20)\n   ```\n\nOne user saw longer", FORUM_SNIPPET),
    say("."),
]
FILES = {
    "gateway manual.pdf": long_pdf(312, p200=IDLE),
    "limits.csv": b"cluster;idle seconds;owner\r\nwest;60;platform\r\neast;25;network\r\n",
    "latency.png": image((600, 400)),
    "old notes.pdf": b"%PDF-1.4 cut short",
}
FROM_FILES = [
    say("**The east cluster closes idle connections after 25 seconds.** The manual gives that limit", IDLE),
    say(", and east still uses it", "east | 25"),
    say(". The fault was seen there", "on the east cluster"),
    say("."),
]
MARKED = [
    say("**It is the shortest limit in the industry.** "),
    say("Idle connections close after 60 seconds", IDLE),
    say('. Writes are "dropped for ever"', WRITES),
    say("."),
]
FINDINGS = {
    "It is the shortest limit in the industry.": ("unsourced", "No quote compares it with others"),
    "Idle connections close after 60 seconds.": ("contradicted", "The specification says 25 seconds"),
}
TRANSLATIONS = {IDLE: "השער סוגר כל חיבור שלא היה פעיל במשך 25 שניות."}
CLAIMS = ["Connections may idle for a minute.", "Reads are retried.", "The vendor is in Oslo."]
VERDICTS = [
    *(verdict(1, "contradicted"), say("The limit is 25 seconds", IDLE), say(".")),
    *(verdict(2, "supported"), say("They are retried twice", READS), say(".")),
    *(verdict(3, "no_evidence"), say("No source says where the vendor is.")),
]
CAPS = {
    "Northwind.txt": "Except for a breach of Section 9 (Confidentiality) or a duty to indemnify under Section 12, "
    "in no event shall either party, its affiliates, officers or suppliers be liable for any special, incidental or "
    "consequential damages, or for lost revenue, lost profits or lost data, whether arising in contract, tort or "
    "otherwise, even if that party has been told of the possibility of them.",
    "Contoso.txt": "The Supplier's liability under this Agreement shall not exceed the fees paid in the twelve months "
    "before the claim, provided, however, that this limit does not apply to death or personal injury, to fraud, or to "
    "any other liability that cannot be limited by law, and that no claim may be brought more than two years after the "
    "Customer knew or should have known of its cause.",
    "Fabrikam.txt": "The Vendor is not liable for any of the following:\n\n(a) loss of goodwill;\n\n(b) loss of data "
    "that the Customer has not backed up; and\n\n(c) indirect damages of any kind.",
}
COMPARISON = [
    say("**Only Contoso caps the amount; the other two exclude indirect damages.**\n\n"),
    say("| Contract | Limit |\n|---|---|\n| Northwind | No consequential damages", "consequential damages"),
    say(" |\n| Contoso | Twelve months' fees, without exception", "twelve months"),
    say(" |\n| Fabrikam | No indirect damages", "(c) indirect damages"),
    say(" |\n\nNorthwind's exclusion does not cover a breach of confidentiality", "breach of Section 9"),
    say("."),
]
FINDINGS["Contoso, Limit: Twelve months' fees, without exception"] = ("contradicted", "Injury and fraud are excepted")


def checked(request):
    return Reply(
        [*RESEARCH, *VERDICTS] if "tools" in request else [fill(evidence=[], texts=[1], claims=CLAIMS, more=False)]
    )


SCENES = {
    "english": (f"Why do our requests time out? <{WIKI}>", Reply([fetch(WIKI), *RESEARCH, *ENGLISH], seconds=3)),
    "figures": ("כמה זמן?", Reply([*RESEARCH, say("- Corio: 5 שנים\n- Windows 11: 25 שניות", IDLE)])),
    "hebrew": (f"למה הבקשות שלנו נכשלות? <{WIKI}>", Reply([fetch(WIKI), *RESEARCH, *HEBREW])),
    "table": ("What is retried? As a table.", Reply([*RESEARCH, *TABLE])),
    "marked": ("How long may it idle?", Reply([*RESEARCH, *MARKED])),
    "check": ("check: " + " ".join(CLAIMS), checked),
    "deep": (
        "deep: How does the gateway behave?",
        deep_script({"What is retried?": DOWN}, cited=[STREAMS, IDLE]),
    ),
    "failure": ("What is retried?", Refusal(402, "billing_error")),
}


def threads():
    with tempfile.TemporaryDirectory() as folder, Slack(rates={}) as slack, Claude() as claude:
        claude.web = WEB | {HEBREW_PAGE: Page(HEBREW_QUOTE, "מדריך השער")}
        claude.judge = lambda statement: FINDINGS.get(statement, ("supported", ""))
        footnote = Footnote(Path(folder), slack, claude).serve()
        try:
            for name, (question, reply) in SCENES.items():
                claude.otherwise = reply
                claude.translate = TRANSLATIONS.get if name == "hebrew" else lambda quote: None
                slack.answer(asked := slack.mention(question))
                wait_for(footnote.is_idle)
                yield name, slack.replies(asked)
                if name in ("english", "hebrew"):
                    slack.press(slack.replies(asked)[-1], "context")
                    yield f"{name}-context", [wait_for(lambda: slack.views).pop()]
            claude.otherwise = Reply(COMPARISON)
            contracts = [slack.upload(name, text.encode()) for name, text in CAPS.items()]
            yield "contracts", slack.answer(slack.mention("Compare the limits of liability.", files=contracts))
            claude.otherwise = Reply([], fault="stalled")
            first = slack.mention("Why?")
            wait_for(lambda: claude.streaming)
            slack.mention("And then?", thread_ts=first["ts"])
            yield "waiting", wait_for(lambda: len(slack.replies(first)) == 2 and slack.replies(first))
            claude.otherwise = Reply(FROM_FILES)
            remark = slack.write("We saw it again at noon, on the east cluster.")
            files = [slack.upload(name, data) for name, data in FILES.items()]
            yield (
                "files",
                slack.answer(slack.mention("Why are idle connections closed?", files=files, thread_ts=remark["ts"])),
            )
        finally:
            footnote.kill()


def main():
    OUTPUT.mkdir(parents=True, exist_ok=True)
    subprocess.run(["npm", "install", "--silent", "--no-package-lock", "--prefix", OUTPUT, *PACKAGES], check=True)
    draw = ["node", Path(__file__).with_suffix(".mjs").absolute()]
    with sync_playwright() as playwright:
        offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        page = browser.new_context(device_scale_factor=2, offline=True).new_page()
        for name, messages in threads():
            page.set_content(subprocess.check_output(draw, input=json.dumps(messages), cwd=OUTPUT, encoding="utf-8"))
            for device, width in WIDTHS.items():
                page.set_viewport_size({"width": width, "height": 50})
                page.screenshot(path=OUTPUT / f"{name}-{device}.png", full_page=True)
    print(OUTPUT)


if __name__ == "__main__":
    main()
