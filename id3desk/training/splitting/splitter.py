"""Scores every feature at batches of nodes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np

from id3desk.common.arrays import IntArray
from id3desk.common.concurrency import map_parallel
from id3desk.common.progress import ProgressCallback, ignore_progress
from id3desk.training.criteria.base import Criterion, NodeBatch
from id3desk.training.criteria.impurity import Entropy
from id3desk.training.dataset.feature import EncodedFeature
from id3desk.training.splitting.candidates import SplitCandidates, SplitSearch
from id3desk.training.splitting.scoring import Scorer, SplitScores

CELLS_PER_BLOCK = 1 << 17  # rows times features; keeps the arrays in the CPU cache


@dataclass(frozen=True, eq=False, kw_only=True)
class Splitter:
    features: tuple[EncodedFeature, ...]
    criterion: Criterion
    scorer: Scorer
    has_subset_splits: bool  # two subsets of categories instead of one branch per category
    min_leaf_rows: int = 1
    limit_every_branch: bool = False  # otherwise `min_leaf_rows` applies to two branches

    @cached_property
    def search(self) -> SplitSearch:
        row_count = len(self.features[0].codes) if self.features else 0
        return SplitSearch(self.criterion, self.min_leaf_rows, Entropy(row_count))

    @cached_property
    def _feature_groups(self) -> list[list[int]]:
        """Features of similar shape share NumPy calls, which matters on small and wide tables."""
        shapes = [
            (
                feature.is_ordered,
                feature.is_ordered and feature.has_missing,
                len(feature.values) > 4,
                len(feature.values) > 32,
            )
            for feature in self.features
        ]
        order = sorted(range(len(shapes)), key=shapes.__getitem__)
        return [list(group) for _, group in groupby(order, shapes.__getitem__)]

    def take_rows(self, row_indices: IntArray) -> Splitter:
        features = map_parallel(lambda feature: feature.take_rows(row_indices), self.features)
        criterion = self.criterion.take_rows(row_indices)
        return replace(self, features=tuple(features), criterion=criterion)

    def without_leaf_limit(self) -> Splitter:
        """Return the splitter for user overrides, which ignore `min_leaf_rows`."""
        return self if self.min_leaf_rows == 1 else replace(self, min_leaf_rows=1)

    def score_node(
        self, row_indices: IntArray, progress: ProgressCallback = ignore_progress
    ) -> SplitScores:
        """Return the scores, shape (features, 1), of the node that holds `row_indices`."""
        batch = self.criterion.create_batch(row_indices, np.array([len(row_indices)]))
        return next(self.score_batches([batch], [0], progress))

    def score_batches(
        self,
        batches: Sequence[NodeBatch],
        constant_feature_masks: Sequence[int],
        progress: ProgressCallback = ignore_progress,
    ) -> Iterator[SplitScores]:
        """Yield the scores of each batch.

        `constant_feature_masks` has, per batch, a bit for each feature that is known to be
        constant within every node. Those features are skipped.
        """
        work_items = [
            (batch, block)
            for batch, mask in zip(batches, constant_feature_masks, strict=True)
            for block in self._iterate_blocks(batch, mask)
        ]
        cell_count = sum(len(batch.row_indices) for batch in batches) * len(self.features)
        results = map_parallel(
            lambda item: self._find_candidates(*item), work_items, cell_count > CELLS_PER_BLOCK
        )
        finished_count = 0
        for batch, blocks in groupby(
            zip(work_items, results, strict=True), lambda pair: pair[0][0]
        ):
            fields = np.zeros((len(SplitCandidates._fields), len(self.features), batch.node_count))
            fields[0] = np.inf
            for (_, block), candidates in blocks:
                fields[:, block] = np.reshape(candidates, (len(fields), len(block), -1))
                finished_count += 1
                progress(finished_count / len(work_items))
            yield self._compute_scores(batch, SplitCandidates(*fields))

    def _iterate_blocks(self, batch: NodeBatch, skipped_mask: int) -> Iterator[list[int]]:
        """Yield at least one block of feature indices, so that every batch gets scores."""
        block_size = max(1, CELLS_PER_BLOCK // len(batch.row_indices))
        if skipped_mask.bit_count() == len(self.features):
            skipped_mask = 0
        for group in self._feature_groups:
            if skipped_mask:
                group = [index for index in group if not skipped_mask >> index & 1]
            for start in range(0, len(group), block_size):
                yield group[start : start + block_size]

    def _find_candidates(self, batch: NodeBatch, block: list[int]) -> SplitCandidates:
        features = [self.features[index] for index in block]
        codes = np.array([feature.codes.take(batch.row_indices) for feature in features])
        code_count = max(len(feature.values) for feature in features)
        if features[0].is_ordered:
            histogram = self.criterion.build_histogram(batch, codes, code_count, self.min_leaf_rows)
            return self.search.find_threshold_splits(batch, histogram)[0]
        if self.has_subset_splits:
            histogram = self.criterion.build_histogram(batch, codes, code_count)
            return self.search.find_subset_splits(batch, histogram)[0]
        impurities = self.criterion.compute_multiway_impurity(batch, codes, code_count)
        return self.search.find_multiway_splits(batch, impurities, self.limit_every_branch)

    def _compute_scores(self, batch: NodeBatch, candidates: SplitCandidates) -> SplitScores:
        impurities = self.criterion.compute_node_impurity(batch)
        decreases = impurities - candidates.child_impurities
        penalties = self.scorer.mdl_weight * candidates.search_bits / batch.row_counts
        net_gains = self.criterion.convert_to_bits(decreases, impurities) - penalties
        scores = self.scorer.compute_scores(net_gains, candidates.split_information)
        np.multiply(decreases, batch.impurity_units, out=decreases, where=np.isfinite(decreases))
        return SplitScores(decreases, penalties, candidates.split_information, scores, net_gains)
