"""Assigns rows to folds, and routes held-out rows through a tree."""

import numpy as np

from id3desk.common.arrays import IntArray
from id3desk.training.dataset.dataset import Dataset
from id3desk.training.dataset.hashing import scramble_hashes
from id3desk.tree.nodes import Tree
from id3desk.tree.routing import route_rows

REGRESSION_STRATA = 5


def assign_folds(dataset: Dataset, fold_count: int, seed: int) -> IntArray:
    """Return each row's fold index, stratified by class and independent of row order.

    Rows of one sampling unit share a fold. The first `min(fold_count, dataset.unit_count)` folds
    are not empty.
    """
    keys = scramble_hashes(dataset.unit_keys, seed)
    strata = dataset.compute_strata(REGRESSION_STRATA)
    if not dataset.has_shared_units:
        return _assign_round_robin(keys, strata, fold_count)
    keys, unit_indices = np.unique(keys, return_inverse=True)
    mean_labels = np.bincount(unit_indices, strata) / np.bincount(unit_indices)
    strata = np.rint(2 * mean_labels).astype(np.int16)  # mixed units lie between the classes
    return _assign_round_robin(keys, strata, fold_count)[unit_indices]


def sample_rows(dataset: Dataset, max_row_count: int, seed: int) -> IntArray:
    """Return ascending indices of about `max_row_count` rows, in whole sampling units."""
    if len(dataset) <= max_row_count:
        return np.arange(len(dataset))
    keys = scramble_hashes(dataset.unit_keys, seed)
    return np.flatnonzero(keys <= np.partition(keys, max_row_count - 1)[max_row_count - 1])


def _assign_round_robin(keys: IntArray, strata: IntArray, fold_count: int) -> IntArray:
    order = np.argsort(keys)
    folds = np.empty(len(keys), np.int8)
    folds[order[np.argsort(strata[order], kind="stable")]] = np.arange(len(keys)) % fold_count
    return folds


def route_dataset_rows(
    tree: Tree, dataset: Dataset, rows: IntArray, roots: IntArray | None = None
) -> IntArray:
    """The node at which each of these rows of a dataset ends."""

    def read(index: int, span: slice) -> IntArray:
        column = dataset.features[index]
        return column.values.take(column.codes.take(rows[span]))

    return route_rows(tree, read, np.zeros(len(rows), np.int64) if roots is None else roots)
