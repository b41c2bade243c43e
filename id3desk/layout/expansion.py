"""The expansion state of a displayed tree: which nodes are visible."""

import heapq
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from id3desk.common.arrays import BoolArray, IntArray
from id3desk.common.ragged import concatenate_ranges
from id3desk.layout.tree_layout import compute_layout
from id3desk.tree.model import TreeModel
from id3desk.tree.node_matching import find_matching_nodes
from id3desk.tree.nodes import Tree

CHILDREN_PER_EXPANSION = 12
SMALL_TREE_LEAF_COUNT = 60
MAX_EXPANSION_ATTEMPTS = 30
MAX_TRANSFERRED_NODES = 1_500
# A small tree may exceed the requested size by these factors in order to be fully visible.
WIDTH_OVERFLOW_FACTOR = 1.15
HEIGHT_OVERFLOW_FACTOR = 1.25


@dataclass(frozen=True, eq=False)
class ExpansionState:
    """Immutable: each operation returns a new state."""

    tree: Tree
    is_shown: BoolArray  # per node; it is visible if this also holds up to `root_index`
    root_index: int = 0  # the root of the displayed subtree, which is always visible

    @classmethod
    def expand_to_depth(cls, tree: Tree, depth: int, root_index: int = 0) -> ExpansionState:
        """Return the state that shows `depth` levels below `root_index`."""
        return cls(tree, tree.depths <= tree.depths[root_index] + depth, root_index)

    @classmethod
    def fit_to_size(
        cls, tree: Tree, max_width: float, max_height: int, root_index: int = 0
    ) -> ExpansionState:
        """Expand nodes greedily, by descending row count, while the layout fits.

        `max_width` is in node widths and `max_height` in levels. The root is always expanded.
        """
        if tree.subtree_leaf_counts[root_index] <= SMALL_TREE_LEAF_COUNT:
            expanded = cls(tree, np.ones(len(tree), bool), root_index)
            layout = compute_layout(tree, expanded.visible_nodes)
            if (
                layout.width <= max_width * WIDTH_OVERFLOW_FACTOR
                and layout.height <= max_height * HEIGHT_OVERFLOW_FACTOR
            ):
                return expanded
        state = cls(tree, np.zeros(len(tree), bool), root_index)
        heap = [(0, root_index)]
        for _ in range(MAX_EXPANSION_ATTEMPTS):
            if not heap:
                break
            _, node_index = heapq.heappop(heap)
            candidate = state.expand_node(node_index, max(int(max_width), 2))
            layout = compute_layout(tree, candidate.visible_nodes)
            is_fitting = layout.width <= max_width and layout.height <= max_height
            if node_index == root_index or is_fitting:
                state = candidate
                is_child = tree.parent_indices[layout.node_indices] == node_index
                for child_index in layout.node_indices[is_child].tolist():
                    if tree.is_split[child_index]:
                        heapq.heappush(heap, (-int(tree.row_counts[child_index]), child_index))
        return state

    @cached_property
    def visible_nodes(self) -> IntArray:
        """The indices of the visible nodes, ascending."""
        offsets = self.tree.child_offsets
        levels: list[IntArray] = [np.array([self.root_index])]
        while len(parents := levels[-1]):
            children = concatenate_ranges(offsets[parents], offsets[parents + 1] - offsets[parents])
            levels.append(children[self.is_shown[children]])
        return np.concatenate(levels)

    def count_hidden_children(self, node_index: int) -> int:
        children = self.tree.get_children(node_index)
        return len(children) - int(np.count_nonzero(self.is_shown[children.start : children.stop]))

    def expand_node(
        self, node_index: int, child_count: int = CHILDREN_PER_EXPANSION
    ) -> ExpansionState:
        """Show the `child_count` hidden children with the most rows.

        If more than `child_count` children are already shown, their number doubles instead.
        """
        children = np.array(self.tree.get_children(node_index), int)
        hidden = children[~self.is_shown[children]]
        child_count = max(child_count, len(children) - len(hidden))
        order = np.argsort(-self.tree.row_counts[hidden], kind="stable")
        return self._with_shown(hidden[order[:child_count]], True)

    def collapse_node(self, node_index: int) -> ExpansionState:
        return self._with_shown(np.array(self.tree.get_children(node_index), int), False)

    def expand_subtree(self, node_index: int) -> ExpansionState:
        return self._with_shown(np.flatnonzero(self.tree.get_subtree_mask(node_index)), True)

    def reveal_node(self, node_index: int) -> ExpansionState:
        """Show the path to a node and its siblings. Resets a `root_index` that is off the path."""
        path = self.tree.get_path(node_index)
        offsets = self.tree.child_offsets
        ancestors = np.array(path[:-1], int)
        child_counts = offsets[ancestors + 1] - offsets[ancestors]
        child_counts[child_counts > CHILDREN_PER_EXPANSION] = 0
        siblings = concatenate_ranges(offsets[ancestors], child_counts)
        state = self._with_shown(np.append(siblings, path), True)
        return state if self.root_index in path else replace(state, root_index=0)

    def transfer_to_model(
        self, old_model: TreeModel, new_model: TreeModel, default_state: ExpansionState
    ) -> ExpansionState:
        """Return the equivalent state for a retrained tree. Unmatched nodes use `default_state`."""
        old_tree, new_tree = old_model.tree, new_model.tree
        if old_tree.has_same_splits(new_tree):
            return replace(self, tree=new_tree)
        old_nodes = old_tree.get_path(self.root_index)
        old_nodes += self.visible_nodes[1:MAX_TRANSFERRED_NODES].tolist()
        matches = find_matching_nodes(old_model, old_nodes, new_model)
        root_index = matches.get(self.root_index, 0)
        if len(self.visible_nodes) > MAX_TRANSFERRED_NODES:
            depth = old_tree.depths[self.visible_nodes[-1]] - old_tree.depths[self.root_index]
            return ExpansionState.expand_to_depth(new_tree, depth, root_index)
        is_shown = default_state.is_shown.copy()
        for old_index, new_index in matches.items():
            old_child_count = len(old_tree.get_children(old_index))
            hidden_count = self.count_hidden_children(old_index)
            children = new_tree.get_children(new_index)
            was_collapsed = hidden_count == old_child_count
            has_few_children = len(children) <= max(old_child_count, CHILDREN_PER_EXPANSION)
            if old_child_count and (was_collapsed or has_few_children):
                is_shown[children.start : children.stop] = hidden_count == 0
        is_shown[list(matches.values())] = True
        return ExpansionState(new_tree, is_shown, root_index)

    def _with_shown(self, node_indices: IntArray, value: bool) -> ExpansionState:
        is_shown = self.is_shown.copy()
        is_shown[node_indices] = value
        return replace(self, is_shown=is_shown)
