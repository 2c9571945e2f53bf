"""Pure functions that write a report in each format: Slack, text, Markdown, JSON, HTML and Word."""
