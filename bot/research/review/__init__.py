"""What is done to a report once it has been posted."""
