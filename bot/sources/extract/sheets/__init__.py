"""Spreadsheets: .xlsx, the other workbook formats, and CSV."""
