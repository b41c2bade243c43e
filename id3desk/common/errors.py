"""The two exceptions that are expected in normal use."""


class InputError(Exception):
    """Invalid user input. The message is displayed as is, and names the cause and the remedy."""


class Cancelled(Exception):
    """Raised by a progress callback to abort the operation that called it."""
