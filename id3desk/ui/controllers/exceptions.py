"""Logs and displays unhandled exceptions. The app keeps running, so that the user can save."""

import sys
import traceback
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from id3desk import __version__
from id3desk.common.errors import InputError
from id3desk.ui.controllers import app_data
from id3desk.ui.dialogs import standard as dialogs

LOG_FILE_NAME = "faults.log"
MAX_LOG_BYTES = 500_000


def install_exception_hook(dialog_parent: QWidget) -> None:
    is_dialog_pending = False

    def show_error(message: str, details: str) -> None:
        nonlocal is_dialog_pending
        dialogs.show_message(dialog_parent, message, details=details)
        is_dialog_pending = False

    def handle_exception(
        error_type: type[BaseException], error: BaseException, _traceback: TracebackType | None
    ) -> None:
        nonlocal is_dialog_pending
        message, details = str(error), ""
        if not isinstance(error, InputError):
            details = "".join(traceback.format_exception(error))
            is_memory_error = error_type is MemoryError
            cause = "This computer ran out of memory" if is_memory_error else "ID3 Desk failed"
            message = f"{cause} in the last step. Your work is still here: save it now."
            if log_path := _write_log_entry(details):
                message += f"\n\nThe details are in {log_path}"
        if not is_dialog_pending:  # an exception in a paint event would recur with every dialog
            is_dialog_pending = True
            QTimer.singleShot(0, dialog_parent, lambda: show_error(message, details))

    sys.excepthook = handle_exception


def _write_log_entry(text: str) -> Path | None:
    """Return the path of the log, or None if it cannot be opened."""
    import logging.handlers  # would add 20 ms to start-up

    try:
        path = app_data.get_app_data_directory() / LOG_FILE_NAME
        handler = logging.handlers.RotatingFileHandler(
            path, maxBytes=MAX_LOG_BYTES, backupCount=1, encoding="utf-8"
        )
    except OSError:
        return None
    handler.setFormatter(logging.Formatter(f"%(asctime)s ID3 Desk {__version__}\n%(message)s"))
    handler.emit(logging.makeLogRecord({"msg": text}))
    handler.close()
    return path
