"""Integrity checks for a model decoded from an untrusted file. Each raises ValueError."""

from typing import Any

import numpy as np

from id3desk.tree.feature import Feature
from id3desk.tree.io.schema import ModelFile
from id3desk.tree.nodes import SplitType, StopReason, Tree
from id3desk.tree.routing import combine_category_keys
from id3desk.tree.statistics import TargetMoments

WEIGHT_SUM_TOLERANCE = 1e-4  # of the total weight; training rounds weights to fixed point


def validate_metadata(model_file: ModelFile[Any]) -> None:
    classes, features = model_file.classes, model_file.features
    if len(set(classes)) != len(classes):
        raise ValueError("its classes are not distinct")
    if model_file.numeric_target is not None:
        _validate_numeric_target(model_file, model_file.numeric_target)
    elif model_file.errors is not None:
        raise ValueError("it has classes, but the errors of a regression")
    if any(feature.is_ordinal and feature.column_type != "category" for feature in features):
        raise ValueError("an ordered column does not have the kind “category”")
    if len({feature.name for feature in features}) != len(features):
        raise ValueError("two columns have the same name")
    if model_file.settings.method is None:
        raise ValueError("its settings name no method")
    if any(feature.column_type == "identifier" for feature in features):
        raise ValueError("a column has the kind “identifier”")


def _validate_numeric_target(model_file: ModelFile[Any], target: Feature) -> None:
    if model_file.classes or model_file.accuracy is not None:
        raise ValueError("it has a numeric target, but also classes or their accuracy")
    if target.column_type != "number" or target.name != model_file.target_name:
        raise ValueError("its numeric target is not the number column that it predicts")
    if target.min_value is None or target.max_value is None or target.min_value > target.max_value:
        raise ValueError("its numeric target has no valid range")


def _validate_moments(moments: TargetMoments) -> None:
    assert moments.intervals is not None and moments.histograms is not None
    lower, upper = moments.intervals.T
    if ((moments.predictions < lower) | (moments.predictions > upper)).any():
        raise ValueError("a node's answer is outside its interval")
    if (moments.histograms.sum(axis=1) != moments.row_counts).any():
        raise ValueError("a node's histogram does not add up to its rows")


def validate_tree(tree: Tree) -> None:
    """Check that `tree` is a single tree in breadth-first order with consistent splits."""
    if (np.diff(tree.parent_indices) < 0).any() or (tree.parent_indices[1:] < 0).any():
        raise ValueError("its nodes are out of order")
    child_counts = np.diff(tree.child_offsets)
    is_binary = tree.is_split & (tree.split_types != SplitType.CATEGORY)
    if (tree.is_split != (child_counts > 0)).any() or (child_counts[is_binary] != 2).any():
        raise ValueError("a node has the wrong number of branches")
    if (tree.sum_children(tree.row_counts) != tree.row_counts)[tree.is_split].any():
        raise ValueError("its row counts do not add up")
    weights = tree.statistics.weights
    weight_errors = np.abs(tree.sum_children(weights) - weights)[tree.is_split]
    if not (weight_errors <= WEIGHT_SUM_TOLERANCE * weights[0]).all():
        raise ValueError("its weights do not add up")
    if isinstance(tree.statistics, TargetMoments):
        _validate_moments(tree.statistics)
    missing_branch_counts = tree.sum_children(tree.is_missing_branch)
    category_keys = combine_category_keys(
        tree.parent_indices[tree.branch_categories.segment_indices], tree.branch_categories.items
    )
    if (
        (missing_branch_counts > 1).any()
        or (missing_branch_counts[is_binary] != 1).any()
        or tree.is_missing_branch[0]
        or (np.diff(np.sort(category_keys)) == 0).any()
    ):
        raise ValueError("a value does not select exactly one branch")
    if (tree.is_split != (tree.stop_reasons == StopReason.NONE)).any():
        raise ValueError("a leaf has no stop reason, or a split has one")
