"""The structure of a tree as arrays indexed by node. Nothing recurses: depth can reach 1,500."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from id3desk.common.arrays import Array, BoolArray, FloatArray, IntArray

NO_PARENT = -1
NO_FEATURE = -1


@dataclass(frozen=True, eq=False, kw_only=True)
class Topology:
    """Nodes are in breadth-first order, so `parent_indices` never decreases.

    Several trees may share one instance, for example during cross-validation. Their roots are
    then the first nodes.
    """

    parent_indices: IntArray  # NO_PARENT at a root
    feature_indices: IntArray  # the split feature; NO_FEATURE at a leaf

    def __len__(self) -> int:
        return len(self.parent_indices)

    @cached_property
    def is_split(self) -> BoolArray:
        return self.feature_indices != NO_FEATURE

    @cached_property
    def is_leaf(self) -> BoolArray:
        return ~self.is_split

    @cached_property
    def child_offsets(self) -> IntArray:
        """The children of node `i` are `range(child_offsets[i], child_offsets[i + 1])`."""
        return np.cumsum(np.bincount(self.parent_indices + 1, minlength=len(self) + 1))

    @cached_property
    def levels(self) -> list[slice]:
        """The node indices at each depth."""
        bounds = [0]
        while bounds[-1] < len(self):
            bounds.append(int(self.child_offsets[bounds[-1]]))
        return [slice(*pair) for pair in pairwise(bounds)]

    @cached_property
    def depths(self) -> IntArray:
        node_counts = [level.stop - level.start for level in self.levels]
        return np.repeat(np.arange(len(self.levels)), node_counts)

    @cached_property
    def subtree_leaf_counts(self) -> IntArray:
        return self.sum_subtrees(self.is_leaf.astype(np.int64))

    @cached_property
    def first_leaf_ranks(self) -> IntArray:
        """The zero-based, left-to-right rank of the first leaf in each node's subtree."""
        preceding = np.cumsum(self.subtree_leaf_counts) - self.subtree_leaf_counts
        ranks = np.zeros(len(self), np.int64)
        for level in self.levels[1:]:
            parents = self.parent_indices[level]
            first_siblings = self.child_offsets[parents]
            ranks[level] = ranks[parents] + preceding[level] - preceding[first_siblings]
        return ranks

    def get_children(self, node_index: int) -> range:
        return range(self.child_offsets[node_index], self.child_offsets[node_index + 1])

    def get_path(self, node_index: int) -> list[int]:
        """Return the node indices from the root to `node_index`, inclusive."""
        path = [int(node_index)]
        while self.parent_indices[path[-1]] != NO_PARENT:
            path.append(int(self.parent_indices[path[-1]]))
        return path[::-1]

    def get_subtree_mask(self, node_index: int) -> BoolArray:
        """Return a mask of `node_index` and its descendants."""
        mask = np.zeros(len(self), bool)
        start, stop = node_index, node_index + 1
        while start < stop:
            mask[start:stop] = True
            start, stop = self.child_offsets[start], self.child_offsets[stop]
        return mask

    def sum_children(self, values: Array) -> FloatArray:
        """Return the sum of `values`, shape (nodes,), over the children of each node."""
        return np.bincount(self.parent_indices + 1, values, len(self) + 1)[1:]

    def sum_subtrees(self, values: Array) -> Array:
        """Return the sum of `values`, shape (nodes, ...), over each node and its descendants."""
        totals = values.copy()
        for level in reversed(self.levels[1:]):
            np.add.at(totals, self.parent_indices[level], totals[level].copy())
        return totals

    def map_pruned_indices(self, split_mask: BoolArray) -> IntArray:
        """Map each node to its index in the first tree after keeping only `split_mask`, or to -1.

        The result has an extra -1 at the end, so that the index -1 maps to itself.
        """
        is_kept = np.arange(len(self) + 1) == 0
        for level in self.levels[1:]:
            parents = self.parent_indices[level]
            is_kept[level] = is_kept[parents] & split_mask[parents]
        return np.where(is_kept, np.cumsum(is_kept) - 1, -1)
