"""What a bot adds to Claude's and Slack's own time, beside a minimal bot in the same run. See docs/performance.md."""

import argparse
import shlex
import sys

from benchmarks import load, paths, targets

ANY_BOT = [targets.alone, targets.fifty, targets.two_hundred, targets.rate_limited]
OURS = [
    targets.beside_a_pdf,
    targets.in_a_row,
    targets.start_up,
    paths.scaling,
    paths.prefix,
    paths.paying_once,
    paths.long_pdf_by_search,
    paths.deep,
    paths.fact_check,
    paths.reports,
    paths.files,
    load.large_pdfs,
    load.behind_csvs,
    load.behind_questions,
]


def figure(value, unit):
    digits = 2 if unit == "s" else 0
    return "" if value is None else f"{value:,.{digits}f} {unit}".strip()


def line(row):
    ratio = f"{row.ratio:.2f} ×" if row.ratio else ""
    target = "" if row.most is None else f"≤ {row.most} {'×' if row.beside else row.unit}".strip()
    verdict = "" if row.most is None else "met" if row.met else "MISSED"
    figures = f"{figure(row.value, row.unit):>18} {figure(row.beside, row.unit):>9} {ratio:>8}"
    return f"{row.measure:70} {figures}  {target:9} {verdict}"


def main():
    measures = {measure.__name__: measure for measure in ANY_BOT + OURS}
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="MEASURE", help=f"only these of: {', '.join(measures)}")
    parser.add_argument(
        "--against",
        type=shlex.split,
        metavar="COMMAND",
        help="another Socket Mode bot that honours SLACK_API_URL and ANTHROPIC_BASE_URL. It starts in an empty folder, "
        "so give whole paths",
    )
    parser.add_argument("--seed", type=int, default=1, help="of the generated pages, answers and files")
    parser.add_argument("--rounds", type=int, default=3, help="of each burst; the median is shown")
    options = parser.parse_args()
    if unknown := set(options.names) - set(measures):
        parser.error(f"no such measure: {', '.join(sorted(unknown))}")
    print(f"{'Measure':70} {'Other bot' if options.against else 'Footnote':>18} {'Baseline':>9} {'Ratio':>8}  Target")
    missed = 0
    for measure in [measures[name] for name in options.names] or (ANY_BOT if options.against else ANY_BOT + OURS):
        for row in measure(options):
            print(line(row).rstrip(), flush=True)
            missed += not row.met
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
