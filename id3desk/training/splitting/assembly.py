"""Builds a `Tree` from binary splits that are given as sets of codes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from id3desk.common.arrays import BoolArray, IntArray
from id3desk.common.ragged import RaggedArray
from id3desk.training.dataset.feature import MISSING_CODE, EncodedFeature
from id3desk.training.splitting.ordinal import convert_ordinal_splits
from id3desk.training.splitting.thresholds import find_shortest_threshold
from id3desk.tree.nodes import MISSING_SPLIT_THRESHOLD, StopReason, Tree
from id3desk.tree.statistics import NodeStatistics
from id3desk.tree.topology import Topology


class CodeSplit(NamedTuple):
    """The ascending codes on each side. An ordered feature may omit those far from the cut."""

    left_codes: IntArray
    right_codes: IntArray


def assemble_binary_tree(
    topology: Topology,
    splits: Sequence[CodeSplit],
    features: Sequence[EncodedFeature],
    statistics: NodeStatistics,
    has_missing_rows: BoolArray,
) -> Tree:
    """`splits` has one entry per split of `topology`, in node order."""
    node_count, nodes = len(topology), np.flatnonzero(topology.is_split)
    categories = [np.empty(0, np.int64)] * node_count
    gaps = np.full((2, node_count), np.nan)
    missing_sides = np.zeros(node_count, int)
    for node, (left, right) in zip(nodes.tolist(), splits, strict=True):
        feature, first_child = (
            features[topology.feature_indices[node]],
            topology.child_offsets[node],
        )
        if feature.imputed_code in left or feature.imputed_code in right:
            missing_sides[node] = feature.imputed_code in right
        else:
            missing_sides[node] = statistics.row_counts[first_child : first_child + 2].argmax()
        left, right = left[left != MISSING_CODE], right[right != MISSING_CODE]
        if not feature.is_ordered:
            categories[first_child : first_child + 2] = left - 1, right - 1
        elif len(right):
            gaps[:, node] = feature.values[[left[-1], right[0]]]
    thresholds = np.full(node_count, np.nan)
    for index in np.unique(topology.feature_indices[nodes]).tolist():
        feature, is_used = features[index], topology.feature_indices == index
        if feature.is_ordered:
            has_gap = is_used & ~np.isnan(gaps[0])
            thresholds[is_used] = MISSING_SPLIT_THRESHOLD
            lower, upper = gaps[:, has_gap]
            thresholds[has_gap] = find_shortest_threshold(lower, upper, feature.is_date)
            if feature.imputed_code != MISSING_CODE:
                missing_sides[is_used] = feature.values[feature.imputed_code] > thresholds[is_used]
    is_missing_branch = np.zeros(node_count, bool)
    is_missing_branch[topology.child_offsets[nodes] + missing_sides[nodes]] = True
    leaf_reasons = np.where(statistics.is_pure, StopReason.PURE, StopReason.PRUNED)
    tree = Tree(
        parent_indices=topology.parent_indices,
        feature_indices=topology.feature_indices,
        thresholds=thresholds,
        branch_categories=RaggedArray.from_lengths(
            list(map(len, categories)), np.concatenate(categories)
        ),
        is_missing_branch=is_missing_branch,
        has_missing_rows=has_missing_rows,
        statistics=statistics,
        stop_reasons=np.where(topology.is_split, StopReason.NONE, leaf_reasons),
        is_overridden=np.zeros(node_count, bool),
    )
    return convert_ordinal_splits(tree, features)
