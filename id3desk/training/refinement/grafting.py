"""Applies user overrides to a refined tree. Only the subtrees below them are grown again."""

from collections import defaultdict
from dataclasses import replace

import msgspec
import numpy as np

from id3desk.common.arrays import BoolArray, FloatArray, IntArray
from id3desk.common.progress import ProgressCallback
from id3desk.common.ragged import RaggedArray, concatenate_ranges
from id3desk.training.dataset.folds import route_dataset_rows
from id3desk.training.greedy import Learner, LearningProblem
from id3desk.training.overrides import find_required_splits
from id3desk.training.pruning.sequence import UnprunedTree
from id3desk.tree.node_matching import find_matching_branch
from id3desk.tree.nodes import Tree
from id3desk.tree.topology import NO_PARENT


def apply_overrides(
    base: UnprunedTree, problem: LearningProblem, learner: Learner, progress: ProgressCallback
) -> UnprunedTree:
    """Replace the subtree at each topmost override by one that `learner` grows on its rows."""
    tree, settings = base.tree, problem.settings
    terminal_nodes = route_dataset_rows(tree, problem.dataset, np.arange(len(problem.dataset)))
    parts, roots = [base], []
    override_nodes = np.full(len(settings.overrides), -1)
    for node, indices in _group_overrides(tree, problem).items():
        depth = int(tree.depths[node])
        overrides = [settings.overrides[index] for index in indices]
        subtree_settings = msgspec.structs.replace(
            settings,
            overrides=tuple(msgspec.structs.replace(x, path=x.path[depth:]) for x in overrides),
            max_depth=None if settings.max_depth is None else max(settings.max_depth - depth, 0),
        )
        subproblem = problem.take_rows(np.flatnonzero(tree.get_subtree_mask(node)[terminal_nodes]))
        part = learner(replace(subproblem, settings=subtree_settings), progress)
        part_nodes = np.array(part.override_nodes)
        if (part_nodes >= 0).any():
            offset = sum(len(earlier.tree) for earlier in parts)
            override_nodes[indices] = np.where(part_nodes >= 0, part_nodes + offset, -1)
            parts.append(part)
            roots.append(node)
    if not roots:
        return replace(base, override_nodes=override_nodes.tolist())
    grafted, source_indices = _graft_trees([part.tree for part in parts], roots)
    new_indices = np.full(sum(len(part.tree) for part in parts) + 1, -1)
    new_indices[source_indices] = np.arange(len(grafted))
    nodes = new_indices[override_nodes].tolist()
    is_required = find_required_splits(grafted, nodes)
    is_selected = np.concatenate([part.is_selected for part in parts])[source_indices] | is_required

    def compute_loss_changes(split_mask: BoolArray, node_index: int) -> FloatArray | None:
        """Outside the grafts, return the loss changes of the base tree."""
        source = source_indices[grafted.map_pruned_indices(split_mask)[:-1] == node_index][0]
        if source >= len(tree) or not (base.compute_loss_changes and base.is_selected[source]):
            return None
        base_index = int(tree.map_pruned_indices(base.is_selected)[source])
        return base.compute_loss_changes(base.is_selected, base_index)

    return replace(
        base,
        tree=grafted,
        is_required=is_required,
        is_selected=is_selected,
        override_nodes=nodes,
        leaves=None,
        risks=None,
        compute_loss_changes=compute_loss_changes,
    )


def _group_overrides(tree: Tree, problem: LearningProblem) -> dict[int, list[int]]:
    """Map the node of each topmost override to the overrides at and below it."""
    groups: dict[int, list[int]] = defaultdict(list)
    overrides = problem.settings.overrides
    for index in sorted(range(len(overrides)), key=lambda index: len(overrides[index].path)):
        node: int | None = 0
        for condition in overrides[index].path:
            if node is None or node in groups:
                break
            children, branch = np.array(tree.get_children(node), int), None
            if len(children):
                feature = problem.dataset.features[tree.feature_indices[node]].feature
                branch = find_matching_branch(
                    condition, feature, tree.branch_categories.take(children)
                )
            node = None if branch is None else int(children[branch])
        if node is not None:
            groups[node].append(index)
    return groups


def _graft_trees(trees: list[Tree], nodes: list[int]) -> tuple[Tree, IntArray]:
    """Put `trees[i + 1]` in place of the subtree at `nodes[i]` of `trees[0]`.

    Also returns each node's index in the concatenation of `trees`.
    """
    offsets = np.cumsum([0, *map(len, trees)])
    first_children = np.concatenate(
        [tree.child_offsets[:-1] + offset for tree, offset in zip(trees, offsets, strict=False)]
    )
    child_counts = np.concatenate([np.diff(tree.child_offsets) for tree in trees])
    replacements = np.arange(offsets[-1])
    replacements[nodes] = offsets[1:-1]
    levels = [np.zeros(1, int)]
    while len(parents := replacements[levels[-1]]):
        levels.append(concatenate_ranges(first_children[parents], child_counts[parents]))
    # A grafted root keeps the branch that led to the node it replaces.
    branches = np.concatenate(levels)
    sources = replacements[branches]
    parent_indices = np.repeat(np.arange(len(sources)), child_counts[sources])
    categories = RaggedArray.concatenate([tree.branch_categories for tree in trees])
    statistics = trees[0].statistics.concatenate([tree.statistics for tree in trees])
    grafted = Tree(
        parent_indices=np.append(NO_PARENT, parent_indices),
        feature_indices=np.concatenate([tree.feature_indices for tree in trees])[sources],
        thresholds=np.concatenate([tree.thresholds for tree in trees])[sources],
        branch_categories=categories.take(branches),
        is_missing_branch=np.concatenate([tree.is_missing_branch for tree in trees])[branches],
        has_missing_rows=np.concatenate([tree.has_missing_rows for tree in trees])[branches],
        statistics=statistics.take(sources),
        stop_reasons=np.concatenate([tree.stop_reasons for tree in trees])[sources],
        is_overridden=np.concatenate([tree.is_overridden for tree in trees])[sources],
    )
    return grafted, sources
