"""Histograms that hold a fixed number of sums per bin.

The summands are floats with integer values and totals below 2**53, so every sum is exact.
"""

from dataclasses import dataclass

import numpy as np

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.training.criteria.base import Histogram, NodeBatch, accumulate_segments

MAX_DENSE_BINS_PER_KEY = 4


@dataclass(frozen=True, eq=False, kw_only=True)
class SumBatch(NodeBatch):
    summands: FloatArray  # shape (channels, rows)
    node_sums: FloatArray  # shape (channels, nodes)


def sum_by_node(summands: FloatArray, row_counts: IntArray) -> FloatArray:
    return np.add.reduceat(summands, np.cumsum(row_counts) - row_counts, axis=1)


@dataclass(frozen=True, eq=False, kw_only=True)
class SumHistogram(Histogram):
    row_counts: IntArray  # per bin
    sums: FloatArray  # shape (channels, bins)

    def reorder(self, order: IntArray) -> SumHistogram:
        return SumHistogram(
            codes=self.codes[order],
            segment_offsets=self.segment_offsets,
            row_counts=self.row_counts[order],
            sums=self.sums.take(order, axis=1),
        )

    def split_sums(self, batch: SumBatch) -> tuple[FloatArray, FloatArray, IntArray]:
        """Return the left sums, right sums and left row counts of the split after each bin."""
        offsets = self.segment_offsets
        totals = batch.tile_nodes(batch.node_sums, len(offsets))
        left_sums = accumulate_segments(self.sums.copy(), offsets, totals)
        right_sums = np.repeat(totals, self.bin_counts, axis=1)
        right_sums -= left_sums
        sizes = batch.tile_nodes(batch.row_counts, len(offsets))
        return left_sums, right_sums, accumulate_segments(self.row_counts.copy(), offsets, sizes)


def build_sum_histogram(
    batch: SumBatch, codes: IntArray, code_count: int, min_leaf_rows: int | None = None
) -> SumHistogram:
    """Implement `Criterion.build_histogram`. Bins are never merged."""
    feature_count, feature_stride = len(codes), batch.node_count * code_count
    key_limit = feature_count * feature_stride
    keys = codes + batch.node_indices.astype(np.intp) * code_count
    keys += (np.arange(feature_count) * feature_stride)[:, None]
    keys = keys.ravel()
    if key_limit <= MAX_DENSE_BINS_PER_KEY * len(keys):
        row_counts = np.bincount(keys)
        bin_keys = selection = np.flatnonzero(row_counts > 0)
    else:
        bin_keys, keys, row_counts = np.unique(keys, return_inverse=True, return_counts=True)
        selection = slice(None)
    sums = [np.bincount(keys, np.tile(row, feature_count))[selection] for row in batch.summands]
    return SumHistogram(
        codes=bin_keys % code_count,
        segment_offsets=np.searchsorted(bin_keys, np.arange(0, key_limit, code_count)),
        row_counts=row_counts[selection],
        sums=np.array(sums),
    )
