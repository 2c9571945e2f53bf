"""PowerPoint 97–2003 files, as [MS-PPT] describes them. Start at `slides`.

anydoc reads these too, but without the borders between slides, hidden slides, powers, list numbers or table cells.
"""
