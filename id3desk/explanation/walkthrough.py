"""The construction of a tree as a sequence of steps, in depth-first preorder."""

from enum import IntEnum

import numpy as np

from id3desk.common.arrays import BoolArray
from id3desk.tree.nodes import Tree
from id3desk.tree.topology import NO_PARENT


class WalkthroughStage(IntEnum):
    ROWS = 0
    IMPURITY = 1
    GAINS = 2
    SELECTION = 3
    DONE = 4  # the rows are partitioned, or the node becomes a leaf


class Walkthrough:
    """Steps are zero-based. A split has one step per stage; a leaf has only ROWS and DONE."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.node_order = np.argsort((tree.first_leaf_ranks << 32) + tree.depths)
        self._step_counts = np.where(tree.is_split, len(WalkthroughStage), 2)
        self._cumulative_step_counts = np.cumsum(self._step_counts[self.node_order])
        self._last_steps = np.empty(len(tree), np.int64)
        self._last_steps[self.node_order] = self._cumulative_step_counts - 1

    def __len__(self) -> int:
        return int(self._cumulative_step_counts[-1])

    def locate_step(self, step_index: int) -> tuple[int, WalkthroughStage]:
        """Return the node index and the stage of `step_index`."""
        rank = np.searchsorted(self._cumulative_step_counts, step_index, side="right")
        node_index = int(self.node_order[rank])
        if step_index == self._last_steps[node_index]:
            return node_index, WalkthroughStage.DONE
        return node_index, WalkthroughStage(step_index - self.get_first_step(node_index))

    def get_first_step(self, node_index: int) -> int:
        return int(self._last_steps[node_index] - self._step_counts[node_index]) + 1

    def get_visible_mask(self, step_index: int) -> BoolArray:
        """Return a mask of the nodes that exist at `step_index`."""
        parent_indices = self.tree.parent_indices
        return (self._last_steps[parent_indices] <= step_index) | (parent_indices == NO_PARENT)

    def get_decided_mask(self, step_index: int) -> BoolArray:
        """Return a mask of the nodes whose split or prediction is known at `step_index`."""
        return self._last_steps - self.tree.is_split <= step_index
