"""The gain of an ordered feature as a function of the threshold."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.explanation.split_analysis import SplitAnalysis
from id3desk.training.dataset.feature import MISSING_CODE

MAX_THRESHOLD_COUNT = 240
MIN_BIN_COUNT, MAX_BIN_COUNT = 8, 28


class GainCurve(NamedTuple):
    thresholds: FloatArray
    gains: FloatArray  # with missing values in the branch that gives the higher gain
    bin_edges: FloatArray  # shape (bins + 1,)
    histogram: FloatArray | None  # class weights, shape (bins, classes); None for regression


def compute_gain_curve(analysis: SplitAnalysis, feature_index: int) -> GainCurve | None:
    """Return None if the feature is unordered or has fewer than two values at the node."""
    dataset = analysis.training_result.dataset
    feature = dataset.features[feature_index]
    if not feature.is_ordered:
        return None
    codes = feature.codes[analysis.row_indices]
    distinct_codes = np.flatnonzero(np.bincount(codes)[1:]) + 1
    if len(distinct_codes) < 2:
        return None
    values, all_codes = feature.values[distinct_codes], np.arange(distinct_codes[-1] + 1)
    targets = dataset.target_values[analysis.row_indices]
    weights = dataset.row_weights[analysis.row_indices]

    def sum_bins(bin_by_code: IntArray, bin_count: int) -> FloatArray:
        """Return class weights, or weights and weighted deviations from the mean, per bin.

        An extra last row holds the missing values.
        """
        bin_by_code[MISSING_CODE] = bin_count
        bins, class_count = bin_by_code[codes], len(dataset.classes)
        if dataset.is_regression:
            deviations = weights * (targets - analysis.model.moments.means[analysis.node_index])
            return np.transpose(
                [np.bincount(bins, x, bin_count + 1) for x in (weights, deviations)]
            )
        sums = np.bincount(bins * class_count + targets, weights, (bin_count + 1) * class_count)
        return sums.reshape(-1, class_count)

    # Each threshold lies between values[index] and values[index + 1].
    value_indices = np.unique(
        np.linspace(0, len(values) - 2, MAX_THRESHOLD_COUNT).round().astype(int)
    )
    interval_sums = sum_bins(
        np.searchsorted(distinct_codes[value_indices], all_codes), len(value_indices) + 1
    )
    compute_weighted_impurity = (
        _compute_weighted_variance if dataset.is_regression else _compute_weighted_entropy
    )
    bin_count = min(MAX_BIN_COUNT, max(2 * len(values), MIN_BIN_COUNT))
    bin_edges = np.linspace(values[0], values[-1], bin_count + 1)
    bin_by_code = np.searchsorted(bin_edges[1:-1], feature.values[all_codes])
    return GainCurve(
        thresholds=values[value_indices] / 2 + values[value_indices + 1] / 2,
        gains=_compute_weighted_gains(interval_sums, compute_weighted_impurity) / weights.sum(),
        bin_edges=bin_edges,
        histogram=None if dataset.is_regression else sum_bins(bin_by_code, bin_count)[:-1],
    )


def _compute_weighted_gains(
    interval_sums: FloatArray, compute_weighted_impurity: Callable[[FloatArray], FloatArray]
) -> FloatArray:
    """Return weight times gain after each interval. The last row is the missing values."""
    left_sums, missing_sums = interval_sums[:-2].cumsum(axis=0), interval_sums[-1]
    right_sums = interval_sums[-2:0:-1].cumsum(axis=0)[::-1]
    child_impurities = np.minimum(
        compute_weighted_impurity(left_sums + missing_sums) + compute_weighted_impurity(right_sums),
        compute_weighted_impurity(left_sums) + compute_weighted_impurity(right_sums + missing_sums),
    )
    return np.maximum(compute_weighted_impurity(interval_sums.sum(axis=0)) - child_impurities, 0)


def _compute_weighted_entropy(class_weights: FloatArray) -> FloatArray:
    """Return weight times entropy, in bits, for `class_weights` of shape (..., classes)."""
    fractions = class_weights / class_weights.sum(axis=-1, keepdims=True)
    return -(class_weights * np.log2(np.where(fractions > 0, fractions, 1))).sum(axis=-1)


def _compute_weighted_variance(sums: FloatArray) -> FloatArray:
    """Return weight times variance, less the sum of squares, which every split leaves equal."""
    return -(sums[..., 1] ** 2) / sums[..., 0]
