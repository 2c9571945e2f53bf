"""Reading sources: which URLs may be read, downloading them, extracting their text and ranking its passages."""
