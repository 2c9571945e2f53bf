"""Which URLs may be read; downloading, extracting and choosing passages."""
