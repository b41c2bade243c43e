"""A forest of extremely randomized trees (Geurts et al., 2006) that predicts out of bag."""

from dataclasses import dataclass
from functools import partial
from math import ceil

import numpy as np

from id3desk.common.arrays import BoolArray, FloatArray, IntArray
from id3desk.common.concurrency import map_parallel
from id3desk.common.progress import ProgressCallback, ignore_progress
from id3desk.training.criteria.base import Criterion, NodeBatch
from id3desk.training.criteria.factory import create_criterion
from id3desk.training.criteria.impurity import Entropy
from id3desk.training.dataset.dataset import Dataset
from id3desk.training.ensemble.binning import BinnedFeatures
from id3desk.training.ensemble.bitset_tree import (
    BitsetTree,
    build_threshold_masks,
    find_subset_masks,
    gather_bins,
    grow_bitset_trees,
    select_nodes,
)
from id3desk.training.splitting.candidates import SplitSearch
from id3desk.tree.topology import NO_FEATURE

TREE_COUNT = 100
MIN_TREE_COUNT = 20
SAMPLE_FRACTION = 0.7  # of the sampling units, without replacement
MAX_SAMPLE_ROWS = 5_000
ROWS_PER_TREE_BATCH = 35_000  # a batch of trees is the unit of parallel work
CANDIDATES_PER_SQRT_FEATURE = 2
MAX_DEPTH = 24
MAX_BINS_FOR_RANDOM_SPLIT = 3  # a random threshold reaches every subset of this many bins
MIN_REGRESSION_SPLIT_ROWS = 5


@dataclass(frozen=True, eq=False)
class _TreeBatch:
    trees: BitsetTree
    is_in_bag: BoolArray  # shape (trees, training rows)
    leaf_outputs: FloatArray  # shape (outputs, nodes)
    importances: FloatArray  # per feature, the total decrease in squared error


@dataclass(frozen=True, eq=False)
class Forest:
    tree_batches: list[_TreeBatch]

    @property
    def importances(self) -> FloatArray:
        """Each feature's fraction of the total decrease in squared error."""
        totals = np.sum([tree_batch.importances for tree_batch in self.tree_batches], axis=0)
        return totals / (totals.sum() or 1)

    def predict_out_of_bag(
        self, bins: IntArray, source_rows: IntArray, progress: ProgressCallback = ignore_progress
    ) -> FloatArray:
        """Return mean outputs, shape (outputs, rows), for `bins` of shape (features, rows).

        Row `i` is predicted only by the trees that never saw training row `source_rows[i]`.
        """
        row_count = len(source_rows)

        def sum_votes(tree_batch: _TreeBatch) -> FloatArray:
            roots, row_indices = np.nonzero(~tree_batch.is_in_bag.take(source_rows, axis=1))
            leaves = np.concatenate(
                [
                    tree_batch.trees.route_rows(bins, row_indices[part], roots[part])
                    for part in np.array_split(
                        np.arange(len(roots)), len(roots) // ROWS_PER_TREE_BATCH + 1
                    )
                ]
            )
            votes = [*(outputs.take(leaves) for outputs in tree_batch.leaf_outputs), None]
            return np.array([np.bincount(row_indices, vote, row_count) for vote in votes])

        totals = np.zeros((len(self.tree_batches[0].leaf_outputs) + 1, row_count))
        for count, votes in enumerate(map_parallel(sum_votes, self.tree_batches), 1):
            totals += votes
            progress(count / len(self.tree_batches))
        return totals[:-1] / np.maximum(totals[-1], 1)


def grow_forest(
    dataset: Dataset,
    features: BinnedFeatures,
    outputs: FloatArray,
    tree_count: int = TREE_COUNT,
    progress: ProgressCallback = ignore_progress,
) -> Forest:
    """Leaves predict the mean of `outputs`, shape (outputs, rows). Needs two sampling units.

    The result depends on the row order, so sort by `Dataset.find_canonical_order`.
    """
    rng = np.random.default_rng(0)
    units = dataset.unit_codes if dataset.has_shared_units else np.arange(len(dataset))
    unit_count = int(units.max()) + 1
    fraction = min(SAMPLE_FRACTION, MAX_SAMPLE_ROWS / len(dataset))
    bag_size = int(np.clip(round(fraction * unit_count), 1, unit_count - 1))
    # Consecutive trees rotate one permutation, so every unit is out of bag equally often.
    rotation_count = 10
    ranks = np.array(
        [rng.permutation(unit_count) for _ in range(ceil(tree_count / rotation_count))]
    )
    shifts = np.arange(rotation_count)[:, None] * unit_count // rotation_count
    rotated = ((ranks[:, None] + shifts) % unit_count).reshape(-1, unit_count)[:tree_count]
    is_in_bag = (rotated < bag_size).take(units, axis=1)
    batch_count = min(max(ceil(is_in_bag.sum() / ROWS_PER_TREE_BATCH), 2), tree_count)
    jobs = list(zip(np.array_split(is_in_bag, batch_count), rng.spawn(batch_count), strict=True))
    grow = partial(_grow_tree_batch, dataset, create_criterion(dataset, "gini"), features, outputs)
    tree_batches = []
    for tree_batch in map_parallel(lambda job: grow(*job), jobs):
        tree_batches.append(tree_batch)
        progress(len(tree_batches) / batch_count)
    return Forest(tree_batches)


def _grow_tree_batch(
    dataset: Dataset,
    criterion: Criterion,
    features: BinnedFeatures,
    outputs: FloatArray,
    is_in_bag: BoolArray,
    rng: np.random.Generator,
) -> _TreeBatch:
    splitter = _RandomSplitter(dataset, criterion, features, rng)
    root_rows = [np.flatnonzero(mask) for mask in is_in_bag]
    trees = grow_bitset_trees(features.bins, root_rows, splitter.split_level)
    roots, row_indices = np.nonzero(is_in_bag)
    leaves = trees.route_rows(features.bins, row_indices, roots)
    weights = dataset.row_weights[row_indices]
    sums = [np.bincount(leaves, weights * x, len(trees)) for x in (1, *outputs[:, row_indices])]
    node_weights, *output_sums = trees.sum_subtrees(np.array(sums).T).T
    means = np.array(output_sums) / node_weights
    explained = node_weights * np.einsum("ij,ij->j", means, means)
    decreases = (trees.sum_children(explained) - explained)[trees.is_split]
    importances = np.bincount(trees.feature_indices[trees.is_split], decreases, len(features.bins))
    return _TreeBatch(trees, is_in_bag, means, importances)


class _RandomSplitter:
    """Takes the best of a few random candidates at each node.

    An ordered feature gets a random threshold, and an unordered one its best subset.
    """

    def __init__(
        self,
        dataset: Dataset,
        criterion: Criterion,
        features: BinnedFeatures,
        rng: np.random.Generator,
    ) -> None:
        self._target_values, self._bins, self._rng = dataset.target_values, features.bins, rng
        self._min_split_rows = MIN_REGRESSION_SPLIT_ROWS if dataset.is_regression else 2
        self._criterion = criterion
        self._search = SplitSearch(criterion, 1, Entropy(len(dataset)))
        bin_counts = features.bin_counts
        has_threshold = features.is_ordered | (bin_counts <= MAX_BINS_FOR_RANDOM_SPLIT)
        self._bin_count = int(bin_counts[~has_threshold].max(initial=1))
        self._pools = [
            (np.flatnonzero(has_threshold), self._find_random_thresholds),
            (np.flatnonzero(~has_threshold), self._find_best_subsets),
        ]
        self._candidate_fraction = min(CANDIDATES_PER_SQRT_FEATURE / np.sqrt(len(bin_counts)), 0.8)

    def split_level(
        self, row_indices: IntArray, row_counts: IntArray, depth: int
    ) -> tuple[IntArray, IntArray]:
        """Implement `LevelSplitter`."""
        features = np.full(len(row_counts), NO_FEATURE)
        masks = np.zeros(len(row_counts), np.uint64)
        values, starts = self._target_values.take(row_indices), np.cumsum(row_counts) - row_counts
        is_open = np.minimum.reduceat(values, starts) < np.maximum.reduceat(values, starts)
        is_open &= (row_counts >= self._min_split_rows) & (depth < MAX_DEPTH)
        for _ in range(2):  # a second draw for the nodes whose candidates were all constant
            if not is_open.any():
                break
            batch = self._search.criterion.create_batch(
                *select_nodes(row_indices, row_counts, is_open)
            )
            features[is_open], masks[is_open] = self._split_batch(batch)
            is_open &= features == NO_FEATURE
        return features, masks

    def _split_batch(self, batch: NodeBatch) -> tuple[IntArray, IntArray]:
        results = []
        for pool, find_splits in self._pools:
            if len(pool):
                features = self._draw_features(pool, batch.node_count)
                row_features = np.repeat(features, batch.row_counts, axis=1)
                bins = gather_bins(self._bins, row_features, batch.row_indices)
                impurities, masks = find_splits(batch, bins)
                results.append(
                    (impurities.reshape(features.shape), features, masks.reshape(features.shape))
                )
        impurities, features, masks = map(np.concatenate, zip(*results, strict=True))
        # Small nodes often have ties, which must not favor the first pool.
        jittered = impurities + 1e-10 * self._rng.random(impurities.shape)
        best = jittered.argmin(axis=0), np.arange(batch.node_count)
        return np.where(np.isfinite(impurities[best]), features[best], NO_FEATURE), masks[best]

    def _draw_features(self, pool: IntArray, node_count: int) -> IntArray:
        """Return distinct features per node, shape (slots, nodes): windows of a permutation."""
        slots = np.arange(ceil(self._candidate_fraction * len(pool)))[:, None]
        positions = self._rng.integers(len(pool), size=node_count) + slots
        return self._rng.permutation(pool).take(positions, mode="wrap")

    def _find_random_thresholds(
        self, batch: NodeBatch, bins: IntArray
    ) -> tuple[FloatArray, IntArray]:
        starts = np.cumsum(batch.row_counts) - batch.row_counts
        maxima = np.maximum.reduceat(bins, starts, axis=1)
        # Subtracting 1 wraps the missing bin around to 255.
        minima = np.minimum.reduceat(bins - np.uint8(1), starts, axis=1) + np.uint8(1)
        fractions = 2 * self._rng.random(maxima.shape, np.float32)
        is_missing_right = (fractions >= 1) | (minima == maxima)
        last_left = minima + ((maxima - minima) * (fractions % 1)).astype(np.uint8)
        is_right = bins > np.repeat(last_left, batch.row_counts, axis=1)
        is_right |= (bins == 0) & np.repeat(is_missing_right, batch.row_counts, axis=1)
        split = self._criterion.compute_multiway_impurity(batch, is_right.view(np.uint8), 2)
        is_valid = split.sum_branches(split.branch_row_counts > 0) == 2
        impurities = np.where(is_valid, split.child_impurities, np.inf)
        return impurities, build_threshold_masks(last_left, is_missing_right)

    def _find_best_subsets(self, batch: NodeBatch, bins: IntArray) -> tuple[FloatArray, IntArray]:
        candidates, masks = find_subset_masks(self._search, batch, bins, self._bin_count)
        return candidates.child_impurities, masks
