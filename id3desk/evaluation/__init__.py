"""Model evaluation: cross-validation, test sets, metrics and their wording."""
