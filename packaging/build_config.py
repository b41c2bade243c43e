"""Product metadata and paths that every installer build shares."""

import platform
import tomllib
from dataclasses import dataclass
from pathlib import Path

from bootstrap import PROJECT_ROOT
from id3desk import __version__

PROJECT_METADATA = tomllib.loads((PROJECT_ROOT / "pyproject.toml").read_text("utf-8"))["project"]
APP_NAME = "ID3 Desk"
APP_VERSION = __version__
AUTHORS = "The ID3 Desk contributors"
ARCHITECTURE = {"AMD64": "x86_64"}.get(platform.machine(), platform.machine()).lower()

ICON_DIRECTORY = PROJECT_ROOT / "resources" / "icons"
LICENSE_PATH = PROJECT_ROOT / "resources" / "licences" / "ID3_Desk.txt"
DIST_DIRECTORY = PROJECT_ROOT / "dist"


@dataclass(frozen=True)
class BuildPaths:
    """Intermediate files of the build for `target_platform`, a value of `sys.platform`."""

    target_platform: str

    @property
    def work_directory(self) -> Path:
        return PROJECT_ROOT / "build" / "work" / self.target_platform

    @property
    def bundle_directory(self) -> Path:
        """The frozen app, as PyInstaller writes it."""
        return self.work_directory / "frozen" / "id3desk"

    @property
    def icon_path(self) -> Path:
        return self.work_directory / ("app.icns" if self.target_platform == "darwin" else "app.ico")
