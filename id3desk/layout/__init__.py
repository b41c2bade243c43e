"""Node positions and expansion state of a displayed tree."""
