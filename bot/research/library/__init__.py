"""The sources that one question draws on, and which of their passages Claude is given."""
