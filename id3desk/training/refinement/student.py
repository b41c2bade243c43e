"""Grows greedy trees on the transfer set, each with a different root feature."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.common.progress import ProgressCallback
from id3desk.training.criteria.base import SCORE_TOLERANCE, NodeBatch
from id3desk.training.criteria.impurity import Entropy
from id3desk.training.ensemble.bitset_tree import (
    BitsetTree,
    build_threshold_masks,
    find_subset_masks,
    grow_bitset_trees,
)
from id3desk.training.refinement.distillation import TransferSet
from id3desk.training.splitting.candidates import SplitSearch
from id3desk.training.splitting.splitter import CELLS_PER_BLOCK
from id3desk.tree.topology import NO_FEATURE

LOOKAHEAD_DEPTH = 2  # above this depth, a split without gain is made anyway, which XOR needs
MAX_DEPTH = 16


@dataclass(frozen=True, eq=False, kw_only=True)
class StudentTreeBuilder:
    transfer_set: TransferSet
    min_gain: float  # as a fraction of the root's total impurity
    min_real_rows: int
    max_depth: int | None
    progress: ProgressCallback

    @cached_property
    def _search(self) -> SplitSearch:
        data = self.transfer_set
        criterion = data.objective.create_criterion(data.outputs, data.weights)
        return SplitSearch(criterion, 1, Entropy(len(data.weights)))

    @cached_property
    def _root_impurity(self) -> float:
        row_count = len(self.transfer_set.weights)
        batch = self._search.criterion.create_batch(np.arange(row_count), np.array([row_count]))
        return float(
            (self._search.criterion.compute_node_impurity(batch) * batch.impurity_units)[0]
        )

    def build_tree(self, root_feature: int | None = None) -> BitsetTree:
        """With a `root_feature` of None, the root is the split with the highest gain."""
        data = self.transfer_set

        def split_level(rows: IntArray, counts: IntArray, depth: int) -> tuple[IntArray, IntArray]:
            self.progress(0)
            return self._split_level(rows, counts, depth, root_feature if depth == 0 else None)

        return grow_bitset_trees(data.features.bins, [np.arange(len(data.weights))], split_level)

    def _split_level(
        self, row_indices: IntArray, row_counts: IntArray, depth: int, forced_feature: int | None
    ) -> tuple[IntArray, IntArray]:
        data, criterion = self.transfer_set, self._search.criterion
        features, masks = np.full(len(row_counts), NO_FEATURE), np.zeros(len(row_counts), np.uint64)
        if depth >= (MAX_DEPTH if self.max_depth is None else min(self.max_depth, MAX_DEPTH)):
            return features, masks
        starts = np.cumsum(row_counts) - row_counts
        batch = criterion.create_batch(row_indices, row_counts)
        node_weights = np.add.reduceat(data.weights.take(row_indices), starts)
        gain_scales = node_weights * batch.impurity_units / self._root_impurity
        impurities = criterion.compute_node_impurity(batch)
        real_counts = np.add.reduceat(row_indices < data.real_row_count, starts, dtype=int)
        is_open = (impurities * gain_scales > self.min_gain) & (
            real_counts >= 2 * self.min_real_rows
        )
        if not is_open.any():
            return features, masks
        if not is_open.all():
            batch = criterion.create_batch(
                row_indices[is_open[batch.node_indices]], row_counts[is_open]
            )
        child_impurities, candidate_masks = self._find_splits(batch, forced_feature)
        child_impurities += data.split_costs[:, None] / gain_scales[is_open]
        is_best = child_impurities <= child_impurities.min(axis=0) + SCORE_TOLERANCE
        best = is_best.argmax(axis=0), np.arange(batch.node_count)
        gains = (impurities[is_open] - child_impurities[best]) * gain_scales[is_open]
        is_split = gains > (self.min_gain if depth >= LOOKAHEAD_DEPTH else -np.inf)
        features[is_open] = np.where(is_split, best[0], NO_FEATURE)
        masks[is_open] = candidate_masks[best]
        return features, masks

    def _find_splits(
        self, batch: NodeBatch, forced_feature: int | None
    ) -> tuple[FloatArray, IntArray]:
        """Return the child impurities and masks of the best splits, shape (features, nodes)."""
        features, search = self.transfer_set.features, self._search
        shape = len(features.bins), batch.node_count
        impurities, masks = np.full(shape, np.inf), np.zeros(shape, np.uint64)
        block_size = max(CELLS_PER_BLOCK // len(batch.row_indices), 1)
        for is_ordered in False, True:
            indices = np.flatnonzero(features.is_ordered == is_ordered)
            if forced_feature is not None:
                indices = indices[indices == forced_feature]
            for start in range(0, len(indices), block_size):
                block = indices[start : start + block_size]
                bins = features.bins[block].take(batch.row_indices, axis=1)
                bin_count = int(features.bin_counts[block].max())
                if is_ordered:
                    histogram = search.criterion.build_histogram(batch, bins, bin_count)
                    candidates, codes = search.find_threshold_splits(batch, histogram)
                    block_masks = build_threshold_masks(codes.left_codes, codes.is_missing_right)
                else:
                    candidates, block_masks = find_subset_masks(search, batch, bins, bin_count)
                impurities[block] = candidates.child_impurities.reshape(len(block), -1)
                masks[block] = block_masks.reshape(len(block), -1)
        return impurities, masks
