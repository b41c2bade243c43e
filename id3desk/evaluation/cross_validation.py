"""Cross-validates the whole training procedure, including pruning."""

from collections.abc import Callable
from math import ceil
from typing import NamedTuple

import msgspec
import numpy as np

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.common.progress import ProgressCallback, ignore_progress, scale_progress
from id3desk.evaluation.costs import build_relative_cost_target, has_unequal_costs
from id3desk.evaluation.predictions import ValidationPredictions, build_predictions
from id3desk.training.dataset.dataset import Dataset
from id3desk.training.dataset.folds import assign_folds, route_dataset_rows, sample_rows
from id3desk.training.overrides import pin_override_paths
from id3desk.training.pruning.cost_complexity import compute_loss_reductions
from id3desk.training.pruning.sequence import UnprunedTree
from id3desk.training.trainer import TrainingResult, train_tree
from id3desk.tree.model import TreeModel
from id3desk.tree.targets import NumericTarget, Target

FOLD_COUNT = 10
HOLDOUT_ROW_THRESHOLD = 20_000  # above it, one fold estimates accuracy to about a percentage point
MIN_VALIDATION_UNIT_COUNT = 300  # so that a large table of few groups still gets several folds
MAX_SIZE_CURVE_POINTS = 40
MAX_TRAINING_ERROR_ROWS = 50_000

# Receives the predictions of the finished folds, their number, and the number of all folds.
type FoldCallback = Callable[[ValidationPredictions, int, int], object]


class SizeCurve(NamedTuple):
    """The score at each leaf count: accuracy, mean cost per row, or mean absolute error."""

    leaf_counts: IntArray
    training_scores: FloatArray
    validation_scores: FloatArray


class TopSplits(NamedTuple):
    """The names of the features that a tree splits on first."""

    root: str | None
    second_level: tuple[str, ...]


class CrossValidationResult(NamedTuple):
    predictions: ValidationPredictions
    size_curve: SizeCurve
    method_description: str
    fold_splits: tuple[TopSplits, ...]


class _AbsoluteErrorTarget(NumericTarget):
    def compute_losses(self, predictions: FloatArray, observed: FloatArray) -> FloatArray:
        return np.abs(predictions - observed)


def cross_validate(
    training_result: TrainingResult,
    progress: ProgressCallback = ignore_progress,
    on_fold_finished: FoldCallback | None = None,
) -> CrossValidationResult:
    """Retrain without each fold and predict its rows. The dataset needs two sampling units.

    The folds depend only on the rows, so all methods are compared on the same folds.
    `on_fold_finished` is called after each fold but the last.
    """
    model, dataset = training_result.model, training_result.source_dataset
    settings = msgspec.structs.replace(
        model.settings, overrides=pin_override_paths(model, training_result.override_nodes)
    )
    row_folds, fold_count = assign_folds(dataset, FOLD_COUNT, seed=0), _count_used_folds(dataset)
    target: Target = (
        _AbsoluteErrorTarget() if model.is_regression else build_relative_cost_target(model)
    )
    leaf_counts = _select_leaf_counts(training_result)
    total_losses, parts, fold_splits = np.zeros(len(leaf_counts)), [], []
    for fold_index in range(fold_count):
        row_indices = np.flatnonzero(row_folds == fold_index)
        fold_result = train_tree(
            dataset.take_rows(np.flatnonzero(row_folds != fold_index)),
            settings,
            scale_progress(progress, fold_index / fold_count, (fold_index + 1) / fold_count),
        )
        total_losses += _sum_losses(fold_result.unpruned, target, dataset, row_indices, leaf_counts)
        parts.append(_predict_rows(fold_result.model, dataset, row_indices))
        fold_splits.append(find_top_splits(fold_result.model))
        predictions = type(parts[0]).concatenate(parts)
        if on_fold_finished and len(parts) < fold_count:
            on_fold_finished(predictions, len(parts), fold_count)
    losses = (
        _compute_training_losses(training_result, target, leaf_counts),
        total_losses / predictions.row_weights.sum(),
    )
    if not (model.is_regression or has_unequal_costs(model)):
        losses = 1 - losses[0], 1 - losses[1]
    return CrossValidationResult(
        predictions=predictions,
        size_curve=SizeCurve(leaf_counts, *losses),
        method_description=_describe_method(dataset, fold_count, len(predictions)),
        fold_splits=tuple(fold_splits),
    )


def find_top_splits(model: TreeModel) -> TopSplits:
    root = model.get_split_feature(0)
    children = map(model.get_split_feature, range(*model.tree.child_offsets[:2]))
    names = dict.fromkeys(feature.name for feature in children if feature)
    return TopSplits(root.name if root else None, tuple(names))


def _predict_rows(
    model: TreeModel, dataset: Dataset, row_indices: IntArray
) -> ValidationPredictions:
    """The result is ordered by content, so that its sums do not depend on the order of the rows."""
    terminal_nodes = route_dataset_rows(model.tree, dataset, row_indices)
    keys = dataset.row_weights, dataset.target_values, dataset.unit_keys
    order = np.lexsort([terminal_nodes, *(key[row_indices] for key in keys)])
    row_indices = row_indices[order]
    return build_predictions(
        model,
        terminal_nodes[order],
        dataset.target_values[row_indices],
        table_row_indices=dataset.table_row_indices[row_indices],
        weights=None if dataset.weights is None else dataset.weights[row_indices],
        unit_codes=dataset.unit_codes[row_indices] if dataset.has_shared_units else None,
    )


def _count_used_folds(dataset: Dataset) -> int:
    fold_count = min(FOLD_COUNT, dataset.unit_count)
    if len(dataset) <= HOLDOUT_ROW_THRESHOLD:
        return fold_count
    if not dataset.has_shared_units:
        return 1
    required_fraction = MIN_VALIDATION_UNIT_COUNT / dataset.unit_count
    return min(fold_count, ceil(FOLD_COUNT * required_fraction))


def _describe_method(dataset: Dataset, fold_count: int, row_count: int) -> str:
    """Return a noun phrase for the validation scheme, which predicted `row_count` rows."""
    if fold_count == 1:
        scheme = f"a tree grown without {row_count:,} of the rows, tried on those rows (a hold-out)"
    elif row_count < len(dataset):
        scheme = (
            f"{fold_count} trees, each grown without a part of the rows and tried on that part "
            f"({fold_count} of {FOLD_COUNT} folds)"
        )
    else:
        scheme = (
            f"{fold_count} trees, each grown without a part of the rows and tried on that part "
            f"({fold_count}-fold cross-validation)"
        )
    if dataset.weights is not None:
        scheme += ", using the row weights"
    if dataset.group_name:
        return f"{scheme}, with the rows of each {dataset.group_name} kept together"
    if copy_count := dataset.copied_row_count:
        return f"{scheme}, with copies kept together ({copy_count:,} of the rows are copies)"
    return scheme


def _select_leaf_counts(training_result: TrainingResult) -> IntArray:
    """Return attainable leaf counts, geometrically spaced, including the model's own."""
    unpruned = training_result.unpruned
    grid = np.geomspace(1, unpruned.leaf_counts[-1] + 0.5, MAX_SIZE_CURVE_POINTS)
    split_counts = unpruned.count_splits_within(np.append(grid, training_result.model.leaf_count))
    return np.unique(unpruned.leaf_counts[split_counts])


def _sum_reductions(
    unpruned: UnprunedTree, loss_reductions: FloatArray, leaf_counts: IntArray
) -> FloatArray:
    """Sum the per-node `loss_reductions` over the splits that remain at each of `leaf_counts`."""
    cumulative = np.append(0, loss_reductions[unpruned.ranked_splits].cumsum())
    return cumulative[unpruned.count_splits_within(leaf_counts)]


def _sum_losses(
    unpruned: UnprunedTree,
    target: Target,
    dataset: Dataset,
    row_indices: IntArray,
    leaf_counts: IntArray,
) -> FloatArray:
    """Return the weighted loss of the rows at `row_indices`, at each of `leaf_counts`."""
    root_loss, loss_reductions = compute_loss_reductions(
        unpruned.tree,
        target,
        route_dataset_rows(unpruned.tree, dataset, row_indices),
        dataset.target_values[row_indices],
        dataset.row_weights[row_indices],
    )
    return np.maximum(root_loss - _sum_reductions(unpruned, loss_reductions, leaf_counts), 0)


def _compute_training_losses(
    training_result: TrainingResult, target: Target, leaf_counts: IntArray
) -> FloatArray:
    """Return the mean loss per training row at each of `leaf_counts`."""
    unpruned, dataset = training_result.unpruned, training_result.dataset
    if dataset.is_regression:  # node statistics do not determine the absolute error
        row_indices = sample_rows(dataset, MAX_TRAINING_ERROR_ROWS, seed=5)
        losses = _sum_losses(unpruned, target, dataset, row_indices, leaf_counts)
        return np.asarray(losses / dataset.row_weights[row_indices].sum())
    tree = unpruned.tree
    risks = target.compute_risk(tree.statistics)
    reductions = _sum_reductions(unpruned, risks - tree.sum_children(risks), leaf_counts)
    return np.maximum(risks[0] - reductions, 0) / tree.statistics.weights[0]
