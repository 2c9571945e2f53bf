"""Events and threads in, messages out. The only code that calls Slack."""
