"""Background tasks and the GIL and garbage collector workarounds."""
