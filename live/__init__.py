"""Settles what the stand-ins assume, and compares Footnote with plain Claude, on the real services."""
