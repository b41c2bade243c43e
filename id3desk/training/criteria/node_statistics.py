"""Computes the statistics of a tree whose structure is given."""

import numpy as np

from id3desk.common.arrays import IntArray
from id3desk.training.criteria.base import Criterion
from id3desk.tree.statistics import NodeStatistics
from id3desk.tree.topology import Topology


def compute_node_statistics(
    tree: Topology, leaves: IntArray, criterion: Criterion
) -> NodeStatistics:
    """`leaves` has the leaf of each of the criterion's rows. Every leaf must have a row."""
    batch = criterion.create_batch(np.arange(len(leaves)), np.array([len(leaves)]))
    leaf_ranks = (np.cumsum(tree.is_leaf) - 1).take(leaves)
    leaf_count = int(np.count_nonzero(tree.is_leaf))
    return criterion.compute_statistics(batch, leaf_ranks, leaf_count).merge_leaves(tree)
