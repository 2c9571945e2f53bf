"""Pure: find a quote, clean it, link to its passage, number it."""
