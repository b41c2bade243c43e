"""The criterion for a numeric target: variance.

Target values are rescaled to [0, 1] within each node before they are summed. Scores are therefore
relative to the node's squared range, and independent of the target's scale and offset.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.training.criteria.base import BinaryImpurities, MultiwayImpurities
from id3desk.training.criteria.sum_histogram import (
    SumBatch,
    SumHistogram,
    build_sum_histogram,
    sum_by_node,
)
from id3desk.tree.statistics import TargetMoments

EXACT_SUM_BITS = 51


@dataclass(frozen=True, eq=False, kw_only=True)
class RegressionBatch(SumBatch):
    """Channel 0 is weight times rescaled value. With row weights, channel 1 is the weight."""

    values: FloatArray  # per row, as given
    node_square_sums: FloatArray  # of weight times squared rescaled value
    unit_weights: FloatArray  # per node, the fixed-point representation of weight 1

    @cached_property
    def node_weights(self) -> FloatArray:
        is_weighted = len(self.node_sums) > 1
        return self.node_sums[1] if is_weighted else self.row_counts * self.unit_weights

    def get_weights(
        self, histogram: SumHistogram, sums: FloatArray, row_counts: IntArray
    ) -> FloatArray:
        """Return the fixed-point weight behind each bin's `sums` and `row_counts`."""
        return (
            sums[1]
            if len(sums) > 1
            else row_counts * self.repeat_per_bin(histogram, self.unit_weights)
        )

    def repeat_per_bin(self, histogram: SumHistogram, node_values: FloatArray) -> FloatArray:
        """Repeat one value per node for each bin."""
        segment_values = self.tile_nodes(node_values, len(histogram.segment_offsets))
        return np.repeat(segment_values, histogram.bin_counts)


@dataclass(frozen=True, eq=False, kw_only=True)
class RegressionCriterion:
    """Implements `Criterion` for a numeric target."""

    values: FloatArray
    weights: IntArray | None = None  # from `quantize_weights`
    weight_scale: float = 1.0

    output_count = 1
    build_histogram = staticmethod(build_sum_histogram)

    def take_rows(self, row_indices: IntArray) -> RegressionCriterion:
        weights = None if self.weights is None else self.weights.take(row_indices)
        return replace(self, values=self.values.take(row_indices), weights=weights)

    def create_batch(self, row_indices: IntArray, row_counts: IntArray) -> RegressionBatch:
        values, starts = self.values.take(row_indices), np.cumsum(row_counts) - row_counts
        minima = np.minimum.reduceat(values, starts)
        ranges = np.maximum.reduceat(values, starts) - minima
        rescaled = values - np.repeat(minima, row_counts)
        rescaled /= np.repeat(np.where(ranges > 0, ranges, 1), row_counts)
        weights = None if self.weights is None else self.weights.take(row_indices)
        totals = row_counts if weights is None else np.add.reduceat(weights, starts)
        unit_weights = _compute_unit_weights(totals)
        row_weights = np.repeat(unit_weights, row_counts)
        if weights is not None:
            row_weights *= weights
        weighted = np.rint(row_weights * rescaled)
        summands = weighted[None] if weights is None else np.array([weighted, row_weights])
        return RegressionBatch(
            row_indices=row_indices,
            row_counts=row_counts,
            impurity_units=ranges**2,
            summands=summands,
            node_sums=sum_by_node(summands, row_counts),
            values=values,
            node_square_sums=np.add.reduceat(np.rint(weighted * rescaled), starts),
            unit_weights=unit_weights,
        )

    def compute_node_impurity(self, batch: RegressionBatch) -> FloatArray:
        weights = batch.node_weights
        return (batch.node_square_sums - batch.node_sums[0] ** 2 / weights) / weights

    def compute_binary_impurity(
        self, batch: RegressionBatch, histogram: SumHistogram
    ) -> BinaryImpurities:
        left_sums, right_sums, left_row_counts = histogram.split_sums(batch)
        weights = batch.repeat_per_bin(histogram, batch.node_weights)
        left_weights = batch.get_weights(histogram, left_sums, left_row_counts)
        impurities = batch.repeat_per_bin(histogram, batch.node_square_sums)
        impurities -= left_sums[0] ** 2 / left_weights
        impurities -= right_sums[0] ** 2 / np.maximum(weights - left_weights, 1)
        return BinaryImpurities(impurities / weights, left_row_counts)

    def compute_multiway_impurity(
        self, batch: RegressionBatch, codes: IntArray, code_count: int
    ) -> MultiwayImpurities:
        histogram = build_sum_histogram(batch, codes, code_count)
        weights = batch.get_weights(histogram, histogram.sums, histogram.row_counts)
        explained = histogram.sum_bins(histogram.sums[0] ** 2 / weights).reshape(len(codes), -1)
        impurities = (batch.node_square_sums - explained) / batch.node_weights
        return MultiwayImpurities(impurities.ravel(), histogram.row_counts, histogram.sum_bins)

    def iterate_category_orders(
        self, batch: RegressionBatch, histogram: SumHistogram
    ) -> Iterator[IntArray]:
        """The order of the means contains the optimal subset."""
        weights = batch.get_weights(histogram, histogram.sums, histogram.row_counts)
        yield histogram.order_bins(histogram.sums[0] / weights)

    def convert_to_bits(self, decreases: FloatArray, node_impurities: FloatArray) -> FloatArray:
        """The first-order gain in Gaussian log-likelihood."""
        return decreases / (2 * np.log(2) * np.maximum(node_impurities, np.finfo(float).eps))

    def compute_statistics(
        self, batch: RegressionBatch, child_indices: IntArray, child_count: int
    ) -> TargetMoments:
        minima, maxima = np.full(child_count, np.inf), np.full(child_count, -np.inf)
        np.minimum.at(minima, child_indices, batch.values)
        np.maximum.at(maxima, child_indices, batch.values)
        ranges = maxima - minima
        divisors = np.where(ranges > 0, ranges, 1)
        rescaled = (batch.values - minima.take(child_indices)) / divisors.take(child_indices)
        weights = None if self.weights is None else self.weights.take(batch.row_indices)
        row_counts = np.bincount(child_indices)
        totals = row_counts if weights is None else np.bincount(child_indices, weights)
        unit_weights = _compute_unit_weights(totals)
        row_weights = unit_weights.take(child_indices) * (1 if weights is None else weights)

        def compute_weighted_means(row_values: FloatArray) -> FloatArray:
            sums = np.bincount(child_indices, np.rint(row_weights * row_values))
            return sums / (totals * unit_weights)

        rescaled_means = compute_weighted_means(rescaled)
        variances = (
            compute_weighted_means((rescaled - rescaled_means.take(child_indices)) ** 2) * ranges**2
        )
        means = minima + rescaled_means * ranges
        return TargetMoments(
            row_counts=row_counts,
            weights=totals / self.weight_scale,
            means=means,
            variances=variances,
            predictions=means,
        )


def _compute_unit_weights(totals: FloatArray) -> FloatArray:
    """Return the largest powers of two that keep `totals` within `EXACT_SUM_BITS`."""
    return np.ldexp(1.0, EXACT_SUM_BITS - np.frexp(totals)[1])
