"""A report for readers outside Slack: a web page or a Word file."""
