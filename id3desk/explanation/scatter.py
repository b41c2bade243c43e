"""The rows of a regression node as points, with the mean of each branch of a split."""

from typing import NamedTuple

import numpy as np

from id3desk.common.arrays import FloatArray
from id3desk.explanation.split_analysis import SplitAnalysis
from id3desk.training.dataset.feature import MISSING_CODE
from id3desk.training.dataset.folds import route_dataset_rows
from id3desk.tree.model import TreeModel
from id3desk.tree.nodes import SplitType

MAX_POINT_COUNT = 600
JITTER_WIDTH = 0.7


class SplitScatter(NamedTuple):
    """For a split without a threshold, x is the branch index plus jitter."""

    x: FloatArray
    y: FloatArray
    x_range: tuple[float, float]
    boundary: float  # the x that separates the two branches
    means: tuple[float, float]
    has_threshold: bool


def compute_scatter(analysis: SplitAnalysis, stump: TreeModel) -> SplitScatter:
    """Return at most `MAX_POINT_COUNT` rows. With a threshold, missing values are left out."""
    dataset, tree, row_indices = analysis.training_result.dataset, stump.tree, analysis.row_indices
    feature, rng = dataset.features[tree.feature_indices[0]], np.random.default_rng(0)
    has_threshold = bool(tree.split_types[0] == SplitType.THRESHOLD)
    x_range, boundary = (-0.5, 1.5), 0.5
    if has_threshold:
        row_indices = row_indices[feature.codes[row_indices] != MISSING_CODE]
        boundary = float(tree.thresholds[0])
        values = np.append(feature.values[feature.codes[row_indices]], boundary)
        x_range = float(values.min()), float(values.max())
    if len(row_indices) > MAX_POINT_COUNT:
        row_indices = rng.choice(row_indices, MAX_POINT_COUNT, replace=False)
    if has_threshold:
        x = feature.values[feature.codes[row_indices]]
    else:
        branches = route_dataset_rows(tree, dataset, row_indices) - 1
        x = branches + JITTER_WIDTH * (rng.random(len(row_indices)) - 0.5)
    left_mean, right_mean = stump.moments.means[1:].tolist()
    y = dataset.target_values[row_indices]
    return SplitScatter(x, y, x_range, boundary, (left_mean, right_mean), has_threshold)
