"""Runs the command line in the test process."""

from id3desk.cli import main


def run_command(*arguments):
    """Return the exit status. Paths and numbers in `arguments` are converted to text."""
    return main([str(argument) for argument in arguments])
