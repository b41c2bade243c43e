"""Preparation of background imports."""

import subprocess
import sys

SCRIPT = """
from PySide6 import QtCore, QtGui, QtWidgets
from id3desk.ui.tasks.preload import initialize_qt_classes

initialize_qt_classes()
print([name for m in (QtCore, QtGui, QtWidgets) for name in dir(m) if name not in vars(m)])
"""


def test_initialize_qt_classes_leaves_no_lazy_class():
    # A new process, because other tests have already created the classes in this one.
    result = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert result.stdout.strip() == "[]", result.stderr
