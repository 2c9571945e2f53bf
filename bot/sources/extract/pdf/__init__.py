"""PDF files. Start at `document`.

`page` turns each page's characters, drawings and annotations into rows of spans. `writing` then takes out the ruled
tables and the margins, has `layout` find columns and other tables, and has `asides` keep notes out of sentences.
"""
