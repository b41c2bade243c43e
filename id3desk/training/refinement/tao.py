"""Tree alternating optimization (Carreira-Perpiñán and Tavallali, 2018).

With the rest of the tree fixed, each row prefers one child of a node by the difference in its
loss. The best split under those preferences is exact and cheap to find.
"""

from dataclasses import replace

import numpy as np

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.training.ensemble.binning import BIN_COUNT
from id3desk.training.ensemble.bitset_tree import BitsetTree, build_threshold_masks
from id3desk.training.refinement.distillation import TransferSet
from id3desk.training.refinement.size_selection import NodeSums

MIN_IMPROVEMENT = 1e-7  # as a fraction of the root's risk
BIN_BITS = np.uint64(1) << np.arange(BIN_COUNT, dtype=np.uint64)


def optimize_splits(tree: BitsetTree, data: TransferSet, sums: NodeSums) -> BitsetTree:
    """Return `tree` after one top-down pass. Its shape stays, and its loss does not rise."""
    coefficients = _compute_relative_coefficients(data, sums)
    tree = replace(
        tree, feature_indices=tree.feature_indices.copy(), right_masks=tree.right_masks.copy()
    )
    # The generator reads each level's splits only after they have been updated in place.
    for row_indices, nodes in tree.iterate_levels(data.features.bins):
        level_nodes, changes, masks = _evaluate_level(tree, data, coefficients, row_indices, nodes)
        changes += data.split_costs[:, None] - data.split_costs[tree.feature_indices[level_nodes]]
        best = changes.argmin(axis=0), np.arange(len(level_nodes))
        is_better = changes[best] < -MIN_IMPROVEMENT
        tree.feature_indices[level_nodes[is_better]] = best[0][is_better]
        tree.right_masks[level_nodes[is_better]] = masks[best][is_better]
    return tree


def compute_loss_changes(tree: BitsetTree, data: TransferSet, node_index: int) -> FloatArray:
    """Return, per feature, how the tree's relative loss changes if the node uses its best split."""
    coefficients = _compute_relative_coefficients(data, data.sum_nodes(tree))
    leaves = tree.route_rows(data.features.bins)
    row_indices = np.flatnonzero(tree.get_subtree_mask(node_index)[leaves])
    nodes = np.full(len(row_indices), node_index)
    changes = _evaluate_level(tree, data, coefficients, row_indices, nodes)[1][:, 0]
    return changes + data.split_costs - data.split_costs[tree.feature_indices[node_index]]


def _compute_relative_coefficients(data: TransferSet, sums: NodeSums) -> FloatArray:
    coefficients = data.objective.compute_coefficients(sums.sums, sums.real_sums)
    return coefficients.T / (coefficients[0] @ sums.sums[0])


def _evaluate_level(
    tree: BitsetTree,
    data: TransferSet,
    coefficients: FloatArray,
    row_indices: IntArray,
    nodes: IntArray,
) -> tuple[IntArray, FloatArray, IntArray]:
    """Return the nodes, and the loss changes and masks of their best splits: (features, nodes)."""
    bins, is_ordered = data.features.bins, data.features.is_ordered
    first_children = tree.child_offsets.take(nodes)
    left, right = (tree.route_rows(bins, row_indices, first_children + side) for side in (0, 1))
    differences = coefficients.take(right, axis=1) - coefficients.take(left, axis=1)
    right_costs = np.einsum("ij,ij->j", differences, data.moments.take(row_indices, axis=1))
    first_node = int(nodes.min())
    local_nodes = nodes - first_node
    occupied = np.flatnonzero(np.bincount(local_nodes))
    is_right = tree.route_one_level(bins, row_indices, nodes) > first_children
    current_costs = np.bincount(local_nodes, right_costs * is_right)[occupied]
    offsets, size = local_nodes * BIN_COUNT, (occupied[-1] + 1) * BIN_COUNT
    bin_costs = np.array(
        [np.bincount(offsets + row.take(row_indices), right_costs, size) for row in bins]
    ).reshape(len(bins), -1, BIN_COUNT)[:, occupied]
    costs = np.minimum(bin_costs, 0).sum(axis=2)
    masks = (bin_costs < 0) @ BIN_BITS
    ordered_costs = bin_costs[is_ordered]
    missing_costs, left_costs = ordered_costs[:, :, 0], np.cumsum(ordered_costs[:, :, 1:], axis=2)
    threshold_costs = left_costs[:, :, -1:] - left_costs
    costs[is_ordered] = threshold_costs.min(axis=2) + np.minimum(missing_costs, 0)
    masks[is_ordered] = build_threshold_masks(threshold_costs.argmin(axis=2) + 1, missing_costs < 0)
    return occupied + first_node, costs - current_costs, masks
