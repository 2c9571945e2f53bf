"""The formats that anydoc converts: .doc, .rtf, .odt and .odp. Start at `document`.

anydoc keeps hidden and deleted text, and drops powers, checkboxes, comments and headers. So each format's module first
rewrites the file, such that its plain text says all that its page shows.
"""
