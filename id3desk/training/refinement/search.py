"""Searches for the tree with the lowest penalized loss on the transfer set."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from id3desk.common.concurrency import map_parallel
from id3desk.common.progress import ProgressCallback, scale_progress
from id3desk.training.ensemble.bitset_tree import BitsetTree
from id3desk.training.pruning.cost_complexity import compute_pruning_indices
from id3desk.training.refinement.distillation import TransferSet
from id3desk.training.refinement.size_selection import (
    NodeSums,
    SizePenalty,
    SizeSelection,
    compute_relative_risks,
    select_size,
)
from id3desk.training.refinement.student import StudentTreeBuilder
from id3desk.training.refinement.tao import optimize_splits

MAX_START_COUNT = 4
MAX_START_WORK = 2_000_000  # starts times cells times outputs of the transfer set
MIN_GAIN_IN_ALPHAS = 0.15  # growth goes beyond the final size, so that pruning has a choice
TYPICAL_LEAF_COUNT = 60
# One pass of optimization per entry, on the tree pruned at this fraction of the final alpha.
ALPHA_SCHEDULE = (0.5, 0.5, 1.0)


class RefinedTree(NamedTuple):
    tree: BitsetTree  # larger than the selection, so that users can pick a larger size
    sums: NodeSums
    selection: SizeSelection


@dataclass(frozen=True, eq=False, kw_only=True)
class TreeSearch:
    data: TransferSet
    penalty: SizePenalty
    min_real_rows: int
    max_depth: int | None

    def find_best_tree(self, progress: ProgressCallback) -> RefinedTree:
        """Grow a tree from each of several root features, and optimize the best of them."""
        data = self.data
        builder = StudentTreeBuilder(
            transfer_set=data,
            min_gain=MIN_GAIN_IN_ALPHAS * self.penalty.compute_alpha(TYPICAL_LEAF_COUNT),
            min_real_rows=self.min_real_rows,
            max_depth=self.max_depth,
            progress=progress,
        )
        greedy_tree = builder.build_tree()
        work = data.features.bins.size * len(data.outputs)
        start_count = int(np.clip(MAX_START_WORK // work, 1, MAX_START_COUNT))
        ranked_features = np.argsort(-data.importances, kind="stable")
        other_roots = ranked_features[ranked_features != greedy_tree.feature_indices[0]]
        trees = [
            greedy_tree,
            *map_parallel(builder.build_tree, other_roots[: start_count - 1].tolist()),
        ]
        best = min(map(self.score_tree, trees), key=lambda x: x.selection.penalized_risk)
        for index, alpha_fraction in enumerate(ALPHA_SCHEDULE):
            scale_progress(progress, 0.6, 1)(index / len(ALPHA_SCHEDULE))
            optimized = self.score_tree(self._optimize_tree(best, alpha_fraction))
            best = min(best, optimized, key=lambda x: x.selection.penalized_risk)
        return best

    def score_tree(self, tree: BitsetTree) -> RefinedTree:
        """Remove the branches with too few real rows, and select the size."""
        sums = self.data.sum_nodes(tree)
        replacements = np.arange(len(tree))
        for level in reversed(tree.levels):
            splits = np.flatnonzero(tree.is_split[level]) + level.start
            first_children = tree.child_offsets[splits]
            counts = sums.real_row_counts[[first_children, first_children + 1]]
            is_bypassed = counts.min(axis=0) < self.min_real_rows
            larger_children = first_children + counts.argmax(axis=0)
            replacements[splits[is_bypassed]] = replacements[larger_children[is_bypassed]]
        if (replacements != np.arange(len(tree))).any():
            tree = tree.extract_subtree(tree.is_split, replacements=replacements)[0]
            sums = self.data.sum_nodes(tree)
        selection = select_size(
            tree,
            self.data.objective,
            sums,
            self.penalty,
            min_leaf_count=2,
            split_costs=self.data.split_costs,
        )
        return RefinedTree(tree, sums, selection)

    def _optimize_tree(self, refined: RefinedTree, alpha_fraction: float) -> BitsetTree:
        """Optimize the splits that survive pruning. Those below them stay attached."""
        tree, sums, selection = refined
        risks = compute_relative_risks(self.data.objective, sums.sums, sums.real_sums)
        alphas = np.array([alpha_fraction * selection.alpha])
        split_mask = compute_pruning_indices(tree, risks, alphas, selection.split_mask) > 0
        pruned, old_indices = tree.extract_subtree(split_mask)
        pruned_sums = NodeSums(*(values[old_indices] for values in sums))
        optimized = optimize_splits(pruned, self.data, pruned_sums)
        features, masks = tree.feature_indices.copy(), tree.right_masks.copy()
        splits = old_indices[pruned.is_split]
        features[splits] = optimized.feature_indices[pruned.is_split]
        masks[splits] = optimized.right_masks[pruned.is_split]
        return replace(tree, feature_indices=features, right_masks=masks)
