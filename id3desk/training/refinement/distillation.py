"""Builds the transfer set: the training rows plus synthetic rows that a forest has labeled."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.common.progress import ProgressCallback, scale_progress
from id3desk.training.dataset.dataset import Dataset
from id3desk.training.ensemble.binning import BinnedFeatures
from id3desk.training.ensemble.bitset_tree import BitsetTree
from id3desk.training.ensemble.forest import (
    MAX_SAMPLE_ROWS,
    MIN_TREE_COUNT,
    TREE_COUNT,
    grow_forest,
)
from id3desk.training.refinement.objective import Objective
from id3desk.training.refinement.size_selection import NodeSums

MAX_SYNTHETIC_ROWS = 12_000
SYNTHETIC_ROWS_PER_ROW = 100
MAX_SYNTHETIC_CELLS = 600_000
MAX_FOREST_WORK = 1_500_000  # trees times rows per tree times the square root of the features
REPLACED_CELL_FRACTION = 0.28
SIMILAR_DONOR_FRACTION = 0.8
CHANCE_GAIN_PER_CATEGORY, FREE_CATEGORY_COUNT = 0.45, 8
REGRESSION_DONOR_STRATA = 4
MAX_REAL_WEIGHT, REAL_WEIGHT_DECAY = 0.45, 1.0  # the real rows count less as the noise grows


@dataclass(frozen=True, eq=False, kw_only=True)
class TransferSet:
    """The real rows come first."""

    objective: Objective
    features: BinnedFeatures
    outputs: FloatArray  # shape (outputs, rows)
    weights: FloatArray  # sum to 1
    real_weights: FloatArray  # per real row
    noise: float  # the forest's out-of-bag squared error, as a fraction of the variance
    correlation: float  # between the out-of-bag predictions and the target
    importances: FloatArray
    split_costs: FloatArray  # per feature, the relative loss that its best subset removes by chance

    @property
    def real_row_count(self) -> int:
        return len(self.real_weights)

    @cached_property
    def moments(self) -> FloatArray:
        return self.objective.compute_moments(self.outputs, self.weights)

    @cached_property
    def _real_moments(self) -> FloatArray:
        real_outputs = self.outputs[:, : self.real_row_count]
        return self.objective.compute_moments(real_outputs, self.real_weights)

    def sum_nodes(self, tree: BitsetTree) -> NodeSums:
        leaves = tree.route_rows(self.features.bins)
        real_leaves = leaves[: self.real_row_count]
        sums = [np.bincount(leaves, row, len(tree)) for row in self.moments]
        sums += [np.bincount(real_leaves, row, len(tree)) for row in (*self._real_moments, None)]
        totals, moment_count = tree.sum_subtrees(np.array(sums).T), len(self.moments)
        return NodeSums(totals[:, :moment_count], totals[:, moment_count:-1], totals[:, -1])


def build_transfer_set(
    dataset: Dataset, features: BinnedFeatures, objective: Objective, progress: ProgressCallback
) -> TransferSet:
    """`dataset` is in the order of `Dataset.find_canonical_order`."""
    feature_count, row_count = features.bins.shape
    observed, real_weights = objective.encode_outputs(dataset), dataset.row_weights
    work_per_tree = min(row_count, MAX_SAMPLE_ROWS) * np.sqrt(feature_count)
    tree_count = int(np.clip(MAX_FOREST_WORK // work_per_tree, MIN_TREE_COUNT, TREE_COUNT))
    forest = grow_forest(dataset, features, observed, tree_count, scale_progress(progress, 0, 0.7))
    source_rows, synthetic_bins = _generate_rows(dataset, features.bins)
    bins = np.ascontiguousarray(np.concatenate([features.bins, synthetic_bins], axis=1))
    predicted = forest.predict_out_of_bag(
        bins, np.append(np.arange(row_count), source_rows), scale_progress(progress, 0.7, 1)
    )
    correlation = _compute_correlation(predicted[:, :row_count], observed)
    outputs = objective.calibrate(predicted, observed)
    noise = min(
        np.square(outputs[:, :row_count] - observed).mean() / observed.var(axis=1).mean(), 1
    )
    outputs[:, :row_count] = observed
    real_fraction = MAX_REAL_WEIGHT * np.exp(-REAL_WEIGHT_DECAY * noise)
    excess_counts = (
        np.maximum(features.bin_counts - 1 - FREE_CATEGORY_COUNT, 0) * ~features.is_ordered
    )
    synthetic_weights = real_weights[source_rows]
    weights = np.append(
        real_fraction * real_weights / real_weights.sum(),
        (1 - real_fraction) * synthetic_weights / synthetic_weights.sum(),
    )
    return TransferSet(
        objective=objective,
        features=BinnedFeatures(bins, features.code_bins, features.is_ordered),
        outputs=outputs,
        weights=weights,
        real_weights=real_weights,
        noise=float(noise),
        correlation=correlation,
        importances=forest.importances,
        split_costs=CHANCE_GAIN_PER_CATEGORY * excess_counts * noise / dataset.effective_size,
    )


def _generate_rows(dataset: Dataset, bins: IntArray) -> tuple[IntArray, IntArray]:
    """Copy training rows, replacing some cells from a donor row. Returns source rows and bins."""
    feature_count, row_count = bins.shape
    rng = np.random.default_rng(1)
    count = min(
        MAX_SYNTHETIC_ROWS, SYNTHETIC_ROWS_PER_ROW * row_count, MAX_SYNTHETIC_CELLS // feature_count
    )
    source_rows = np.resize(rng.permutation(row_count), count)
    strata = dataset.compute_strata(REGRESSION_DONOR_STRATA)
    sizes, source_strata = np.bincount(strata), strata[source_rows]
    positions = (np.cumsum(sizes) - sizes)[source_strata] + rng.integers(sizes[source_strata])
    donor_rows = np.where(
        rng.random(count) < SIMILAR_DONOR_FRACTION,
        np.argsort(strata, kind="stable")[positions],
        rng.integers(row_count, size=count),
    )
    is_replaced = rng.random((feature_count, count), np.float32) < REPLACED_CELL_FRACTION
    return source_rows, np.where(is_replaced, bins[:, donor_rows], bins[:, source_rows])


def _compute_correlation(predicted: FloatArray, observed: FloatArray) -> float:
    first, second = (x - x.mean(axis=1, keepdims=True) for x in (predicted, observed))
    norm = np.sqrt(np.square(first).sum() * np.square(second).sum())
    return float((first * second).sum() / max(norm, 1e-300))
