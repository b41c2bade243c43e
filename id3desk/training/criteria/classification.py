"""The criterion for a categorical target."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from id3desk.common.arrays import Array, FloatArray, IntArray
from id3desk.common.ragged import RaggedArray, compute_run_lengths, find_run_starts
from id3desk.training.criteria.base import (
    MAX_CATEGORY_ORDERS,
    BinaryImpurities,
    MultiwayImpurities,
    accumulate_segments,
)
from id3desk.training.criteria.class_histogram import (
    ClassBatch,
    ClassHistogram,
    build_class_histogram,
    sum_key_weights,
)
from id3desk.training.criteria.impurity import Impurity
from id3desk.tree.statistics import ClassCounts

MAX_CLASSES_FOR_DIRECT_SCAN = 3  # up to here, one cumulative sum per class beats sorting by class
MAX_DENSE_CELLS_PER_ROW = 4


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassificationCriterion:
    """Implements `Criterion` for class labels."""

    labels: IntArray
    output_count: int  # the number of classes
    impurity: Impurity
    weights: IntArray | None = None  # from `quantize_weights`
    weight_scale: float = 1.0

    build_histogram = staticmethod(build_class_histogram)

    def take_rows(self, row_indices: IntArray) -> ClassificationCriterion:
        weights = self._take_weights(row_indices)
        return replace(self, labels=self.labels.take(row_indices), weights=weights)

    def create_batch(self, row_indices: IntArray, row_counts: IntArray) -> ClassBatch:
        return ClassBatch(
            row_indices=row_indices,
            row_counts=row_counts,
            labels=self.labels.take(row_indices),
            weights=self._take_weights(row_indices),
            class_count=self.output_count,
        )

    def compute_node_impurity(self, batch: ClassBatch) -> FloatArray:
        term_sums = self.impurity.compute_terms(batch.class_weights).sum(axis=0)
        return self.impurity.compute_total(batch.node_weights, term_sums) / batch.node_weights

    def compute_binary_impurity(
        self, batch: ClassBatch, histogram: ClassHistogram
    ) -> BinaryImpurities:
        segment_count, bin_counts = len(histogram.segment_offsets), histogram.bin_counts
        last_entries = np.append(histogram.bin_offsets[1:], len(histogram.labels)) - 1
        first_entries = histogram.bin_offsets[histogram.segment_offsets]
        compute_terms = self.impurity.compute_terms

        def accumulate(entry_values: IntArray, totals: IntArray) -> IntArray:
            return accumulate_segments(entry_values, first_entries, totals).take(last_entries)

        segment_weights = batch.tile_nodes(batch.node_weights, segment_count)
        weights = np.repeat(segment_weights, bin_counts)
        left_weights = left_row_counts = accumulate(histogram.weights.copy(), segment_weights)
        if batch.weights is not None:
            segment_sizes = batch.tile_nodes(batch.row_counts, segment_count)
            left_row_counts = accumulate(histogram.row_counts.copy(), segment_sizes)
        right_weights = weights - left_weights
        if batch.class_count <= MAX_CLASSES_FOR_DIRECT_SCAN:
            left_terms = right_terms = 0
            left_remainder, right_remainder = left_weights, right_weights
            for label in range(1, batch.class_count):
                totals = batch.tile_nodes(batch.class_weights[label], segment_count)
                left = accumulate(histogram.weights * (histogram.labels == label), totals)
                right = np.repeat(totals, bin_counts) - left
                left_terms = compute_terms(left) + left_terms
                right_terms = compute_terms(right) + right_terms
                left_remainder, right_remainder = left_remainder - left, right_remainder - right
            left_terms = compute_terms(left_remainder) + left_terms
            right_terms = compute_terms(right_remainder) + right_terms
        else:
            left_increments, right_decrements = self._compute_term_changes(histogram, first_entries)
            totals = np.add.reduceat(left_increments, first_entries)
            left_terms = accumulate(left_increments, totals)
            right_terms = np.repeat(totals, bin_counts) - accumulate(right_decrements, totals)
        child_impurities = self.impurity.compute_total(left_weights, left_terms)
        child_impurities += self.impurity.compute_total(right_weights, right_terms)
        child_impurities /= weights
        return BinaryImpurities(child_impurities, left_row_counts)

    def compute_multiway_impurity(
        self, batch: ClassBatch, codes: IntArray, code_count: int
    ) -> MultiwayImpurities:
        feature_count, cells_per_code = len(codes), batch.class_count * batch.node_count
        cell_count = cells_per_code * code_count
        sum_branches: Callable[[Array], Array]
        if batch.weights is None and cell_count <= MAX_DENSE_CELLS_PER_ROW * codes.shape[1]:
            keys = np.multiply(codes, cells_per_code, dtype=np.int32, casting="unsafe")
            keys += batch.class_node_keys
            if feature_count > 1:
                keys += (np.arange(feature_count, dtype=np.int32) * cell_count)[:, None]
            counts = np.bincount(keys.ravel(), minlength=feature_count * cell_count)
            counts = counts.reshape(feature_count, code_count, batch.class_count, batch.node_count)
            row_counts = weights = counts.sum(axis=2)
            term_sums = self.impurity.compute_terms(counts).sum(axis=2)
            sum_branches = _sum_dense_branches
        else:
            histogram = build_class_histogram(batch, codes, code_count)
            row_counts = weights = histogram.sum_entries(histogram.row_counts)
            if batch.weights is not None:
                weights = histogram.sum_entries(histogram.weights)
            term_sums = histogram.sum_entries(self.impurity.compute_terms(histogram.weights))
            sum_branches = histogram.sum_bins
        totals = sum_branches(self.impurity.compute_total(weights, term_sums))
        child_impurities = totals / np.tile(batch.node_weights, feature_count)
        return MultiwayImpurities(child_impurities, row_counts, sum_branches)

    def iterate_category_orders(
        self, batch: ClassBatch, histogram: ClassHistogram
    ) -> Iterator[IntArray]:
        """Order by the fraction of each of the node's most frequent classes.

        With two classes, one order contains the optimal subset (Breiman et al., 1984).
        """
        entry_nodes = np.repeat(
            histogram.segment_indices % batch.node_count, histogram.entry_counts
        )
        bin_weights = histogram.sum_entries(histogram.weights)
        is_exact = batch.class_count <= 2 or histogram.bin_counts.max() <= 2
        ranked_labels = np.argsort(-batch.class_weights, axis=0, kind="stable")
        for node_labels in ranked_labels[: 1 if is_exact else MAX_CATEGORY_ORDERS]:
            class_weights = histogram.weights * (histogram.labels == node_labels[entry_nodes])
            yield histogram.order_bins(histogram.sum_entries(class_weights) / bin_weights)

    def convert_to_bits(self, decreases: FloatArray, node_impurities: FloatArray) -> FloatArray:
        return decreases

    def compute_statistics(
        self, batch: ClassBatch, child_indices: IntArray, child_count: int
    ) -> ClassCounts:
        keys = child_indices.astype(np.int64) * batch.class_count + batch.labels
        keys, counts, weights = sum_key_weights(
            keys, child_count * batch.class_count, batch.weights
        )
        children, labels = np.divmod(keys, batch.class_count)
        entries = RaggedArray.from_lengths(np.bincount(children), np.column_stack([labels, counts]))
        return ClassCounts(entries, None if batch.weights is None else weights / self.weight_scale)

    def _take_weights(self, row_indices: IntArray) -> IntArray | None:
        return None if self.weights is None else self.weights.take(row_indices)

    def _compute_term_changes(
        self, histogram: ClassHistogram, first_entries: IntArray
    ) -> tuple[IntArray, IntArray]:
        """Return what each entry adds to the left term sum and removes from the right one."""
        entry_count, compute_terms = len(histogram.labels), self.impurity.compute_terms
        segment_lengths = compute_run_lengths(first_entries, entry_count)
        segments = np.repeat(np.arange(len(first_entries)), segment_lengths)
        labels = histogram.labels.astype(np.uint16)  # NumPy uses radix sort for 16 bits
        order = np.argsort(labels, kind="stable")
        weights = histogram.weights[order]
        starts = find_run_starts((segments[order] << 16) + labels[order])
        lengths = compute_run_lengths(starts, entry_count)
        left = np.cumsum(weights)
        left -= np.repeat(left[starts] - weights[starts], lengths)
        right = np.repeat(left[starts + lengths - 1], lengths) - left
        increments, decrements = np.empty((2, entry_count), np.int64)
        increments[order] = compute_terms(left) - compute_terms(left - weights)
        decrements[order] = compute_terms(right + weights) - compute_terms(right)
        return increments, decrements


def _sum_dense_branches(values: Array) -> Array:
    """Reduce shape (features, codes, nodes) to (segments,)."""
    return values.sum(axis=1).ravel()
