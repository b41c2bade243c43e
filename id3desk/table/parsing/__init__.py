"""Parsing of numbers, dates and categories from text."""
