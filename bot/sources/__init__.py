"""Which URLs may be read, and what a fetched document amounts to."""
