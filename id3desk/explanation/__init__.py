"""Recomputes and describes the split selection at a node."""
