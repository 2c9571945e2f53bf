"""What the bot does for each request, as DBOS workflows. `workflows.py` lists them."""
