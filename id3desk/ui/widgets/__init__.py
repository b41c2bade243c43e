"""Reusable widgets, commands and the theme."""
