"""Evidence from the other columns that rows with equal values in one column are one unit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from id3desk.common.arrays import Array
from id3desk.training.dataset.hashing import scramble_hashes

MAX_SAMPLE_ROWS, MIN_SAMPLE_ROWS, MAX_SAMPLE_CELLS = 40_000, 5_000, 4_000_000
MAX_PAIRS, MIN_PAIRS = 600, 15
MIN_EXPECTED_PAIRS = 6  # a count of 0 is then significant at about e^-6 per column
MAX_ATTRIBUTE_CORRELATION = 0.7  # between adjacent numbers
MIN_CORRELATION, MIN_CORRELATION_Z = 0.4, 4.5


class UnitEvidence(NamedTuple):
    attribute_count: int = 0  # inputs that are constant within a value, such as year of birth
    has_constant_target: bool = False
    has_occasion: bool = False  # an input never repeats within a value, such as a visit number
    has_clustering: bool = False  # rows of one number are alike, and rows of adjacent ones are not


class RowSample:
    """Distinct rows selected by content hash. Column 0 is the target."""

    def __init__(self, columns: Sequence[Array], row_hashes: Array) -> None:
        hashes = scramble_hashes(row_hashes)
        size = int(np.clip(MAX_SAMPLE_CELLS // len(columns), MIN_SAMPLE_ROWS, MAX_SAMPLE_ROWS))
        rows = np.arange(len(hashes))
        if len(hashes) > size:
            rows = np.flatnonzero(hashes <= np.uint64(2**64 * size // len(hashes)))
        # Copies agree in every column, which says nothing about any one of them.
        rows = rows[np.unique(hashes[rows], return_index=True)[1]]
        self._codes = np.array([codes[rows] for codes in columns])
        self._chance_agreement = np.array([_compute_agreement(codes) for codes in self._codes])

    def collect_evidence(self, column_index: int, is_ordered: bool) -> UnitEvidence:
        codes = self._codes[column_index]
        order = np.argsort(codes, kind="stable")
        order = order[codes[order] > 0]
        is_same_value = codes[order[1:]] == codes[order[:-1]]
        if np.count_nonzero(is_same_value) < MIN_PAIRS or is_same_value.all():
            return UnitEvidence()
        first, second = self._take_pairs(order, is_same_value)
        pair_count, chance = first.shape[1], self._chance_agreement
        agreement = np.mean(first == second, axis=1)
        min_expected = MIN_EXPECTED_PAIRS + np.log(len(chance))
        is_constant = (1 - agreement <= 0.05 * (1 - chance)) & (
            pair_count * (1 - chance) >= min_expected
        )
        is_occasion = (agreement == 0) & (pair_count * chance >= min_expected)
        is_occasion &= chance * np.count_nonzero(~is_same_value) >= 1.5  # fewer than the units
        is_clustered = np.zeros(len(chance), bool)
        if is_ordered:
            # What changes gradually along a number, as age group does along age, is no evidence.
            before, after = self._take_pairs(order, ~is_same_value)
            is_constant &= np.mean(before != after, axis=1) >= 0.5 * (1 - chance)
            within, between = _correlate_rows(first, second), _correlate_rows(before, after)
            is_constant &= between < MAX_ATTRIBUTE_CORRELATION
            is_clustered = (within - between.clip(0) >= MIN_CORRELATION) & (
                (within - between) / np.sqrt(1 / pair_count + 1 / before.shape[1])
                >= MIN_CORRELATION_Z
            )
            if between[0] >= MIN_CORRELATION:
                is_occasion[:] = False  # an experiment's grid, in which this number matters
        is_constant[column_index] = is_clustered[column_index] = False
        return UnitEvidence(
            int(is_constant[1:].sum()),
            bool(is_constant[0]),
            bool(is_occasion[1:].any()),
            bool(is_clustered.any()),
        )

    def _take_pairs(self, order: Array, mask: Array) -> tuple[Array, Array]:
        starts = np.flatnonzero(mask)
        starts = starts[:: len(starts) // MAX_PAIRS + 1]
        return self._codes[:, order[starts]], self._codes[:, order[starts + 1]]


def _compute_agreement(codes: Array) -> float:
    """Return the probability that two different rows have the same code."""
    counts = np.bincount(codes)
    return float(counts @ (counts - 1)) / max(len(codes) * (len(codes) - 1), 1)


def _correlate_rows(first: Array, second: Array) -> Array:
    x, y = (codes - codes.mean(axis=1, keepdims=True) for codes in (first, second))
    scale = np.sqrt((x * x).sum(axis=1) * (y * y).sum(axis=1))
    return np.asarray((x * y).sum(axis=1) / np.maximum(scale, 1e-12))
