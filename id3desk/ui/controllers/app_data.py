"""The location of the exception log and the recovery snapshots."""

from pathlib import Path

from PySide6.QtCore import QStandardPaths


def get_app_data_directory() -> Path:
    """Return the directory, creating it with owner-only permissions. May raise `OSError`."""
    location = QStandardPaths.StandardLocation.AppLocalDataLocation
    directory = Path(QStandardPaths.writableLocation(location))
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    return directory
