"""One durable job per question. The only code that imports DBOS."""
