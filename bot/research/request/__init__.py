"""A question and its sources as a request."""
