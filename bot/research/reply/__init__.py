"""Claude's reply as a draft."""
