"""Edit operations, each of which returns a new table."""
