"""Upgrades the metadata of a version 1 model file, so that its predictions stay the same."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from id3desk.table.core.derivation import Binning, infer_version_1_binning
from id3desk.tree.io.schema import ModelFile


def migrate_version_1(model_file: ModelFile[Any]) -> None:
    """Version 1 had a smaller value grammar, and parsed workbook percentages as fractions."""
    model_file.target_derivation = _infer_binning(model_file.target_name, model_file.classes)
    model_file.features = [
        replace(
            feature,
            parse_options=replace(feature.parse_options, grammar_version=1),
            percent_cells_are_fractions=True,
            derivation=_infer_binning(feature.name, feature.categories),
        )
        for feature in model_file.features
    ]


def _infer_binning(name: str, labels: Iterable[str]) -> Binning | None:
    """Version 1 stored bins only as labels."""
    binning = infer_version_1_binning(name, labels)
    if binning is None:
        return None
    return replace(binning, parse_options=replace(binning.parse_options, grammar_version=1))
