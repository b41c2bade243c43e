"""Starts the application. Importing NumPy or pandas from here would triple the start-up time."""

import sys
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from id3desk import __version__
from id3desk.common.assets import get_asset_path
from id3desk.ui.controllers.exceptions import install_exception_hook
from id3desk.ui.dialogs.standard import APP_NAME
from id3desk.ui.shell.main_window import MainWindow
from id3desk.ui.tasks.interpreter import shorten_gil_switch_interval
from id3desk.ui.widgets import theme


class Application(QApplication):
    window: MainWindow | None = None

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and self.window:  # macOS passes paths as events
            self.window.file_controller.open_file(Path(event.file()))
            return True
        return super().event(event)


def configure_application(app: QApplication) -> None:
    shorten_gil_switch_interval()
    app.setOrganizationName("id3desk")
    app.setApplicationName(APP_NAME)
    app.setApplicationVersion(__version__)
    app.setDesktopFileName("id3desk")
    app.setWindowIcon(QIcon(str(get_asset_path("icons", "app-128.png"))))
    app.setStyle("Fusion")
    theme.apply_theme()
    app.styleHints().colorSchemeChanged.connect(lambda _: theme.apply_theme())


def run_application(path: str | None = None) -> int:
    """Show the main window, open `path` if given, and return the event loop's exit code."""
    app = Application(sys.argv[:1])
    configure_application(app)
    app.window = window = MainWindow()
    install_exception_hook(window)
    window.show()

    def finish_startup() -> None:
        window.start_preloading()
        if path:
            window.file_controller.open_file(Path(path))
        window.recovery_controller.offer_recovery()

    # Importing any earlier would delay the first paint.
    window.first_painted.connect(finish_startup, Qt.ConnectionType.QueuedConnection)
    return app.exec()
