"""The prediction page (titled "Classify"): a form for one case, and batch prediction."""
