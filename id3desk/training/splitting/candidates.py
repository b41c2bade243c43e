"""Finds the best split of each segment: at a threshold, into two subsets, or one per category."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from id3desk.common.arrays import BoolArray, FloatArray, IntArray
from id3desk.common.ragged import find_run_argmax
from id3desk.training.criteria.base import (
    SCORE_TOLERANCE,
    BinaryCriterion,
    Histogram,
    MultiwayImpurities,
    NodeBatch,
)
from id3desk.training.criteria.impurity import Entropy
from id3desk.training.dataset.feature import MISSING_CODE


class SplitCandidates(NamedTuple):
    """One entry per segment."""

    child_impurities: FloatArray  # infinite if the segment has no valid split
    search_bits: FloatArray  # log2 of the number of splits that were compared
    split_information: FloatArray  # entropy of the branch sizes, in bits


class ThresholdCodes(NamedTuple):
    """The codes adjacent to each segment's threshold."""

    left_codes: IntArray
    right_codes: IntArray  # MISSING_CODE if only missing values go right
    is_missing_right: BoolArray


class _BinarySplits(NamedTuple):
    child_impurities: FloatArray
    last_left_bins: IntArray
    left_row_counts: IntArray

    def merge(self, other: _BinarySplits, mask: BoolArray) -> _BinarySplits:
        """Return the entries of `other` where `mask` is set, and of `self` elsewhere."""
        return _BinarySplits(*(np.where(mask, *pair) for pair in zip(other, self, strict=True)))

    def is_better_than(self, other: _BinarySplits) -> BoolArray:
        return self.child_impurities < other.child_impurities - SCORE_TOLERANCE


@dataclass(frozen=True, eq=False)
class SplitSearch:
    criterion: BinaryCriterion
    min_leaf_rows: int
    size_entropy: Entropy  # of branch sizes

    def find_threshold_splits(
        self, batch: NodeBatch, histogram: Histogram, allow_missing_split: bool = True
    ) -> tuple[SplitCandidates, ThresholdCodes]:
        """Try missing values on the left, on the right and, if allowed, alone on the right."""
        first_bins, bin_counts = histogram.segment_offsets, histogram.bin_counts
        last_bins, max_bin = first_bins + bin_counts - 1, len(histogram.codes) - 1
        has_missing = histogram.codes[first_bins] == MISSING_CODE

        def get_adjacent_codes(codes: IntArray, left_bins: IntArray) -> IntArray:
            return codes[np.stack([left_bins, np.minimum(left_bins + 1, max_bin)])]

        # A tree stores "missing alone" with the missing values on the right.
        splits = self._find_best_prefixes(batch, histogram, first_bins[has_missing])
        adjacent_codes = get_adjacent_codes(histogram.codes, splits.last_left_bins)
        is_missing_right = np.zeros(len(first_bins), bool)
        if has_missing.any():
            order = np.arange(max_bin + 1) + np.repeat(has_missing, bin_counts)
            order[last_bins[has_missing]] = first_bins[has_missing]
            rotated = histogram.reorder(order)
            excluded_bins = None if allow_missing_split else last_bins[has_missing] - 1
            rotated_splits = self._find_best_prefixes(batch, rotated, excluded_bins)
            is_missing_right = has_missing & rotated_splits.is_better_than(splits)
            splits = splits.merge(rotated_splits, is_missing_right)
            rotated_codes = get_adjacent_codes(rotated.codes, rotated_splits.last_left_bins)
            adjacent_codes = np.where(is_missing_right, rotated_codes, adjacent_codes)
        code_counts = bin_counts if histogram.distinct_counts is None else histogram.distinct_counts
        split_counts = np.where(has_missing, 2 * code_counts - 3, code_counts - 1)
        candidates = self._to_candidates(batch, splits, np.log2(np.maximum(split_counts, 1)))
        return candidates, ThresholdCodes(adjacent_codes[0], adjacent_codes[1], is_missing_right)

    def find_threshold_sides(
        self, batch: NodeBatch, histogram: Histogram
    ) -> tuple[SplitCandidates, BoolArray]:
        """Like `find_threshold_splits`, but return whether each bin goes right."""
        candidates, best = self.find_threshold_splits(batch, histogram)
        codes, segments = histogram.codes, histogram.segment_indices
        is_missing_right = (codes == MISSING_CODE) & best.is_missing_right[segments]
        return candidates, (codes > best.left_codes[segments]) | is_missing_right

    def find_subset_splits(
        self, batch: NodeBatch, histogram: Histogram
    ) -> tuple[SplitCandidates, BoolArray]:
        """Also return whether each bin goes right. The missing bin is treated as a category."""
        segments, bin_counts = histogram.segment_indices, histogram.bin_counts
        best: _BinarySplits | None = None
        is_right = np.zeros(len(segments), bool)
        for order in self.criterion.iterate_category_orders(batch, histogram):
            splits = self._find_best_prefixes(batch, histogram.reorder(order))
            is_better = (
                np.ones(len(bin_counts), bool) if best is None else splits.is_better_than(best)
            )
            best = splits if best is None else best.merge(splits, is_better)
            changed = np.flatnonzero(is_better[segments])
            is_right[order[changed]] = changed > splits.last_left_bins[segments[changed]]
        assert best is not None
        is_right ^= is_right[histogram.segment_offsets][segments]  # the first code goes left
        # log2(2**(bins - 1) - 1), without overflow
        search_bits = bin_counts - 1 + np.log2(1 - 0.5 ** np.maximum(bin_counts - 1, 1))
        return self._to_candidates(batch, best, np.maximum(search_bits, 0)), is_right

    def find_multiway_splits(
        self, batch: NodeBatch, split: MultiwayImpurities, limit_every_branch: bool
    ) -> SplitCandidates:
        """`min_leaf_rows` applies to two branches or, with `limit_every_branch`, to all."""
        impurities, row_counts, sum_branches = split
        large_branch_counts = sum_branches(row_counts >= self.min_leaf_rows)
        is_valid = large_branch_counts >= 2
        if limit_every_branch and self.min_leaf_rows > 1:
            is_valid &= large_branch_counts == sum_branches(row_counts > 0)
        sizes = batch.tile_nodes(batch.row_counts, len(impurities))
        term_sums = sum_branches(self.size_entropy.compute_terms(row_counts))
        return SplitCandidates(
            np.where(is_valid, impurities, np.inf),
            np.zeros(len(sizes)),
            self.size_entropy.compute_total(sizes, term_sums) / sizes,
        )

    def _find_best_prefixes(
        self, batch: NodeBatch, histogram: Histogram, excluded_bins: IntArray | None = None
    ) -> _BinarySplits:
        """Split each segment after its best bin, except `excluded_bins`. The first takes a tie."""
        impurities, left_counts = self.criterion.compute_binary_impurity(batch, histogram)
        sizes = batch.tile_nodes(batch.row_counts, len(histogram.segment_offsets))
        right_counts = np.repeat(sizes, histogram.bin_counts) - left_counts
        scores = np.negative(impurities, out=impurities)
        scores[np.minimum(left_counts, right_counts) < self.min_leaf_rows] = -np.inf
        if excluded_bins is not None:
            scores[excluded_bins] = -np.inf
        best_bins = find_run_argmax(scores, histogram.segment_offsets, SCORE_TOLERANCE)
        return _BinarySplits(-scores[best_bins], best_bins, left_counts[best_bins])

    def _to_candidates(
        self, batch: NodeBatch, splits: _BinarySplits, search_bits: FloatArray
    ) -> SplitCandidates:
        sizes = batch.tile_nodes(batch.row_counts, len(search_bits))
        term_sums = self.size_entropy.compute_terms(splits.left_row_counts)
        term_sums += self.size_entropy.compute_terms(sizes - splits.left_row_counts)
        split_information = self.size_entropy.compute_total(sizes, term_sums) / sizes
        return SplitCandidates(splits.child_impurities, search_bits, split_information)
