"""What is done to a report once it has been posted: its snippets are checked, and it is read a second time."""

import asyncio

from bot.citations.quoted_words import looked_for
from bot.report import Report
from bot.research.second_reader import Fund, read_again
from bot.research.services import Services
from bot.research.snippet_check import check_snippets


async def review(report: Report, services: Services, fund: Fund, *, private: bool) -> Report:
    """In this order, so that the reader sees a snippet's whole sentences."""
    checked = await check_snippets(report, services, private=private)
    if checked is not report and (open_ones := [doubt for doubt in report.doubts if doubt.kind == "words_unchecked"]):
        settled = [doubt for doubt in report.doubts if doubt not in open_ones]
        checked.doubts = settled + await asyncio.to_thread(looked_for, open_ones, checked)
    return await read_again(checked, services, fund) if checked.awaits_reading else checked
