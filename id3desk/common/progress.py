"""Progress reporting and cancellation for long operations."""

from collections.abc import Callable

# Called frequently with the completed fraction, from 0 to 1. Raises Cancelled to abort.
ProgressCallback = Callable[[float], None]


def ignore_progress(fraction: float) -> None:
    """The default callback, which does nothing."""


def scale_progress(progress: ProgressCallback, start: float, end: float) -> ProgressCallback:
    """Return a callback for a subtask that maps its range 0 to 1 onto `start` to `end`."""
    return lambda fraction: progress(start + (end - start) * fraction)
