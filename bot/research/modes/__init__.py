"""The ways from an inquiry to a draft: an answer, a fact-check, deep research, or passages alone."""
