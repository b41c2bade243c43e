"""Split search and row partitioning."""
