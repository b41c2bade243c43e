"""PDF and printer output."""
