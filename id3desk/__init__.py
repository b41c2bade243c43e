"""ID3 Desk: from a spreadsheet to a decision tree that you can read, check, explain and use."""

from importlib import import_module
from typing import Any

from id3desk.common.errors import InputError

__version__ = "2.0.0"
__all__ = ["InputError", "Model", "Table", "evaluate", "load_model", "read_table", "train"]


def __getattr__(name: str) -> Any:
    # Imported on first access, so that the window appears before NumPy and pandas are imported.
    if name in __all__:
        return getattr(import_module("id3desk.api.functions"), name)
    raise AttributeError(f"module 'id3desk' has no attribute {name!r}")
