"""The user-facing text of a model: node captions, rules, definitions and text search."""
