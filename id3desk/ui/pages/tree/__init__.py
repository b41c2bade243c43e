"""The Tree page: the canvas, the split panel and the override controls."""
