"""Workbooks that are not .xlsx: .xls, .xlsb and .ods."""

import re

from bot.content import Content
from bot.errors import SourceError
from bot.sources.extract.office.package import Package
from bot.sources.extract.sheets.ods import read_ods
from bot.sources.extract.sheets.xls import read_xls
from bot.sources.extract.sheets.xlsb import read_binary_excel

# The records BOF, perhaps WriteProtect, and FilePass.
_LOCKED_XLS = re.compile(rb"\x09\x08\x10\x00\x00\x06\x05\x00.{12}(?:\x86\x00\x00\x00)?\x2f\x00", re.DOTALL)


def read_compound_file(data: bytes) -> Content:
    """Read an .xls file. The other old Office formats and all encrypted ones share its container, and are refused."""

    def holds(*streams: str) -> bool:
        return any(f"{stream}\0".encode("utf-16-le") in data for stream in streams)

    if holds("EncryptedPackage") or _LOCKED_XLS.search(data):
        raise SourceError("encrypted")
    if holds("WordDocument", "PowerPoint Document") or not holds("Workbook", "Book"):
        raise SourceError("unsupported_file")
    return read_xls(data)


def read_workbook(data: bytes) -> Content:
    """Read an .xlsb or .ods file."""
    package = Package(data)
    return read_binary_excel(package) if package.main else read_ods(package)
