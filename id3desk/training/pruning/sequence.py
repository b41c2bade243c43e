"""The nested sequence of subtrees of an unpruned tree."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from id3desk.common.arrays import BoolArray, FloatArray, IntArray
from id3desk.training.pruning.cost_complexity import build_alpha_grid, compute_pruning_indices
from id3desk.tree.nodes import Tree
from id3desk.tree.settings import Settings
from id3desk.tree.targets import Target

DETAIL_FACTOR = 1.6  # the change in tree size per step of `detail`


@dataclass(frozen=True, eq=False, kw_only=True)
class UnprunedTree:
    """Each tree size corresponds to a prefix of `ranked_splits`."""

    tree: Tree
    target: Target
    is_required: BoolArray  # splits that overrides depend on
    is_selected: BoolArray  # splits that the method's pruning keeps
    override_nodes: list[int]  # per override in the settings; -1 if it does not apply
    leaves: IntArray | None = None  # of each training row, if growth has found them
    includes_detail: bool = False  # `is_selected` already reflects `Settings.detail`
    risks: FloatArray | None = None  # by which splits are ranked; None uses the target's
    # From a mask of splits and a node's index among them to `tao.compute_loss_changes`.
    compute_loss_changes: Callable[[BoolArray, int], FloatArray | None] | None = None

    @cached_property
    def ranked_splits(self) -> IntArray:
        """Split nodes by descending value. A parent precedes its children."""
        tree = self.tree
        alphas = build_alpha_grid(int(tree.row_counts[0]))
        risks = self.target.compute_risk(tree.statistics) if self.risks is None else self.risks
        pruning_indices = compute_pruning_indices(tree, risks, alphas, self.is_required)
        nodes = np.flatnonzero(tree.is_split)
        keys = -tree.row_counts, -pruning_indices, ~self.is_selected, ~self.is_required
        return nodes[np.lexsort([key[nodes] for key in keys])]

    @cached_property
    def leaf_counts(self) -> IntArray:
        """Entry `k` is the number of leaves with the first `k` of `ranked_splits`."""
        added_leaves = np.diff(self.tree.child_offsets)[self.ranked_splits] - 1
        return np.append(1, 1 + np.cumsum(added_leaves))

    def count_splits_within(self, max_leaves: IntArray | int) -> IntArray:
        """Return how many ranked splits fit into `max_leaves`. Required splits always count."""
        counts = np.searchsorted(self.leaf_counts, max_leaves, side="right") - 1
        return np.maximum(counts, np.count_nonzero(self.is_required))

    def find_pruned_leaves(self, split_mask: BoolArray) -> IntArray | None:
        """Return `leaves` as nodes of the tree that keeps only the splits in `split_mask`."""
        if self.leaves is None:
            return None
        nodes = self.tree.map_pruned_indices(split_mask)
        for level in self.tree.levels[1:]:
            nodes[level] = np.maximum(nodes[level], nodes[self.tree.parent_indices[level]])
        return nodes.take(self.leaves)

    def select_splits(self, settings: Settings) -> BoolArray:
        """Return the mask of the splits that remain under `max_leaves` and `detail`."""
        if settings.max_leaves is not None:
            split_count = int(self.count_splits_within(settings.max_leaves))
        elif settings.detail and not self.includes_detail:
            selected_count = int(self.is_selected.sum())
            scaled_count = round((selected_count + 1) * DETAIL_FACTOR**settings.detail) - 1
            split_count = max(scaled_count, int(self.is_required.sum()), min(selected_count, 1))
        else:
            return self.is_selected
        split_mask = np.zeros(len(self.tree), bool)
        split_mask[self.ranked_splits[:split_count]] = True
        return split_mask
