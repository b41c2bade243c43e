"""Applies the `group` setting: selects the input columns and the rows that must share a fold."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from id3desk.common.arrays import IntArray
from id3desk.training.dataset.duplicates import find_copies
from id3desk.training.dataset.feature import MISSING_CODE, EncodedFeature
from id3desk.training.dataset.hashing import build_unit_keys, hash_rows
from id3desk.training.dataset.units import find_aliases, find_candidates, infer_group
from id3desk.tree.settings import GroupSetting


class Grouping(NamedTuple):
    inputs: tuple[EncodedFeature, ...]
    unit_keys: IntArray
    group_name: str | None
    copied_row_count: int
    identifier_names: tuple[str, ...]


def group_rows(
    columns: Sequence[EncodedFeature],
    labels: IntArray,
    group: GroupSetting,
    *,
    excluded_names: set[str],
    declared_names: set[str],
    required_names: Collection[str],
    is_regression: bool,
) -> Grouping:
    """`excluded_names` can only be the group. `declared_names` have the type "identifier"."""
    candidates = find_candidates(columns, declared_names)
    if group is None:
        group_column = infer_group(candidates, columns, labels)
    else:
        group_column = next((x for x in columns if x.feature.name == group), None)
    group_name = group_column.feature.name if group_column else None
    identifiers = [x for x in candidates if x.is_personal]
    if group_column:
        identifiers += find_aliases(candidates, group_column)
    # A declared identifier is an input only if the user has included it.
    dropped_names = {x.name for x in identifiers if not x.is_declared} | {group_name}
    dropped_names -= {*required_names, *excluded_names}
    offered = [x for x in columns if x.feature.name not in excluded_names]
    inputs = tuple(x for x in offered if x.feature.name not in dropped_names)
    codes = [labels, *(column.codes for column in inputs)]
    row_hashes, copied_row_count = hash_rows(codes), 0
    unit_codes = (
        _encode_groups(group_column)
        if group_column
        else find_copies(codes, row_hashes, is_regression)
    )
    if not group_column and unit_codes is not None:
        copied_row_count = len(labels) - int(unit_codes.max()) - 1
    return Grouping(
        inputs,
        build_unit_keys(row_hashes, unit_codes),
        group_name,
        copied_row_count,
        tuple(x.feature.name for x in offered if x.feature.name in dropped_names),
    )


def _encode_groups(column: EncodedFeature) -> IntArray:
    """Return consecutive unit codes. A row with a missing value is a unit of its own."""
    unit_codes, is_missing = column.codes.astype(np.int64) - 1, column.codes == MISSING_CODE
    unit_codes[is_missing] = len(column.values) - 1 + np.arange(np.count_nonzero(is_missing))
    return unit_codes
