"""Pruning strategies."""
