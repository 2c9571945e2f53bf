"""PDF files. Start at `document`."""
