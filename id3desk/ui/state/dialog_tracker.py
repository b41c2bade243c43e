"""Tracks open modal dialogs, so that the document is not replaced while one refers to it."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QObject, Signal


class DialogTracker(QObject):
    """Counts the modal dialogs whose callers are suspended in a nested event loop."""

    dialog_closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.open_count = 0

    @contextmanager
    def track_dialog(self) -> Iterator[None]:
        self.open_count += 1
        try:
            yield
        finally:
            self.open_count -= 1
            self.dialog_closed.emit()


dialog_tracker = DialogTracker()
