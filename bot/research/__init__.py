"""The agent loop, tools, prompts and cost. The only code that calls Claude."""
