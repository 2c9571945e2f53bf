"""Pure: a report as Slack blocks, Markdown, JSON or terminal text, and the bot's own words."""
