"""Hashes of row contents. They replace row indices wherever a pseudo-random order is needed."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from id3desk.common.arrays import IntArray
from id3desk.common.ragged import compute_run_lengths, find_run_starts
from id3desk.table.parsing.string_arrays import iterate_slices


def scramble_hashes(hashes: IntArray, seed: int = 0) -> IntArray:
    """Apply a pseudo-random bijection of the 64-bit integers, selected by `seed`."""
    return np.asarray(pd.util.hash_array(hashes + np.uint64(seed + 1), categorize=False))


def build_multipliers(column_count: int) -> IntArray:
    return scramble_hashes(np.arange(column_count, dtype=np.uint64)) | np.uint64(1)


def hash_rows(columns: Sequence[IntArray]) -> IntArray:
    """Return the sum of code times multiplier, so that a column's term can be subtracted."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    multipliers = build_multipliers(len(columns))
    for span in iterate_slices(len(hashes)):  # keeps the partial sums in the CPU cache
        for codes, multiplier in zip(columns, multipliers, strict=True):
            hashes[span] += codes[span].astype(np.uint64) * multiplier
    return hashes


def build_unit_keys(row_hashes: IntArray, unit_codes: IntArray | None) -> IntArray:
    """Return a key per row that is equal exactly within a unit. `None` makes each row a unit."""
    hashes = scramble_hashes(row_hashes)
    if unit_codes is None:
        return _make_unique(hashes)
    unit_hashes = np.zeros(unit_codes.max() + 1, np.uint64)
    np.add.at(unit_hashes, unit_codes, hashes)
    return _make_unique(unit_hashes)[unit_codes]


def has_duplicates(hashes: IntArray) -> bool:
    return len(find_run_starts(np.sort(hashes))) < len(hashes)


def _make_unique(hashes: IntArray) -> IntArray:
    """Add each hash's occurrence index. Equal contents are interchangeable, in any order."""
    if not has_duplicates(hashes):
        return hashes
    order = np.argsort(hashes)
    starts = find_run_starts(hashes[order])
    occurrences = np.arange(len(order)) - np.repeat(starts, compute_run_lengths(starts, len(order)))
    hashes[order] += occurrences.astype(np.uint64)
    return hashes
