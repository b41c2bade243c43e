"""A decision tree: its topology, its splits and the statistics of its training rows."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from id3desk.common.arrays import BoolArray, FloatArray, IntArray
from id3desk.common.ragged import RaggedArray
from id3desk.tree.statistics import NodeStatistics
from id3desk.tree.topology import NO_FEATURE, Topology

# Entries of `Tree.thresholds` at splits that have no numeric threshold.
CATEGORY_SPLIT_THRESHOLD = np.nan
MISSING_SPLIT_THRESHOLD = np.inf


class StopReason(IntEnum):
    """Why a node is a leaf."""

    NONE = 0
    PURE = 1
    NO_CANDIDATE = 2
    MAX_DEPTH = 3
    TOO_FEW_ROWS = 4
    NO_GAIN = 5
    PRUNED = 6
    MAX_LEAVES = 7
    OVERRIDE = 8
    UNDECIDED = 9


class SplitType(IntEnum):
    NONE = 0  # a leaf
    THRESHOLD = 1  # values up to the threshold go to the first child
    CATEGORY = 2  # each child lists its categories
    MISSING = 3  # missing values go to the second child, all others to the first


@dataclass(frozen=True, eq=False, kw_only=True)
class Tree(Topology):
    """Every array has one entry per node."""

    thresholds: FloatArray  # meaningful where the split type is THRESHOLD
    branch_categories: RaggedArray  # indices of the parent feature's categories that lead here
    is_missing_branch: BoolArray  # a missing value of the parent's feature leads here
    has_missing_rows: BoolArray  # training rows came here with a missing value
    statistics: NodeStatistics
    stop_reasons: IntArray
    is_overridden: BoolArray

    @property
    def row_counts(self) -> IntArray:
        return self.statistics.row_counts

    @cached_property
    def split_types(self) -> IntArray:
        """The `SplitType` of each node."""
        return np.select(
            [self.is_leaf, np.isnan(self.thresholds), np.isinf(self.thresholds)],
            [SplitType.NONE, SplitType.CATEGORY, SplitType.MISSING],
            SplitType.THRESHOLD,
        ).astype(np.uint8)

    @property
    def impurities(self) -> FloatArray:
        """Entropy in bits for classes; variance for a numeric target."""
        return self.statistics.impurities

    @cached_property
    def gains(self) -> FloatArray:
        """The decrease in `impurities` at each split; 0 at a leaf."""
        weights = self.statistics.weights
        child_impurities = self.sum_children(weights * self.impurities) / weights
        return np.where(self.is_split, np.maximum(self.impurities - child_impurities, 0.0), 0.0)

    def has_same_splits(self, other: Tree) -> bool:
        return all(
            np.array_equal(left, right, equal_nan=True)
            for left, right in (
                (self.parent_indices, other.parent_indices),
                (self.feature_indices, other.feature_indices),
                (self.thresholds, other.thresholds),
                (self.is_missing_branch, other.is_missing_branch),
                (self.branch_categories.offsets, other.branch_categories.offsets),
                (self.branch_categories.items, other.branch_categories.items),
            )
        )

    def prune_nodes(self, split_mask: BoolArray, reason: StopReason) -> Tree:
        """Return the first tree with only the splits in `split_mask`. New leaves get `reason`."""
        split_mask = split_mask & self.is_split
        pruned_indices = self.map_pruned_indices(split_mask)
        kept = np.flatnonzero(pruned_indices >= 0)
        return Tree(
            parent_indices=pruned_indices[self.parent_indices[kept]],
            feature_indices=np.where(split_mask, self.feature_indices, NO_FEATURE)[kept],
            thresholds=np.where(split_mask, self.thresholds, np.nan)[kept],
            branch_categories=self.branch_categories.take(kept),
            is_missing_branch=self.is_missing_branch[kept],
            has_missing_rows=self.has_missing_rows[kept],
            statistics=self.statistics.take(kept),
            stop_reasons=np.where(~split_mask & self.is_split, reason, self.stop_reasons)[kept],
            is_overridden=self.is_overridden[kept],
        )
