"""The evaluation page, titled Quality."""
