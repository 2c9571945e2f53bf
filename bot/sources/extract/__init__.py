"""Turning a file into `Content`. The bot calls `workers.pool`, and only the worker processes import the parsers.

Each format has a folder or a module: `pdf`, `office`, `ppt`, `converted`, `sheets`, `html`, `containers`, `notebooks`,
`plain_text` and `images`. The other modules are shared between them. To add a format, see `formats`.
"""
