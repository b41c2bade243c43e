"""The target in a form whose histograms can be added and subtracted between nodes.

A histogram has shape (planes, bins, labels). Plane 0 counts the rows, and each further plane sums
one row of `summands`.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.training.criteria.base import BinaryCriterion
from id3desk.training.criteria.impurity import quantize_weights
from id3desk.training.criteria.regression import (
    RegressionBatch,
    RegressionCriterion,
)
from id3desk.training.criteria.soft_labels import SoftLabelCriterion
from id3desk.training.criteria.sum_histogram import SumBatch
from id3desk.training.dataset.dataset import Dataset

NO_ROWS = np.empty(0)


@dataclass(frozen=True, eq=False, kw_only=True)
class AdditiveTarget:
    labels: IntArray  # per row
    label_count: int
    summands: FloatArray  # shape (planes - 1, rows), with integer values
    criterion: BinaryCriterion
    # From a histogram to the sums of a `SumHistogram`, shape (channels, bins).
    get_sums: Callable[[FloatArray], FloatArray]
    # From row counts and sums to a batch that has no rows of its own.
    create_batch: Callable[[IntArray, FloatArray], SumBatch]
    root_variance: float | None = None  # for regression, in the criterion's units


def create_additive_target(dataset: Dataset) -> AdditiveTarget:
    weights = None if dataset.weights is None else quantize_weights(dataset.weights)[0]
    if dataset.is_regression:
        return _create_numeric_target(dataset.target_values, weights)

    def create_batch(row_counts: IntArray, sums: FloatArray) -> SumBatch:
        return SumBatch(
            row_indices=NO_ROWS, row_counts=row_counts, summands=NO_ROWS, node_sums=sums
        )

    return AdditiveTarget(
        labels=dataset.target_values,
        label_count=len(dataset.classes),
        summands=np.empty((0, len(dataset))) if weights is None else weights[None].astype(float),
        criterion=SoftLabelCriterion(NO_ROWS),
        get_sums=lambda histogram: np.ascontiguousarray(histogram[-1].T),
        create_batch=create_batch,
    )


def _create_numeric_target(values: FloatArray, weights: IntArray | None) -> AdditiveTarget:
    criterion = RegressionCriterion(values=values, weights=weights)
    root = criterion.create_batch(np.arange(len(values)), np.array([len(values)]))

    def create_batch(row_counts: IntArray, sums: FloatArray) -> SumBatch:
        # The sum of squares cancels out of every impurity decrease.
        return RegressionBatch(
            row_indices=NO_ROWS,
            row_counts=row_counts,
            summands=NO_ROWS,
            node_sums=sums,
            values=NO_ROWS,
            node_square_sums=np.zeros(len(row_counts)),
            unit_weights=np.repeat(root.unit_weights, len(row_counts)),
        )

    return AdditiveTarget(
        labels=np.zeros(len(values), np.uint8),
        label_count=1,
        summands=root.summands,
        criterion=criterion,
        get_sums=lambda histogram: histogram[1:, :, 0],
        create_batch=create_batch,
        root_variance=float(criterion.compute_node_impurity(root)[0]),
    )
