"""Claude's tools: the server tools that Anthropic runs, and the client tools that we run."""
