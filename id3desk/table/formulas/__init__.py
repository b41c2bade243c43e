"""Spreadsheet-style formulas: parsing, type checking and compilation to arithmetic steps."""
