"""Adds prediction intervals and histograms of the target to a regression tree."""

from dataclasses import replace

import msgspec
import numpy as np

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.training.criteria.base import Criterion
from id3desk.training.criteria.node_statistics import compute_node_statistics
from id3desk.training.dataset.dataset import Dataset
from id3desk.training.dataset.folds import route_dataset_rows, sample_rows
from id3desk.training.dataset.outliers import find_inlier_range
from id3desk.tree.feature import Feature
from id3desk.tree.nodes import Tree
from id3desk.tree.statistics import TargetMoments

INTERVAL_QUANTILES = np.array([0.1, 0.9])
HISTOGRAM_BIN_COUNT = 12
MAX_RESIDUAL_ROWS = 50_000
VARIANCE_PRIOR_ROWS = 3.0  # pseudo-rows with the pooled variance of all leaves
QUANTILE_PRIOR_ROWS = 40.0  # pseudo-rows with the pooled shape of all residuals
PARAMETERS_PER_LEAF = 3.5  # a split is searched for, so it fits more than one parameter
MAX_INFLATION = 2.0


def add_distributions(
    tree: Tree, dataset: Dataset, criterion: Criterion, leaves: IntArray | None
) -> tuple[Tree, Feature]:
    """Return the completed tree, and the target feature whose range is the histogram axis."""
    statistics, values = tree.statistics, dataset.target_values
    assert isinstance(statistics, TargetMoments) and dataset.numeric_target
    if leaves is None:
        leaves = route_dataset_rows(tree, dataset, np.arange(len(dataset)))
    lower, upper = find_inlier_range(values)
    intervals = np.clip(_compute_intervals(tree, statistics, dataset, leaves), lower, upper)
    bins = (values - lower) * (HISTOGRAM_BIN_COUNT / ((upper - lower) or 1))
    keys = leaves * HISTOGRAM_BIN_COUNT + np.clip(bins, 0, HISTOGRAM_BIN_COUNT - 1).astype(int)
    counts = np.bincount(keys, minlength=len(tree) * HISTOGRAM_BIN_COUNT).reshape(len(tree), -1)
    predictions = statistics.predictions
    if lower > values.min() or upper < values.max():
        # The tree may have been grown on clipped values, but it shows the real means.
        statistics = compute_node_statistics(tree, leaves, criterion)
        assert isinstance(statistics, TargetMoments)
    intervals = np.column_stack(
        [np.minimum(intervals[:, 0], predictions), np.maximum(intervals[:, 1], predictions)]
    )
    statistics = replace(
        statistics,
        predictions=predictions,
        intervals=intervals,
        histograms=tree.sum_subtrees(counts),
    )
    feature = msgspec.structs.replace(dataset.numeric_target, min_value=lower, max_value=upper)
    return replace(tree, statistics=statistics), feature


def _compute_intervals(
    tree: Tree, statistics: TargetMoments, dataset: Dataset, leaves: IntArray
) -> FloatArray:
    """Residual quantiles per leaf, shrunk toward those of all leaves and widened for optimism."""
    row_counts, is_leaf = statistics.row_counts, tree.is_leaf
    pooled_variance = np.average(statistics.variances[is_leaf], weights=statistics.weights[is_leaf])
    squares = row_counts * statistics.variances + VARIANCE_PRIOR_ROWS * pooled_variance
    scales = np.sqrt(squares / (row_counts + VARIANCE_PRIOR_ROWS))
    rows = sample_rows(dataset, MAX_RESIDUAL_ROWS, seed=3)
    nodes, weights = leaves[rows], dataset.row_weights[rows]
    residuals = dataset.target_values[rows] - statistics.predictions[nodes]
    residuals /= np.where(scales > 0, scales, 1)[nodes]
    pooled_quantiles = _compute_group_quantiles(residuals, weights, np.zeros(len(rows), int), 1)
    own_quantiles = _compute_group_quantiles(residuals, weights, nodes, len(tree))
    sample_counts = np.bincount(nodes, minlength=len(tree))[:, None]
    quantiles = sample_counts * own_quantiles + QUANTILE_PRIOR_ROWS * pooled_quantiles
    quantiles /= sample_counts + QUANTILE_PRIOR_ROWS
    # Akaike's final prediction error: how much larger errors are on new rows.
    load = PARAMETERS_PER_LEAF * np.count_nonzero(is_leaf) / dataset.effective_size
    inflation = min(np.sqrt((1 + load) / max(1 - load, 1e-9)), MAX_INFLATION)
    return statistics.predictions[:, None] + inflation * scales[:, None] * quantiles


def _compute_group_quantiles(
    values: FloatArray, weights: FloatArray, groups: IntArray, group_count: int
) -> FloatArray:
    """Return weighted `INTERVAL_QUANTILES`, shape (groups, 2). An empty group's are arbitrary."""
    order = np.lexsort((weights, values, groups))
    totals = np.bincount(groups[order], weights[order], group_count)
    targets = (np.cumsum(totals) - totals)[:, None] + totals[:, None] * INTERVAL_QUANTILES
    positions = np.searchsorted(np.cumsum(weights[order]), targets * (1 - 1e-12))
    return values[order].take(positions, mode="clip")
