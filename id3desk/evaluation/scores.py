"""The one score by which models are compared: accuracy, cost or mean absolute error."""

from typing import NamedTuple

import numpy as np

from id3desk.common.formatting import format_count
from id3desk.common.progress import ProgressCallback, ignore_progress
from id3desk.evaluation.costs import estimate_cost, format_cost, has_unequal_costs
from id3desk.evaluation.metrics import estimate_accuracy, estimate_mae
from id3desk.evaluation.predictions import ValidationPredictions
from id3desk.evaluation.summary import format_error, format_frequency, select_frequency_scale
from id3desk.training.ensemble.summary import summarize_forest
from id3desk.training.trainer import TrainingResult
from id3desk.tree.accuracy import Metric
from id3desk.tree.model import TreeModel


class ForestResult(NamedTuple):
    tree_count: int
    score: Metric  # out of bag
    importances: list[tuple[str, float]]  # feature names and fractions, the largest first


def estimate_score(model: TreeModel, predictions: ValidationPredictions) -> Metric:
    if model.is_regression:
        return estimate_mae(predictions)
    if cost := estimate_cost(model, predictions):
        return Metric(cost.mean, cost.interval_lower, cost.interval_upper)
    return estimate_accuracy(predictions)


def get_score_title(model: TreeModel, population: str = "new rows") -> str:
    if model.is_regression:
        return f"Typical error on {population}"
    return f"Cost per 100 {population}" if has_unequal_costs(model) else f"Right on {population}"


def format_score(model: TreeModel, value: float) -> str:
    if model.is_regression:
        return format_error(model, value)
    return format_cost(value) if has_unequal_costs(model) else f"{value:.1%}"


def format_score_with_margin(model: TreeModel, score: Metric | None) -> str:
    """Return the score ± half the width of its interval, or a dash for None."""
    if score is None:
        return "–"
    margin = (score.high - score.low) / 2
    if model.is_regression:
        margin_text = format_error(model, float(f"{margin:.2g}"))
    else:
        margin_text = format_cost(margin) if has_unequal_costs(model) else f"{margin * 100:.1f}"
    return f"{format_score(model, score.value)} ± {margin_text}"


def describe_provisional_score(
    model: TreeModel, predictions: ValidationPredictions, finished_count: int, fold_count: int
) -> str:
    """Return a headline for the first `finished_count` folds. It omits any significance claim."""
    value = estimate_score(model, predictions).value
    if model.is_regression:
        score_text = f"typically off by {format_error(model, value)}"
    elif has_unequal_costs(model):
        score_text = f"mistakes cost {format_cost(value)} per 100 rows"
    else:
        score_text = f"right {format_frequency(value)} times in 100"
    return f"Provisional: {score_text} ({finished_count} of {fold_count} folds)"


def evaluate_forest(
    training_result: TrainingResult, progress: ProgressCallback = ignore_progress
) -> ForestResult | None:
    """Score a forest as the model is scored. None without features or a second sampling unit."""
    model, dataset = training_result.model, training_result.source_dataset
    summary = summarize_forest(dataset, progress)
    if summary is None:
        return None
    row_indices, outputs = summary.row_indices, summary.outputs
    predictions = ValidationPredictions(
        table_row_indices=dataset.table_row_indices[row_indices],
        observed=dataset.target_values[row_indices],
        predicted=(
            outputs[:, 0] if model.is_regression else (outputs * model.class_costs).argmax(axis=1)
        ),
        weights=None if dataset.weights is None else dataset.weights[row_indices],
        unit_codes=dataset.unit_codes[row_indices] if dataset.has_shared_units else None,
    )
    importances = [
        (dataset.features[index].feature.name, float(summary.importances[index]))
        for index in np.argsort(-summary.importances, kind="stable")
    ]
    return ForestResult(summary.tree_count, estimate_score(model, predictions), importances)


def describe_forest(model: TreeModel, score: Metric, forest: ForestResult) -> str:
    """Set the model's cross-validated `score` beside the forest's."""
    subject = f"A forest of {forest.tree_count} trees"
    rules = format_count(model.leaf_count, "rule")
    values = forest.score.value, score.value
    if model.is_regression or has_unequal_costs(model):
        forest_text, tree_text = (format_score(model, value) for value in values)
        if model.is_regression:
            return (
                f"{subject} is typically off by {forest_text}; this tree by {tree_text} with "
                f"{rules}."
            )
        return f"{subject} costs {forest_text}; this tree costs {tree_text} with {rules}."
    scale = select_frequency_scale(*values, int(model.tree.row_counts[0]))
    forest_text, tree_text = (format_frequency(value, scale) for value in values)
    return f"{subject} gets {forest_text} in {scale:,}; this tree gets {tree_text} with {rules}."
