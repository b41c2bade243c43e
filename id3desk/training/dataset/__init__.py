"""Encoded training data, sampling units and folds."""
