"""File, export and recovery workflows."""
