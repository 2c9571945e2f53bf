"""Calling Claude: the client, what it costs, and what Claude is told."""
