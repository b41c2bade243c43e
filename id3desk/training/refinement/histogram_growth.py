"""Grows a tree on a large table from binned histograms with sibling subtraction (Ke et al., 2017).

Only the smaller child's rows are counted. The winning bin is refined to the exact threshold.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.common.concurrency import map_parallel
from id3desk.common.progress import ProgressCallback
from id3desk.training.criteria.base import SCORE_TOLERANCE
from id3desk.training.criteria.impurity import Entropy
from id3desk.training.criteria.node_statistics import compute_node_statistics
from id3desk.training.dataset.feature import MISSING_CODE
from id3desk.training.ensemble.binning import BIN_COUNT
from id3desk.training.greedy import LearningProblem
from id3desk.training.refinement.dense_histograms import DenseHistograms
from id3desk.training.refinement.size_selection import SizePenalty
from id3desk.training.splitting.assembly import CodeSplit, assemble_binary_tree
from id3desk.training.splitting.candidates import SplitSearch
from id3desk.tree.nodes import Tree
from id3desk.tree.topology import NO_FEATURE, NO_PARENT, Topology

MAX_HISTOGRAM_CELLS = 1 << 16  # keys are 16 bits wide
MAX_CLASSES = 16  # with more, most cells are empty and sparse histograms are faster
ROWS_PER_CHUNK = 1 << 16
MIN_ROWS_PER_THREADED_NODE = 4_000  # smaller calls would mostly wait for the GIL
MIN_GAIN_IN_ALPHAS = 0.2
TYPICAL_LEAF_COUNT = 400
MIN_NOISE = 0.01
DESCRIPTION_BITS = 8  # beyond the bits that identify the split among its feature's candidates


def can_grow_by_histograms(problem: LearningProblem) -> bool:
    features, label_count = problem.dataset.features, max(len(problem.dataset.classes), 1)
    return (
        0 < len(features) * BIN_COUNT * label_count <= MAX_HISTOGRAM_CELLS
        and label_count <= MAX_CLASSES
        and all(x.is_ordered or len(x.values) <= BIN_COUNT for x in features)
        and all(x.imputed_code == MISSING_CODE for x in features)
        and not (problem.settings.overrides or problem.settings.is_manual)
    )


@dataclass
class _Node:
    row_indices: IntArray
    histogram: FloatArray  # shape (planes, bins of all features, labels)


class _SelectedSplit(NamedTuple):
    node: _Node
    feature_index: int
    bin_split: CodeSplit  # in bins instead of codes


class HistogramTreeBuilder:
    def __init__(self, problem: LearningProblem) -> None:
        self._problem, self._features = problem, problem.dataset.features
        self._histograms = DenseHistograms(problem.dataset)
        self._target, self._row_count = self._histograms.target, len(problem.dataset)
        self._search = SplitSearch(
            self._target.criterion, problem.splitter.min_leaf_rows, Entropy(len(problem.dataset))
        )

    def build_tree(self, progress: ProgressCallback) -> tuple[Tree, IntArray]:
        """Return the unpruned tree and the leaf of each row."""
        row_count, max_depth = self._row_count, self._problem.settings.max_depth
        all_rows = np.arange(row_count)
        nodes = [_Node(all_rows, self._count_rows(all_rows))]
        root_impurity = self._compute_root_impurity(nodes[0])
        leaves = np.empty(row_count, np.intp)
        feature_indices: list[int] = []
        splits: list[CodeSplit] = []
        noise, depth = 1.0, 0
        while nodes:
            progress(1 - 0.85**depth)
            choices: dict[int, _SelectedSplit] = {}
            if depth != max_depth and root_impurity > 0:
                choices, gain = self._choose_splits(nodes, root_impurity, noise)
                noise -= gain
            for index, node in enumerate(nodes):
                if index not in choices:
                    leaves[node.row_indices] = len(feature_indices)
                feature_indices.append(
                    choices[index].feature_index if index in choices else NO_FEATURE
                )
            level_splits, nodes = self._split_nodes(list(choices.values()))
            splits += level_splits
            depth += 1
        return self._assemble_tree(np.array(feature_indices), splits, leaves), leaves

    def _compute_root_impurity(self, root: _Node) -> float:
        if self._target.root_variance is not None:
            return self._target.root_variance
        counts = root.histogram[:, : self._histograms.bin_offsets[1]]
        batch = self._histograms.drop_empty_bins(
            counts, np.zeros(counts.shape[1], int), np.arange(counts.shape[1])
        )[0]
        return float(self._target.criterion.compute_node_impurity(batch)[0])

    def _search_bins(self, nodes: list[_Node]) -> tuple[FloatArray, FloatArray, IntArray]:
        """Return the best splits' gains and search bits, shape (nodes, features), and bin sides."""
        counts = np.stack([node.histogram for node in nodes], axis=1)
        shape = len(nodes), len(self._features)
        gains, search_bits = np.full(shape, -np.inf), np.zeros(shape)
        is_ordered = np.array([feature.is_ordered for feature in self._features])
        bin_features = np.repeat(np.arange(shape[1]), np.diff(self._histograms.bin_offsets))
        codes = np.arange(len(bin_features)) - self._histograms.bin_offsets[bin_features]
        sides = np.full((len(nodes), len(codes)), -1, np.int8)  # -1 marks an empty bin
        for is_threshold in set(is_ordered.tolist()):
            bins = np.flatnonzero(is_ordered[bin_features] == is_threshold)
            selected = counts.take(bins, axis=2).reshape(len(counts), -1, counts.shape[-1])
            segments = (np.arange(len(nodes))[:, None] * shape[1] + bin_features[bins]).ravel()
            batch, histogram = self._histograms.drop_empty_bins(
                selected, segments, np.tile(codes[bins], len(nodes))
            )
            if is_threshold:
                candidates, is_right = self._search.find_threshold_sides(batch, histogram)
            else:
                candidates, is_right = self._search.find_subset_splits(batch, histogram)
            decreases = (
                self._target.criterion.compute_node_impurity(batch) - candidates.child_impurities
            )
            gains[:, is_ordered == is_threshold] = decreases.reshape(len(nodes), -1)
            search_bits[:, is_ordered == is_threshold] = candidates.search_bits.reshape(
                len(nodes), -1
            )
            bin_sides = np.full(len(segments), -1, np.int8)
            bin_sides[selected[0].any(axis=1)] = is_right
            sides[:, bins] = bin_sides.reshape(len(nodes), -1)
        return gains, search_bits, sides

    def _choose_splits(
        self, nodes: list[_Node], root_impurity: float, noise: float
    ) -> tuple[dict[int, _SelectedSplit], float]:
        """Return the choice at each node that splits, and their gain relative to the root."""
        gains, search_bits, sides = self._search_bins(nodes)
        row_counts = np.array([len(node.row_indices) for node in nodes])
        is_regression, noise = self._target.root_variance is not None, max(noise, MIN_NOISE)
        # For variance, a bit per row is worth 2 ln 2 times the residual variance.
        impurity_per_bit = 2 * np.log(2) * root_impurity * noise if is_regression else 1.0
        net_gains = gains * row_counts[:, None] - search_bits * impurity_per_bit
        best = (net_gains >= net_gains.max(axis=1, keepdims=True) - SCORE_TOLERANCE).argmax(axis=1)
        best_net_gains, best_gains = (x[np.arange(len(nodes)), best] for x in (net_gains, gains))
        relative_gains = best_gains * row_counts / (self._row_count * root_impurity)
        penalty = SizePenalty.create(noise, self._row_count, self._problem.settings.detail)
        min_bits = DESCRIPTION_BITS + self._target.label_count - 2 if noise == 1 else 1
        is_split = best_net_gains > min_bits * impurity_per_bit
        is_split &= relative_gains > MIN_GAIN_IN_ALPHAS * penalty.compute_alpha(TYPICAL_LEAF_COUNT)
        choices = {}
        for index, feature_index in zip(
            np.flatnonzero(is_split).tolist(), best[is_split].tolist(), strict=True
        ):
            bin_sides = self._histograms.select_feature(sides, feature_index)[index]
            bin_split = CodeSplit(np.flatnonzero(bin_sides == 0), np.flatnonzero(bin_sides == 1))
            choices[index] = _SelectedSplit(nodes[index], feature_index, bin_split)
        return choices, float(relative_gains[is_split].sum())

    def _split_nodes(self, choices: list[_SelectedSplit]) -> tuple[list[CodeSplit], list[_Node]]:
        """Return the exact split of each choice, and the children."""
        use_threads = sum(
            len(x.node.row_indices) for x in choices
        ) > MIN_ROWS_PER_THREADED_NODE * len(choices)
        row_codes = list(map_parallel(self._gather_codes, choices, use_threads))
        splits = self._refine_splits(choices, row_codes, use_threads)
        jobs = list(zip(choices, row_codes, splits, strict=True))
        pairs = map_parallel(lambda job: self._partition_rows(*job), jobs, use_threads)
        return splits, [child for pair in pairs for child in pair]

    def _gather_codes(self, choice: _SelectedSplit) -> IntArray:
        return self._features[choice.feature_index].codes.take(choice.node.row_indices)

    def _refine_splits(
        self, choices: list[_SelectedSplit], row_codes: list[IntArray], use_threads: bool
    ) -> list[CodeSplit]:
        """Convert bins to codes. A threshold is searched again within its two adjacent bins."""
        splits, pending = [], {}
        for index, (_, feature_index, sides) in enumerate(choices):
            if self._features[feature_index].is_ordered:
                left, right = sides.left_codes[-1], sides.right_codes[sides.right_codes > 0]
                pending[index] = int(left), int(right[0] if len(right) else left)
                splits.append(sides)
            else:
                bins = self._histograms.code_bins[feature_index]
                splits.append(CodeSplit(*(np.flatnonzero(np.isin(bins, side)) for side in sides)))
        if not pending:
            return splits

        def expand_boundary_bins(index: int) -> tuple[FloatArray, IntArray]:
            node, feature_index, _ = choices[index]
            return self._histograms.expand_bins(
                node.histogram, feature_index, pending[index], node.row_indices, row_codes[index]
            )

        counts, codes = zip(
            *map_parallel(expand_boundary_bins, list(pending), use_threads), strict=True
        )
        segments = np.repeat(np.arange(len(codes)), list(map(len, codes)))
        batch, histogram = self._histograms.drop_empty_bins(
            np.concatenate(counts, axis=1), segments, np.concatenate(codes)
        )
        is_right = self._search.find_threshold_sides(batch, histogram)[1]
        bounds = pairwise([*histogram.segment_offsets.tolist(), len(is_right)])
        for index, (start, stop) in zip(pending, bounds, strict=True):
            segment_codes, mask = histogram.codes[start:stop], is_right[start:stop]
            splits[index] = CodeSplit(segment_codes[~mask], segment_codes[mask])
        return splits

    def _partition_rows(
        self, choice: _SelectedSplit, codes: IntArray, split: CodeSplit
    ) -> list[_Node]:
        node, feature = choice.node, self._features[choice.feature_index]
        if feature.is_ordered:
            is_right = codes > int(split.left_codes[-1])
            if split.right_codes[0] == MISSING_CODE:
                is_right |= codes == MISSING_CODE
        else:
            lookup = np.zeros(len(feature.values), bool)
            lookup[split.right_codes] = True
            is_right = lookup.take(codes)
        rows = [node.row_indices.take(np.flatnonzero(mask)) for mask in (~is_right, is_right)]
        is_left_smaller = len(rows[0]) <= len(rows[1])
        smaller_histogram = self._count_rows(rows[0] if is_left_smaller else rows[1])
        larger_histogram = node.histogram - smaller_histogram
        return list(
            map(
                _Node,
                rows,
                (smaller_histogram, larger_histogram)
                if is_left_smaller
                else (larger_histogram, smaller_histogram),
                strict=True,
            )
        )

    def _count_rows(self, row_indices: IntArray) -> FloatArray:
        parts = [
            row_indices[x : x + ROWS_PER_CHUNK] for x in range(0, len(row_indices), ROWS_PER_CHUNK)
        ]
        return sum(map_parallel(self._histograms.count_rows, parts))

    def _assemble_tree(
        self, feature_indices: IntArray, splits: list[CodeSplit], leaves: IntArray
    ) -> Tree:
        parents = np.append(NO_PARENT, np.repeat(np.flatnonzero(feature_indices != NO_FEATURE), 2))
        topology = Topology(parent_indices=parents, feature_indices=feature_indices)
        statistics = compute_node_statistics(topology, leaves, self._problem.splitter.criterion)
        has_missing_rows = np.array(
            [False, *(x[0] == MISSING_CODE for split in splits for x in split)]
        )
        return assemble_binary_tree(topology, splits, self._features, statistics, has_missing_rows)
