"""Immutable table and column types."""
