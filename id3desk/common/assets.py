"""Paths of the files in resources/."""

from importlib import import_module
from pathlib import Path


def get_asset_path(*components: str) -> Path:
    return Path(import_module("id3desk.resources").__path__[0], *components)
