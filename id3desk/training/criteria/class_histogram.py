"""Sparse histograms of class weights, for many nodes and features at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from id3desk.common.arrays import IntArray
from id3desk.common.ragged import (
    compute_run_lengths,
    concatenate_ranges,
    count_keys,
    factorize_keys,
    find_run_starts,
)
from id3desk.training.criteria.base import Histogram, NodeBatch

MIN_ROWS_PER_NODE_TO_MERGE = 32


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassBatch(NodeBatch):
    labels: IntArray  # per row
    weights: IntArray | None  # per row, in fixed point
    class_count: int

    @cached_property
    def class_node_keys(self) -> IntArray:
        return self.labels.astype(np.int32) * self.node_count + self.node_indices

    @cached_property
    def class_weights(self) -> IntArray:
        """Shape (classes, nodes)."""
        size = self.class_count * self.node_count
        totals = np.bincount(self.class_node_keys, self.weights, size)
        return totals.astype(np.int64, copy=False).reshape(self.class_count, self.node_count)

    @cached_property
    def node_weights(self) -> IntArray:
        return self.row_counts if self.weights is None else self.class_weights.sum(axis=0)


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassHistogram(Histogram):
    """An *entry* is one class that occurs in a bin, so the size never exceeds the row count."""

    labels: IntArray  # per entry
    row_counts: IntArray  # per entry
    weights: IntArray  # per entry; the same object as `row_counts` without row weights
    bin_offsets: IntArray  # each bin's first entry

    @property
    def entry_counts(self) -> IntArray:
        """The number of entries in each bin."""
        return compute_run_lengths(self.bin_offsets, len(self.labels))

    def sum_entries(self, entry_values: IntArray) -> IntArray:
        return np.add.reduceat(entry_values, self.bin_offsets)

    def reorder(self, order: IntArray) -> ClassHistogram:
        entry_counts = self.entry_counts[order]
        entries = concatenate_ranges(self.bin_offsets[order], entry_counts)
        row_counts = self.row_counts[entries]
        return ClassHistogram(
            codes=self.codes[order],
            segment_offsets=self.segment_offsets,
            labels=self.labels[entries],
            row_counts=row_counts,
            weights=row_counts if self.weights is self.row_counts else self.weights[entries],
            bin_offsets=np.cumsum(entry_counts) - entry_counts,
        )


def sum_key_weights(
    keys: IntArray, key_limit: int, weights: IntArray | None
) -> tuple[IntArray, IntArray, IntArray]:
    """Return the distinct keys, their counts and their total weights. May sort `keys`."""
    if weights is None:
        distinct_keys, counts = count_keys(keys, key_limit)
        return distinct_keys, counts, counts
    distinct_keys, indices = factorize_keys(keys, key_limit)
    totals = np.bincount(indices, np.resize(weights, len(keys))).astype(np.int64)
    return distinct_keys, np.bincount(indices), totals


def build_class_histogram(
    batch: ClassBatch, codes: IntArray, code_count: int, min_leaf_rows: int | None = None
) -> ClassHistogram:
    """Implement `Criterion.build_histogram` by counting (segment, code, class) keys."""
    feature_count, node_count = len(codes), batch.node_count
    class_bits = (batch.class_count - 1).bit_length()
    code_bits = (code_count - 1).bit_length()
    segment_shift = class_bits + code_bits
    key_limit = feature_count * node_count << segment_shift
    # 32-bit keys sort faster; `bincount` is faster on 64-bit keys.
    dtype: type[np.signedinteger] = np.int32 if codes.size < key_limit < 2**31 else np.int64
    keys = np.left_shift(codes, class_bits, dtype=dtype, casting="unsafe")
    keys += np.left_shift(batch.node_indices, segment_shift, dtype=dtype) + batch.labels
    if feature_count > 1:
        keys += (np.arange(feature_count, dtype=dtype) * node_count << segment_shift)[:, None]
    has_large_nodes = len(batch.row_indices) >= MIN_ROWS_PER_NODE_TO_MERGE * node_count
    distinct_counts = None
    if min_leaf_rows and batch.weights is None and key_limit > keys.size and has_large_nodes:
        segment_sizes = np.tile(batch.row_counts, feature_count)
        entry_keys, row_counts, distinct_counts = _count_merged_runs(
            keys.ravel(), segment_sizes, class_bits, segment_shift, min_leaf_rows
        )
        weights = row_counts
    else:
        entry_keys, row_counts, weights = sum_key_weights(keys.ravel(), key_limit, batch.weights)
    entry_bin_keys = entry_keys >> class_bits
    bin_offsets = find_run_starts(entry_bin_keys)
    bin_keys = entry_bin_keys[bin_offsets]
    segment_keys = np.arange(feature_count * node_count, dtype=bin_keys.dtype) << code_bits
    return ClassHistogram(
        codes=bin_keys & (1 << code_bits) - 1,
        segment_offsets=np.searchsorted(bin_keys, segment_keys),
        distinct_counts=distinct_counts,
        labels=entry_keys & (1 << class_bits) - 1,
        row_counts=row_counts,
        weights=weights,
        bin_offsets=bin_offsets,
    )


def _count_merged_runs(
    keys: IntArray, segment_sizes: IntArray, class_bits: int, segment_shift: int, min_leaf_rows: int
) -> tuple[IntArray, IntArray, IntArray]:
    """Like `count_keys`, but merge each run of codes of a single class into its first code.

    The optimal threshold never lies inside such a run (Fayyad and Irani, 1992), unless
    `min_leaf_rows` forces it there. Also returns the number of distinct codes per segment.
    """
    keys.sort()
    stops = np.cumsum(segment_sizes)
    starts, class_mask = stops - segment_sizes, (1 << class_bits) - 1
    changed_bits = np.empty_like(keys)
    changed_bits[0] = 1 << segment_shift
    np.bitwise_xor(keys[1:], keys[:-1], out=changed_bits[1:])
    is_new_code = changed_bits > class_mask
    is_new_entry = np.append(changed_bits & class_mask != 0, True)
    last_missing_keys = (keys[starts] >> segment_shift << segment_shift) + class_mask
    missing_counts = np.searchsorted(keys, last_missing_keys, "right") - starts
    boundaries = [starts, starts + min_leaf_rows - 1, stops - min_leaf_rows]
    if missing_counts.any():  # the missing bin may move to the other end of the segment
        boundaries += [stops - 1, boundaries[1] + missing_counts, boundaries[2] + missing_counts]
    mixed_indices = np.flatnonzero(is_new_entry[:-1] > is_new_code)
    unmerged_indices = np.append(mixed_indices, np.clip(boundaries, starts, stops - 1))
    unmerged_keys = keys[unmerged_indices] | class_mask
    is_new_entry[np.searchsorted(keys, unmerged_keys - class_mask)] = True
    is_new_entry[np.searchsorted(keys, unmerged_keys, "right")] = True
    entry_starts = np.flatnonzero(is_new_entry)
    distinct_counts = np.add.reduceat(is_new_code.view(np.uint8), starts, dtype=np.int32)
    return keys[entry_starts[:-1]], np.diff(entry_starts), distinct_counts
