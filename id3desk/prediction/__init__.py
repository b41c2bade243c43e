"""Prediction for single rows and tables, with input warnings and counterfactuals."""
