"""What a forest says about a dataset: how well it predicts, and which features it relies on."""

from typing import NamedTuple

import numpy as np

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.common.progress import ProgressCallback, ignore_progress, scale_progress
from id3desk.training.dataset.dataset import Dataset
from id3desk.training.dataset.folds import sample_rows
from id3desk.training.ensemble.binning import bin_features
from id3desk.training.ensemble.forest import TREE_COUNT, grow_forest

MAX_ROWS = 30_000
MAX_OUTPUT_CELLS = 1_000_000  # rows times classes


class ForestSummary(NamedTuple):
    tree_count: int
    row_indices: IntArray  # the dataset's rows, or a sample of a large one
    outputs: FloatArray  # out-of-bag class probabilities (rows, classes), or predictions (rows, 1)
    importances: FloatArray  # per feature; they sum to 1


def summarize_forest(
    dataset: Dataset, progress: ProgressCallback = ignore_progress
) -> ForestSummary | None:
    """Return None if `dataset` has no features or only one sampling unit."""
    max_rows = min(MAX_ROWS, MAX_OUTPUT_CELLS // max(len(dataset.classes), 1))
    row_indices = sample_rows(dataset, max_rows, seed=4)
    row_indices = row_indices[dataset.take_rows(row_indices).find_canonical_order()]
    sample = dataset.take_rows(row_indices)
    if not sample.features or sample.unit_count < 2:
        return None
    features = bin_features(sample.features)
    values = sample.target_values
    center = values.mean() if sample.is_regression else 0.0
    outputs = (
        (values - center)[None] if sample.is_regression else np.eye(len(sample.classes))[:, values]
    )
    forest = grow_forest(sample, features, outputs, TREE_COUNT, scale_progress(progress, 0, 0.8))
    predicted = forest.predict_out_of_bag(
        features.bins, np.arange(len(sample)), scale_progress(progress, 0.8, 1)
    )
    return ForestSummary(TREE_COUNT, row_indices, predicted.T + center, forest.importances)
