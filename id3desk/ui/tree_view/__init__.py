"""Tree canvas and its rendering."""
