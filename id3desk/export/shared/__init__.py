"""Code shared by the export formats."""
