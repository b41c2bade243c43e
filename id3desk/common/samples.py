"""The bundled sample tables."""

import json
from dataclasses import dataclass
from pathlib import Path

from id3desk.common.assets import get_asset_path


@dataclass(frozen=True)
class Sample:
    title: str
    description: str
    credit: str
    path: Path


def list_samples() -> list[Sample]:
    index = json.loads(get_asset_path("samples", "index.json").read_bytes())
    return [
        Sample(
            entry["title"],
            entry["about"],
            entry["credit"],
            get_asset_path("samples", entry["file"]),
        )
        for entry in index
    ]
