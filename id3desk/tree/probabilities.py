"""Class probabilities of nodes, by hierarchical m-estimation.

A node's estimate is its class counts plus `m` pseudo-rows that follow its parent's estimate.
"""

from itertools import pairwise

import numpy as np

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.tree.statistics import ClassCounts
from id3desk.tree.topology import NO_PARENT, Topology

# m grows with the tree's error rate: on noisy data, a leaf's own rows are weaker evidence.
MIN_PRIOR_ROWS, PRIOR_ROWS_PER_ERROR_RATE = 1.0, 100.0
MIN_RETAINED_MARGIN = 0.2  # of the lead of a node's most frequent class over any other class
MAX_CELLS_PER_BATCH = 1 << 21


def compute_probabilities(
    tree: Topology, class_counts: ClassCounts, class_count: int, node_indices: IntArray
) -> FloatArray:
    """Return shape (len(node_indices), classes). Each row sums to 1.

    The most frequent class of a node always has its highest probability.
    """
    prior_rows = _compute_prior_rows(tree, class_counts)
    distinct_nodes, inverse = np.unique(node_indices, return_inverse=True)
    return _smooth_nodes(tree, class_counts, class_count, distinct_nodes, prior_rows)[inverse]


def compute_class_probabilities(
    tree: Topology, class_counts: ClassCounts, class_count: int, class_indices: IntArray
) -> FloatArray:
    """Return the probability of `class_indices[i]` at each node `i`, in bounded memory."""
    prior_rows = _compute_prior_rows(tree, class_counts)
    batch_count = len(tree) * class_count // MAX_CELLS_PER_BATCH + 1
    probabilities = np.empty(len(tree))
    for nodes in np.array_split(np.arange(len(tree)), batch_count):
        estimates = _smooth_nodes(tree, class_counts, class_count, nodes, prior_rows)
        probabilities[nodes] = estimates[np.arange(len(nodes)), class_indices[nodes]]
    return probabilities


def _compute_prior_rows(tree: Topology, class_counts: ClassCounts) -> float:
    majorities = np.maximum.reduceat(class_counts.entry_weights, class_counts.entries.offsets[:-1])
    error_rate = 1 - majorities[tree.is_leaf].sum() / class_counts.weights[0]
    return float(MIN_PRIOR_ROWS + PRIOR_ROWS_PER_ERROR_RATE * error_rate)


def _smooth_nodes(
    tree: Topology,
    class_counts: ClassCounts,
    class_count: int,
    node_indices: IntArray,
    prior_rows: float,
) -> FloatArray:
    """`node_indices` ascend."""
    is_needed, pending = np.zeros(len(tree), bool), node_indices
    while len(pending):
        is_needed[pending] = True
        parents = np.unique(tree.parent_indices[pending])
        pending = parents[(parents != NO_PARENT) & ~is_needed[parents]]
    nodes = np.flatnonzero(is_needed)
    selected = class_counts.take(nodes)
    counts = selected.to_dense(class_count)
    counts *= (selected.row_counts / selected.weights)[:, None]
    parent_positions = np.searchsorted(nodes, tree.parent_indices[nodes])
    estimates = np.empty_like(counts)
    bounds = np.searchsorted(nodes, [level.stop for level in tree.levels]).tolist()
    # The root's prior is one pseudo-row, spread evenly.
    estimates[:1] = (counts[:1] + 1 / counts.shape[1]) / (selected.row_counts[:1, None] + 1)
    for start, stop in pairwise(bounds):
        priors = estimates[parent_positions[start:stop]]
        estimates[start:stop] = _shrink_counts(counts[start:stop], priors, prior_rows)
    return estimates[np.searchsorted(nodes, node_indices)]


def _shrink_counts(counts: FloatArray, priors: FloatArray, prior_rows: float) -> FloatArray:
    """Add up to `prior_rows` pseudo-rows: fewer where they would overturn the majority."""
    majority = np.arange(len(counts)), counts.argmax(axis=1)
    leads = counts[majority][:, None] - counts
    deficits = priors - priors[majority][:, None]
    limits = np.divide(leads, deficits, out=np.full_like(leads, np.inf), where=deficits > 0)
    added_rows = np.minimum(prior_rows, (1 - MIN_RETAINED_MARGIN) * limits.min(axis=1))
    smoothed = counts + added_rows[:, None] * priors
    return smoothed / smoothed.sum(axis=1, keepdims=True)
