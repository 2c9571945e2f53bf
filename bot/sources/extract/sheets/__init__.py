"""Spreadsheets. Each workbook format has a reader that fills `grid.Sheet`s, which are written out in one way."""
