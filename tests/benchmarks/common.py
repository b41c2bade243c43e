"""A main window and an event-loop stall meter, shared by the UI benchmarks."""

import os
import tempfile
import time
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from id3desk.ui.application import configure_application
from id3desk.ui.shell.main_window import MainWindow

TICK_INTERVAL_MS = 2


@contextmanager
def open_window():
    """Yield a MainWindow with temporary settings, on DISPLAY if it is set, else offscreen."""
    os.environ.setdefault("QT_QPA_PLATFORM", "xcb" if "DISPLAY" in os.environ else "offscreen")
    with tempfile.TemporaryDirectory() as settings_directory:
        os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = settings_directory
        application = QApplication.instance() or QApplication([])
        configure_application(application)
        window = MainWindow()
        window.resize(1280, 720)
        window.show()
        measure_action(window, window.start_preloading)
        try:
            yield window
        finally:
            window.task_runner.shut_down()
            window.show_document(None)
            window.close()


def measure_action(window, action, until=None):
    """Call `action` in the event loop, and run the loop until `until()` or the window is idle.

    Return the total duration and the longest event-loop stall, both in seconds.
    """

    def is_idle():
        return window.document.is_idle if window.document else window.task_runner.is_idle

    loop, timer = QEventLoop(), QTimer(interval=TICK_INTERVAL_MS, timerType=Qt.PreciseTimer)
    tick_times = [time.perf_counter()]

    def record_tick():
        tick_times.append(time.perf_counter())
        if len(tick_times) > 2 and (until or is_idle)():
            loop.quit()

    timer.timeout.connect(record_tick)
    QTimer.singleShot(0, action)
    timer.start()
    loop.exec()
    timer.stop()
    return tick_times[-1] - tick_times[0], float(np.diff(tick_times).max())
