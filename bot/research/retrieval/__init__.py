"""Retrieval: the sources of one question, how they are loaded, and which of their passages Claude is sent."""
