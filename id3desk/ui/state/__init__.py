"""Document, training and view state."""
