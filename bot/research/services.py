"""What research works with, built once at start-up."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from bot.research.claude.client import Claude
from bot.research.claude.cost import check_prices
from bot.settings import Settings
from bot.sources.reader import OpenFile, Reader


@dataclass(frozen=True)
class Services:
    """The settings, the Claude client and the source reader, shared by all questions."""

    settings: Settings
    claude: Claude
    reader: Reader


@asynccontextmanager
async def research_services(settings: Settings, open_file: OpenFile) -> AsyncIterator[Services]:
    if settings.anthropic_api_key:
        check_prices(settings)
    services = Services(settings, Claude(settings), Reader(settings, open_file))
    try:
        yield services
    finally:
        await services.reader.close()
        await services.claude.close()
