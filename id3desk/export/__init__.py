"""Writes a model in other formats, and renders the documents that describe it."""
