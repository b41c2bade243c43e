"""Fixtures for the real main window, isolated from the user's settings and recovery snapshots."""

from threading import Event

import pytest
from PySide6.QtCore import QSettings

from id3desk.ui.application import configure_application
from id3desk.ui.controllers import app_data
from id3desk.ui.shell.main_window import MainWindow
from tests.support.window_driver import TIMEOUT_MS, WindowDriver


@pytest.fixture(scope="session")
def app(qapp):
    configure_application(qapp)
    return qapp


@pytest.fixture
def app_data_directory(tmp_path_factory, monkeypatch):
    directory = tmp_path_factory.mktemp("app_data")
    QSettings.setDefaultFormat(QSettings.IniFormat)
    QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, str(directory))
    monkeypatch.setattr(app_data, "get_app_data_directory", lambda: directory)
    return directory


@pytest.fixture
def window(app_data_directory, app, qtbot):
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow, timeout=TIMEOUT_MS)
    yield window
    if window.workspace:
        window.workspace.commit_edits()
    window.task_runner.shut_down()
    window.show_document(None)
    window.close()
    window.deleteLater()
    qtbot.wait(1)


@pytest.fixture
def driver(qtbot, window):
    return WindowDriver(qtbot, window)


@pytest.fixture
def block_function(monkeypatch):
    """A function that patches `owner.name` to block until the returned event is set.

    The blocked call stays cancellable by calling its progress callback, which is the positional
    argument at `progress_index`.
    """

    def patch_function(owner, name, progress_index=-1):
        release_event, function = Event(), getattr(owner, name)

        def call_after_release(*arguments):
            while not release_event.wait(0.002):
                arguments[progress_index](0.5)
            return function(*arguments)

        monkeypatch.setattr(owner, name, call_after_release)
        return release_event

    return patch_function
