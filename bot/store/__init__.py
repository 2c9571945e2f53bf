"""The database: its tables and migrations, and each change to it as one transaction."""
