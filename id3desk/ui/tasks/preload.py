"""Imports slow modules from a background task, so that no import stalls the UI thread."""

import gc
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from threading import Lock

from PySide6 import QtCore, QtGui, QtWidgets

from id3desk.common.progress import ProgressCallback

# Two threads inside the circular imports of one package would see partially initialized modules.
_import_lock = Lock()


@cache
def initialize_qt_classes() -> None:
    """Create every Qt class. Call it in the UI thread before a task imports UI modules.

    PySide6 creates a class at its first use, and crashes if two threads create the same one.
    `PYSIDE6_OPTION_LAZY=0` would do this work before the first paint.
    """
    for module in QtCore, QtGui, QtWidgets:
        for name in dir(module):
            getattr(module, name)


def import_modules(module_names: Iterable[str], progress: ProgressCallback) -> None:
    for module_name in module_names:
        progress(0)
        with _import_lock:
            import_module(module_name)


def preload_modules(module_names: Iterable[str], progress: ProgressCallback) -> None:
    """Import the modules, then exempt all live objects from garbage collection. Call it once.

    Traversing the modules' objects would add 50 ms to every full collection.
    """
    import_modules(module_names, progress)
    gc.freeze()
