"""The processes in which files are parsed. `pool` and `process` run in the bot, and `main` in each worker."""
