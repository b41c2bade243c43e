"""Turns the selected feature of each node into branches, and assigns every row to one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from id3desk.common.arrays import BoolArray, FloatArray, IntArray
from id3desk.common.ragged import (
    RaggedArray,
    concatenate_ranges,
    count_keys,
    find_run_argmax,
    find_run_starts,
)
from id3desk.training.criteria.base import NodeBatch
from id3desk.training.dataset.feature import MISSING_CODE, EncodedFeature
from id3desk.training.splitting.splitter import Splitter
from id3desk.training.splitting.thresholds import find_shortest_threshold
from id3desk.tree.nodes import CATEGORY_SPLIT_THRESHOLD, MISSING_SPLIT_THRESHOLD

NO_CHILD = -1
MAX_LOOKUP_ENTRIES_PER_ROW = 8


class Partition(NamedTuple):
    """Children are numbered consecutively across all nodes of the batch."""

    thresholds: FloatArray  # per node
    branch_counts: IntArray  # per node
    child_indices: IntArray  # per row
    branch_categories: RaggedArray  # per child
    is_missing_branch: BoolArray  # per child
    has_missing_rows: BoolArray  # per child


class _Branches(NamedTuple):
    thresholds: FloatArray
    branch_counts: IntArray
    child_indices: IntArray
    branch_categories: RaggedArray
    missing_children: IntArray  # per node; NO_CHILD if the rows do not determine it


def partition_rows(
    splitter: Splitter, batch: NodeBatch, feature_indices: IntArray, threshold: float | None = None
) -> Partition:
    """Split each node on its entry of `feature_indices`, at `threshold` or else optimally.

    The features must be all ordered or all unordered.
    """
    features = splitter.features
    codes, is_imputed = _gather_codes(features, batch, feature_indices)
    code_count = max(len(features[index].values) for index in set(feature_indices.tolist()))
    imputed_codes = np.array([feature.imputed_code for feature in features])[feature_indices]
    if features[feature_indices[0]].is_ordered:
        branches = _split_ordered(splitter, batch, feature_indices, codes, code_count, threshold)
    else:
        branches = _split_unordered(splitter, batch, codes, code_count, imputed_codes)
    thresholds, branch_counts, child_indices, branch_categories, missing_children = branches
    # Without missing values in training, a missing value follows the largest branch.
    if (is_open := (missing_children == NO_CHILD) & (imputed_codes == MISSING_CODE)).any():
        first_children = np.cumsum(branch_counts) - branch_counts
        largest_children = find_run_argmax(np.bincount(child_indices), first_children)
        missing_children = np.where(is_open, largest_children, missing_children)
    is_missing_branch, has_missing_rows = np.zeros((2, branch_counts.sum()), bool)
    is_missing_branch[missing_children[missing_children != NO_CHILD]] = True
    has_missing_rows[child_indices[is_imputed | (codes == MISSING_CODE)]] = True
    return Partition(
        thresholds,
        branch_counts,
        child_indices,
        branch_categories,
        is_missing_branch,
        has_missing_rows,
    )


def _gather_codes(
    features: Sequence[EncodedFeature], batch: NodeBatch, feature_indices: IntArray
) -> tuple[IntArray, BoolArray]:
    """Return each row's code in its node's split feature, and whether that code is imputed."""
    row_count = len(batch.row_indices)
    codes, is_imputed = np.empty(row_count, np.int32), np.zeros(row_count, bool)
    order = np.argsort(feature_indices, kind="stable")
    starts = find_run_starts(feature_indices[order])
    sizes = batch.row_counts[order]
    positions = concatenate_ranges((np.cumsum(batch.row_counts) - batch.row_counts)[order], sizes)
    position_groups = np.split(positions, np.cumsum(np.add.reduceat(sizes, starts))[:-1])
    for index, group in zip(feature_indices[order[starts]], position_groups, strict=True):
        feature, row_indices = features[index], batch.row_indices.take(group)
        codes[group] = feature.codes.take(row_indices)
        if feature.is_imputed is not None:
            is_imputed[group] = feature.is_imputed[row_indices]
    return codes, is_imputed


def _split_ordered(
    splitter: Splitter,
    batch: NodeBatch,
    feature_indices: IntArray,
    codes: IntArray,
    code_count: int,
    forced_threshold: float | None,
) -> _Branches:
    node_count, is_forced = batch.node_count, forced_threshold is not None
    if is_forced:
        # With three codes (missing, left, right), the search only places the missing values.
        values = splitter.features[feature_indices[0]].values
        last_left_code = np.searchsorted(values[1:], forced_threshold, side="right")
        codes, code_count = (codes > MISSING_CODE).astype(np.int32) + (codes > last_left_code), 3
    histogram = splitter.criterion.build_histogram(batch, codes[None], code_count)
    best = splitter.search.find_threshold_splits(batch, histogram, not is_forced)[1]
    thresholds = np.full(node_count, MISSING_SPLIT_THRESHOLD)
    missing_sides = np.full(node_count, NO_CHILD)
    for index in set(feature_indices.tolist()):
        feature = splitter.features[index]
        nodes = np.flatnonzero((feature_indices == index) & (best.right_codes != MISSING_CODE))
        if is_forced:
            thresholds[nodes] = forced_threshold
        else:
            lower, upper = feature.values[[best.left_codes[nodes], best.right_codes[nodes]]]
            thresholds[nodes] = find_shortest_threshold(lower, upper, feature.is_date)
        if feature.imputed_code != MISSING_CODE:
            missing_sides[nodes] = feature.values[feature.imputed_code] > thresholds[nodes]
    has_missing = histogram.codes[histogram.segment_offsets] == MISSING_CODE
    missing_sides[has_missing] = best.is_missing_right[has_missing]
    is_right = codes > np.repeat(best.left_codes, batch.row_counts)
    if has_missing.any():
        is_right |= (codes == MISSING_CODE) & np.repeat(best.is_missing_right, batch.row_counts)
    return _Branches(
        thresholds,
        np.full(node_count, 2),
        2 * batch.node_indices + is_right,
        RaggedArray.create_empty(2 * node_count),
        np.where(missing_sides == NO_CHILD, NO_CHILD, 2 * np.arange(node_count) + missing_sides),
    )


def _split_unordered(
    splitter: Splitter, batch: NodeBatch, codes: IntArray, code_count: int, imputed_codes: IntArray
) -> _Branches:
    node_count = batch.node_count
    key_limit = node_count * code_count
    keys = batch.node_indices.astype(np.int64) * code_count + codes
    bin_keys = count_keys(keys.copy(), key_limit)[0]
    bin_nodes, bin_codes = np.divmod(bin_keys, code_count)
    if splitter.has_subset_splits:
        histogram = splitter.criterion.build_histogram(batch, codes[None], code_count)
        is_right = splitter.search.find_subset_splits(batch, histogram)[1]
        branch_counts, bin_children = np.full(node_count, 2), 2 * bin_nodes + is_right
    else:
        branch_counts, bin_children = np.bincount(bin_nodes), np.arange(len(bin_keys))
    if key_limit <= MAX_LOOKUP_ENTRIES_PER_ROW * len(keys):
        lookup = np.empty(key_limit, np.int64)
        lookup[bin_keys] = bin_children
        child_indices = lookup.take(keys)
    else:
        child_indices = bin_children[np.searchsorted(bin_keys, keys)]
    missing_children = np.full(node_count, NO_CHILD)
    is_missing_bin = bin_codes == imputed_codes[bin_nodes]
    missing_children[bin_nodes[is_missing_bin]] = bin_children[is_missing_bin]
    category_bins = np.flatnonzero(bin_codes != MISSING_CODE)
    category_bins = category_bins[np.argsort(bin_children[category_bins], kind="stable")]
    category_counts = np.bincount(bin_children[category_bins], minlength=branch_counts.sum())
    return _Branches(
        np.full(node_count, CATEGORY_SPLIT_THRESHOLD),
        branch_counts,
        child_indices,
        RaggedArray.from_lengths(category_counts, bin_codes[category_bins] - 1),
        missing_children,
    )
