"""Data checks, column summaries and target inference."""
