"""The warnings that accompany an estimate."""

from collections.abc import Iterator

import numpy as np

from id3desk.common.formatting import format_count, format_list, format_percent
from id3desk.evaluation.costs import build_relative_cost_target, has_unequal_costs
from id3desk.evaluation.intervals import compute_effective_size
from id3desk.evaluation.metrics import estimate_accuracy, estimate_mae
from id3desk.evaluation.predictions import NumericPredictions, ValidationPredictions
from id3desk.evaluation.summary import (
    MIN_EVALUATION_ROW_COUNT,
    compute_training_accuracy,
    describe_target_leakage,
    describe_too_few_groups,
    describe_too_few_rows,
    format_error,
)
from id3desk.evaluation.units import derive_unit_noun
from id3desk.table.analysis.target_leakage import is_target_leakage
from id3desk.tree.model import TreeModel
from id3desk.tree.nodes import StopReason
from id3desk.tree.targets import ClassTarget, Target

MIN_GROUP_COUNT = 5  # with fewer, the variance between groups cannot be estimated
_MIN_LEAKAGE_LOSS_RATIO = 25  # baseline loss per validation loss, to suspect leakage
_MAX_MEMORIZED_ERROR_RATIO = 0.5  # training error per validation error
_MIN_COVERAGE = 0.7  # of the 80% prediction intervals
_MIN_OUTLIER_ERROR_FRACTION = 0.5  # of the squared error, in one row


def find_leaking_feature(model: TreeModel, predictions: ValidationPredictions) -> str | None:
    """Return the name of the root's split feature, if its splits alone are target leakage."""
    tree, feature = model.tree, model.get_split_feature(0)
    if feature is None or len(predictions) < MIN_EVALUATION_ROW_COUNT:
        return None
    target: Target = model.target
    if not model.is_regression:
        label_count = max(len(model.classes), int(predictions.observed.max()) + 1)
        target = ClassTarget(model.classes, np.ones(label_count))
    subtree = tree.prune_nodes(tree.feature_indices == tree.feature_indices[0], StopReason.PRUNED)
    risks = target.compute_risk(subtree.statistics)
    losses = target.compute_losses(predictions.predicted, predictions.observed)
    baseline_loss = risks[0] / tree.statistics.weights[0]
    if _MIN_LEAKAGE_LOSS_RATIO * predictions.compute_mean(losses) > baseline_loss:
        return None
    return feature.name if is_target_leakage(risks[subtree.is_leaf].sum(), risks[0]) else None


def describe_insufficient_data(
    model: TreeModel, predictions: ValidationPredictions, group_name: str | None
) -> tuple[str, str] | None:
    """Return a headline and advice if the data supports no estimate."""
    if model.tree.statistics.is_pure[0]:
        other_rows = "with other values" if model.is_regression else "of another class"
        return (
            f"Every row is {model.get_prediction_text(0)}: there is nothing to tell apart",
            f"Add rows {other_rows}, or predict another column.",
        )
    if group_name and predictions.unit_count < MIN_GROUP_COUNT:
        return (
            describe_too_few_groups(predictions.unit_count, group_name),
            f"At least {MIN_GROUP_COUNT} {derive_unit_noun(group_name)} are needed, and hundreds "
            "are better.",
        )
    row_count = len(predictions)
    sample_size = row_count if group_name else predictions.unit_count
    if sample_size >= MIN_EVALUATION_ROW_COUNT:
        return None
    if model.is_regression:
        outcome = f"typically off by {format_error(model, estimate_mae(predictions).value)} on"
    else:
        outcome = f"right on {np.count_nonzero(predictions.predicted == predictions.observed)} of"
    return (
        describe_too_few_rows(sample_size, has_copies=sample_size < row_count),
        f"The tree was {outcome} these {row_count} rows, which could be luck either way. "
        f"At least {MIN_EVALUATION_ROW_COUNT} are needed, and hundreds are better.",
    )


def iterate_caveats(
    model: TreeModel,
    predictions: ValidationPredictions,
    is_test_set: bool,
    training_error: float | None,
) -> Iterator[str]:
    """See `build_estimate` for the parameters."""
    if feature_name := find_leaking_feature(model, predictions):
        yield describe_target_leakage(feature_name)
    effective_size = round(compute_effective_size(predictions.row_weights, None))
    if effective_size < MIN_EVALUATION_ROW_COUNT <= len(predictions):
        yield (
            f"The weights are so uneven that these {len(predictions):,} rows tell as much as "
            f"{effective_size} would: too few to judge accuracy well."
        )
    if not isinstance(predictions, NumericPredictions):
        yield from _iterate_class_caveats(model, predictions)
    elif len(predictions) >= MIN_EVALUATION_ROW_COUNT:
        yield from _iterate_regression_caveats(model, predictions, training_error)
    if model.tree.is_overridden.any() and not is_test_set:
        yield (
            "The tree was steered by hand. Choices made while looking at these rows flatter it; "
            "a test on a separate file is fairer."
        )
    if model.settings.max_leaves is not None and not is_test_set:
        yield "The size was picked while looking at these rows, which flatters the tree a little."
    if model.excluded_row_count:
        reason = f"a blank {model.target_name}{' or a weight of 0' if model.is_weighted else ''}"
        yield f"Left out for {reason}: {format_count(model.excluded_row_count, 'row')}."


def _iterate_class_caveats(model: TreeModel, predictions: ValidationPredictions) -> Iterator[str]:
    accuracy = estimate_accuracy(predictions)
    leaf_counts = np.bincount(model.predictions[model.tree.is_leaf], minlength=len(model.classes))
    if unpredicted := [model.classes[label] for label in np.flatnonzero(leaf_counts == 0)]:
        yield (
            f"The tree never answers {format_list(unpredicted, 'or', max_items=5)}. If such rows "
            "matter, make missing them cost more under Options."
        )
    training_accuracy = compute_training_accuracy(model)
    min_overfitting_gap = min(0.1, max(0.05, 2 * (1 - training_accuracy)))
    is_overfitted = (
        model.leaf_count > 1
        and training_accuracy - accuracy.value >= min_overfitting_gap
        and training_accuracy > accuracy.high
    )
    if is_overfitted and len(predictions) >= MIN_EVALUATION_ROW_COUNT:
        yield (
            f"The tree has memorised its rows: it is right on {format_percent(training_accuracy)} "
            f"of them, but on {format_percent(accuracy.value)} of new ones. A smaller tree may do "
            "as well or better."
        )
    if has_unequal_costs(model):
        relative_costs = build_relative_cost_target(model).costs
        cost_phrases = [
            f"{model.classes[label]} {relative_costs[label]:,.4g} times"
            for label in np.argsort(-relative_costs, kind="stable")
            if relative_costs[label] > 1
        ]
        yield (
            f"Some misses are set to cost more ({format_list(cost_phrases, max_items=4)} as much), "
            "so the tree is judged by the cost of its mistakes: the cheapest counts 1, and a lower "
            f"cost is better. It is right on {format_percent(accuracy.value)} of new rows."
        )


def _iterate_regression_caveats(
    model: TreeModel, predictions: NumericPredictions, training_error: float | None
) -> Iterator[str]:
    error = estimate_mae(predictions)
    max_memorized_error = min(_MAX_MEMORIZED_ERROR_RATIO * error.value, error.low)
    if model.leaf_count > 1 and training_error is not None and training_error < max_memorized_error:
        yield (
            "The tree has memorised its rows: it is typically off by "
            f"{format_error(model, training_error)} on them, but by "
            f"{format_error(model, error.value)} on new ones. A smaller tree may do as well or "
            "better."
        )
    coverage = predictions.estimate_proportion(predictions.is_covered)
    if coverage.value < _MIN_COVERAGE and coverage.high < 0.8:
        yield (
            f"The 80% intervals are too narrow: they hold {format_percent(coverage.value)} of the "
            "new rows."
        )
    squared_errors = predictions.row_weights * predictions.residuals**2
    index = squared_errors.argmax()
    if squared_errors[index] > _MIN_OUTLIER_ERROR_FRACTION * squared_errors.sum():
        yield (
            f"One row, where {model.target_name} is far from the prediction, causes "
            f"{format_percent(squared_errors[index] / squared_errors.sum())} of the squared error "
            "behind RMSE and R². Check it among the rows missed most."
        )
