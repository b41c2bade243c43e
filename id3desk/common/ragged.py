"""Ragged arrays, and operations on runs of equal keys in sorted arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from id3desk.common.arrays import Array, FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class RaggedArray:
    """Variable-length segments in one array. Segment `i` is `items[offsets[i]:offsets[i + 1]]`."""

    offsets: IntArray
    items: Array

    @classmethod
    def from_lengths(cls, lengths: IntArray | Sequence[int], items: Array) -> RaggedArray:
        return cls(np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]), items)

    @classmethod
    def create_empty(cls, segment_count: int) -> RaggedArray:
        return cls(np.zeros(segment_count + 1, np.int64), np.empty(0, np.int64))

    @classmethod
    def concatenate(cls, parts: Sequence[RaggedArray]) -> RaggedArray:
        lengths = np.concatenate([part.lengths for part in parts])
        return cls.from_lengths(lengths, np.concatenate([part.items for part in parts]))

    @property
    def lengths(self) -> IntArray:
        return np.diff(self.offsets)

    @property
    def segment_indices(self) -> IntArray:
        """The index of the segment that contains each item."""
        return np.repeat(np.arange(len(self.offsets) - 1), self.lengths)

    def __getitem__(self, index: int) -> Array:
        return self.items[self.offsets[index] : self.offsets[index + 1]]

    def take(self, indices: IntArray) -> RaggedArray:
        """Return the segments at `indices`, as a view if they are consecutive."""
        if len(indices) and (np.diff(indices) == 1).all():
            offsets = self.offsets[indices[0] : indices[-1] + 2]
            return RaggedArray(offsets - offsets[0], self.items[offsets[0] : offsets[-1]])
        lengths = self.offsets[indices + 1] - self.offsets[indices]
        item_indices = concatenate_ranges(self.offsets[indices], lengths)
        return RaggedArray.from_lengths(lengths, self.items[item_indices])


def concatenate_ranges(starts: IntArray, lengths: IntArray) -> IntArray:
    """Concatenate `range(start, start + length)` for each pair."""
    return np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())


def find_run_starts(keys: Array) -> IntArray:
    """Return the first index of each run of equal keys."""
    is_start = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=is_start[1:])
    return np.flatnonzero(is_start)


def compute_run_lengths(starts: IntArray, item_count: int) -> IntArray:
    lengths = np.empty_like(starts)
    np.subtract(starts[1:], starts[:-1], out=lengths[:-1])
    lengths[-1:] = item_count - starts[-1:]
    return lengths


def find_run_argmax(scores: FloatArray, starts: IntArray, tolerance: float = 0.0) -> IntArray:
    """Return, for each run, the first index whose score is within `tolerance` of its maximum."""
    cutoffs = np.maximum.reduceat(scores, starts) - tolerance
    indices = np.flatnonzero(scores >= np.repeat(cutoffs, compute_run_lengths(starts, len(scores))))
    return indices[np.searchsorted(indices, starts)]


def count_keys(keys: IntArray, key_limit: int) -> tuple[IntArray, IntArray]:
    """Return the ascending distinct keys, all below `key_limit`, and their counts.

    May sort `keys` in place.
    """
    if key_limit <= len(keys):
        counts = np.bincount(keys)
        distinct_keys = np.flatnonzero(counts > 0)
        return distinct_keys, counts[distinct_keys]
    keys.sort()
    starts = find_run_starts(keys)
    return keys[starts], compute_run_lengths(starts, len(keys))


def factorize_keys(keys: IntArray, key_limit: int) -> tuple[IntArray, IntArray]:
    """Return the ascending distinct keys, all below `key_limit`, and each key's index in them."""
    if key_limit > 8 * len(keys):
        return np.unique(keys, return_inverse=True)
    distinct_keys = np.flatnonzero(np.bincount(keys))
    lookup = np.empty(key_limit, np.int64)
    lookup[distinct_keys] = np.arange(len(distinct_keys))
    return distinct_keys, lookup.take(keys)
