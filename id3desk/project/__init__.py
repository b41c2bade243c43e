"""A project (table, settings, node overrides and saved cases) and its file format."""
