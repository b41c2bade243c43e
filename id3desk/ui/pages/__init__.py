"""One package per workspace page."""
