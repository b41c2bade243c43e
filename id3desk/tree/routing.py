"""Vectorized traversal of a tree by encoded rows. Each row follows exactly one path."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.common.concurrency import map_parallel
from id3desk.common.progress import ProgressCallback, ignore_progress
from id3desk.tree.nodes import SplitType, Tree

CELLS_PER_BATCH = 1 << 20
MIN_ROWS_PER_BATCH = 1 << 10
MAX_ROWS_PER_BATCH = 1 << 15  # keeps the arrays of a batch in the CPU cache
LEVELS_PER_COMPACTION = 4  # removing the finished rows costs more than descending one level

# Maps a feature index and a slice of rows to values encoded as by `Feature.encode_column`.
type FeatureReader = Callable[[int, slice], FloatArray]


class BranchSelector:
    """The only implementation of branch selection, for batches, single rows and counterfactuals."""

    def __init__(self, tree: Tree) -> None:
        node_indices = np.arange(len(tree))
        self._thresholds = tree.thresholds
        self._is_category_split = tree.split_types == SplitType.CATEGORY
        self._first_children = np.where(tree.is_split, tree.child_offsets[:-1], node_indices)
        missing_branches = np.flatnonzero(tree.is_missing_branch)
        self._missing_children = node_indices
        self._missing_children[tree.parent_indices[missing_branches]] = missing_branches
        self._category_children = tree.branch_categories.segment_indices
        self._category_keys = pd.Index(
            combine_category_keys(
                tree.parent_indices[self._category_children], tree.branch_categories.items
            )
        )
        # Builds the hash table before worker threads share it.
        self._category_keys.get_indexer(self._category_keys[:1])

    def select_children(
        self, node_indices: IntArray, values: FloatArray, may_have_missing: bool = True
    ) -> IntArray:
        """Return the child that each value selects at its node; both arguments have one shape.

        `values` are encoded values of the nodes' split features. A leaf, or a split without a
        branch for the value, maps to itself. `may_have_missing=False` skips the search for NaN.
        """
        # All indices are valid, and "wrap" is the mode with the cheapest bounds check.
        children = self._first_children.take(node_indices, mode="wrap")
        children += values > self._thresholds.take(node_indices, mode="wrap")  # False for NaN
        if len(self._category_children):
            lookups = np.flatnonzero(self._is_category_split.take(node_indices))
            if len(lookups):
                categories = values.take(lookups)
                if may_have_missing:
                    categories[np.isnan(categories)] = 0  # castable; the result is replaced below
                children[lookups] = self._look_up_categories(node_indices.take(lookups), categories)
        if may_have_missing:
            missing = np.flatnonzero(np.isnan(values))
            children[missing] = self._missing_children.take(node_indices.take(missing))
        return children

    def _look_up_categories(self, node_indices: IntArray, categories: FloatArray) -> IntArray:
        keys = combine_category_keys(node_indices, categories.astype(np.int64))
        key_indices = self._category_keys.get_indexer(pd.Index(keys, copy=False))
        return np.where(key_indices < 0, node_indices, self._category_children.take(key_indices))


def combine_category_keys(node_indices: IntArray, category_indices: IntArray) -> IntArray:
    """Pack each (split node, category) pair into one int64."""
    return (node_indices.astype(np.int64, copy=False) << 32) + category_indices


def route_rows(
    tree: Tree,
    read_feature: FeatureReader,
    root_indices: IntArray,
    progress: ProgressCallback = ignore_progress,
) -> IntArray:
    """Return each row's terminal node: a leaf, or a split without a branch for the row's value.

    `root_indices` and the result have shape (rows,).
    """
    used_features = np.flatnonzero(np.bincount(tree.feature_indices + 1)[1:])
    row_count = len(root_indices)
    if not len(used_features) or not row_count:
        return root_indices
    batch_size = min(MAX_ROWS_PER_BATCH, CELLS_PER_BATCH // len(used_features))
    batch_size = min(max(MIN_ROWS_PER_BATCH, batch_size), row_count)
    selector = BranchSelector(tree)
    cell_offsets = np.searchsorted(used_features, tree.feature_indices) * batch_size
    terminal_nodes = root_indices.astype(np.intp)

    def route_batch(batch: slice) -> None:
        batch_nodes = terminal_nodes[batch]
        cells = np.empty((len(used_features), batch_size))
        cells[:, len(batch_nodes) :] = 0
        for feature_cells, feature_index in zip(cells, used_features.tolist(), strict=True):
            feature_cells[: len(batch_nodes)] = read_feature(feature_index, batch)
        _descend_batch(tree, selector, cells.ravel(), cell_offsets, batch_nodes)

    batches = [slice(start, start + batch_size) for start in range(0, row_count, batch_size)]
    for finished_count, _ in enumerate(map_parallel(route_batch, batches), 1):
        progress(finished_count / len(batches))
    return terminal_nodes


def _descend_batch(
    tree: Tree,
    selector: BranchSelector,
    cells: FloatArray,
    cell_offsets: IntArray,
    row_nodes: IntArray,
) -> None:
    """Advance `row_nodes` in place from the roots to the terminal nodes.

    The value of row `r` for the split feature of node `n` is `cells[cell_offsets[n] + r]`.
    """
    has_missing = bool(np.isnan(cells.max()))
    active_rows, node_indices = np.arange(len(row_nodes)), row_nodes
    while len(active_rows):
        for _ in range(LEVELS_PER_COMPACTION):
            cell_indices = cell_offsets.take(node_indices, mode="wrap")
            cell_indices += active_rows
            values = cells.take(cell_indices, mode="wrap")
            previous_nodes = node_indices
            node_indices = selector.select_children(node_indices, values, has_missing)
        row_nodes[active_rows] = node_indices
        is_active = tree.is_split.take(node_indices) & (node_indices != previous_nodes)
        if len(remaining := np.flatnonzero(is_active)) < len(active_rows):
            active_rows, node_indices = active_rows.take(remaining), node_indices.take(remaining)
