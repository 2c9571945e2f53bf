"""The commands that get a new installation working: setup and doctor."""
