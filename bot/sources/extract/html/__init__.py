"""Web pages and HTML files. Start at `page`."""
