"""Pure: a report in each format, and the bot's own words."""
