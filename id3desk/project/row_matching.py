"""Pairs the rows of two versions of a table by their cell texts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from id3desk.common.arrays import Array, BoolArray, IntArray
from id3desk.table.core.column import Column
from id3desk.table.parsing.string_arrays import combine_hashes, factorize_strings

type ColumnPair = tuple[Column, Column]  # the old and the new version

UNMATCHED = -1
_MIN_DISTINCT_KEY_FRACTION = 0.9  # below this, unrelated rows could agree by chance


def match_rows(pairs: Sequence[ColumnPair], unedited_pairs: Sequence[ColumnPair]) -> IntArray:
    """Return, per new row, the index of its old row or `UNMATCHED`.

    Rows match by an identifier column; else by `unedited_pairs` if these tell the rows apart or
    the file only grew at its end; and otherwise by all of `pairs`.
    """
    old_indices = np.full(len(pairs[0][1]), UNMATCHED)
    for old_column, column in unedited_pairs:
        if old_column.column_type == "identifier":
            old_keys, new_keys = hash_rows([(old_column, column)])
            if pd.Index(old_keys).is_unique and pd.Index(new_keys).is_unique:
                _match_remaining_rows(old_indices, old_keys, new_keys)
                return old_indices
    partial_keys = None
    if 0 < len(unedited_pairs) < len(pairs):
        old_keys, new_keys = hash_rows(unedited_pairs)
        if np.array_equal(old_keys, new_keys[: len(old_keys)]):
            old_indices[: len(old_keys)] = np.arange(len(old_keys))
            return old_indices
        if len(pd.unique(old_keys)) >= _MIN_DISTINCT_KEY_FRACTION * len(old_keys):
            partial_keys = old_keys, new_keys
    _match_remaining_rows(old_indices, *hash_rows(pairs))
    if partial_keys:
        _match_remaining_rows(old_indices, *partial_keys)
    return old_indices


def find_unmatched_old_rows(old_indices: IntArray, old_row_count: int) -> IntArray:
    is_unmatched = np.ones(old_row_count, bool)
    is_unmatched[old_indices[old_indices != UNMATCHED]] = False
    return np.flatnonzero(is_unmatched)


def find_changed_cells(pair: ColumnPair, old_indices: IntArray) -> BoolArray:
    """Return, per new row, whether it has an old row with another text."""
    old_codes, new_codes = _encode_jointly(*pair)
    is_changed: BoolArray = old_indices != UNMATCHED
    row_indices = np.flatnonzero(is_changed)
    is_changed[row_indices] = old_codes[old_indices[row_indices]] != new_codes[row_indices]
    return is_changed


def hash_rows(pairs: Sequence[ColumnPair]) -> tuple[Array, Array]:
    """Return a key per old row and per new row. Equal rows have equal keys."""
    old_row_count = len(pairs[0][0])
    keys = np.zeros(old_row_count + len(pairs[0][1]), np.uint64)
    for pair in pairs:
        keys = combine_hashes(keys, np.concatenate(_encode_jointly(*pair)).astype(np.uint64))
    return keys[:old_row_count], keys[old_row_count:]


def _encode_jointly(old_column: Column, column: Column) -> tuple[IntArray, IntArray]:
    codes, _ = factorize_strings(np.concatenate([old_column.raw_values, column.raw_values]))
    return codes[old_column.codes], codes[len(old_column.raw_values) :][column.codes]


def _match_remaining_rows(old_indices: IntArray, old_keys: Array, new_keys: Array) -> None:
    """Update `old_indices`, pairing the n-th unmatched old and new row of each key."""
    old_rows = find_unmatched_old_rows(old_indices, len(old_keys))
    new_rows = np.flatnonzero(old_indices == UNMATCHED)
    old_index = pd.Index(_make_keys_unique(old_keys[old_rows]))
    positions = old_index.get_indexer(pd.Index(_make_keys_unique(new_keys[new_rows])))
    old_indices[new_rows] = np.append(old_rows, UNMATCHED)[positions]


def _make_keys_unique(keys: Array) -> Array:
    occurrences = pd.Series(keys).groupby(keys, sort=False).cumcount().to_numpy(np.uint64)
    return combine_hashes(keys.copy(), occurrences)
