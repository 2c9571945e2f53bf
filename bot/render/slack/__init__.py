"""Messages, buttons and dialogs in Slack's Block Kit."""
