"""Maps the nodes of a tree to the corresponding nodes of a retrained tree."""

from collections.abc import Iterable

import numpy as np

from id3desk.common.ragged import RaggedArray
from id3desk.tree.condition import Condition
from id3desk.tree.feature import Feature
from id3desk.tree.model import TreeModel


def find_matching_branch(
    condition: Condition, split_feature: Feature, branch_categories: RaggedArray
) -> int | None:
    """Return the zero-based branch of a split that corresponds to `condition`, or None.

    Retraining can move a threshold or change a category subset, so the match is the branch on the
    same side, or the one with the most categories in common. `branch_categories` has one segment
    of category indices per branch.
    """
    if split_feature.name != condition.feature_name:
        return None
    if split_feature.column_type != condition.column_type:
        return None
    if split_feature.column_type != "category":
        return int(condition.lower_bound is not None or condition.categories == ())
    if not condition.categories:
        missing_only_branches = np.flatnonzero(branch_categories.lengths == 0)
        return int(missing_only_branches[0]) if len(missing_only_branches) else None
    expected_categories = set(condition.categories)
    is_shared = [
        split_feature.categories[index] in expected_categories
        for index in branch_categories.items.tolist()
    ]
    shared_counts = np.bincount(branch_categories.segment_indices, is_shared)
    return int(shared_counts.argmax()) if shared_counts.any() else None


def find_matching_nodes(
    old_model: TreeModel, node_indices: Iterable[int], new_model: TreeModel
) -> dict[int, int]:
    """Map old node indices to new ones, omitting nodes without a match.

    `node_indices` must list each parent before its children.
    """
    matches = {0: 0}
    for node_index in node_indices:
        new_parent = matches.get(int(old_model.tree.parent_indices[node_index]))
        if new_parent is None or (feature := new_model.get_split_feature(new_parent)) is None:
            continue
        children = np.array(new_model.tree.get_children(new_parent))
        branch_index = find_matching_branch(
            old_model.get_condition(node_index),
            feature,
            new_model.tree.branch_categories.take(children),
        )
        if branch_index is not None:
            matches[node_index] = int(children[branch_index])
    return matches


def find_matching_node(old_model: TreeModel, node_index: int, new_model: TreeModel) -> int:
    """Return the match of `node_index`, or else that of its deepest ancestor with a match."""
    path = old_model.tree.get_path(node_index)
    return max(find_matching_nodes(old_model, path, new_model).values())
