"""Word (.docx) files. Start at `document`."""
