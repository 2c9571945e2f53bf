"""Workbooks that are not .xlsx: .xls, .xlsb and .ods."""

import re
from datetime import datetime, time, timedelta
from io import BytesIO

from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

from bot.content import Content
from bot.errors import SourceError
from bot.sources.extract.builder import ContentBuilder, check_pages
from bot.sources.extract.sheets.cell_formats import duration, iso_datetime, plain_number

# The records BOF, perhaps WriteProtect, and FilePass. Given bytes, Calamine calls a locked file an unknown format.
_LOCKED_XLS = re.compile(rb"\x09\x08\x10\x00\x00\x06\x05\x00.{12}(?:\x86\x00\x00\x00)?\x2f\x00", re.DOTALL)


def read_compound_file(data: bytes) -> Content:
    """Read an .xls file. The other old Office formats and all encrypted ones share its container, and are refused."""

    def holds(*streams: str) -> bool:
        return any(f"{stream}\0".encode("utf-16-le") in data for stream in streams)

    if holds("EncryptedPackage") or _LOCKED_XLS.search(data):
        raise SourceError("encrypted")
    if holds("WordDocument", "PowerPoint Document") or not holds("Workbook", "Book"):
        raise SourceError("unsupported_file")
    return read_workbook(data)


def read_workbook(data: bytes) -> Content:
    with CalamineWorkbook.from_filelike(BytesIO(data)) as workbook:
        names = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        check_pages(len(names))
        builder = ContentBuilder("lines", "sheet")
        for name in names:
            builder.start_page(name)
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            builder.sheet(list(map(_shown, row)) for row in sheet.iter_rows(preserve_errors=True))
            builder.write("\n")
    return builder.finish()


def _shown(value: object) -> str:
    match value:
        case str():
            return value
        case bool():
            return str(value).upper()
        case float():
            return plain_number(repr(value))
        case datetime() | time():
            return iso_datetime(value)
        case timedelta():
            return duration(value)
        case CellError():
            return value.value
        case _:
            return str(value)
