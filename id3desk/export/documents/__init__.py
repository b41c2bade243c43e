"""Content of the report and the worked solution."""
