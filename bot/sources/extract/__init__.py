"""A file's bytes as `Content`. The bot uses `pool`; the parsers are imported only by its worker processes."""
