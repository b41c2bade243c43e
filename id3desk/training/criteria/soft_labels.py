"""Entropy of rows whose labels are class probabilities."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.training.criteria.base import MAX_CATEGORY_ORDERS, BinaryImpurities
from id3desk.training.criteria.sum_histogram import (
    SumBatch,
    SumHistogram,
    build_sum_histogram,
    sum_by_node,
)

FIXED_POINT_SCALE = 2.0**40


@dataclass(frozen=True, eq=False)
class SoftLabelCriterion:
    """Implements `BinaryCriterion`."""

    summands: FloatArray  # shape (classes, rows), in fixed point

    build_histogram = staticmethod(build_sum_histogram)

    @classmethod
    def from_weights(cls, class_weights: FloatArray) -> SoftLabelCriterion:
        """`class_weights`, shape (classes, rows), sum to at most 1."""
        return cls(np.rint(class_weights * FIXED_POINT_SCALE))

    def create_batch(self, row_indices: IntArray, row_counts: IntArray) -> SumBatch:
        summands = self.summands.take(row_indices, axis=1)
        return SumBatch(
            row_indices=row_indices,
            row_counts=row_counts,
            summands=summands,
            node_sums=sum_by_node(summands, row_counts),
        )

    def compute_node_impurity(self, batch: SumBatch) -> FloatArray:
        return _compute_total_entropy(batch.node_sums) / np.maximum(batch.node_sums.sum(axis=0), 1)

    def compute_binary_impurity(self, batch: SumBatch, histogram: SumHistogram) -> BinaryImpurities:
        left_sums, right_sums, left_row_counts = histogram.split_sums(batch)
        weights = batch.tile_nodes(batch.node_sums.sum(axis=0), len(histogram.segment_offsets))
        impurities = _compute_total_entropy(left_sums) + _compute_total_entropy(right_sums)
        impurities /= np.repeat(np.maximum(weights, 1), histogram.bin_counts)
        return BinaryImpurities(impurities, left_row_counts)

    def iterate_category_orders(
        self, batch: SumBatch, histogram: SumHistogram
    ) -> Iterator[IntArray]:
        """Order by the fraction of each of the node's most frequent classes."""
        bin_nodes, bins = (
            histogram.segment_indices % batch.node_count,
            np.arange(len(histogram.codes)),
        )
        weights = np.maximum(histogram.sums.sum(axis=0), 1)
        is_exact = len(batch.node_sums) <= 2 or histogram.bin_counts.max() <= 2
        ranked_labels = np.argsort(-batch.node_sums, axis=0, kind="stable")
        for node_labels in ranked_labels[: 1 if is_exact else MAX_CATEGORY_ORDERS]:
            yield histogram.order_bins(histogram.sums[node_labels[bin_nodes], bins] / weights)


def _compute_total_entropy(class_sums: FloatArray) -> FloatArray:
    """Return weight times entropy for each column of `class_sums`."""
    weights = class_sums.sum(axis=0)
    logarithms = np.maximum(class_sums, 1)
    np.log2(logarithms, out=logarithms)
    return weights * np.log2(np.maximum(weights, 1)) - np.einsum("ij,ij->j", class_sums, logarithms)
