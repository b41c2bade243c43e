"""Conversion of raw cells into a typed table."""
