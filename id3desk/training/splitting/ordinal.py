"""An ordinal feature is searched like a number, and its splits are stored as category sets."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from id3desk.common.ragged import RaggedArray
from id3desk.training.dataset.feature import EncodedFeature
from id3desk.tree.feature import Feature
from id3desk.tree.nodes import CATEGORY_SPLIT_THRESHOLD, Tree


def list_ordinal_branches(feature: Feature, threshold: float) -> RaggedArray:
    """Return the category indices up to `threshold`, and those above it."""
    indices = np.arange(len(feature.categories))
    left_count = np.count_nonzero(indices <= threshold)
    return RaggedArray.from_lengths([left_count, len(indices) - left_count], indices)


def convert_ordinal_splits(tree: Tree, features: Sequence[EncodedFeature]) -> Tree:
    """Return `tree` with category splits in place of its thresholds on ordinal features."""
    is_ordinal = np.array([encoded.feature.is_ordinal for encoded in features] + [False])
    nodes = np.flatnonzero(is_ordinal[tree.feature_indices])
    if not len(nodes):
        return tree
    pairs = np.column_stack([tree.feature_indices[nodes], tree.thresholds[nodes]])
    distinct_pairs, pair_indices = np.unique(pairs, axis=0, return_inverse=True)
    branches = [
        list_ordinal_branches(features[int(index)].feature, threshold)
        for index, threshold in distinct_pairs.tolist()
    ]
    segments, thresholds = np.arange(len(tree)), tree.thresholds.copy()
    for side in 0, 1:
        segments[tree.child_offsets[nodes] + side] = len(tree) + 2 * pair_indices + side
    thresholds[nodes] = CATEGORY_SPLIT_THRESHOLD
    categories = RaggedArray.concatenate([tree.branch_categories, *branches]).take(segments)
    return replace(tree, thresholds=thresholds, branch_categories=categories)
