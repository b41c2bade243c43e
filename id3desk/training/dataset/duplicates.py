"""Distinguishes copied or oversampled rows from rows that are identical by chance."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from id3desk.common.arrays import IntArray
from id3desk.common.ragged import compute_run_lengths, find_run_starts
from id3desk.training.dataset.hashing import build_multipliers, has_duplicates, hash_rows

MIN_NEIGHBOR_RATIO = 1.5  # rows that differ in one input, per identical row, in natural data
MAX_COMPARED_COLUMNS = 64
MIN_PATTERN_INPUTS, MIN_PATTERN_ROWS = 4, 50  # a smaller table may be a replicated experiment
MAX_RELABELED_CODE = 1000  # a column with more values separates the rows on its own


def find_copies(
    columns: Sequence[IntArray], row_hashes: IntArray, is_regression: bool = False
) -> IntArray | None:
    """Return consecutive unit codes in which copies are equal, or None if there are no copies.

    `columns` holds the class labels and then the input codes. Each class is tested separately,
    because oversampling copies only the rare ones.
    """
    if len(columns) < 2 or not has_duplicates(row_hashes):
        return None
    order = np.argsort(row_hashes)
    starts = find_run_starts(row_hashes[order])
    counts, first_rows = compute_run_lengths(starts, len(order)), order[starts]
    labels, *inputs = [codes[first_rows] for codes in columns]
    if is_regression:  # one stratum, in which the target is one more input
        labels, inputs = np.zeros(len(labels), int), [labels, *inputs]
    inputs = _drop_relabeled_columns(inputs)
    is_copied, neighbor_counts = np.zeros(len(counts), bool), None
    for label in np.unique(labels[counts > 1]):
        members = np.flatnonzero(labels == label)
        class_counts = counts[members]
        if len(inputs) >= MIN_PATTERN_INPUTS and _has_copy_pattern(counts, members):
            is_copied[members] = True
        elif _exceeds_chance([codes[members] for codes in inputs], class_counts):
            if neighbor_counts is None:
                neighbor_counts = _count_neighbors(inputs, counts)
            # Correlated columns cause repeats too, but then near repeats are more numerous.
            is_isolated = neighbor_counts[members] < MIN_NEIGHBOR_RATIO * (class_counts - 1)
            repeat_counts = class_counts - 1
            is_copied[members] = 2 * (repeat_counts @ is_isolated) > repeat_counts.sum()
    if not is_copied.any():
        return None
    starts_unit = ~np.repeat(is_copied, counts)
    starts_unit[starts] = True
    unit_codes = np.empty(len(order), np.int64)
    unit_codes[order] = np.cumsum(starts_unit) - 1
    return unit_codes


def _drop_relabeled_columns(columns: list[IntArray]) -> list[IntArray]:
    """Keep one of the columns that partition the rows alike, such as a code and its name."""
    columns_by_partition = {}
    for index, codes in enumerate(columns):
        is_short = codes.max() <= MAX_RELABELED_CODE
        partition = hash(pd.factorize(codes)[0].astype(np.int16).tobytes()) if is_short else index
        columns_by_partition[partition] = codes
    return list(columns_by_partition.values())


def _has_copy_pattern(counts: IntArray, members: IntArray) -> bool:
    """Whether the whole table is multiplied, or only the class of `members` has many repeats."""
    if len(counts) >= MIN_PATTERN_ROWS and np.gcd.reduce(counts) > 1:
        return True
    class_counts, other_counts = counts[members], np.delete(counts, members)
    if len(other_counts) < MIN_PATTERN_ROWS or len(members) < 10:
        return False
    repeat_fraction = 1 - 1 / class_counts.mean()
    return bool(repeat_fraction > 0.05 + 20 * (1 - len(other_counts) / (other_counts.sum() + 1)))


def _exceeds_chance(columns: list[IntArray], counts: IntArray) -> bool:
    """Whether distinct rows, occurring `counts` times, repeat more than independence predicts."""
    row_count = int(counts.sum())
    rates = np.full(len(counts), row_count - 1.0)  # expected number of other identical rows
    for codes in columns:
        rates *= (np.bincount(codes, counts) / row_count)[codes]
    rates = np.maximum(rates, 1e-12)
    expected_repeats = max(counts @ (1 + np.expm1(-rates) / rates), 0)
    if row_count - len(counts) > 2 * expected_repeats + 3 * np.sqrt(expected_repeats):
        return True
    expected_singles = counts @ np.exp(-rates)
    return bool(expected_singles >= 10 and np.count_nonzero(counts == 1) < 0.1 * expected_singles)


def _count_neighbors(columns: list[IntArray], counts: IntArray) -> IntArray:
    """Return, for each distinct row, how many rows differ from it in exactly one input."""

    def count_matches(hashes: IntArray) -> IntArray:
        if not has_duplicates(hashes):
            return counts
        groups = np.unique(hashes, return_inverse=True)[1]
        return np.bincount(groups, counts)[groups]

    hashes, multipliers = hash_rows(columns), build_multipliers(len(columns))
    identical_counts, neighbor_counts = count_matches(hashes), np.zeros(len(counts))
    for codes, multiplier in zip(columns[:MAX_COMPARED_COLUMNS], multipliers, strict=False):
        partial_hashes = hashes - codes.astype(np.uint64) * multiplier
        neighbor_counts += count_matches(partial_hashes) - identical_counts
    return neighbor_counts
