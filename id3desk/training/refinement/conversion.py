"""Converts a `BitsetTree` into a `Tree` whose statistics are those of the real rows."""

import numpy as np

from id3desk.common.arrays import IntArray
from id3desk.training.criteria.base import Criterion
from id3desk.training.criteria.node_statistics import compute_node_statistics
from id3desk.training.dataset.dataset import Dataset
from id3desk.training.ensemble.binning import BinnedFeatures
from id3desk.training.ensemble.bitset_tree import ONE_BIT, BitsetTree, gather_bins, read_bits
from id3desk.training.splitting.assembly import CodeSplit, assemble_binary_tree
from id3desk.tree.nodes import Tree


def orient_splits(tree: BitsetTree, features: BinnedFeatures) -> tuple[BitsetTree, IntArray]:
    """Send the lowest value of each split to the first child. Also returns the old node indices."""
    value_masks = _find_occupied_bins(tree, features.bins) & ~ONE_BIT
    lowest_bits = value_masks & (~value_masks + ONE_BIT)
    return tree.extract_subtree(tree.is_split, is_mirrored=(tree.right_masks & lowest_bits) > 0)


def convert_tree(
    tree: BitsetTree, features: BinnedFeatures, dataset: Dataset, criterion: Criterion
) -> Tree:
    """`tree` comes from `orient_splits`. The first rows of `features` are those of `dataset`.

    A category gets a branch if a real or synthetic row reaches the split with it.
    """
    occupied_masks = _find_occupied_bins(tree, features.bins)
    splits = []
    for node in np.flatnonzero(tree.is_split).tolist():
        code_bins = features.code_bins[tree.feature_indices[node]]
        bins = np.maximum(code_bins, 0).astype(np.uint8)
        is_present = (read_bits(occupied_masks[node], bins) > 0) & (code_bins >= 0)
        is_right = read_bits(tree.right_masks[node], bins) > 0
        splits.append(CodeSplit(*(np.flatnonzero(is_present & x) for x in (~is_right, is_right))))
    real_bins = np.ascontiguousarray(features.bins[:, : len(dataset)])
    statistics = compute_node_statistics(tree, tree.route_rows(real_bins), criterion)
    has_missing_rows = np.zeros(len(tree), bool)
    is_missing = np.array([feature.is_missing for feature in dataset.features])
    for row_indices, parents in tree.iterate_levels(real_bins):
        children = tree.route_one_level(real_bins, row_indices, parents)
        has_missing_rows[children[is_missing[tree.feature_indices[parents], row_indices]]] = True
    return assemble_binary_tree(tree, splits, dataset.features, statistics, has_missing_rows)


def _find_occupied_bins(tree: BitsetTree, bins: IntArray) -> IntArray:
    """Return, per split, the mask of the bins of its feature that reach it."""
    masks = np.zeros(len(tree), np.uint64)
    for row_indices, nodes in tree.iterate_levels(bins):
        row_bins = gather_bins(bins, tree.feature_indices.take(nodes), row_indices)
        np.bitwise_or.at(masks, nodes, ONE_BIT << row_bins)
    return masks
