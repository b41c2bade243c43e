"""One module or package per model export format."""
