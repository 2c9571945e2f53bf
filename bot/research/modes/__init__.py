"""The kinds of research: an answer, a fact-check, deep research, and passages alone when Claude is unavailable."""
